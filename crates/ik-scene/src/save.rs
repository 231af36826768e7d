//! Putting files on disk: whole or not at all, and with paths that still lead to their files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};

use ik_core::Name;

use crate::LoadError;
use crate::source::portable;

/// Why a scene or a profile cannot be captured or saved. No file has been changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum SaveError {
    #[error("cannot write {}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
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

/// Replaces a file with what `text` gives for its folder.
pub(crate) fn save(
    path: &Path,
    text: impl FnOnce(&Path) -> Result<String, SaveError>,
) -> Result<(), SaveError> {
    write_whole(path, text(path.parent().unwrap_or(Path::new("")))?.as_bytes())
}

/// Writes a file whole or not at all: a reader sees the old one or the new one.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    // Through a link, so that the link stays one.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    replace(&target, bytes).map_err(|error| SaveError::File { path: path.into(), error })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let permissions = fs::metadata(path).map(|old| old.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        // A rename would get past what version control uses as its lock.
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_file_name(format!(".ik-{}-{number}.tmp", process::id()));
    let fill = |mut file: File| {
        file.write_all(bytes)?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.sync_all()
    };
    let written = fill(File::create_new(&draft)?).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| _ = fs::remove_file(&draft))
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
