//! Where an entity's model and clips came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::format::{WrittenEntity, is_builtin};

/// A component of each entity whose model was read from a file.
#[derive(Clone, Debug)]
pub struct ModelFile {
    path: PathBuf,
}

impl ModelFile {
    pub(crate) fn of(entity: &WrittenEntity) -> Option<Self> {
        let name = entity.model.as_ref().filter(|name| !is_builtin(&name.value))?;
        Some(Self { path: name.location.resolve(&name.value) })
    }

    /// The path that the model was loaded from.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A component of each entity whose `clips` field takes clips from other models.
#[derive(Clone, Debug)]
pub struct BorrowedClips(pub(super) Arc<[Borrowed]>);

#[derive(Debug)]
pub(super) struct Borrowed {
    pub index: usize,
    /// `None` for a built-in model.
    pub file: Option<PathBuf>,
    pub index_in_file: usize,
}

impl BorrowedClips {
    /// Whether the clip at this index in the entity's model came from another model.
    pub fn contains(&self, clip: usize) -> bool {
        self.0.iter().any(|borrowed| borrowed.index == clip)
    }

    /// The file that a borrowed clip came from, and its index there. `None` for a built-in model's.
    pub fn source_of(&self, clip: usize) -> Option<(&Path, usize)> {
        let borrowed = self.0.iter().find(|borrowed| borrowed.index == clip)?;
        Some((borrowed.file.as_deref()?, borrowed.index_in_file))
    }
}
