//! Aim IK for one bone, on glam types.

use glam::{Quat, Vec3};

use super::AimRequest;
use crate::math::{Local, Transform};
use crate::reflect::settings;
use crate::solvers::SolveError;

settings! {
    /// What [`solve_aim`] points a bone at.
    pub struct AimGoal {
        /// The point to aim at, in the space of the bone's parent.
        target: Vec3 = Vec3::ZERO,
        /// The direction to point at the target, in the bone's own space.
        aim_axis: Vec3 = Vec3::Z,
        /// The direction that `up` keeps upright, in the bone's own space.
        up_axis: Vec3 = Vec3::Y,
        /// The bone rolls so that `up_axis` points toward this direction, in the space of its
        /// parent. Zero adds no roll.
        up: Vec3 = Vec3::ZERO,
        /// The maximum angle between the aim and its direction in the input, in degrees. 180 or
        /// more is no limit.
        max_angle: f32 = 180.0,
    }
}

/// Returns the local rotation that points an axis of a bone at a target.
///
/// `bone` is the bone's local transform. A target outside the cone of `max_angle` is followed to
/// the cone's edge. A target directly behind rotates the bone about `up_axis`, and one on the bone
/// leaves its aim unchanged.
///
/// # Errors
///
/// [`SolveError::NotFinite`] if an input is not finite, or if `aim_axis` or the scale along it is
/// zero. An infinite `max_angle` is allowed.
///
/// ```
/// use ik_core::Transform;
/// use ik_core::glam::Vec3;
/// use ik_core::solvers::{AimGoal, solve_aim};
///
/// let head = Transform::at(Vec3::Y);
/// let goal = AimGoal::new().target(Vec3::new(5.0, 1.0, 0.0)).max_angle(60.0);
/// let aim = solve_aim(&head, &goal)? * Vec3::Z;
/// assert!((aim.angle_between(Vec3::Z).to_degrees() - 60.0).abs() < 0.01);
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn solve_aim(bone: &Transform, goal: &AimGoal) -> Result<Quat, SolveError> {
    let request = AimRequest {
        target: goal.target.into(),
        aim_axis: goal.aim_axis.into(),
        up_axis: goal.up_axis.into(),
        world_up: goal.up.into(),
        max_angle: goal.max_angle,
        max_speed: 0.0,
        weight: 1.0,
    };
    let parent = (&glam::Affine3A::IDENTITY).into();
    // A first frame with no speed limit is exact, whatever the time step.
    let (mut memory, mut blends) = Default::default();
    let dt = 0.0;
    let result = request.solve(&parent, &Local::from(bone), &mut memory, &mut blends, dt);
    SolveError::check_finite(result.is_finite)?;
    Ok(result.rotation.into())
}
