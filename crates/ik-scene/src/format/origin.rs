//! Tracks the files of a scene or a profile, so that saving keeps their layout and does not
//! overwrite someone else's edits.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::output_file::is_same_file;
use super::{OutputFile, Written};
use crate::diagnostics::{Problem, SaveError, Source};

#[derive(Debug)]
pub(crate) struct Origin {
    pub source: Arc<Source>,
    /// The files that were read or saved, with their text at that time.
    files: Mutex<Vec<Arc<Source>>>,
}

impl Origin {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        Source::read(path).map(Self::of_file)
    }

    /// For text that was read from its file.
    pub fn of_file(source: Arc<Source>) -> Self {
        Self { files: vec![source.clone()].into(), source }
    }

    /// For text in memory. If the file at `path` has the same text, it counts as read from there,
    /// since a game may have read it by its own means.
    pub fn of_text(text: &str, path: &Path) -> Self {
        let source = Source::new(text, path);
        let is_file =
            path.is_file() && Source::read(path).is_ok_and(|file| file.text == source.text);
        Self { files: Vec::from_iter(is_file.then(|| source.clone())).into(), source }
    }

    pub fn in_memory(source: Arc<Source>) -> Self {
        Self { source, files: Mutex::default() }
    }

    /// An independent copy. To the original, the copy's saves look like someone else's edits.
    pub fn fork(&self) -> Self {
        Self { source: self.source.clone(), files: self.files().clone().into() }
    }

    /// The text that was last saved to `path`.
    pub fn saved_to(&self, path: &Path) -> Option<Arc<Source>> {
        let files = self.files();
        let mut saves = files.iter().filter(|file| !Arc::ptr_eq(file, &self.source));
        saves.find(|file| is_same_file(&file.path, path)).cloned()
    }

    /// The current text of `output`, if it is a file that was read or saved before. Fails if its
    /// values have been edited since; edits of comments and layout are allowed.
    pub fn tracked_file<T: Written>(
        &self,
        output: &OutputFile,
    ) -> Result<Option<Arc<Source>>, SaveError> {
        let is_output = |file: &&Arc<Source>| is_same_file(&file.path, output.path());
        let recorded = self.files().iter().find(is_output).cloned();
        let Some(recorded) = recorded.filter(|_| output.would_replace()) else { return Ok(None) };
        let on_disk = Source::read(&recorded.path).ok().filter(|it| T::are_same(it, &recorded));
        on_disk.map(Some).ok_or_else(|| SaveError::EditedSince(output.path().into()))
    }

    /// Writes `text`, and remembers it as that file's content.
    pub fn store(&self, output: OutputFile, text: &str) -> Result<(), SaveError> {
        let mut files = self.files();
        let existing = files.iter().position(|file| is_same_file(&file.path, output.path()));
        let stored = Source::new(text, existing.map_or(output.path(), |index| &files[index].path));
        output.write(text.as_bytes())?;
        match existing {
            Some(index) => files[index] = stored,
            None => files.push(stored),
        }
        Ok(())
    }

    fn files(&self) -> MutexGuard<'_, Vec<Arc<Source>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
