//! Errors and warnings of a retarget.

use std::fmt;
use std::path::PathBuf;

use ik_core::Name;
use ik_scene::Problem;

/// The reason that no GLB was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum RetargetError {
    #[error(transparent)]
    Load(#[from] Problem),
    #[error("{} has no clips to take", .0.display())]
    NoClips(PathBuf),
    #[error("{}: the clip {clip:?} cannot be taken: {error}", file.display())]
    Unusable { file: PathBuf, clip: Name, error: Box<dyn std::error::Error + Send + Sync> },
    #[error("{} changed while it was read", .0.display())]
    SourceChanged(PathBuf),
    #[error(transparent)]
    Gltf(#[from] ik_gltf::Error),
}

/// A difference between the GLB and the files that it was made from.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum RetargetWarning {
    #[error("{0}")]
    Load(Problem),
    #[error("{0}")]
    Source(ik_gltf::Warning),
    #[error("{}: in {}, {mismatch}", file.display(), listed(clips))]
    Mismatch { file: PathBuf, clips: Vec<Name>, mismatch: String },
}

fn listed(clips: &[Name]) -> impl fmt::Display {
    fmt::from_fn(move |f| match clips {
        [] => Ok(()),
        [only] => write!(f, "the clip {only:?}"),
        [first, others @ ..] => write!(f, "the clips {first:?} and {} more", others.len()),
    })
}
