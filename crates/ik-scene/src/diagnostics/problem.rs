//! What can be wrong with a scene or a profile, and where.

use std::collections::HashMap;
use std::fmt;

use super::{Cause, Place, printable};

/// One thing that is wrong with a scene or a profile.
///
/// It displays as one line, with control characters escaped; [`report`](Self::report) adds the
/// file's own line and a caret.
#[derive(Debug)]
pub struct Problem {
    cause: Box<Cause>,
    place: Option<Place>,
    is_error: bool,
    pub(crate) copies: usize,
}

impl Problem {
    /// A cause, and the place to blame for it.
    pub fn at(place: &Place, cause: Cause) -> Self {
        Self { place: Some(place.clone()), ..cause.into() }
    }

    /// The same, blamed on `place` unless it has one of its own.
    pub(crate) fn or_at(self, place: &Place) -> Self {
        Self { place: self.place.or(Some(place.clone())), ..self }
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

    /// True if the scene, or a script in it, cannot run. Anything else is a warning: that part is left out.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The same as an error, for a caller that cannot go on without that part.
    #[must_use]
    pub fn into_error(self) -> Self {
        Self { is_error: true, ..self }
    }

    pub(super) fn headline(&self) -> String {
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

/// Why a scene cannot run, or a profile cannot be used. It displays as one line for each problem.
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

/// Problems, gathered so that a single run shows them all.
#[derive(Default)]
pub(crate) struct Problems {
    pub found: Vec<Problem>,
}

impl Problems {
    pub fn add(&mut self, place: &Place, cause: Cause) {
        self.found.push(Problem::at(place, cause));
    }

    /// The value, or else `None` with the problem noted.
    pub fn or_add<T>(&mut self, place: &Place, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.add(place, cause)).ok()
    }

    /// As [`or_add`](Self::or_add), for a problem that has its own location.
    pub fn or_push<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.found.push(problem)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.found.iter().any(Problem::is_error)
    }

    /// Lists a mistake in a profile once, however many entities include that profile.
    pub fn merge_repeats(&mut self) {
        let mut listed = HashMap::new();
        for problem in std::mem::take(&mut self.found) {
            let key = (problem.place.clone(), problem.cause.to_string());
            let index = *listed.entry(key).or_insert(self.found.len());
            match self.found.get_mut(index) {
                Some(first) => first.copies += problem.copies,
                None => self.found.push(problem),
            }
        }
    }

    /// For work that is done whole or not at all, where even a warning is an error.
    pub fn refuse_any(mut self) -> Result<(), LoadError> {
        self.found.sort_by_key(|problem| problem.place().map(Place::start));
        match self.found.is_empty() {
            true => Ok(()),
            false => Err(LoadError::new(self.found.into_iter().map(Problem::into_error).collect())),
        }
    }
}
