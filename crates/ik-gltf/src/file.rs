//! The only place that touches the file system.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Cause;
use crate::limits::MAX_FILE_BYTES;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    size(path)?;
    Ok(fs::read(path)?)
}

/// The length of a file that is fit to be read whole.
pub(crate) fn size(path: &Path) -> Result<usize, Cause> {
    let metadata = fs::metadata(path)?;
    // A pipe or a device may never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is a folder or a device").into());
    }
    let size = usize::try_from(metadata.len()).ok().filter(|&size| size <= MAX_FILE_BYTES);
    size.ok_or(Cause::TooLarge { limit: MAX_FILE_BYTES, of: "bytes in a file" })
}

/// The real path of the file that `relative` names, with either kind of slash, within `folder`.
pub(crate) fn find_within(folder: &Path, relative: &str) -> Result<PathBuf, Cause> {
    // On Windows a colon marks a drive or a stream. Elsewhere it may be part of a name.
    if relative.starts_with(['/', '\\']) || (cfg!(windows) && relative.contains(':')) {
        return Err(Cause::OutsideFolder);
    }
    // The text is judged first, so that no message tells what exists outside the folder.
    let mut steps = Vec::new();
    for step in relative.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop().ok_or(Cause::OutsideFolder)?,
            _ => steps.push(step),
        }
    }
    // The parent of a bare file name is the empty path, which names nothing.
    let folder = Path::new(".").join(folder).canonicalize()?;
    let path = folder.join(PathBuf::from_iter(steps)).canonicalize()?;
    if path.starts_with(&folder) { Ok(path) } else { Err(Cause::OutsideFolder) }
}
