//! Takes a clip from another model.

use std::sync::Arc;

use super::Model;
use crate::query::Name;
use crate::retarget::{ClipMismatch, RestRig, retarget};
use crate::skeleton::ModelError;

impl Model {
    /// Takes a clip of another model under a new name, replacing any clip of that name. Returns
    /// its index in this model, and what had to be left out.
    ///
    /// A clip of the same skeleton is copied as it is. Any other is retargeted: between humanoids
    /// by the roles of their [bodies](Self::body), and otherwise by the names of their bones.
    /// Bones keep their lengths, feet keep their contacts, and travel scales with the legs.
    ///
    /// # Errors
    ///
    /// [`ModelError::MissingRoles`] or [`ModelError::MissingBones`] if neither can carry it.
    ///
    /// ```
    /// # use ik_core::{glam::Vec3, *};
    /// # let hips = |name| Skeleton::new(vec![Node::new(name, None, Transform::IDENTITY)]);
    /// # let (mut hero, mut library) = (Model::new(hips("Hips")?), Model::new(hips("mixamorig:Hips")?));
    /// # let hop = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[Vec3::ZERO, Vec3::Y]);
    /// # library.add_clip(Clip::new("mixamo.com", &[hop])?)?;
    /// let (index, mismatches) = hero.adopt_clip("Jump", &library, 0)?;
    /// assert_eq!(hero.find_clip(&"Jump".into()), Some(index));
    /// assert_eq!(mismatches, []);
    /// # Ok::<(), ModelError>(())
    /// ```
    pub fn adopt_clip(
        &mut self,
        name: impl Into<Name>,
        from: &Model,
        clip: usize,
    ) -> Result<(usize, Vec<ClipMismatch>), ModelError> {
        let is_mirrored = false;
        self.adopt(name.into(), from, clip, is_mirrored)
    }

    /// As [`adopt_clip`](Self::adopt_clip), with left and right swapped. To mirror one of the
    /// model's own clips, pass a clone of the model.
    pub fn adopt_clip_mirrored(
        &mut self,
        name: impl Into<Name>,
        from: &Model,
        clip: usize,
    ) -> Result<(usize, Vec<ClipMismatch>), ModelError> {
        let is_mirrored = true;
        self.adopt(name.into(), from, clip, is_mirrored)
    }

    fn adopt(
        &mut self,
        name: Name,
        from: &Model,
        clip: usize,
        is_mirrored: bool,
    ) -> Result<(usize, Vec<ClipMismatch>), ModelError> {
        let clip = from.clips().get(clip).ok_or(ModelError::NoSuchClip(clip))?;
        let same_name = self.clips().iter().position(|old| !name.is_empty() && *old.name() == name);
        let (clip, mismatches) = retarget(name, clip, from.rig(), self.rig(), is_mirrored)?;
        let added = self.push_clip(clip)?;
        if let Some(same_name) = same_name {
            Arc::make_mut(&mut self.library).clips.swap_remove(same_name);
        }
        Ok((same_name.unwrap_or(added), mismatches))
    }

    fn rig(&self) -> RestRig<'_> {
        RestRig::new(self.skeleton(), self.body(), &self.library.is_skin_joint)
    }
}
