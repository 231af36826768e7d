//! Why saving fails, and paths that still lead to their files from a new folder.

use std::io;
use std::path::{self, Path, PathBuf};

use ik_core::Name;

use crate::source::portable;
use crate::{LoadError, Place};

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
    #[error("{place}: saving would drop this {component}: delete it, or apply that file first")]
    WouldDrop { place: Place, component: &'static str },
    #[error("the character's entity does not exist")]
    NoSuchEntity,
    #[error("{component} is on a bone that the name {bone:?} does not single out; rename the bone")]
    AmbiguousBone { component: &'static str, bone: Name },
    #[error(
        "{component} on {bone:?} aims at an entity that has no name; name it, or clear the target"
    )]
    UnnamedTarget { component: &'static str, bone: Name },
    #[error("cannot be written as RON: {0}")]
    Unwritable(String),
    /// A setting is one that no file may hold, such as NaN.
    #[error("the text would not load again: {0}")]
    Unloadable(#[from] LoadError),
}

/// The path that leads from `folder` to where `written` leads from `origin`.
pub fn path_from(folder: &Path, origin: &Path, written: &str) -> Result<String, SaveError> {
    let real = |folder: &Path| {
        let real = folder.join(".").canonicalize().or_else(|_| path::absolute(folder));
        real.map_err(|error| SaveError::File { path: folder.into(), error })
    };
    let (folder, mut origin) = (real(folder)?, real(origin)?);
    let written = &*portable(&origin, written);
    if folder == origin || Path::new(written).is_absolute() {
        return Ok(written.into());
    }
    let mut rest = Path::new(written);
    while let Ok(below) = rest.strip_prefix("..") {
        origin.pop();
        rest = below;
    }
    let file = origin.join(rest);
    let shared = folder.ancestors().enumerate().find_map(|(climbs, ancestor)| {
        Some(Path::new(&"../".repeat(climbs)).join(file.strip_prefix(ancestor).ok()?))
    });
    let path = shared.unwrap_or(file);
    let text = path.to_str().map(|text| text.replace(path::MAIN_SEPARATOR, "/"));
    text.ok_or_else(|| SaveError::Unwritable(format!("the path {} is not UTF-8", path.display())))
}
