//! A model's humanoid map, and its recognised body.

use super::Model;
use crate::body::{BodySource, Recognition};
use crate::skeleton::{HumanBone, ModelError};

impl Model {
    /// The model's roles, facing, size, hinges and soles. They are found at the first call.
    ///
    /// ```
    /// # use ik_core::{HumanBone, Model};
    /// # fn aim(model: &Model) {
    /// let body = model.body();
    /// let hand = body.bone(HumanBone::RightHand);
    /// let forward = body.facing.forward;
    /// # }
    /// ```
    pub fn body(&self) -> &Recognition {
        self.body.get_or_init(|| recognise(self))
    }

    /// The node that the file's humanoid map gives for a part of the body. Nothing is guessed, as
    /// it is in [`body`](Self::body).
    pub fn human_bone(&self, bone: HumanBone) -> Option<usize> {
        self.human_bones.get(&bone).copied()
    }

    /// Sets the node for a bone of the humanoid map, replacing any earlier one.
    pub fn set_human_bone(&mut self, bone: HumanBone, node: usize) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        self.body.take();
        self.human_bones.insert(bone, node);
        Ok(())
    }
}

/// Recognises a body from its humanoid map, else its bones' names, else its skeleton's shape.
/// [`Model::body`] does this once, and keeps the result.
///
/// It never fails: what it cannot find is in [`Recognition::gaps`].
pub fn recognise(model: &Model) -> Recognition {
    Recognition::new(BodySource {
        skeleton: model.skeleton(),
        skins: &model.skins,
        meshes: &model.meshes,
        clips: model.clips(),
        map: &model.human_bones,
    })
}
