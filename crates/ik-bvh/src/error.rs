//! What can be wrong with a file, and where.

use std::fmt;

use ik_core::ModelError;

/// Why a file cannot be read. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Error {
    /// The line, counted from 1. `None` if the error concerns the whole file.
    pub line: Option<usize>,
    /// What is wrong there.
    pub cause: Cause,
}

/// What is wrong. Text from the file is cut to a readable length, and is displayed escaped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Cause {
    #[error("expected {expected}, but found {found:?}")]
    Unexpected { expected: &'static str, found: String },
    #[error("expected {expected}, but the file ends")]
    CutShort { expected: &'static str },
    #[error("this frame has {found} numbers, and the hierarchy has {channels} channels")]
    FrameLength { found: usize, channels: usize },
    #[error("the motion has {found} numbers, not {frames} frames of {channels} channels")]
    MotionLength { found: usize, frames: usize, channels: usize },
    #[error("this passes the limit of {limit} {of}")]
    TooLarge { limit: usize, of: &'static str },
    #[error(transparent)]
    Model(ModelError),
}

/// A fault that did not stop the import. It displays as one line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Warning {
    #[error("line {line}: the file states {stated} frames and holds {found}; those are played")]
    FrameCount { line: usize, stated: usize, found: usize },
}

impl Cause {
    pub(crate) fn at(self, line: usize) -> Error {
        Error { line: Some(line), cause: self }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Cause::Model(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}
