//! Moves local poses and placements into the lanes.

use super::Pose;
use crate::math::{
    Affine, Lane, Lanewise, MAX_LANES, Placement, Quat, Transform, Vec3, with_lanes,
};

impl<F: Lane> Pose<'_, F> {
    /// Loads the local pose: the first joints from each lane's `overrides`, and the others from
    /// `shared`, which is a whole pose. Rotations are not normalised until
    /// [`sanitize`](Self::sanitize).
    #[inline(always)]
    pub fn load(&mut self, overrides: [&[Transform]; MAX_LANES], shared: &[Transform]) {
        let lanes = self.lanes;
        let count = overrides[0].len();
        let mut translations = self.translations.reborrow();
        let mut rotations = self.rotations.reborrow();
        let mut scales = self.scales.reborrow();
        let overrides = F::truncate_all(overrides, count);
        #[expect(clippy::needless_range_loop, reason = "it indexes eight poses at once")]
        for joint in 0..count {
            let rotation =
                Quat::from_quads(lanes, |lane| overrides[lane][joint].rotation.to_array());
            // Both quads overlap the other vector, so that each is one load from memory.
            let [tx, ty, tz, sx] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &overrides[lane][joint];
                [t.x, t.y, t.z, s.x]
            });
            let [_, _, sy, sz] = lanes.load_quads(|lane| {
                let Transform { translation: t, scale: s, .. } = &overrides[lane][joint];
                [t.z, s.x, s.y, s.z]
            });
            translations.set(joint, Vec3::new(tx, ty, tz));
            rotations.set(joint, rotation);
            scales.set(joint, Vec3::new(sx, sy, sz));
        }
        let len = shared.len();
        let shared = &shared[count..];
        let rows = (translations.rows::<3>(len)[count..].iter_mut())
            .zip(&mut rotations.rows::<4>(len)[count..])
            .zip(&mut scales.rows::<3>(len)[count..]);
        for (((translation, rotation), scale), local) in rows.zip(shared) {
            Vec3::splat(lanes, local.translation).write(translation);
            Quat::broadcast(lanes, &local.rotation.into()).write(rotation);
            Vec3::splat(lanes, local.scale).write(scale);
        }
    }

    /// Normalises every rotation.
    #[inline(always)]
    pub fn sanitize(&mut self) {
        let instructions = self.instructions;
        if let Some(lone) = self.as_lone() {
            return with_lanes!(instructions, |lanes| lone.sanitize(lanes));
        }
        for row in self.rotations.rows::<4>(self.joints) {
            Quat::read(self.lanes, row).sanitize().write(row);
        }
    }

    /// Sets each lane's base transform and puts its origin at `root`, as [`Placement::centred_on`]
    /// does.
    #[inline(always)]
    pub fn set_placements(&mut self, placements: [&Placement; MAX_LANES], root: Option<usize>) {
        let Affine { axes, position } =
            Affine::gather(self.lanes, |lane| (&placements[lane].relative).into());
        let offset = axes
            * match root {
                Some(root) => self.translations.get(root),
                None => Vec3::splat(self.lanes, glam::Vec3::ZERO),
            };
        self.origin =
            Vec3::gather(self.lanes, |lane| placements[lane].origin.into()) + (position + offset);
        self.transforms.set(self.joints, Affine { axes, position: -offset });
    }
}
