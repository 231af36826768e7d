//! The error of a correction that does not fit its model.

use std::fmt;

use crate::query::Name;

/// Why [`BodyCorrections`](super::BodyCorrections) cannot be applied. It displays the field, the
/// cause and the likely fix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyError {
    /// The field at fault, such as `"roles"`.
    pub field: &'static str,
    /// The key of the entry at fault, if that field is a map. Otherwise it is empty.
    pub key: Name,
    message: String,
}

impl BodyError {
    pub(super) fn new(field: &'static str, key: &str, message: impl Into<String>) -> Self {
        Self { field, key: key.into(), message: message.into() }
    }
}

impl fmt::Display for BodyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { field, key, message } = self;
        match key.is_empty() {
            true => write!(f, "`{field}` {message}"),
            false => write!(f, "{key:?} in `{field}`: {message}"),
        }
    }
}

impl std::error::Error for BodyError {}
