//! The text of a scene, a profile or a script.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use super::{Cause, Location, MAX_TEXT_BYTES, Problem};

#[derive(Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    /// The text, without a byte-order mark, and always ending in a line feed.
    pub text: String,
    /// The folder that paths in the text are relative to.
    folder: PathBuf,
    line_starts: Vec<usize>,
    has_byte_order_mark: bool,
    has_final_line_feed: bool,
}

impl Source {
    pub fn new(text: &str, path: &Path) -> Arc<Self> {
        Self::in_folder(text, path, path.parent().unwrap_or(Path::new("")))
    }

    /// Creates in-memory text whose paths are relative to the same folder as `other`'s.
    pub fn beside(other: Option<&Arc<Self>>, name: &str, text: &str) -> Arc<Self> {
        Self::in_folder(text, Path::new(name), other.map_or(Path::new(""), |other| other.folder()))
    }

    fn in_folder(text: &str, path: &Path, folder: &Path) -> Arc<Self> {
        let has_byte_order_mark = text.starts_with('\u{feff}');
        let has_final_line_feed = text.ends_with(['\n', '\r']);
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        if !text.contains('\n') {
            // With bare carriage returns, the first `//` comment would swallow the file.
            text = text.replace('\r', "\n");
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let line_ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(line_ends).collect();
        Arc::new(Self {
            path: path.to_owned(),
            text,
            folder: folder.to_owned(),
            line_starts,
            has_byte_order_mark,
            has_final_line_feed,
        })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Problem> {
        let bytes = read_up_to(path, MAX_TEXT_BYTES + 1)
            .map_err(|error| Cause::Unreadable { path: path.into(), error })?;
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let (decoded, has_errors) = encoding.decode_without_bom_handling(&bytes);
        let text = decoded.trim_start_matches('\u{feff}');
        if ["glTF", "{", "Kaydara FBX", "; FBX", "HIERARCHY"]
            .iter()
            .any(|start| text.starts_with(start))
        {
            return Err(Cause::NotAScene { path: path.into() }.into());
        } else if text.starts_with("version https://git-lfs.") {
            return Err(Cause::GitLfsPointer { path: path.into() }.into());
        } else if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(Cause::FileTooLarge { path: path.into() }.into());
        }
        let source = Self::new(&decoded, path);
        if !has_errors {
            return Ok(source);
        }
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        Err(Problem::at(&Location::new(&source, at..at), Cause::NotUtf8))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Gives `edited` a byte-order mark and a final line feed only if this file had them.
    pub fn as_stored(&self, edited: &str) -> String {
        let mark = if self.has_byte_order_mark { "\u{feff}" } else { "" };
        let without_line_feed = edited.strip_suffix('\n').filter(|_| !self.has_final_line_feed);
        [mark, without_line_feed.unwrap_or(edited)].concat()
    }

    /// The line that contains `byte`: its number from 1, and its range without the line ending.
    pub fn line_at(&self, byte: usize) -> (usize, Range<usize>) {
        let byte = byte.min(self.text.len() - 1);
        let number = self.line_starts.partition_point(|&start| start <= byte);
        let start = self.line_starts[number - 1];
        let line = self.text[start..self.line_starts[number]].trim_end_matches(['\r', '\n']);
        (number, start..start + line.len())
    }
}

/// Reads at most `max` bytes, since a pipe or a device may never end.
pub(crate) fn read_up_to(path: &Path, max: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max).read_to_end(&mut bytes).map(|_| bytes)
}

/// The path with `/` for each backslash, unless a file in `folder` has exactly that name.
pub(crate) fn portable(folder: &Path, path: &str) -> String {
    if folder.join(path).exists() { path.into() } else { path.replace('\\', "/") }
}
