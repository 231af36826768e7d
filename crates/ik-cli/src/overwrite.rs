//! Keeps a command's output from replacing what it reads.

use std::path::Path;

use ik_scene::Scene;

use crate::failure::Failure;

/// Fails if the scene was read from `output`.
pub fn spare_inputs(output: &Path, scene: &Scene) -> Result<(), Failure> {
    if output.canonicalize().is_ok_and(|file| scene.files().contains(&file)) {
        return Err(Failure::OverInput(output.into()));
    }
    Ok(())
}
