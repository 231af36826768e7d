//! The built-in humanoid.

mod body;
mod clips;
mod skeleton;

pub use clips::{RUN_SPEED, WALK_SPEED};
use ik_core::{Model, ModelError};

/// Builds a humanoid of 65 joints, with a skinned body and the clips `Idle`, `Walk`, `Run`,
/// `WalkBack`, `StrafeLeft`, `StrafeRight`, `Jump`, `Fall` and `Land`, and `RifleHold` and
/// `RifleReload` for the [`rifle`](crate::rifle()).
///
/// It is 1.8 m tall and stands on y = 0 in a T-pose, facing +Z with its left at +X. Joints have
/// Mixamo's names, without the prefix, and no rest rotation. The clips play in place: move the
/// character along +Z at [`WALK_SPEED`] or [`RUN_SPEED`] and its feet do not slide.
///
/// Each call builds a new model, which takes milliseconds. Share one model between characters.
pub fn mannequin() -> Model {
    build().expect("the mannequin is made of constants, and they are valid")
}

fn build() -> Result<Model, ModelError> {
    let mut model = Model::new(skeleton::skeleton()?);
    let skin = model.add_skin(skeleton::skin())?;
    for mesh in body::meshes(skin) {
        model.add_mesh(mesh)?;
    }
    for clip in clips::clips()? {
        model.add_clip(clip)?;
    }
    Ok(model)
}
