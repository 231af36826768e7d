//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

use crate::math::{Affine, Lane, Local, MAX_LANES, Quat, Table, Transform, Vec3, cells_of};

/// A vector that straddles two cache lines costs two loads.
const ALIGNMENT: usize = 32;

/// Frames are in world axes, from each character's origin.
pub(crate) struct Pose<'a, F: Lane> {
    /// Lends its CPU level to new values.
    pub lanes: F,
    /// In the world.
    pub origin: Vec3<F>,
    pub(super) joints: usize,
    pub translations: Table<'a, F, Vec3<F>>,
    pub rotations: Table<'a, F, Quat<F>>,
    pub scales: Table<'a, F, Vec3<F>>,
    /// A row for each joint, and then the space that root joints are in.
    pub(super) frames: Table<'a, F, Affine<F>>,
    /// For a step's own use. It starts with the step's trail.
    pub work: &'a mut [F::Stored],
    /// Room for two local poses.
    pub spare: &'a mut [Transform],
}

/// The floats of scratch that a batch needs, given the most `work` that one of its steps takes.
pub(crate) fn scratch_len(joints: usize, work: usize) -> usize {
    let per_joint = cells_of::<Local<f32>>() + cells_of::<Affine>();
    ((joints + 1) * per_joint + work) * MAX_LANES + ALIGNMENT / size_of::<f32>()
}

impl<'a, F: Lane> Pose<'a, F> {
    /// Lays a pose out in `scratch`. It holds nothing yet.
    #[inline(always)]
    pub fn new(
        lanes: F,
        joints: usize,
        scratch: &'a mut [f32],
        spare: &'a mut [Transform],
    ) -> Self {
        let padding = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f32>();
        let mut cells = F::cells(&mut scratch[padding..]);
        Self {
            lanes,
            origin: Vec3::new(lanes, lanes, lanes),
            joints,
            translations: Table::take(lanes, &mut cells, joints),
            rotations: Table::take(lanes, &mut cells, joints),
            scales: Table::take(lanes, &mut cells, joints),
            frames: Table::take(lanes, &mut cells, joints + 1),
            work: cells,
            spare: &mut spare[..2 * joints],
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

    /// Up to date only for the joints that a step's footprint reads, and their ancestors.
    #[inline(always)]
    pub fn transform(&self, joint: usize) -> Affine<F> {
        self.frames.get(joint)
    }

    /// The frame of a parent, which for a root joint is the character's placement.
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

    /// As `frame_of`, for one character.
    #[inline(always)]
    pub fn lane_transform(&self, joint: Option<usize>, lane: usize) -> Affine {
        self.frames.get_lane(joint.unwrap_or(self.joints), lane)
    }

    /// Turns a joint `weight` of the way to a local rotation, in the lanes of `mask`.
    #[inline(always)]
    pub fn blend_rotation(&mut self, joint: usize, rotation: Quat<F>, weight: F, mask: F::Mask) {
        self.rotations.set_where(mask, joint, self.rotations.get(joint).blend(rotation, weight));
    }

    /// Moves a joint in its parent's space, in the lanes of `mask`.
    #[inline(always)]
    pub fn translate(&mut self, joint: usize, by: Vec3<F>, mask: F::Mask) {
        self.translations.set_where(mask, joint, self.translations.get(joint) + by);
    }
}
