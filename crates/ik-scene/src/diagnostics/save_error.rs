//! Why saving fails.

use std::io;
use std::path::PathBuf;

use ik_core::Name;

use super::{LoadError, Location};

/// Why a scene or a profile cannot be captured or saved. No file has been changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum SaveError {
    #[error("cannot write {}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
    #[error("{} is one of the inputs, and would be overwritten: name another file", .0.display())]
    OverInput(PathBuf),
    #[error("{} has been edited since it was read: load it again, or save under another name", .0.display())]
    EditedSince(PathBuf),
    #[error("{} cannot be read as a profile, and saving would lose what it holds: {error}", path.display())]
    OverUnreadable { path: PathBuf, error: LoadError },
    #[error("{location}: saving would drop this {component}: delete it, or apply that file first")]
    WouldDrop { location: Location, component: &'static str },
    #[error("the character's entity does not exist")]
    NoSuchEntity,
    #[error("{component} is on a bone that the name {bone:?} does not single out; rename the bone")]
    AmbiguousBone { component: &'static str, bone: Name },
    #[error(
        "{component} on {bone:?} aims at an entity that has no name; name it, or clear the target"
    )]
    UnnamedTarget { component: &'static str, bone: Name },
    #[error("{0} could not be loaded again; call `register_constraint::<{0}>()` first")]
    Unregistered(&'static str),
    #[error("cannot be written as RON: {0}")]
    Unwritable(String),
    /// A setting has a value that files do not allow, such as NaN.
    #[error("the text would not load again: {0}")]
    Unloadable(#[from] LoadError),
}
