//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

use super::LaneBlends;
use crate::math::{
    Affine, Instructions, Lane, Local, MAX_LANES, Quat, Table, Transform, Vec3, cells_of, select,
};

/// The alignment of scratch, in bytes. A vector that straddles two cache lines costs two loads.
const ALIGNMENT: usize = 32;

/// The pose of every character in a batch. Joint transforms are in world axes, relative to each
/// character's origin.
pub(crate) struct Pose<'a, F: Lane> {
    /// A value whose only use is to build others for the same instruction set.
    pub lanes: F,
    /// What a lone character may use for its joints.
    pub(super) instructions: Instructions,
    /// Each character's origin, in world space.
    pub origin: Vec3<F>,
    pub(super) joints: usize,
    pub translations: Table<'a, F, Vec3<F>>,
    pub rotations: Table<'a, F, Quat<F>>,
    pub scales: Table<'a, F, Vec3<F>>,
    /// A row for each joint, and then one for the base: the space that root joints are in.
    pub(super) transforms: Table<'a, F, Affine<F>>,
    /// Scratch for the running constraint. It starts with that constraint's buffer.
    pub work: &'a mut [F::Stored],
    /// Scratch for two local poses of one character.
    pub spare: &'a mut [Transform],
    pub blends: LaneBlends,
}

/// The floats of scratch that a batch needs, given the largest `work` of its constraints.
pub(crate) fn scratch_len(joints: usize, work: usize) -> usize {
    let per_joint = cells_of::<Local<f32>>() + cells_of::<Affine>();
    ((joints + 1) * per_joint + work) * MAX_LANES + ALIGNMENT / size_of::<f32>()
}

impl<'a, F: Lane> Pose<'a, F> {
    /// Lays a pose out in `scratch`. Its contents are unspecified until it is loaded.
    #[inline(always)]
    pub fn new(
        lanes: F,
        instructions: Instructions,
        joints: usize,
        scratch: &'a mut [f32],
        spare: &'a mut [Transform],
    ) -> Self {
        let padding = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f32>();
        let mut cells = F::as_cells(&mut scratch[padding..]);
        Self {
            lanes,
            instructions,
            // A placeholder until `set_placements`.
            origin: Vec3::new(lanes, lanes, lanes),
            joints,
            translations: Table::take(lanes, &mut cells, joints),
            rotations: Table::take(lanes, &mut cells, joints),
            scales: Table::take(lanes, &mut cells, joints),
            transforms: Table::take(lanes, &mut cells, joints + 1),
            work: cells,
            spare,
            blends: LaneBlends::default(),
        }
    }

    #[inline(always)]
    pub fn joints(&self) -> usize {
        self.joints
    }

    #[inline(always)]
    pub fn local(&self, joint: usize) -> Local<F> {
        Local {
            translation: self.translations.get(joint),
            rotation: self.rotations.get(joint),
            scale: self.scales.get(joint),
        }
    }

    /// A joint's transform. It is up to date only for the joints in the running constraint's
    /// `JointAccess::reads`, and their ancestors.
    #[inline(always)]
    pub fn transform(&self, joint: usize) -> Affine<F> {
        self.transforms.get(joint)
    }

    /// A parent's transform, or for `None` the base that root joints are in.
    #[inline(always)]
    pub fn transform_or_base(&self, parent: Option<usize>) -> Affine<F> {
        self.transform(parent.unwrap_or(self.joints))
    }

    #[inline(always)]
    pub fn lane_local(&self, joint: usize, lane: usize) -> Local<f32> {
        Local {
            translation: self.translations.get_lane(joint, lane),
            rotation: self.rotations.get_lane(joint, lane),
            scale: self.scales.get_lane(joint, lane),
        }
    }

    #[inline(always)]
    pub fn set_lane_local(&mut self, joint: usize, lane: usize, local: Local<f32>) {
        self.translations.set_lane(joint, lane, local.translation);
        self.rotations.set_lane(joint, lane, local.rotation);
        self.scales.set_lane(joint, lane, local.scale);
    }

    /// [`transform_or_base`](Self::transform_or_base) for one lane.
    #[inline(always)]
    pub fn lane_transform(&self, joint: Option<usize>, lane: usize) -> Affine {
        self.transforms.get_lane(joint.unwrap_or(self.joints), lane)
    }

    /// Blends a joint's local rotation toward `rotation` by `weight`, in the lanes of `mask`.
    ///
    /// `key` tells the constraint's blends apart. It is not the joint, whose index a rebind changes.
    #[inline(always)]
    pub fn blend_rotation(
        &mut self,
        key: usize,
        joint: usize,
        rotation: Quat<F>,
        weight: F,
        mask: F::Mask,
    ) {
        let blended = self.blends.blend(key, [self.rotations.get(joint), rotation], weight, mask);
        self.rotations.set_where(mask, joint, blended);
    }

    /// Takes a joint that has been moved in place back toward `before`, so that `weight` of the change is
    /// left in the lanes of `mask`, and none in the others. `key` is as for `blend_rotation`.
    #[inline(always)]
    pub fn blend_from(
        &mut self,
        key: usize,
        joint: usize,
        before: Local<F>,
        weight: F,
        mask: F::Mask,
    ) {
        let is_whole = mask & !weight.under(1.0);
        if !F::any(!is_whole) {
            return;
        }
        let Local { translation, rotation, .. } = self.local(joint);
        let change = rotation + before.rotation.scaled(weight.splat(-1.0));
        self.rotations.set_where(!is_whole, joint, before.rotation);
        self.blend_rotation(key, joint, rotation, weight, mask & change.dot(change).over(0.0));
        let between =
            select::<F, _>(mask, before.translation.lerp(translation, weight), before.translation);
        self.translations.set_where(!is_whole, joint, between);
    }

    /// Moves a joint in its parent's space, in the lanes of `mask`.
    #[inline(always)]
    pub fn translate(&mut self, joint: usize, by: Vec3<F>, mask: F::Mask) {
        self.translations.set_where(mask, joint, self.translations.get(joint) + by);
    }
}
