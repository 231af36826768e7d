//! Locations in source text.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Source, portable};

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub value: T,
    pub location: Location,
}

/// A location in a scene, a profile or a script. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    source: Arc<Source>,
    bytes: Range<usize>,
    /// Fields of this value that overrides have replaced, each with the override's location.
    overridden: Vec<(String, Self)>,
}

impl Location {
    pub(crate) fn new(source: &Arc<Source>, bytes: Range<usize>) -> Self {
        Self { source: source.clone(), bytes, overridden: Vec::new() }
    }

    /// Makes later problems with `field` point at `override_location`.
    pub(crate) fn record_override(&mut self, field: &str, override_location: Self) {
        self.overridden.push((field.into(), override_location));
    }

    /// The location of the last override of `field`.
    pub(crate) fn override_of(&self, field: &str) -> Option<&Self> {
        self.overridden
            .iter()
            .rfind(|(name, _)| name == field)
            .map(|(_, override_location)| override_location)
    }

    /// The file's path, as it was given.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// The line number, from 1.
    pub fn line(&self) -> usize {
        let (number, _) = self.source.line_at(self.bytes.start);
        number
    }

    /// The column, from 1, in characters.
    pub fn column(&self) -> usize {
        let [prefix, ..] = self.split_line();
        prefix.chars().count() + 1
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

    /// Whether `other`, which must be in the same file, starts within this location.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.bytes.contains(&other.start())
    }

    /// The location of a line of the same file, without its indentation.
    #[cfg(feature = "lua")]
    pub(crate) fn on_line(&self, number: usize) -> Self {
        let earlier_lines = self.source.text.split_inclusive('\n').take(number.saturating_sub(1));
        let (_, line) = self.source.line_at(earlier_lines.map(str::len).sum());
        let unindented = self.source.text[line.clone()].trim_start();
        Self::new(&self.source, line.end - unindented.len()..line.end)
    }

    /// Resolves a path that is written here against this file's folder.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        self.source.folder().join(portable(self.source.folder(), path))
    }

    /// The line's text before, at and after this location.
    pub(crate) fn split_line(&self) -> [&str; 3] {
        let (_, line) = self.source.line_at(self.bytes.start);
        let [start, end] = [self.bytes.start, self.bytes.end].map(|at| at.min(line.end));
        [line.start..start, start..end, end..line.end].map(|part| &self.source.text[part])
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.bytes == other.bytes
            && self.overridden == other.overridden
    }
}

impl Eq for Location {}

impl Hash for Location {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bytes.hash(hasher);
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file().display(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
