//! The error type of snapshots.

use std::fmt;

use hecs::Entity;

/// Why a snapshot could not be read, saved or restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes do not start with a snapshot's header.
    NotASnapshot,
    /// The bytes have this version of the format, which a later release wrote.
    LaterVersion(u32),
    /// The bytes are truncated or corrupt.
    Damaged,
    /// This entity is not part of a character.
    NoCharacter(Entity),
    /// The snapshot lacks the character that this entity is part of.
    NotSaved(Entity),
    /// Some state did not fit the character with this root. That part of the character is reset.
    BadState(Entity),
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotASnapshot => write!(f, "this is not a snapshot"),
            Self::LaterVersion(version) => {
                write!(f, "the snapshot is of version {version}, which needs a later release")
            }
            Self::Damaged => write!(f, "the snapshot is damaged or cut short"),
            Self::NoCharacter(entity) => write!(f, "entity {entity:?} is part of no character"),
            Self::NotSaved(entity) => {
                write!(f, "the snapshot lacks the character of entity {entity:?}")
            }
            Self::BadState(root) => {
                write!(f, "some saved state does not fit the character of entity {root:?}")
            }
        }
    }
}

impl std::error::Error for SnapshotError {}
