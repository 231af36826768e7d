//! What can be wrong with a file, and where.

use ik_core::ModelError;

/// The most characters of a name that a message quotes.
const MAX_QUOTED: usize = 200;

/// Why a file, or a part of one, cannot be read. It displays as one line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{place}{}{cause}", if place.is_empty() { "" } else { ": " })]
#[non_exhaustive]
pub struct Error {
    /// Such as `take "Run"` or `near line 40`. Empty if the error concerns the whole file.
    pub place: String,
    /// What is wrong there.
    pub cause: Cause,
}

/// What is wrong.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Cause {
    #[error("this is not an FBX file")]
    NotFbx,
    #[error("the file is cut short")]
    CutShort,
    #[error("the FBX is damaged, or breaks the format's syntax: export it again")]
    Damaged,
    #[error("this version of FBX is not supported: export it as FBX 7")]
    Version,
    #[error("{0}")]
    Flawed(String),
    #[error("the FBX holds no nodes")]
    NoNodes,
    #[error("it holds a number that is not finite")]
    NotFinite,
    #[error("this passes the limit of {limit} {of}")]
    TooLarge { limit: usize, of: &'static str },
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// A fault that did not stop the import. It displays as one line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A mesh cannot be read.
    #[error("{0}; the mesh is left out")]
    Mesh(Error),
    /// A texture's image cannot be read.
    #[error("texture {path:?}: {reason}; the mesh has no texture")]
    Texture {
        /// The path that the file gives.
        path: String,
        /// Why it cannot be read.
        reason: String,
    },
    /// The parser worked around damage, such as an index out of range.
    #[error("{0}; it is read as well as it can be")]
    Repaired(Error),
}

impl Cause {
    /// Places it at an element of the file, such as a node.
    pub(crate) fn at(self, kind: &str, element: &ufbx::Element) -> Error {
        let name = String::from_iter(element.name.chars().take(MAX_QUOTED));
        Error { place: format!("{kind} {name:?}"), cause: self }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { place: String::new(), cause }
    }
}
