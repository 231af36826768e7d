//! A batch's pose in lanes: scratch that lives for one batch, and stays in cache.

use glam::{Affine3, Affine3A, Vec3, Vec3A};

use super::rig::{Edge, Rig};
use super::state::Quad;
use crate::math::{
    Axes, Frame, Lane, Lanewise, Local, MAX_LANES, Rot, Table, V3, cells_of, select,
};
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

    /// Transposes the frames out. A lane with no character has an empty slice.
    #[inline(always)]
    pub(super) fn store_frames(&self, out: &mut [&mut [Affine3A]; MAX_LANES]) {
        for joint in 0..self.frames.len() {
            let Frame { axes: Axes { x, y, z }, position } = self.frame(joint);
            let (x, y, z, position) = (columns(x), columns(y), columns(z), columns(position));
            for (lane, out) in out.iter_mut().enumerate().take(F::WIDTH) {
                if let Some(out) = out.get_mut(joint) {
                    let column = |all: &[[f32; 4]; MAX_LANES]| Vec3A::from_vec4(all[lane].into());
                    *out =
                        Affine3A::from_cols(column(&x), column(&y), column(&z), column(&position));
                }
            }
        }
    }

    /// The same in world space, to slices that each start at some joint.
    #[inline(always)]
    pub(super) fn store_world(&self, out: &mut [(usize, &mut [Affine3]); MAX_LANES]) {
        let wanted = || out.iter().filter(|(_, slice)| !slice.is_empty());
        let first = wanted().map(|(first, _)| *first).min().unwrap_or(0);
        let end = wanted().map(|(first, slice)| first + slice.len()).max().unwrap_or(0);
        let joints = first..end.min(self.frames.len());
        if out.iter().all(|(start, slice)| (*start, slice.len()) == (first, joints.len())) {
            // The usual case, in which the loop needs no checks.
            let ([a, b, c, d, e, f, g, h], len) = (out, joints.len());
            let (a, b, c, d) = (&mut a.1[..len], &mut b.1[..len], &mut c.1[..len], &mut d.1[..len]);
            let (e, f, g, h) = (&mut e.1[..len], &mut f.1[..len], &mut g.1[..len], &mut h.1[..len]);
            for row in 0..len {
                let matrices = self.world_matrices(first + row);
                matrices.write(0, &mut a[row]);
                matrices.write(1, &mut b[row]);
                matrices.write(2, &mut c[row]);
                matrices.write(3, &mut d[row]);
                matrices.write(4, &mut e[row]);
                matrices.write(5, &mut f[row]);
                matrices.write(6, &mut g[row]);
                matrices.write(7, &mut h[row]);
            }
            return;
        }
        for joint in joints {
            let matrices = self.world_matrices(joint);
            for (lane, (first, slice)) in out.iter_mut().enumerate().take(F::WIDTH) {
                if let Some(out) = slice.get_mut(joint.wrapping_sub(*first)) {
                    matrices.write(lane, out);
                }
            }
        }
    }

    #[inline(always)]
    fn world_matrices(&self, joint: usize) -> Matrices {
        let Frame { axes: Axes { x, y, z }, position } = self.frame(joint);
        let p = position + self.origin;
        Matrices {
            head: F::store_quads([x.x, x.y, x.z, y.x]),
            middle: F::store_quads([y.y, y.z, z.x, z.y]),
            tail: F::store_quads([z.z, p.x, p.y, p.z]),
        }
    }

    /// Transposes what each lane carries for a step to the start of `work`. All are of one length.
    #[inline(always)]
    pub(super) fn load_carried(&mut self, carried: [&[Quad]; MAX_LANES]) {
        let work = self.work.as_chunks_mut::<4>().0;
        for (quad, cells) in work[..carried[0].len()].iter_mut().enumerate() {
            let [a, b, c, d] = self.lanes.load_quads(|lane| carried[lane][quad]);
            *cells = [a.store(), b.store(), c.store(), d.store()];
        }
    }

    /// The inverse. A lane that keeps nothing has an empty slice.
    #[inline(always)]
    pub(super) fn store_carried(&self, carried: [&mut [Quad]; MAX_LANES], len: usize) {
        let lanes = self.lanes;
        for (quad, [a, b, c, d]) in self.work.as_chunks::<4>().0[..len].iter().enumerate() {
            let quads =
                F::store_quads([lanes.load(a), lanes.load(b), lanes.load(c), lanes.load(d)]);
            for lane in 0..F::WIDTH {
                if let Some(kept) = carried[lane].get_mut(quad) {
                    *kept = quads[lane];
                }
            }
        }
    }
}

#[inline(always)]
fn columns<F: Lane>(V3 { x, y, z }: V3<F>) -> [[f32; 4]; MAX_LANES] {
    F::store_quads([x, y, z, z])
}

/// The twelve numbers of a joint's matrix in each lane.
struct Matrices {
    head: [Quad; MAX_LANES],
    middle: [Quad; MAX_LANES],
    tail: [Quad; MAX_LANES],
}

impl Matrices {
    /// In whole quads, or the compiler moves one number at a time.
    #[inline(always)]
    fn write(&self, lane: usize, out: &mut Affine3) {
        let axes: &mut [f32; 9] = out.matrix3.as_mut();
        axes[..4].copy_from_slice(&self.head[lane]);
        axes[4..8].copy_from_slice(&self.middle[lane]);
        let [last, x, y, z] = self.tail[lane];
        (axes[8], out.translation) = (last, Vec3::new(x, y, z));
    }
}
