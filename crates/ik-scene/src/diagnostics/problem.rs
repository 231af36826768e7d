//! Errors and warnings with their locations.

use std::collections::HashMap;
use std::fmt;

use super::{Cause, Location, printable};

/// One thing that is wrong with a scene or a profile.
///
/// It displays as one line, with control characters escaped; [`report`](Self::report) adds the
/// file's own line and a caret.
#[derive(Debug)]
pub struct Problem {
    cause: Box<Cause>,
    location: Option<Location>,
    is_error: bool,
    pub(crate) copies: usize,
}

impl Problem {
    /// A problem that points at `location`.
    pub fn at(location: &Location, cause: Cause) -> Self {
        Self { location: Some(location.clone()), ..cause.into() }
    }

    /// Gives the problem this location, unless it already has one.
    pub(crate) fn or_at(self, location: &Location) -> Self {
        Self { location: self.location.or(Some(location.clone())), ..self }
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Where it was written, if any one line is to blame.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// How many entities it was seen on: more than 1 in a crowd.
    pub fn copies(&self) -> usize {
        self.copies
    }

    /// True if the scene, or a script in it, cannot run. Otherwise it is a warning, and only the
    /// affected part is left out.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Makes a warning an error, for a caller that cannot continue without the affected part.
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
        Self { is_error: cause.is_error(), cause: Box::new(cause), location: None, copies: 1 }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let location =
            self.location.as_ref().map(|location| format!("{location}: ")).unwrap_or_default();
        let help = self.cause.help().map(|help| format!("; {help}")).unwrap_or_default();
        f.write_str(&printable(&format!("{location}{}{help}", self.headline())))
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

/// Collects problems, so that one run reports them all.
#[derive(Default)]
pub(crate) struct Problems {
    pub found: Vec<Problem>,
}

impl Problems {
    pub fn add(&mut self, location: &Location, cause: Cause) {
        self.found.push(Problem::at(location, cause));
    }

    /// Returns the value, or records the error at `location` and returns `None`.
    pub fn or_add<T>(&mut self, location: &Location, result: Result<T, Cause>) -> Option<T> {
        result.map_err(|cause| self.add(location, cause)).ok()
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
            let key = (problem.location.clone(), problem.cause.to_string());
            let index = *listed.entry(key).or_insert(self.found.len());
            match self.found.get_mut(index) {
                Some(first) => first.copies += problem.copies,
                None => self.found.push(problem),
            }
        }
    }

    /// Fails if there is any problem, even a warning. For work that must be all or nothing.
    pub fn fail_on_any(mut self) -> Result<(), LoadError> {
        self.found.sort_by_key(|problem| problem.location().map(Location::start));
        match self.found.is_empty() {
            true => Ok(()),
            false => Err(LoadError::new(self.found.into_iter().map(Problem::into_error).collect())),
        }
    }
}
