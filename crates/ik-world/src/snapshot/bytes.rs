//! The snapshot's binary format. All numbers are little-endian.
//!
//! A file is `IKSN`, a `u32` version, the frame's `u64` number, an entry for each character, and an
//! XXH3 hash of all that. An entry is a `u64` key, a `u32` length and that many bytes. A character's
//! key is its root entity, and its bytes are an entry for each of its parts.

use std::fmt;

use hecs::Entity;
use xxhash_rust::xxh3::xxh3_64;

use super::SnapshotError;

const MAGIC: &[u8; 4] = b"IKSN";
const VERSION: u32 = 1;

/// The state that characters carry from frame to frame: springs, feet, gaits, weapon layers, level
/// of detail and players. [`IkRuntime::save`](crate::IkRuntime::save) fills it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Snapshot {
    frame: u64,
    characters: Vec<u8>,
}

impl Snapshot {
    /// Creates an empty snapshot. Saving into the same one again reuses its memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of the first update after the snapshot was saved.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The root entity that each of its characters had.
    pub fn roots(&self) -> impl Iterator<Item = Entity> {
        self.characters().map(|(root, _)| root)
    }

    /// Serializes it for a file or a network, with a version and a checksum. Later releases can
    /// read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let head = [&MAGIC[..], &VERSION.to_le_bytes(), &self.frame.to_le_bytes()].concat();
        let mut bytes = [&head[..], &self.characters].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
        let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
        match u32::from_le_bytes(*version) {
            version if version > VERSION => Err(SnapshotError::LaterVersion(version)),
            _ => Self::read(rest, bytes).ok_or(SnapshotError::Damaged),
        }
    }

    fn read(body: &[u8], whole: &[u8]) -> Option<Self> {
        let (frame, body) = body.split_first_chunk()?;
        let (characters, checksum) = body.split_last_chunk::<8>()?;
        (xxh3_64(whole.strip_suffix(checksum)?).to_le_bytes() == *checksum)
            .then(|| Self { frame: u64::from_le_bytes(*frame), characters: characters.to_vec() })
    }

    pub(crate) fn start(&mut self, frame: u64) {
        self.frame = frame;
        self.characters.clear();
    }

    pub(super) fn write_character(&mut self, root: Entity, write: impl FnOnce(&mut Vec<u8>)) {
        write_entry(root.to_bits().get(), &mut self.characters, write);
    }

    pub(crate) fn characters(&self) -> impl Iterator<Item = (Entity, Entries<'_>)> {
        let character = |(root, parts)| Some((Entity::from_bits(root)?, Entries(parts)));
        Entries(&self.characters).filter_map(character)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("frame", &self.frame)
            .field("characters", &self.roots().count())
            .field("hash", &xxh3_64(&self.characters))
            .finish()
    }
}

#[inline]
pub(super) fn write_entry(key: u64, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&key.to_le_bytes());
    out.extend_from_slice(&[0; 4]);
    let start = out.len();
    write(out);
    let len = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&len.to_le_bytes());
}

#[derive(Clone)]
pub(crate) struct Entries<'a>(pub(super) &'a [u8]);

impl<'a> Iterator for Entries<'a> {
    type Item = (u64, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let (key, rest) = self.0.split_first_chunk()?;
        let (len, rest) = rest.split_first_chunk()?;
        let bytes;
        (bytes, self.0) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        Some((u64::from_le_bytes(*key), bytes))
    }
}
