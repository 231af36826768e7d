//! How a limp body lies: which way up, and where it would stand.

use ik_core::glam::Vec3;
use ik_core::{Cast, Caster, Ground};
use rapier3d::prelude::ColliderHandle;

use super::RapierSets;
use super::doll::Doll;
use crate::RapierGround;

/// The height of a standing body's hips, as a fraction of its size.
const HIP_HEIGHT: f32 = 0.55;

impl Doll {
    /// Fills in `face_up`, `position` and `heading`. `is_part` tells any ragdoll's colliders.
    pub fn find_place(
        &mut self,
        caster: &Caster,
        is_part: impl Fn(ColliderHandle) -> bool + Sync,
        physics: &RapierSets,
    ) {
        let up = (-physics.gravity).normalize_or(Vec3::Y);
        let hips = &self.parts[0];
        let [spine, front] = self.up_and_forward.map(|it| hips.actual.now.rotation * it);
        // The front, after the shortest rotation that sets the body upright.
        let heading = front * (1.0 + spine.dot(up)) - spine * front.dot(up);
        let level = |direction: Vec3| direction.reject_from_normalized(up).try_normalize();
        self.status.heading = level(heading).or(level(front)).unwrap_or(self.status.heading);
        self.status.face_up = front.dot(up) > 0.0;

        let (center, reach) = (hips.actual.now * hips.center, HIP_HEIGHT * self.signed_size.abs());
        let ground =
            RapierGround::from_sets(physics.broad_phase, physics.bodies, physics.colliders);
        let ground = ground.with_filter(|_, handle, _| !is_part(handle));
        let mut hits = [None];
        ground.cast(caster, &[Cast::ray(center, -up, 1.5 * reach)], &mut hits);
        self.status.position = center - up * hits[0].map_or(reach, |hit| hit.distance);
    }
}
