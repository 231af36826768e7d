//! An error, and its location in the file.

use std::fmt;
use std::path::PathBuf;

use ik_core::ModelError;

use crate::Cause;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file, or a part of one, cannot be read. It displays as one line, with its cause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// The path that was given to [`load`](crate::load).
    pub file: Option<PathBuf>,
    /// The JSON path to the error, such as `skins[0] > accessors[4] > bufferViews[2]`. Empty if the
    /// error concerns the whole file.
    pub place: String,
    /// What is wrong there.
    pub cause: Cause,
}

impl Error {
    /// Prepends a step to the error's JSON path.
    pub(crate) fn within(self, outer: impl fmt::Display) -> Self {
        let separator = if self.place.is_empty() { "" } else { " > " };
        Self { place: format!("{outer}{separator}{}", self.place), ..self }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { file: None, place: String::new(), cause }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Cause::Model(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

/// [`Error::within`], for results.
pub(crate) trait Within<T> {
    fn within(self, outer: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Error>> Within<T> for Result<T, E> {
    fn within(self, outer: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().within(outer))
    }
}
