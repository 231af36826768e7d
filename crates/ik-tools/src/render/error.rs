//! Why a picture cannot be made.

use ik_scene::Problem;

/// Why a picture cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum RenderError {
    /// The subject or the camera names no entity of the scene.
    #[error(transparent)]
    UnknownEntity(Box<Problem>),
    #[error("there is no copy {copy}: copies count from 0, and the last is {last}")]
    NoSuchCopy { copy: usize, last: usize },
    #[error("the {setting} must be {allowed}")]
    OutOfRange { setting: &'static str, allowed: &'static str },
    #[error("the picture would be {width}x{height} pixels, and a side can be {max} at most")]
    TooLarge { width: usize, height: usize, max: usize },
    #[error("the pictures of a sheet or a GIF must be at least one, and all of one size")]
    UnevenPictures,
    #[error("cannot encode the picture: {0}")]
    Encoding(String),
}

impl RenderError {
    pub(super) fn encoding(error: impl ToString) -> Self {
        Self::Encoding(error.to_string())
    }
}
