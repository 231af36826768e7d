//! Asks the ground, for one character at a time, what is under the feet and where its bodies are.

use std::cell::Cell;

use super::context::Context;
use super::plane::{AnchoredPlane, BodyKey, BodyPose, Plane, Sample};
use crate::constraints::common::{Column, FloorRays, place_of};
use crate::constraints::foot_ik::{HEADROOM, RAY_DEPTH, RAY_HEIGHT};
use crate::math::{Flag, Lane, Lanewise, MAX_LANES, Vec3, each, select};
use crate::pose::Quad;
use crate::query::{Caster, FlatGround, Ground};

// Lengths are in leg lengths.

/// Rays are measured from an ankle this far above the floor.
const ANKLE_HEIGHT: f32 = 0.1;
/// Beyond this distance from the root, rays reach further up and down by `WIDENING` for each metre,
/// since stairs may have begun on the way.
const NEAR_ROOT: f32 = 0.5;
const WIDENING: f32 = 0.6;

/// The ground of a batch.
pub(super) struct Surroundings<'a> {
    pub ground: &'a dyn Ground,
    pub casters: [&'a Caster; MAX_LANES],
    /// Each lane's floor, if there is no physics.
    pub fallbacks: Option<[FlatGround; MAX_LANES]>,
    /// The last body that was looked up. A batch mostly stands on one.
    pub last_body: Cell<(BodyKey, BodyPose)>,
    /// The lanes in which the ground has answered with a number that is not finite.
    pub has_bad_hit: [Cell<bool>; MAX_LANES],
}

impl Surroundings<'_> {
    /// For each column, the floor's height above `origin` and its normal, and then its body and 1.
    #[inline(never)]
    fn find_floors<const N: usize>(
        &self,
        lane: usize,
        [origin, up]: [Vec3; 2],
        headroom: f32,
        columns: &[Column; N],
        floors: &mut [[Quad; 2]; N],
    ) {
        let ground = self.fallbacks.as_ref().map_or(self.ground, |floors| &floors[lane]);
        let rays = FloorRays { ground, caster: self.casters[lane], up: up.into(), headroom };
        rays.find_floors::<N>(columns, |index, ray, hit| {
            // Subtract the large numbers first: far above the origin, their rounding would bend a
            // straight knee.
            let height = up.dot(Vec3::from(ray.origin) - origin) - hit.distance;
            let ([x, y, z], [a, b, c]) = (hit.normal.to_array(), BodyKey::new(hit.body).parts);
            match (height * height + hit.normal.length_squared()).is_finite() {
                true => floors[index] = [[height, x, y, z], [a, b, c, 1.0]],
                false => self.has_bad_hit[lane].set(true),
            }
        });
    }

    #[inline(never)]
    fn pose_of(&self, body: BodyKey) -> BodyPose {
        if self.last_body.get().0 != body {
            let place = body.id().and_then(|body| place_of(self.ground, body));
            let pose = place.map(|it| BodyPose { position: it.position, rotation: it.rotation });
            self.last_body.set((body, pose.unwrap_or_default()));
        }
        self.last_body.get().1
    }
}

impl<F: Lane> Context<'_, F> {
    /// The ground under each point, in the lanes of `mask`. The rays span the root's height, carried
    /// along the slope that it walks on, and never depend on where a foot has been.
    ///
    /// A character that casts no rays finds the clip's floor.
    #[inline(always)]
    pub fn ground_under<const N: usize>(
        &self,
        points: [Vec3<F>; N],
        leg: F,
        mask: F::Mask,
    ) -> [Sample<F>; N] {
        leg.outline(
            #[inline(always)]
            move || {
                let floors = self.cast(&points, leg, mask & self.active & self.casts_rays);
                let mut samples = [Sample::new(self.clip_floor, mask); N];
                for (index, sample) in samples.iter_mut().enumerate() {
                    let [height, x, y, z] = leg.load_quads(|lane| floors[lane][index][0]);
                    let [a, b, c, is_found] = leg.load_quads(|lane| floors[lane][index][1]);
                    let plane = Plane {
                        point: points[index].with_y(height),
                        normal: self.level.of_world(Vec3::new(x, y, z)),
                        body: BodyKey { parts: [a, b, c] },
                    };
                    let found = Sample { plane, is_found: Flag::new(leg, is_found.over(0.0)) };
                    sample.plane = self.clip_floor.at(points[index]);
                    *sample = select::<F, _>(self.casts_rays, found, *sample);
                }
                samples
            },
        )
    }

    #[inline(always)]
    fn cast<const N: usize>(
        &self,
        points: &[Vec3<F>; N],
        leg: F,
        mask: F::Mask,
    ) -> [[[Quad; 2]; N]; MAX_LANES] {
        let (up, motion) = (self.level.in_world(Vec3::up(leg.splat(1.0))), &self.motion);
        let height = self.metres(self.params.ray_height, RAY_HEIGHT);
        let depth = self.metres(self.params.ray_depth, RAY_DEPTH);
        let columns = each!(*points, |point| {
            let arm = (point - self.root.position).horizontal();
            let more = (arm.length() - leg * NEAR_ROOT).non_negative() * WIDENING * motion.walking;
            let rise = self.clip_floor.above(point) + motion.gradient.dot(arm) * motion.walking;
            (self.level.in_world(point.raised(rise + leg * ANKLE_HEIGHT)) + self.origin, more)
        });
        let mut floors = [[[[0.0; 4]; 2]; N]; MAX_LANES];
        for lane in F::lanes_in(mask) {
            let columns = each!(columns, |(foot, more)| Column {
                foot: foot.lane(lane).into(),
                height: height.get(lane) + more.get(lane),
                depth: depth.get(lane) + more.get(lane),
            });
            let (space, size) = ([self.origin.lane(lane), up.lane(lane)], self.size.get(lane));
            self.around.find_floors(lane, space, HEADROOM * size, &columns, &mut floors[lane]);
        }
        floors
    }

    #[inline(always)]
    fn pose_of(&self, body: BodyKey<F>) -> BodyPose<F> {
        let (lanes, (last, pose)) = (self.size, self.around.last_body.get());
        let mut poses = BodyPose::broadcast(lanes, &pose);
        let is_other = self.active & body.differs_from(BodyKey::broadcast(lanes, &last));
        if F::any(is_other) {
            poses = lanes.outline(
                #[inline(always)]
                move || {
                    let mut poses = [pose; MAX_LANES];
                    for lane in F::lanes_in(is_other) {
                        poses[lane] = self.around.pose_of(body.lane(lane));
                    }
                    BodyPose::from_lanes(lanes, |lane| &poses[lane])
                },
            );
        }
        poses
    }

    #[inline(always)]
    pub fn anchor_at(&self, &Plane { point, normal, body }: &Plane<F>) -> AnchoredPlane<F> {
        let (point, normal) = (self.level.in_world(point), self.level.in_world(normal));
        AnchoredPlane::new(Plane { point: point + self.origin, normal, body }, self.pose_of(body))
    }

    /// Moves an anchor with its body. Returns its plane, and the lanes in which the body is still.
    #[inline(always)]
    pub fn follow(&self, anchor: &mut AnchoredPlane<F>) -> (Plane<F>, F::Mask) {
        let is_still = anchor.follow(self.pose_of(anchor.plane.body));
        (self.plane_of(anchor), is_still)
    }

    #[inline(always)]
    pub fn plane_of(&self, anchor: &AnchoredPlane<F>) -> Plane<F> {
        let Plane { point, normal, body } = anchor.plane;
        let point = self.level.of_world(point - self.origin);
        Plane { point, normal: self.level.of_world(normal), body }
    }
}
