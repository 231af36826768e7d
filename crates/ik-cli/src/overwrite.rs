//! Keeps a command's output from replacing what it reads.

use std::path::Path;

use ik_scene::Scene;

use crate::failure::Failure;

/// Whether both exist and are one file, by whatever links.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Fails if `output` is the scene's own file or one of its models.
pub fn spare_inputs(output: &Path, scene_file: &Path, scene: &Scene) -> Result<(), Failure> {
    let is_output = |input: &Path| is_same_file(output, input);
    if is_output(scene_file) || scene.model_files().iter().any(|model| is_output(model)) {
        return Err(Failure::OverInput(output.into()));
    }
    Ok(())
}
