//! Moves local poses and placements into the lanes.

use super::Pose;
use crate::math::{Frame, Lane, Lanewise, MAX_LANES, Rot, V3};
use crate::{Placement, Transform};

impl<F: Lane> Pose<'_, F> {
    /// The first joints come from each lane's own slice, and the others from `shared`, which has all.
    /// Rotations keep their lengths until [`sanitize`](Self::sanitize).
    #[inline(always)]
    pub(in crate::pipeline) fn load(
        &mut self,
        own: [&[Transform]; MAX_LANES],
        shared: &[Transform],
    ) {
        let (lanes, count) = (self.lanes, own[0].len());
        let (mut translations, mut rotations, mut scales) =
            (self.translations.lend(), self.rotations.lend(), self.scales.lend());
        let own = F::cut(own, count);
        #[expect(clippy::needless_range_loop, reason = "it indexes eight poses at once")]
        for joint in 0..count {
            let [x, y, z, w] = lanes.load_quads(|lane| own[lane][joint].rotation.to_array());
            // Both quads overlap the other vector, so that each is one load from memory.
            let [tx, ty, tz, sx] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &own[lane][joint];
                [t.x, t.y, t.z, s.x]
            });
            let [_, _, sy, sz] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &own[lane][joint];
                [t.z, s.x, s.y, s.z]
            });
            translations.set(joint, V3::new(tx, ty, tz));
            rotations.set(joint, Rot { v: V3::new(x, y, z), w });
            scales.set(joint, V3::new(sx, sy, sz));
        }
        let (len, shared) = (shared.len(), &shared[count..]);
        let rows = (translations.rows::<3>(len)[count..].iter_mut())
            .zip(&mut rotations.rows::<4>(len)[count..])
            .zip(&mut scales.rows::<3>(len)[count..]);
        for (((translation, rotation), scale), local) in rows.zip(shared) {
            V3::splat(lanes, local.translation).write(translation);
            Rot::gather(lanes, |_| local.rotation.into()).write(rotation);
            V3::splat(lanes, local.scale).write(scale);
        }
    }

    #[inline(always)]
    pub(in crate::pipeline) fn sanitize(&mut self) {
        for row in self.rotations.rows::<4>(self.joints) {
            Rot::read(self.lanes, row).sanitize().write(row);
        }
    }

    /// Puts each lane in the world, with its origin on `root`, as [`Placement::centred_on`] does.
    #[inline(always)]
    pub(in crate::pipeline) fn place(&mut self, at: [&Placement; MAX_LANES], root: Option<usize>) {
        let Frame { axes, position } =
            Frame::gather(self.lanes, |lane| (&at[lane].relative).into());
        let offset = axes
            * match root {
                Some(root) => self.translations.get(root),
                None => V3::splat(self.lanes, glam::Vec3::ZERO),
            };
        self.origin = V3::gather(self.lanes, |lane| at[lane].origin.into()) + (position + offset);
        self.frames.set(self.joints, Frame { axes, position: -offset });
    }
}
