//! The text of a scene, a profile or a script.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Cause, Place, Problem};

#[derive(Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    /// With no byte-order mark, and with a line feed at the end.
    pub text: String,
    /// What paths in it are relative to.
    folder: PathBuf,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(text: &str, path: &Path) -> Arc<Self> {
        Self::in_folder(text, path, path.parent().unwrap_or(Path::new("")))
    }

    /// Text that is in no file, whose paths lead from where those of `other` do.
    pub fn beside(other: Option<&Arc<Self>>, name: &str, text: &str) -> Arc<Self> {
        Self::in_folder(text, Path::new(name), other.map_or(Path::new(""), |other| other.folder()))
    }

    fn in_folder(text: &str, path: &Path, folder: &Path) -> Arc<Self> {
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
        Arc::new(Self { path: path.to_owned(), text, folder: folder.to_owned(), line_starts })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Problem> {
        let bytes =
            fs::read(path).map_err(|error| Cause::Unreadable { path: path.into(), error })?;
        if bytes.starts_with(b"glTF") || bytes.starts_with(b"{") {
            return Err(Cause::NotAScene { path: path.into() }.into());
        }
        let source = Self::new(&String::from_utf8_lossy(&bytes), path);
        if str::from_utf8(&bytes).is_ok() {
            return Ok(source);
        }
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        Err(Problem::at(&Place::new(&source, at..at), Cause::NotUtf8))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The number, from 1, and the span of the line that holds a byte, without its line ending.
    pub fn line_at(&self, byte: usize) -> (usize, Range<usize>) {
        let byte = byte.min(self.text.len() - 1);
        let number = self.line_starts.partition_point(|&start| start <= byte);
        let start = self.line_starts[number - 1];
        let line = self.text[start..self.line_starts[number]].trim_end_matches(['\r', '\n']);
        (number, start..start + line.len())
    }
}
