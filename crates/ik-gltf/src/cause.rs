//! Everything that can be wrong with a file, and the message for each.

use std::sync::Arc;
use std::{fmt, io};

use ik_core::ModelError;

/// What is wrong. Text from the file is truncated to a readable length, and is displayed escaped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read a file.
    Io(Arc<io::Error>),
    /// The file has no bytes at all.
    Empty,
    /// The file is not glTF, GLB or VRM.
    NotGltf,
    /// The file is the pointer that Git LFS leaves in place of the real one.
    GitLfsPointer,
    /// The file is an FBX.
    Fbx,
    /// The file needs a reader for this version of glTF or GLB, which is not 2.0.
    Version(String),
    /// The JSON is malformed, or a value has the wrong type. Holds the parser's message.
    Json(String),
    /// There are fewer bytes than the file claims.
    CutShort {
        /// The bytes that the file's offsets and counts require.
        needed: usize,
        /// The bytes that are there.
        present: usize,
    },
    /// An index points past the end of its list.
    NoSuchEntry {
        /// The list's name in the JSON.
        list: &'static str,
        /// The index given.
        index: usize,
    },
    /// A property has a value that glTF does not allow there.
    Unexpected {
        /// The property's name in the JSON.
        property: &'static str,
        /// The property's value, as JSON would write it.
        found: String,
        /// What is allowed.
        expected: &'static str,
    },
    /// Some other rule of glTF is broken. Holds the message.
    Invalid(&'static str),
    /// This node is a child of two nodes.
    TwoParents(usize),
    /// A buffer is in an external file, and no folder was given to find it in.
    NoFolder,
    /// A URI points outside the model's folder, and outside the folders that a
    /// [`Loader`](crate::Loader) allows.
    OutsideFolder,
    /// A URI is an absolute path or a URL.
    NotRelative,
    /// A clip from another file animates this target, and the model has nothing that matches it.
    NoCounterpart(String),
    /// A mesh is compressed with Draco.
    Draco,
    /// The file requires this extension, which is not known.
    UnknownExtension(String),
    /// A limit is exceeded.
    TooLarge {
        /// The maximum allowed.
        limit: usize,
        /// What the limit counts.
        of: &'static str,
    },
    /// The data was read, but is not a valid model.
    Model(ModelError),
}

impl Cause {
    pub(crate) fn unexpected(
        property: &'static str,
        found: impl fmt::Debug,
        expected: &'static str,
    ) -> Self {
        Self::Unexpected { property, found: excerpt(&format!("{found:?}")), expected }
    }

    pub(crate) fn no_counterpart(what: &str) -> Self {
        Self::NoCounterpart(excerpt(what))
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) => write!(f, "cannot read the file: {error}"),
            Self::Empty => write!(f, "the file is empty"),
            Self::NotGltf => write!(f, "this is not a glTF, GLB or VRM file"),
            Self::GitLfsPointer => {
                write!(f, "this is a Git LFS pointer, not the file itself: run `git lfs pull`")
            }
            Self::Fbx => write!(f, "this is an FBX file, not glTF: read it with `ik-fbx`"),
            Self::Version(version) => {
                write!(f, "this is glTF version {version:?}: export it as glTF 2.0")
            }
            Self::Json(message) => write!(f, "invalid JSON: {message}"),
            Self::CutShort { needed, present } => {
                write!(f, "the data is cut short: {needed} bytes are needed, and {present} present")
            }
            Self::NoSuchEntry { list, index } => write!(f, "there is no {list}[{index}]"),
            Self::Unexpected { property, found, expected } => {
                write!(f, "{property} is {found}, but must be {expected}")
            }
            Self::Invalid(rule) => f.write_str(rule),
            Self::TwoParents(node) => write!(f, "node {node} already has another parent"),
            Self::NoFolder => write!(f, "no folder was given to find this buffer in"),
            Self::OutsideFolder => f.write_str(
                "the file lies outside the model's folder: allow a folder that holds it with \
                 `--allow-folder DIR`, or with `allow_folder` in Rust",
            ),
            Self::NotRelative => write!(f, "the path must be relative to the model, and not a URL"),
            Self::NoCounterpart(what) => write!(f, "the model has nothing that matches {what:?}"),
            Self::Draco => write!(f, "Draco compression is not supported"),
            Self::UnknownExtension(name) => write!(f, "the extension {name:?} is not supported"),
            Self::TooLarge { limit, of } => write!(f, "this passes the limit of {limit} {of}"),
            Self::Model(error) => error.fmt(f),
        }
    }
}

/// Truncates `text` to a length that suits a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
