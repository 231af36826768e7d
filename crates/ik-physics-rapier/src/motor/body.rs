//! The capsule among the colliders, for one step.

use ik_core::glam::Vec3;
use ik_core::{Cast, Caster, Hit, Mover};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{
    Capsule, Collider, ColliderHandle, Pose, QueryFilter, QueryPipeline, RigidBodySet,
};

use crate::RapierGround;

/// The gap that the controller keeps around the capsule, as a share of its radius.
const SKIN: f32 = 0.03;

pub(super) struct Body<'a> {
    pub mover: &'a Mover,
    /// Of the entity's origin.
    pub position: Vec3,
    pub cast: &'a dyn Fn(Cast) -> Option<(ColliderHandle, Hit)>,
    queries: QueryPipeline<'a>,
}

impl Body<'_> {
    pub fn lend<T>(
        ground: &RapierGround<impl Fn(&Caster, ColliderHandle, &Collider) -> bool + Sync>,
        caster: &Caster,
        mover: &Mover,
        work: impl FnOnce(Body) -> T,
    ) -> T {
        let is_solid = |handle, collider: &Collider| ground.is_ground(caster, handle, collider);
        let queries = QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh: ground.broad_phase,
            // With bodies, the controller would add a platform's motion a second time.
            bodies: &RigidBodySet::new(),
            colliders: ground.colliders,
            filter: QueryFilter::new().predicate(&is_solid),
        };
        let cast = &|cast| ground.first_hit(caster, &cast);
        work(Body { mover, position: Vec3::ZERO, cast, queries })
    }

    /// `None` once it is no longer ground: a host may switch a collider off and park it elsewhere.
    pub fn pose_of(&self, handle: ColliderHandle) -> Option<Pose> {
        let QueryPipeline { bodies, colliders, filter, .. } = self.queries;
        let collider = colliders.get(handle)?;
        filter.test(bodies, handle, collider).then(|| *collider.position())
    }

    /// How far the capsule hovers over level ground: more than its skin, so that it never scrapes.
    pub fn hover(&self) -> f32 {
        1.5 * SKIN * self.mover.radius
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.y >= libm::cosf(self.steepest())
    }

    /// How far walkable ground can fall away within `run` metres.
    pub fn steepest_drop(&self, run: f32) -> f32 {
        run * libm::tanf(self.steepest())
    }

    /// Goes along the ground, up slopes and steps, as far as `stride` on the map. It is left
    /// above the ground, whose normal was `slope`.
    pub fn walk(&mut self, stride: Vec3, slope: Vec3) {
        // Bumping into a hill and climbing it takes four of the controller's moves, and this one.
        let (start, rise) = (self.position, -stride.dot(slope) / slope.y);
        if self.is_walkable(slope) && rise > 1e-5 {
            self.position.y += rise;
            if self.is_in_solid() {
                self.position = start;
            }
        }
        let left = stride - self.slide(stride).with_y(0.0);
        if left.length() > stride.length() * 1e-3 {
            self.climb(left);
        }
    }

    /// Goes up, on and down again, if that ends on ground no more than a step higher. The
    /// controller's own autostep misses steps close to its limit, and slows the body on every one.
    fn climb(&mut self, stride: Vec3) {
        let (start, hover) = (self.position, self.hover());
        let most = self.mover.step_height.max(self.steepest_drop(stride.length()));
        let before = self.footing(most).map_or(start.y, |footing| footing.touch.point.y);
        let lift = self.slide(Vec3::Y * (most + hover)).y;
        self.slide(stride);
        match self.footing(lift + hover).filter(|after| after.touch.point.y <= before + most + 1e-3)
        {
            Some(after) => self.position.y -= after.drop,
            None => self.position = start,
        }
    }

    /// Goes as far as it can, along what is in the way. Returns how far that was.
    pub fn slide(&mut self, travel: Vec3) -> Vec3 {
        if travel == Vec3::ZERO {
            return travel;
        }
        let moved = self.sweep(&self.queries, travel);
        self.position += moved;
        moved
    }

    /// As `slide`, through a platform that has already moved.
    pub fn carry(&mut self, travel: Vec3, platform: ColliderHandle) {
        let others = self.queries.with_filter(self.queries.filter.exclude_collider(platform));
        self.position += self.sweep(&others, travel);
    }

    /// Gets out of whatever has moved into it, which the controller does only if it is to stand still.
    pub fn leave_solids(&mut self) {
        if self.is_in_solid() {
            self.position += self.sweep(&self.queries, Vec3::ZERO);
        }
    }

    fn is_in_solid(&self) -> bool {
        let (pose, capsule) = self.capsule();
        self.queries.intersect_shape(pose, &capsule).next().is_some()
    }

    fn sweep(&self, queries: &QueryPipeline, travel: Vec3) -> Vec3 {
        let (pose, capsule) = self.capsule();
        let moved = self.controller().move_shape(0.0, queries, &capsule, &pose, travel, |_| {});
        if moved.translation.is_finite() { moved.translation } else { Vec3::ZERO }
    }

    fn capsule(&self) -> (Pose, Capsule) {
        let (half, radius) = (self.mover.full_height() / 2.0, self.mover.radius);
        let centre = self.position + Vec3::Y * (half + self.hover());
        (Pose::from_translation(centre), Capsule::new_y(half - radius, radius))
    }

    fn controller(&self) -> KinematicCharacterController {
        KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN * self.mover.radius),
            max_slope_climb_angle: self.steepest(),
            min_slope_slide_angle: self.steepest(),
            // It snaps only after a move that did not rise, and to cliffs too: see `footing`.
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        }
    }

    /// In radians, with a little over, so that a slope of exactly `max_slope` is walkable throughout.
    fn steepest(&self) -> f32 {
        (self.mover.max_slope + 0.1).to_radians()
    }
}
