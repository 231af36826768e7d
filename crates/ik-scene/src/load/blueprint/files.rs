//! The files that a scene refers to, which no output may replace.

use std::path::PathBuf;

use super::Resolver;
use crate::diagnostics::Problems;
use crate::format::{Component, Tree};
use crate::load::models::Use;

impl Resolver<'_> {
    /// Call it last. What is written counts even where it is not used: a scene may replace its
    /// profile's script, and an override may replace a path.
    pub(super) fn files(&mut self, trees: &[Tree]) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.profiles.keys().cloned());
        let own = trees.iter().flat_map(|tree| &tree.entities).map(|entity| &entity.outfit);
        for component in own.chain(self.profiles.values()).flat_map(|outfit| outfit.all()) {
            let Some(path) = component.value.path() else { continue };
            files.push(component.place.resolve(path));
            if let Component::Collider(_) = component.value {
                self.models.get(path, &component.place, Use::Meshes, &mut Problems::default());
            }
        }
        files.append(&mut self.models.files);
        files
    }
}
