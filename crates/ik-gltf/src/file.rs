//! All of the crate's access to the file system.

use std::path::{Path, PathBuf};
use std::{fs, io};

use percent_encoding::percent_decode_str;

use crate::Cause;
use crate::limits::MAX_FILE_BYTES;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    size(path)?;
    Ok(fs::read(path)?)
}

/// The length of a file, if it is a regular file and small enough to read whole.
pub(crate) fn size(path: &Path) -> Result<usize, Cause> {
    let metadata = fs::metadata(path)?;
    // A pipe or a device may never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is a folder or a device").into());
    }
    let size = usize::try_from(metadata.len()).ok().filter(|&size| size <= MAX_FILE_BYTES);
    size.ok_or(Cause::TooLarge { limit: MAX_FILE_BYTES, of: "bytes in a file" })
}

/// The folder that a model's URIs are relative to, and the other folders that they may point into.
#[derive(Clone, Copy)]
pub(crate) struct Folders<'a> {
    pub model_folder: &'a Path,
    pub allowed: &'a [PathBuf],
}

impl Folders<'_> {
    /// The canonical path of the file that a URI names, if it may be opened.
    pub fn find(self, uri: &str) -> Result<PathBuf, Cause> {
        // Only a bare colon before the first slash marks a scheme or a drive (RFC 3986, 4.2).
        let has_scheme = uri.split(['/', '\\']).next().is_some_and(|first| first.contains(':'));
        let relative = decoded(uri);
        // On Windows a colon marks a drive or a stream. Elsewhere it may be part of a name.
        if has_scheme || relative.starts_with('/') || (cfg!(windows) && relative.contains(':')) {
            return Err(Cause::NotRelative);
        }
        let model_folder = canonical_folder(self.model_folder)?;
        let named = resolve(model_folder.clone(), &relative);
        let real = named.canonicalize();
        // A missing file is checked by its path, so that no message reveals what exists outside the
        // folders.
        let path = real.as_ref().unwrap_or(&named);
        let mut others = self.allowed.iter().filter_map(|folder| canonical_folder(folder).ok());
        if path.starts_with(model_folder) || others.any(|folder| path.starts_with(folder)) {
            Ok(real?)
        } else {
            Err(Cause::OutsideFolder)
        }
    }
}

/// The file that a URI names relative to `folder`, and any other existing files that a laxer
/// program would resolve it to.
pub(crate) fn candidate_paths(uri: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let uri = uri.strip_prefix("file://").unwrap_or(uri);
    let folder = canonical_folder(folder).unwrap_or_else(|_| folder.into());
    let from_folder = |path: String| match Path::new(&path).is_absolute() {
        true => path.into(),
        false => resolve(folder.clone(), &path),
    };
    let without_query = decoded(uri.split(['?', '#']).next().unwrap_or(uri));
    let [named, others @ ..] = [decoded(uri), uri.into(), without_query].map(from_folder);
    let others =
        Vec::from_iter(others.into_iter().filter(|other| *other != named && other.exists()));
    [named].into_iter().chain(others)
}

/// Percent-decodes a URI, and replaces the backslashes that exporters on Windows write.
fn decoded(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

/// Joins a relative path. As in any URI, `..` undoes the step before it, whether or not that folder
/// exists.
fn resolve(mut path: PathBuf, relative: &str) -> PathBuf {
    for step in relative.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(step),
        }
    }
    path
}

/// Canonicalizes a folder. The `.` handles the empty path, which is the parent of a bare file name.
fn canonical_folder(folder: &Path) -> io::Result<PathBuf> {
    Path::new(".").join(folder).canonicalize()
}
