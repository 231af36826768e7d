//! Tells which format a model's file is in.

use std::path::Path;

use crate::diagnostics::read_up_to;

/// Enough to get past the comments that an ASCII FBX starts with.
const HEAD_BYTES: u64 = 4096;

/// A format that models and clips are read from. Each has a cargo feature of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelFormat {
    /// glTF 2.0, as `.gltf`, `.glb`, `.vrm` or `.vrma`.
    Gltf,
    /// Binary or ASCII FBX.
    Fbx,
    /// Motion capture in BVH.
    Bvh,
}

impl ModelFormat {
    /// The format of a file, by its first bytes or else by its name. A file that shows neither, or
    /// cannot be read, counts as glTF, whose reader says what is wrong with it.
    pub fn of(path: &Path) -> Self {
        // Opening a pipe would block.
        let head = path.is_file().then(|| read_up_to(path, HEAD_BYTES).ok()).flatten();
        let (head, ..) = encoding_rs::UTF_8.decode(head.as_deref().unwrap_or_default());
        let head = head.trim_start();
        let is_named = |name| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(name));
        let starts_with = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
        if head.is_empty() || starts_with(&["glTF", "{", "version https://git-lfs."]) {
            Self::Gltf
        } else if starts_with(&["Kaydara FBX", "; FBX"]) || head.contains("FBXHeaderExtension:") {
            Self::Fbx
        } else if starts_with(&["HIERARCHY"]) || is_named("bvh") {
            Self::Bvh
        } else if is_named("fbx") {
            Self::Fbx
        } else {
            Self::Gltf
        }
    }
}
