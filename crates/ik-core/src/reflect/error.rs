//! The errors of reading and writing fields by path.

use std::fmt;

use super::Value;
use crate::query::Name;

/// Why a field could not be read or written. It displays the path, the cause and the likely fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldError {
    /// The path from the component to the part at fault.
    pub path: String,
    /// What is wrong there.
    pub problem: FieldProblem,
}

/// The cause of a [`FieldError`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldProblem {
    /// The last part of the path names no field.
    #[non_exhaustive]
    NoSuchField {
        /// The valid field names.
        known: &'static [&'static str],
    },
    /// The last part of the path is not an index into the list before it.
    #[non_exhaustive]
    NoSuchItem {
        /// How long the list is.
        count: usize,
    },
    /// The path continues into a field that is nil or `Off`.
    Unset,
    /// The value's type does not match the field's.
    #[non_exhaustive]
    WrongType {
        /// What the field takes, in words.
        expected: &'static str,
        /// The value that was given.
        given: Value,
    },
    /// The text names none of an enum's variants.
    #[non_exhaustive]
    NoSuchVariant {
        /// The text that was given.
        given: Name,
        /// The valid variant names.
        known: &'static [&'static str],
    },
    /// The number is infinite or NaN.
    NotFinite,
}

impl FieldError {
    #[doc(hidden)]
    pub fn no_such_field(known: &'static [&'static str]) -> Self {
        FieldProblem::NoSuchField { known }.into()
    }

    #[doc(hidden)]
    pub fn no_such_variant(given: &Name, known: &'static [&'static str]) -> Self {
        FieldProblem::NoSuchVariant { given: given.clone(), known }.into()
    }

    #[doc(hidden)]
    pub fn wrong_type(expected: &'static str, given: &Value) -> Self {
        FieldProblem::WrongType { expected, given: given.clone() }.into()
    }

    /// Prepends `part` to the error's path.
    pub(crate) fn within(self, part: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{part}{dot}{}", self.path), ..self }
    }
}

impl From<FieldProblem> for FieldError {
    fn from(problem: FieldProblem) -> Self {
        Self { path: String::new(), problem }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (whole, part) = self.path.rsplit_once('.').unwrap_or(("", &self.path));
        if !self.path.is_empty() {
            write!(f, "{} ", self.path)?;
        }
        match &self.problem {
            FieldProblem::NoSuchField { known: [] } => {
                write!(f, "is not a field; {whole} has no parts")
            }
            FieldProblem::NoSuchField { known } => {
                write!(f, "is not a field; {}", suggestion(part, known))
            }
            FieldProblem::NoSuchItem { count } => {
                write!(f, "is not in the list, which has {count}, counted from 0")
            }
            FieldProblem::Unset => {
                write!(f, "is part of {whole}, which is not set; set all of that first")
            }
            FieldProblem::WrongType { expected, given } => {
                write!(f, "takes {expected}, not {given}")
            }
            FieldProblem::NoSuchVariant { given, known } => {
                write!(f, "cannot be {given:?}; {}", suggestion(given, known))
            }
            FieldProblem::NotFinite => write!(f, "must be finite"),
        }
    }
}

impl std::error::Error for FieldError {}

/// Suggests the closest of `known`, or lists all of them if none is close.
fn suggestion(given: &str, known: &[&str]) -> String {
    let names: Vec<Name> = known.iter().copied().map(Name::from).collect();
    // Any single letter is one edit from any other, so x, y and z would always be suggested.
    match Name::suggest(given, &names).iter().find(|near| near.len() > 1) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("choose from {}", known.join(", ")),
    }
}
