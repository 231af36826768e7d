//! What can be wrong with a scene, and where.

mod cause;
mod report;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use cause::{Cause, Noun};
pub use report::printable;

use crate::source::{Source, Span};

/// One thing that is wrong with a scene.
///
/// It displays as one line, with control characters escaped; [`report`](Self::report) adds the
/// scene's own line and a caret.
#[derive(Debug)]
pub struct Problem {
    cause: Box<Cause>,
    place: Option<Place>,
    is_error: bool,
    pub(crate) copies: usize,
}

impl Problem {
    pub(crate) fn at(source: &Arc<Source>, span: Span, cause: Cause) -> Self {
        Self { place: Some(Place { source: source.clone(), span }), ..cause.into() }
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Where it was written, if any one line is to blame.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// How many entities it was seen on: more than 1 in a crowd.
    pub fn copies(&self) -> usize {
        self.copies
    }

    /// True if the scene cannot run. Anything else is a warning: that part is left out.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The same as an error, for a caller that cannot go on without that part.
    #[must_use]
    pub fn into_error(self) -> Self {
        Self { is_error: true, ..self }
    }

    fn headline(&self) -> String {
        match self.copies {
            1 => self.cause.to_string(),
            copies => format!("{} ({copies} copies)", self.cause),
        }
    }
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self { is_error: cause.is_error(), cause: Box::new(cause), place: None, copies: 1 }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let help = self.cause.help().map(|help| format!("; {help}")).unwrap_or_default();
        f.write_str(&printable(&format!("{place}{}{help}", self.headline())))
    }
}

impl std::error::Error for Problem {}

/// A place in a scene file. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    span: Span,
}

impl Place {
    /// The path, as it was given.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.source.line_at(self.span.start).0
    }

    /// From 1, in characters.
    pub fn column(&self) -> usize {
        self.split_line()[0].chars().count() + 1
    }

    pub(crate) fn start(&self) -> usize {
        self.span.start
    }

    /// The line's text before, at and after this place.
    fn split_line(&self) -> [&str; 3] {
        let (_, line) = self.source.line_at(self.span.start);
        let [start, end] = [self.span.start, self.span.end].map(|at| at.min(line.end));
        [line.start..start, start..end, end..line.end].map(|part| &self.source.text[part])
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

/// Why a scene cannot run. It displays as one line for each problem.
pub struct LoadError {
    problems: Vec<Problem>,
}

impl LoadError {
    pub(crate) fn new(problems: Vec<Problem>) -> Self {
        Self { problems }
    }

    /// Every problem that was found, in the file's order. At least one is an error.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl From<Problem> for LoadError {
    fn from(problem: Problem) -> Self {
        Self::new(vec![problem])
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The same as `Display`, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

/// The problems of one file, gathered so that a single run shows them all.
pub(crate) struct Problems {
    pub source: Arc<Source>,
    pub found: Vec<Problem>,
}

impl Problems {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, found: Vec::new() }
    }

    pub fn add(&mut self, span: &Span, cause: Cause) {
        self.found.push(Problem::at(&self.source, span.clone(), cause));
    }

    /// The value, or else `None` with the problem noted.
    pub fn or_add<T>(&mut self, span: &Span, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.add(span, cause)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.found.iter().any(Problem::is_error)
    }
}
