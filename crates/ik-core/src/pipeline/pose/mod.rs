//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

mod kinematics;
mod load;
mod transpose;

use super::rig::Rig;
use crate::Transform;
use crate::math::{Frame, Lane, Local, MAX_LANES, Rot, Table, V3, cells_of};

/// A vector that straddles two cache lines costs two loads.
const ALIGNMENT: usize = 32;

/// Frames are in world axes, from each character's origin.
pub(crate) struct Pose<'a, F: Lane> {
    /// Lends its CPU level to new values.
    pub lanes: F,
    /// In the world.
    pub origin: V3<F>,
    joints: usize,
    pub translations: Table<'a, F, V3<F>>,
    pub rotations: Table<'a, F, Rot<F>>,
    pub scales: Table<'a, F, V3<F>>,
    /// A row for each joint, and then the space that root joints are in.
    frames: Table<'a, F, Frame<F>>,
    /// For a step's own use. It starts with the step's trail.
    pub work: &'a mut [F::Stored],
    /// Room for two local poses.
    pub(super) spare: &'a mut [Transform],
}

/// The floats of scratch that a batch of this rig needs.
pub(super) fn scratch_len(rig: &Rig) -> usize {
    let per_joint = cells_of::<Local<f32>>() + cells_of::<Frame<f32>>();
    ((rig.parents.len() + 1) * per_joint + rig.work) * MAX_LANES + ALIGNMENT / size_of::<f32>()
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
            origin: V3::new(lanes, lanes, lanes),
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
    pub fn frame(&self, joint: usize) -> Frame<F> {
        self.frames.get(joint)
    }

    /// The frame of a parent, which for a root joint is the character's placement.
    #[inline(always)]
    pub fn frame_of(&self, parent: Option<usize>) -> Frame<F> {
        self.frame(parent.unwrap_or(self.joints))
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
    pub fn lane_frame(&self, joint: Option<usize>, lane: usize) -> Frame<f32> {
        self.frames.get_lane(joint.unwrap_or(self.joints), lane)
    }

    /// Turns a joint `weight` of the way to a local rotation, in the lanes of `mask`.
    #[inline(always)]
    pub fn blend_rotation(&mut self, joint: usize, rotation: Rot<F>, weight: F, mask: F::Mask) {
        self.rotations.set_where(mask, joint, self.rotations.get(joint).blend(rotation, weight));
    }

    /// Moves a joint in its parent's space, in the lanes of `mask`.
    #[inline(always)]
    pub fn shift(&mut self, joint: usize, by: V3<F>, mask: F::Mask) {
        self.translations.set_where(mask, joint, self.translations.get(joint) + by);
    }
}
