//! Where an entity's model came from.

use std::path::{Path, PathBuf};

use super::is_builtin;
use crate::format::WrittenEntity;

/// A component of each entity whose model was read from a file.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
    borrowed_clips: Vec<String>,
}

impl ModelFile {
    pub(crate) fn of(entity: &WrittenEntity) -> Option<Self> {
        let name = entity.model.as_ref().filter(|name| !is_builtin(&name.value))?;
        let borrowed_clips = entity.clips.iter().map(|(name, _)| name.value.clone()).collect();
        Some(Self { path: name.place.resolve(&name.value), borrowed_clips })
    }

    /// The path that it was read by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the entity's `clips` take the clip of this name from another file.
    pub fn borrows_clip(&self, name: &str) -> bool {
        self.borrowed_clips.iter().any(|borrowed| borrowed == name)
    }
}
