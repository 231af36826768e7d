//! Notices changes of files, by polling their sizes and times.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// `None` for a file that does not exist.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Default)]
pub(super) struct Watcher {
    stamps: BTreeMap<PathBuf, Stamp>,
    /// The files that have changed since they were last read with success.
    pub stale: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn watch<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        for file in files {
            self.stamps.entry(file.clone()).or_insert_with(|| stamp(file));
        }
    }

    /// Takes a file as it is now for read.
    pub fn accept(&mut self, file: &Path) {
        self.stamps.insert(file.into(), stamp(file));
        self.stale.remove(file);
    }

    /// Whether any file has changed since the last call.
    pub fn poll(&mut self) -> bool {
        let mut has_changed = false;
        for (file, old) in &mut self.stamps {
            let new = stamp(file);
            if std::mem::replace(old, new) != new {
                self.stale.insert(file.clone());
                has_changed = true;
            }
        }
        has_changed
    }
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
