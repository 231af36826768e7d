//! The only place that touches the file system.

use std::path::{Path, PathBuf};
use std::{fs, io};

use percent_encoding::percent_decode_str;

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

/// Where a model's URIs lead from, and where else they may lead to.
#[derive(Clone, Copy)]
pub(crate) struct Folders<'a> {
    pub own: &'a Path,
    pub allowed: &'a [PathBuf],
}

impl Folders<'_> {
    /// The real path of the file that a URI names, if it may be opened.
    pub fn find(self, uri: &str) -> Result<PathBuf, Cause> {
        // Only a bare colon before the first slash marks a scheme or a drive (RFC 3986, 4.2).
        let has_scheme = uri.split(['/', '\\']).next().is_some_and(|first| first.contains(':'));
        let relative = decoded(uri);
        // On Windows a colon marks a drive or a stream. Elsewhere it may be part of a name.
        if has_scheme || relative.starts_with('/') || (cfg!(windows) && relative.contains(':')) {
            return Err(Cause::NotRelative);
        }
        let own = real_folder(self.own)?;
        let named = resolve(own.clone(), &relative);
        let real = named.canonicalize();
        // One that is not there is judged by its name, so no message tells what exists outside.
        let path = real.as_ref().unwrap_or(&named);
        let mut others = self.allowed.iter().filter_map(|folder| real_folder(folder).ok());
        if path.starts_with(own) || others.any(|folder| path.starts_with(folder)) {
            Ok(real?)
        } else {
            Err(Cause::OutsideFolder)
        }
    }
}

/// The file that a URI names from a folder, and any others that a laxer program would find by it.
pub(crate) fn meant_by(uri: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let uri = uri.strip_prefix("file://").unwrap_or(uri);
    let folder = real_folder(folder).unwrap_or_else(|_| folder.into());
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

/// Exporters on Windows write backslashes.
fn decoded(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

/// As in any URI, `..` undoes the step before it, whether or not that folder exists.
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

/// The parent of a bare file name is the empty path, which names nothing.
fn real_folder(folder: &Path) -> io::Result<PathBuf> {
    Path::new(".").join(folder).canonicalize()
}
