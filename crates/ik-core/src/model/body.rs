//! A model's humanoid map, and its recognised body.

use super::Model;
use crate::body::{BodyCorrections, BodyError, BodySource, Corrected, Recognition};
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

    /// Corrects what [`body`](Self::body) gives, in place of any earlier corrections. What depends
    /// on a corrected value is found again from it. On an error, nothing changes.
    ///
    /// Call it before [`adopt_clip`](Self::adopt_clip), which fits a clip to the body as it is then.
    ///
    /// ```
    /// # use ik_core::{BodyCorrections, BodyError, Model, glam::Vec3};
    /// # fn fix(model: &mut Model) -> Result<(), BodyError> {
    /// let mut corrections = BodyCorrections::default();
    /// corrections.roles.insert("LeftFoot", Some("ankle.l".into()));
    /// corrections.forward = Some(Vec3::NEG_Z);
    /// model.correct_body(&corrections)?;
    /// # Ok(())
    /// # }
    /// ```
    pub fn correct_body(&mut self, corrections: &BodyCorrections) -> Result<(), BodyError> {
        if corrections != self.body_corrections() {
            let (corrected, body) =
                Corrected::new(corrections, self.body_source(), self.library.node_finder())?;
            (self.corrected, self.body) = (corrected, body.into());
            self.measurements = Default::default();
        }
        Ok(())
    }

    /// What [`correct_body`](Self::correct_body) last applied.
    pub fn body_corrections(&self) -> &BodyCorrections {
        &self.corrected.written
    }

    pub(super) fn forget_body(&mut self) {
        self.body.take();
        self.measurements = Default::default();
    }

    pub(super) fn body_source(&self) -> BodySource<'_> {
        BodySource {
            skeleton: self.skeleton(),
            skins: &self.skins,
            meshes: &self.meshes,
            clips: self.clips(),
            map: &self.human_bones,
            corrected: &self.corrected,
        }
    }

    /// The node that the file's humanoid map gives for a part of the body. Nothing is guessed, as
    /// it is in [`body`](Self::body).
    pub fn human_bone(&self, bone: HumanBone) -> Option<usize> {
        self.human_bones.get(&bone).copied()
    }

    /// Sets the node for a bone of the humanoid map, replacing any earlier one.
    pub fn set_human_bone(&mut self, bone: HumanBone, node: usize) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        self.forget_body();
        self.human_bones.insert(bone, node);
        Ok(())
    }
}

/// Recognises a body from its humanoid map, else its bones' names, else its skeleton's shape.
/// [`Model::body`] does this once, and keeps the result.
///
/// It never fails: what it cannot find is in [`Recognition::gaps`].
pub fn recognise(model: &Model) -> Recognition {
    Recognition::new(model.body_source())
}
