//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

use glam::{Affine3A, Vec3A, Vec4};

use super::rig::Edge;
use crate::math::{Axes, Frame, Lane, Lanewise, Local, MAX_LANES, Rot, V3, select};
use crate::{Placement, Transform};

const LOCAL_FLOATS: usize = 10;
const FRAME_FLOATS: usize = 12;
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
    locals: &'a mut [[F::Stored; LOCAL_FLOATS]],
    frames: &'a mut [[F::Stored; FRAME_FLOATS]],
}

/// The floats of scratch that a pose of this many joints needs.
pub(super) fn scratch_len(joints: usize) -> usize {
    joints * (LOCAL_FLOATS + FRAME_FLOATS) * MAX_LANES + ALIGNMENT / size_of::<f32>()
}

impl<'a, F: Lane> Pose<'a, F> {
    /// Transposes each lane's local pose into `scratch`. No frame is computed yet.
    #[inline(always)]
    pub fn load(
        lanes: F,
        scratch: &'a mut [f32],
        bases: &[Placement; MAX_LANES],
        poses: [&[Transform]; MAX_LANES],
    ) -> Self {
        let joints = poses[0].len();
        let padding = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<f32>();
        let (locals, frames) =
            F::cells(&mut scratch[padding..]).split_at_mut(joints * LOCAL_FLOATS);
        let mut pose = Self {
            lanes,
            origin: V3::gather(lanes, |lane| bases[lane].origin.into()),
            base: Frame::gather(lanes, |lane| Frame::from(&bases[lane].relative)),
            locals: locals.as_chunks_mut().0,
            frames: &mut frames.as_chunks_mut().0[..joints],
        };
        let poses = poses.map(|pose| &pose[..joints]);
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
            pose.set_rotation(joint, Rot { v: V3::new(x, y, z), w }.sanitize());
            put(&mut pose.locals[joint], 4, V3::new(tx, ty, tz));
            put(&mut pose.locals[joint], 7, V3::new(sx, sy, sz));
        }
        pose
    }

    #[inline(always)]
    pub fn local(&self, joint: usize) -> Local<F> {
        let cells = &self.locals[joint];
        Local {
            rotation: Rot { v: self.vector(cells, 0), w: self.lanes.load(&cells[3]) },
            translation: self.vector(cells, 4),
            scale: self.vector(cells, 7),
        }
    }

    /// Up to date only for the joints that a step's footprint reads, and their ancestors.
    #[inline(always)]
    pub fn frame(&self, joint: usize) -> Frame<F> {
        let cells = &self.frames[joint];
        let axes =
            Axes { x: self.vector(cells, 0), y: self.vector(cells, 3), z: self.vector(cells, 6) };
        Frame { axes, position: self.vector(cells, 9) }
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
        let before = self.local(joint).rotation;
        self.set_rotation(joint, select::<F, _>(mask, before.blend(rotation, weight), before));
    }

    /// Moves a joint in its parent's space, in the lanes of `mask`.
    #[inline(always)]
    pub fn shift(&mut self, joint: usize, by: V3<F>, mask: F::Mask) {
        let before = self.local(joint).translation;
        put(&mut self.locals[joint], 4, select::<F, _>(mask, before + by, before));
    }

    /// Forward kinematics for these joints, in order.
    #[inline(always)]
    pub(super) fn propagate(&mut self, edges: &[Edge]) {
        for &Edge { joint, parent } in edges {
            let Frame { axes, position } = self.frame_of(parent).then(&self.local(joint));
            let cells = &mut self.frames[joint];
            put(cells, 0, axes.x);
            put(cells, 3, axes.y);
            put(cells, 6, axes.z);
            put(cells, 9, position);
        }
    }

    /// Transposes the frames out. A lane with no character has an empty slice.
    #[inline(always)]
    pub(super) fn store_frames(&self, out: &mut [&mut [Affine3A]; MAX_LANES]) {
        for (joint, cells) in self.frames.iter().enumerate() {
            let mut columns = [[Vec3A::ZERO; 4]; MAX_LANES];
            #[expect(clippy::needless_range_loop, reason = "it indexes eight matrices at once")]
            for column in 0..4 {
                let V3 { x, y, z } = self.vector(cells, column * 3);
                F::store_quads([x, y, z, z], |lane, quad| {
                    columns[lane][column] = Vec3A::from_vec4(Vec4::from_array(quad))
                });
            }
            for (out, [x, y, z, position]) in out.iter_mut().zip(columns).take(F::WIDTH) {
                if let Some(out) = out.get_mut(joint) {
                    *out = Affine3A::from_cols(x, y, z, position);
                }
            }
        }
    }

    #[inline(always)]
    fn set_rotation(&mut self, joint: usize, rotation: Rot<F>) {
        put(&mut self.locals[joint], 0, rotation.v);
        self.locals[joint][3] = rotation.w.store();
    }

    #[inline(always)]
    fn vector(&self, cells: &[F::Stored], at: usize) -> V3<F> {
        V3::new(
            self.lanes.load(&cells[at]),
            self.lanes.load(&cells[at + 1]),
            self.lanes.load(&cells[at + 2]),
        )
    }
}

#[inline(always)]
fn put<F: Lane>(cells: &mut [F::Stored], at: usize, vector: V3<F>) {
    cells[at] = vector.x.store();
    cells[at + 1] = vector.y.store();
    cells[at + 2] = vector.z.store();
}
