//! Writes output files atomically, and never over an input.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering};

use same_file::Handle;

use crate::diagnostics::SaveError;

/// Writes a file whole or not at all, as [`OutputFile::write`] does.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    OutputFile::open(path, &[])?.write(bytes)
}

/// Whether a path leads to a pipe, a device or an open descriptor, whose name does not indicate a
/// file format.
pub fn is_pipe_or_device(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    let is_descriptor = descriptors.iter().any(|start| path.starts_with(start));
    path.exists() && !path.is_dir() && (is_descriptor || !path.is_file())
}

/// An output that has been checked to be writable. Open it before the work, and write it after.
///
/// A symbolic link is kept, and its target is written. A pipe or a device is written to, and never
/// replaced.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    /// A regular file's path, with links resolved. It may not exist yet.
    Plain(PathBuf),
    PipeOrDevice(File),
    /// Standard streams are not reopened: a file that they are redirected to would then be written
    /// at two offsets.
    Stdout,
    Stderr,
}

impl OutputFile {
    /// Fails if `path` cannot be written, or is one of `inputs` under any name. It changes no file.
    /// On a named pipe, it waits for a reader.
    pub fn open(path: &Path, inputs: &[PathBuf]) -> Result<Self, SaveError> {
        let output = Self::locate(path, inputs)?;
        if let Sink::Plain(file) = &output.sink {
            // Removed at once, or an interrupted run would leave it behind.
            let temporary = temporary_path(file);
            let probe =
                File::create_new(&temporary).map(drop).and_then(|()| fs::remove_file(temporary));
            probe.map_err(failure_at(path))?;
        }
        Ok(output)
    }

    /// As [`open`](Self::open), for an output that is read while it grows. It empties a plain file.
    pub fn stream(path: &Path, inputs: &[PathBuf]) -> Result<Box<dyn Write + Send>, SaveError> {
        Ok(match Self::locate(path, inputs)?.sink {
            Sink::Plain(file) => Box::new(File::create(file).map_err(failure_at(path))?),
            Sink::PipeOrDevice(file) => Box::new(file),
            Sink::Stdout => Box::new(io::stdout()),
            Sink::Stderr => Box::new(io::stderr()),
        })
    }

    fn locate(path: &Path, inputs: &[PathBuf]) -> Result<Self, SaveError> {
        if inputs.iter().any(|input| is_same_file(input, path)) {
            return Err(SaveError::OverInput(path.into()));
        }
        Ok(Self { path: path.into(), sink: Sink::at(path).map_err(failure_at(path))? })
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether writing would replace a file that has anything in it.
    pub fn would_replace(&self) -> bool {
        let has_content = |file| fs::metadata(file).is_ok_and(|metadata| metadata.len() > 0);
        matches!(&self.sink, Sink::Plain(file) if has_content(file))
    }

    /// Whether it is where this program's standard output goes.
    pub fn is_stdout(&self) -> bool {
        matches!(self.sink, Sink::Stdout)
    }

    /// A plain file is written whole or not at all: a reader sees the old one or the new one.
    pub fn write(self, bytes: &[u8]) -> Result<(), SaveError> {
        let result = match self.sink {
            Sink::Plain(file) => replace(&file, bytes),
            Sink::PipeOrDevice(mut file) => file.write_all(bytes),
            Sink::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Sink::Stderr => io::stderr().write_all(bytes),
        };
        result.map_err(failure_at(&self.path))
    }
}

impl Sink {
    fn at(path: &Path) -> io::Result<Self> {
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Self::new_file(path),
            metadata => metadata?,
        };
        if metadata.is_dir() {
            Err(ErrorKind::IsADirectory.into())
        } else if is_pipe_or_device(path) {
            let file = File::options().append(true).open(path)?;
            let standard = Self::standard(file.try_clone().and_then(Handle::from_file));
            Ok(standard.unwrap_or(Self::PipeOrDevice(file)))
        } else if let Some(standard) = Self::standard(Handle::from_path(path)) {
            Ok(standard)
        } else if metadata.permissions().readonly() {
            // Replacing by rename would bypass the read-only flag, which version control uses as a
            // lock.
            Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"))
        } else {
            path.canonicalize().map(Self::Plain)
        }
    }

    /// The standard stream that goes to this file, if either does.
    fn standard(file: io::Result<Handle>) -> Option<Self> {
        let file = file.ok()?;
        let streams = [(Handle::stdout(), Self::Stdout), (Handle::stderr(), Self::Stderr)];
        streams.into_iter().find_map(|(stream, sink)| (stream.ok()? == file).then_some(sink))
    }

    /// For a path that does not exist yet. It may be a dangling link.
    fn new_file(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        // This loop ends: a cycle of links would have failed with another error than "not found".
        while let Ok(target) = path.read_link() {
            path.pop();
            path.push(target);
        }
        if path.file_name().is_none() || path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::Error::new(ErrorKind::InvalidInput, "the path has no file name"));
        }
        Ok(Self::Plain(path))
    }
}

/// Whether both paths are the same regular file. Pipes are not opened, since that would block.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

fn failure_at(path: &Path) -> impl FnOnce(io::Error) -> SaveError {
    move |error| SaveError::File { path: path.into(), error }
}

fn temporary_path(path: &Path) -> PathBuf {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    let number = COUNTER.fetch_add(1, Ordering::Relaxed);
    path.with_file_name(format!(".ik-{}-{number}.tmp", process::id()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = temporary_path(path);
    let old_metadata = fs::metadata(path).ok();
    let fill = |mut file: File| {
        file.write_all(bytes)?;
        old_metadata
            .map_or(Ok(()), |old_metadata| file.set_permissions(old_metadata.permissions()))?;
        file.sync_all()
    };
    let result = fill(File::create_new(&temporary)?).and_then(|()| fs::rename(&temporary, path));
    result.inspect_err(|_| _ = fs::remove_file(&temporary))
}
