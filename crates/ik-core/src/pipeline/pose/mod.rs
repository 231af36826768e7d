//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

mod transpose;

use super::rig::{Edge, Rig};
use crate::math::{Frame, Lane, Lanewise, Local, MAX_LANES, Rot, Table, V3, cells_of, select};
use crate::{Placement, Transform};

/// A vector that straddles two cache lines costs two loads.
const ALIGNMENT: usize = 32;

/// Frames are in world axes, from each character's origin.
pub(crate) struct Pose<'a, F: Lane> {
    /// Lends its CPU level to new values.
    pub lanes: F,
    /// In the world.
    pub origin: V3<F>,
    /// The space that root joints are in.
    base: Frame<F>,
    locals: Table<'a, F, Local<F>>,
    frames: Table<'a, F, Frame<F>>,
    /// For a step's own use. It starts with the step's trail.
    pub work: &'a mut [F::Stored],
    /// Room for two local poses.
    pub(super) spare: &'a mut [Transform],
}

/// The floats of scratch that a batch of this rig needs.
pub(super) fn scratch_len(rig: &Rig) -> usize {
    let per_joint = cells_of::<Local<f32>>() + cells_of::<Frame<f32>>();
    (rig.parents.len() * per_joint + rig.work) * MAX_LANES + ALIGNMENT / size_of::<f32>()
}

impl<'a, F: Lane> Pose<'a, F> {
    /// Transposes each lane's local pose into `scratch`. No frame is computed yet.
    #[inline(always)]
    pub fn load(
        lanes: F,
        scratch: &'a mut [f32],
        spare: &'a mut [Transform],
        bases: &[Placement; MAX_LANES],
        poses: [&[Transform]; MAX_LANES],
    ) -> Self {
        let joints = poses[0].len();
        let padding = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f32>();
        let mut cells = F::cells(&mut scratch[padding..]);
        let mut pose = Self {
            lanes,
            origin: V3::gather(lanes, |lane| bases[lane].origin.into()),
            base: Frame::gather(lanes, |lane| Frame::from(&bases[lane].relative)),
            locals: Table::take(lanes, &mut cells, joints),
            frames: Table::take(lanes, &mut cells, joints),
            work: cells,
            spare: &mut spare[..2 * joints],
        };
        // Spelled out, so that the compiler knows their lengths and checks none in the loop.
        let cut = |lane: usize| &poses[lane.min(F::WIDTH - 1)][..joints];
        let poses = [cut(0), cut(1), cut(2), cut(3), cut(4), cut(5), cut(6), cut(7)];
        #[expect(clippy::needless_range_loop, reason = "it indexes eight poses at once")]
        for joint in 0..joints {
            let [x, y, z, w] = lanes.load_quads(|lane| poses[lane][joint].rotation.to_array());
            // Both quads overlap the other vector, so that each is one load from memory.
            let [tx, ty, tz, sx] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &poses[lane][joint];
                [t.x, t.y, t.z, s.x]
            });
            let [_, _, sy, sz] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &poses[lane][joint];
                [t.z, s.x, s.y, s.z]
            });
            let rotation = Rot { v: V3::new(x, y, z), w }.sanitize();
            pose.locals.set(
                joint,
                Local { translation: V3::new(tx, ty, tz), rotation, scale: V3::new(sx, sy, sz) },
            );
        }
        pose
    }

    #[inline(always)]
    pub fn local(&self, joint: usize) -> Local<F> {
        self.locals.get(joint)
    }

    /// Up to date only for the joints that a step's footprint reads, and their ancestors.
    #[inline(always)]
    pub fn frame(&self, joint: usize) -> Frame<F> {
        self.frames.get(joint)
    }

    /// The frame of a parent, which for a root joint is the character's placement.
    #[inline(always)]
    pub fn frame_of(&self, parent: Option<usize>) -> Frame<F> {
        match parent {
            Some(joint) => self.frame(joint),
            None => self.base,
        }
    }

    /// Turns a joint `weight` of the way to a local rotation, in the lanes of `mask`.
    #[inline(always)]
    pub fn blend_rotation(&mut self, joint: usize, rotation: Rot<F>, weight: F, mask: F::Mask) {
        let before = self.local(joint);
        let rotation =
            select::<F, _>(mask, before.rotation.blend(rotation, weight), before.rotation);
        self.locals.set(joint, Local { rotation, ..before });
    }

    /// Moves a joint in its parent's space, in the lanes of `mask`.
    #[inline(always)]
    pub fn shift(&mut self, joint: usize, by: V3<F>, mask: F::Mask) {
        let before = self.local(joint);
        self.set_local(joint, Local { translation: before.translation + by, ..before }, mask);
    }

    #[inline(always)]
    pub fn set_local(&mut self, joint: usize, local: Local<F>, mask: F::Mask) {
        self.locals.set(joint, select::<F, _>(mask, local, self.local(joint)));
    }

    /// Forward kinematics for these joints, in order.
    #[inline(always)]
    pub(super) fn propagate(&mut self, edges: &[Edge]) {
        self.lanes.stage(
            #[inline(always)]
            || {
                for &Edge { joint, parent } in edges {
                    self.frames.set(joint, self.frame_of(parent).then(&self.local(joint)));
                }
            },
        );
    }
}
