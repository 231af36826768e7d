//! The files that loading has read, and the models made from them.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::models::ModelCache;
use crate::diagnostics::{Problem, Source};

/// An editor keeps one from load to load, so that an edit reads and retargets nothing again.
#[derive(Clone, Default)]
pub(crate) struct FileCache {
    /// Scenes, profiles and scripts, by their [`real_path`]s.
    pub texts: HashMap<PathBuf, Arc<Source>>,
    pub models: ModelCache,
    /// The [`real_path`] of every file that was wanted, even if it could not be read.
    pub wanted: BTreeSet<PathBuf>,
}

impl FileCache {
    pub fn text(&mut self, path: &Path) -> Result<Arc<Source>, Problem> {
        let key = real_path(path);
        self.wanted.insert(key.clone());
        if let Some(source) = self.texts.get(&key) {
            return Ok(source.clone());
        }
        Source::read(path).inspect(|source| _ = self.texts.insert(key, source.clone()))
    }

    /// Makes the next load read this file again.
    pub fn forget(&mut self, file: &Path) {
        if self.texts.remove(file).is_none() {
            self.models = ModelCache::default();
        }
    }
}

/// A [`FileCache`] that clones share. It equals only those.
#[derive(Clone, Default)]
pub(crate) struct SharedCache(Arc<Mutex<FileCache>>);

impl SharedCache {
    pub fn new(cache: FileCache) -> Self {
        Self(Arc::new(cache.into()))
    }

    pub fn lock(&self) -> MutexGuard<'_, FileCache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PartialEq for SharedCache {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for SharedCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("SharedCache")
    }
}

/// The canonical path of a file that exists, and else the path as it is.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
