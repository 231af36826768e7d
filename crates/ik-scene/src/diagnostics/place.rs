//! Where something is written.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Source, portable};

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub place: Place,
}

/// A place in a scene, a profile or a script. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    bytes: Range<usize>,
    /// The fields of the value here that overrides have replaced, each with its override's text.
    overridden: Vec<(String, Self)>,
}

impl Place {
    pub(crate) fn new(source: &Arc<Source>, bytes: Range<usize>) -> Self {
        Self { source: source.clone(), bytes, overridden: Vec::new() }
    }

    /// Blames `by` for any later problem with this field of the value here.
    pub(crate) fn note_override(&mut self, field: &str, by: Self) {
        self.overridden.push((field.into(), by));
    }

    /// The last override of this field of the value here.
    pub(crate) fn override_of(&self, field: &str) -> Option<&Self> {
        self.overridden.iter().rfind(|(name, _)| name == field).map(|(_, by)| by)
    }

    /// The path, as it was given.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.bytes.start).0
    }

    /// From 1, in characters.
    pub fn column(&self) -> usize {
        self.split_line()[0].chars().count() + 1
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub(crate) fn start(&self) -> usize {
        self.bytes.start
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }

    /// Whether another place in the same file starts within this one.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.bytes.contains(&other.start())
    }

    /// The text of a line of the same file, without its indentation.
    #[cfg(feature = "lua")]
    pub(crate) fn on_line(&self, number: usize) -> Self {
        let before = self.source.text.split_inclusive('\n').take(number.saturating_sub(1));
        let (_, line) = self.source.line_at(before.map(str::len).sum());
        let unindented = self.source.text[line.clone()].trim_start();
        Self::new(&self.source, line.end - unindented.len()..line.end)
    }

    /// The file that a path written here means.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        self.source.folder().join(portable(self.source.folder(), path))
    }

    /// The line's text before, at and after this place.
    pub(crate) fn split_line(&self) -> [&str; 3] {
        let (_, line) = self.source.line_at(self.bytes.start);
        let [start, end] = [self.bytes.start, self.bytes.end].map(|at| at.min(line.end));
        [line.start..start, start..end, end..line.end].map(|part| &self.source.text[part])
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.bytes == other.bytes
            && self.overridden == other.overridden
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bytes.hash(hasher);
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file().display(), self.line(), self.column())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
