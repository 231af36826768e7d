//! What all feet share in one frame.
//!
//! Everything is in *level space*: relative to the character's origin, and turned so that up is +Y.

use super::plane::Plane;
use super::rays::Surroundings;
use super::root::Motion;
use crate::constraints::common::Damping;
use crate::constraints::foot_ik::{FootIk, SMOOTHING};
use crate::math::{Affine, DEGREE, Flag, Lane, Mat3, Operand, Quat, Vec3, lanewise, select};

pub(super) struct Context<'a, F: Lane> {
    pub params: Params<F>,
    pub around: Surroundings<'a>,
    pub dt: f32,
    /// The lanes that run, those of them that cast rays, and those whose `Lod` asks for simple feet.
    pub active: F::Mask,
    pub casts_rays: F::Mask,
    pub is_simple: F::Mask,
    pub origin: Vec3<F>,
    pub level: Level<F>,
    pub root: Affine<F>,
    /// The clip's floor, which passes through the root and tilts with it.
    pub clip_floor: Plane<F>,
    /// What lengths from the settings are multiplied by, and what those left at their defaults are.
    pub length_scale: F,
    pub size: F,
    pub motion: Motion<F>,
}

lanewise! {
    /// The settings of a [`FootIk`]. Angles are in radians.
    pub(super) struct Params<F> {
        pub ray_height: F,
        pub ray_depth: F,
        pub max_hip_drop: F,
        pub max_tilt: F,
        pub smoothing: F,
        pub teleport_distance: F,
        pub lock: Flag<F>,
        pub lock_distance: F,
        pub lock_angle: F,
        pub max_heel_lift: F,
        pub up: Vec3<F>,
        /// Finite only if every setting but the soles' lengths is valid.
        pub finite_sum: F,
    }
}

impl Params {
    #[inline(always)]
    pub fn new(it: &FootIk) -> Self {
        let rays = Vec3::new(it.ray_height, it.ray_depth, it.fallback_ground_height);
        // Limits may be infinite, so only NaN fails.
        let limits = [it.max_hip_drop, it.max_slope, it.smoothing, it.teleport_distance];
        let mut limits =
            limits.into_iter().chain([it.lock_distance, it.lock_angle, it.max_heel_lift]);
        Self {
            ray_height: it.ray_height,
            ray_depth: it.ray_depth,
            max_hip_drop: it.max_hip_drop,
            max_tilt: if it.align_to_ground { it.max_slope.non_negative() * DEGREE } else { 0.0 },
            smoothing: it.smoothing.at_most(1e6),
            teleport_distance: it.teleport_distance,
            lock: it.lock.into(),
            lock_distance: it.lock_distance,
            lock_angle: it.lock_angle * DEGREE,
            max_heel_lift: it.max_heel_lift.clamp_to(0.0, 90.0) * DEGREE,
            up: it.up.into(),
            finite_sum: if limits.any(f32::is_nan) { f32::NAN } else { rays.length_squared() },
        }
    }
}

lanewise! {
    /// The rotation from world axes to level space, in the lanes where they differ. It follows `up` by
    /// the shortest way, so offsets keep their meaning.
    pub(super) struct Level<F> {
        is_tilted: Flag<F>,
        rotation: Quat<F>,
    }
}

impl<F: Lane> Level<F> {
    /// Turns toward the `up` of the settings, or if that is zero, toward the clip's.
    #[inline(always)]
    pub fn update(&mut self, up: Vec3<F>, clip_up: Vec3<F>) {
        let is_other = up.x.differs_from(0.0) | up.y.differs_from(1.0) | up.z.differs_from(0.0);
        let is_tilted = self.is_tilted.get() | is_other;
        if F::any(is_tilted) {
            let last = select::<F, _>(self.is_tilted.get(), self.rotation, Quat::identity(up.x));
            let turn = Quat::swing(last * up.normalize_or(clip_up), Vec3::up(up.x.splat(1.0)));
            self.rotation = select::<F, _>(is_tilted, (turn * last).normalize(), self.rotation);
            self.is_tilted.set(is_tilted);
        }
    }

    #[inline(always)]
    pub fn of_world(&self, vector: Vec3<F>) -> Vec3<F> {
        if !F::any(self.is_tilted.get()) {
            return vector;
        }
        select::<F, _>(self.is_tilted.get(), self.rotation * vector, vector)
    }

    #[inline(always)]
    pub fn in_world(&self, vector: Vec3<F>) -> Vec3<F> {
        Self { rotation: self.rotation.inverse(), ..*self }.of_world(vector)
    }

    #[inline(always)]
    pub fn transform(&self, world: Affine<F>) -> Affine<F> {
        if !F::any(self.is_tilted.get()) {
            return world;
        }
        let (axes, position) = (Mat3::from_rotation(self.rotation), self.rotation * world.position);
        select::<F, _>(self.is_tilted.get(), Affine { axes: axes * world.axes, position }, world)
    }
}

impl<F: Lane> Context<'_, F> {
    /// The same number in all lanes.
    #[inline(always)]
    pub fn splat(&self, number: f32) -> F {
        self.size.splat(number)
    }

    /// A length from the settings in world metres. One that is left at `default` follows the body.
    #[inline(always)]
    pub fn metres(&self, setting: F, default: f32) -> F {
        setting * F::choose(setting.differs_from(default), self.length_scale, self.size)
    }

    /// This frame's step of a spring that has this rate at the default `smoothing`.
    #[inline(always)]
    pub fn damping(&self, omega: impl Operand<F>) -> Damping<F> {
        let smoothing = self.params.smoothing;
        Damping::new(omega.in_lanes(smoothing) * smoothing * SMOOTHING.recip(), self.dt)
            .instant_in(self.motion.is_reset.get() | !smoothing.over(0.0))
    }

    /// The lanes in which feet lock to the ground.
    #[inline(always)]
    pub fn locks(&self) -> F::Mask {
        self.params.lock.get() & !self.is_simple
    }
}
