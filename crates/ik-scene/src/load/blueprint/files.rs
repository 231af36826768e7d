//! Lists the files that a scene refers to, so that no output overwrites one.

use std::path::PathBuf;

use super::Resolver;
use crate::diagnostics::Problems;
use crate::format::{Component, Tree};
use crate::load::models::Use;

impl Resolver<'_> {
    /// Call this after resolving the trees. It includes paths that are written but unused, as when
    /// a scene replaces its profile's script, or an override replaces a path.
    pub(super) fn files(&mut self, trees: &[Tree]) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.profiles.keys().cloned());
        let in_scene =
            trees.iter().flat_map(|tree| &tree.entities).map(|entity| &entity.component_set);
        for component in in_scene
            .chain(self.profiles.values().map(|profile| &**profile))
            .flat_map(|component_set| component_set.all())
        {
            let Some(path) = component.value.path() else { continue };
            files.push(component.location.resolve(path));
            if let Component::Collider(_) = component.value {
                self.models.get(path, &component.location, Use::Meshes, &mut Problems::default());
            }
        }
        files.append(&mut self.models.files);
        files
    }
}
