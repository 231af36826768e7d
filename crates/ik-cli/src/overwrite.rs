//! Keeps a command's output from replacing what it reads.

use std::path::Path;

use ik_scene::Scene;

use crate::failure::Failure;

/// Whether both exist and are one file, by whatever links.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Fails if the scene was read from `output`.
pub fn spare_inputs(output: &Path, scene: &Scene) -> Result<(), Failure> {
    if scene.files().iter().any(|input| is_same_file(output, input)) {
        return Err(Failure::OverInput(output.into()));
    }
    Ok(())
}
