//! Aim IK in lanes: the shortest arc to the target within a cone, then a roll toward the up vector.

use std::f32::consts::PI;

use super::behind::{Pass, Sighting};
use super::cone::Cone;
use crate::math::{Affine, DEGREE, Lane, Lanewise, Local, Quat, Vec3, atan2, lanewise, select};
use crate::pose::LaneBlends;

/// A target nearer than this many metres gives no direction, so the bone keeps its animated aim.
const MIN_TARGET_DISTANCE: f32 = 1e-5;

lanewise! {
    /// What an aim carries from frame to frame. All zeros at the start.
    pub(crate) struct AimMemory<F> {
        /// Last frame's aim, in world axes.
        aim: Vec3<F>,
        pass: Pass<F>,
    }
}

/// What to aim at, and how.
pub(crate) struct AimRequest<F> {
    /// In the space that the parent's transform is given in, as is `world_up`.
    pub target: Vec3<F>,
    /// In the bone's own space, as is `up_axis`.
    pub aim_axis: Vec3<F>,
    pub up_axis: Vec3<F>,
    /// Zero keeps the animated roll.
    pub world_up: Vec3<F>,
    /// In degrees from the animated aim.
    pub max_angle: F,
    /// In degrees per second, or 0 for no limit.
    pub max_speed: F,
    pub weight: F,
}

pub(crate) struct AimResult<F: Lane> {
    /// The bone's local rotation.
    pub rotation: Quat<F>,
    /// The weight to blend `rotation` by: 1 under a speed limit, which applies the weight itself.
    pub weight: F,
    /// The lanes whose input and result are finite.
    pub is_finite: F::Mask,
}

impl<F: Lane> AimRequest<F> {
    /// Aims the bone whose transform is `local` under `parent`.
    #[inline(always)]
    pub fn solve(
        self,
        parent: &Affine<F>,
        local: &Local<F>,
        memory: &mut AimMemory<F>,
        blends: &mut LaneBlends,
        dt: f32,
    ) -> AimResult<F> {
        let Self { target, aim_axis, up_axis, world_up, max_angle, max_speed, weight } = self;
        // `aim`, `up` and `pivot` are in the parent's space, where the bone's rotation acts.
        let forward = local.rotation * aim_axis.mul_elements(local.scale);
        let aim = forward.normalize();
        let up = local.rotation * up_axis.mul_elements(local.scale);
        let pivot = aim.perpendicular_near(up.normalize_or(aim));

        let axis = (parent.axes * aim).normalize();
        let sideways = (parent.axes * pivot).cross(axis).normalize();
        let cone = Cone { axis, sideways, angle: (max_angle * DEGREE).clamp_to(0.0, PI) };
        let offset = target - parent.transform_point(local.translation);
        let distance = offset.length();
        let toward = select::<F, _>(distance.under(MIN_TARGET_DISTANCE), axis, offset.normalize());
        let sighting = Sighting { direction: toward, distance, position: target };
        let has_speed_limit = max_speed.over(0.0);
        let mut direction =
            memory.pass.steer(&cone, &sighting, cone.clamp(toward), !has_speed_limit, dt);

        // An up axis that is parallel to the aim, to within rounding, cannot define a roll.
        let keeps_upright =
            !world_up.is_zero() & aim.cross(up.normalize_or(aim)).length_squared().over(1e-10);

        // A speed limit must act after the weight: at half weight, a target that passes behind
        // would otherwise throw the aim from one side to the other.
        let one = weight.splat(1.0);
        if F::any(has_speed_limit) {
            let angle = atan2(axis.cross(direction).length(), axis.dot(direction));
            let weighted_aim = Cone { angle: angle * weight, ..cone }.clamp(direction);
            let cone = Cone { angle: cone.angle * weight, ..cone };
            let last = select::<F, _>(memory.aim.is_zero(), axis, cone.clamp(memory.aim));
            direction = select::<F, _>(
                has_speed_limit,
                cone.rotate_limiting_roll(
                    last,
                    weighted_aim,
                    max_speed * (DEGREE * dt),
                    !keeps_upright,
                ),
                direction,
            );
        }
        memory.aim = direction;

        let new_aim = parent.axes.inverse_transform_vector(direction).normalize();
        let mut delta = Quat::from_rotation_arc(aim, new_aim, pivot);
        if F::any(keeps_upright) {
            let rolled = delta * pivot;
            let upright = new_aim.perpendicular_toward(
                parent.axes.inverse_transform_vector(world_up).normalize(),
                rolled,
            );
            // The weight acts on the roll or on the whole result, so the two share a key.
            let roll = blends.blend(
                0,
                [Quat::identity(one), Quat::twist(rolled, upright, new_aim)],
                select::<F, _>(has_speed_limit, weight, one),
                keeps_upright,
            );
            delta = select::<F, _>(keeps_upright, roll * delta, delta);
        }

        let rotation = (delta * local.rotation).normalize();
        // Infinity is allowed and means no limit, but NaN is bad input.
        let limits = max_angle.clamp_to(0.0, 1.0) + max_speed.clamp_to(0.0, 1.0);
        // Squaring makes a huge but finite input overflow.
        let squares = offset.length_squared()
            + forward.length_squared()
            + up.length_squared()
            + world_up.length_squared();
        AimResult {
            rotation,
            weight: select::<F, _>(has_speed_limit, one, weight),
            is_finite: (rotation.element_sum() + squares + limits).finite_mask(),
        }
    }
}
