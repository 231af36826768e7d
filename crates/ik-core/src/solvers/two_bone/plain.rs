//! Two-bone IK for one limb, on glam types.

use super::{LimbJoints, LimbMemory, TwoBoneRequest};
use crate::math::{Local, Mat3, Quat, Transform, Vec3};
use crate::reflect::settings;
use crate::solvers::{REACH_TOLERANCE, Soft, SolveError};

settings! {
    /// What [`solve_two_bone`] reaches for, in the space of the upper joint's parent.
    pub struct TwoBoneGoal {
        /// Where the end joint should be.
        target: glam::Vec3 = glam::Vec3::ZERO,
        /// The direction in which the middle joint should point. Zero keeps the input's bend plane.
        pole_direction: glam::Vec3 = glam::Vec3::ZERO,
        /// How the limb eases toward straight.
        soft: Soft = Soft::Off,
        /// True keeps the end joint's orientation in that space; false keeps its local rotation.
        keep_end_rotation: bool = true,
        /// An orientation for the end joint. Overrides `keep_end_rotation`.
        end_rotation: Option<glam::Quat> as impl Into<Option<glam::Quat>> = None,
    }
}

/// The result of [`solve_two_bone`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct TwoBoneSolution {
    /// The local rotations of the upper, middle and end joints.
    pub rotations: [glam::Quat; 3],
    /// The distance from the solved end joint to the target, in the goal's units.
    pub miss: f32,
    /// Whether `miss` is at most 0.001: a millimetre, for a limb in metres.
    pub reached: bool,
}

/// Bends a limb so that its end gets as close to a target as it can.
///
/// `limb` holds the local transforms of the upper, middle and end joints, such as shoulder, elbow
/// and hand. Each is the parent of the next, and may have any scale. The goal is in the space of
/// the upper joint's parent.
///
/// A target too far or too near stops at the closest reachable point. A straight limb with no
/// pole bends like a knee, toward +Z, if it hangs along −Y, and otherwise like an elbow, toward −Z.
///
/// The function keeps no state, so the middle joint changes sides at once when the target crosses
/// the pole's line. [`TwoBoneIk`](crate::TwoBoneIk) limits the speed of that swivel.
///
/// # Errors
///
/// [`SolveError::NotFinite`] if an input is not finite, or if a scale of zero leaves a rotation
/// undefined.
///
/// ```
/// use ik_core::Transform;
/// use ik_core::glam::Vec3;
/// use ik_core::solvers::{TwoBoneGoal, solve_two_bone};
///
/// let arm = [Vec3::ZERO, Vec3::X * 0.3, Vec3::X * 0.3].map(Transform::at);
/// let goal = TwoBoneGoal::new().target(Vec3::Z * 0.4).pole_direction(Vec3::NEG_Y);
/// let solution = solve_two_bone(&arm, &goal)?;
/// assert!(solution.reached);
///
/// let elbow = solution.rotations[0] * arm[1].translation;
/// assert!(elbow.y < -0.2);
/// # Ok::<(), ik_core::solvers::SolveError>(())
/// ```
pub fn solve_two_bone(
    limb: &[Transform; 3],
    goal: &TwoBoneGoal,
) -> Result<TwoBoneSolution, SolveError> {
    let [upper, mid, end] = limb.each_ref().map(Local::from);
    let joints = LimbJoints {
        parent: None,
        upper: 0,
        above_mid: Vec::new(),
        mid: 1,
        above_end: Vec::new(),
        end: 2,
    };
    let limb = joints.measure(limb.as_slice());
    let mut memory = LimbMemory::from_bent_limb(&limb).unwrap_or_else(|| {
        LimbMemory::for_straight_limb(&limb, Mat3::from_rotation(Quat::IDENTITY))
    });
    let request = TwoBoneRequest {
        offset: Vec3::from(goal.target) - upper.translation,
        pole: goal.pole_direction.into(),
        soft: goal.soft.curve(),
        keeps_end: goal.keep_end_rotation,
    };
    // With no last frame to swivel from, the time step does not matter.
    let dt = 0.0;
    let (bend, mut rotations) = request.solve(&limb, &mut memory, dt);
    if let Some(rotation) = goal.end_rotation {
        let axes = Mat3::from_rotation(Quat::from(rotation).sanitize()).mirrored_by(end.scale);
        rotations.end = limb.end_with_axes(axes, &bend, &rotations);
    }
    SolveError::check_finite(request.is_finite(&limb, &rotations) && end.is_finite())?;

    // In limb space, so that the miss is as precise far from the parent's origin as near it.
    let upper = Local { translation: Vec3::ZERO, rotation: rotations.upper, ..upper };
    let end_parent = upper.to_affine().then(&Local { rotation: rotations.mid, ..mid });
    let miss = (end_parent.transform_point(end.translation) - request.offset).length();
    Ok(TwoBoneSolution {
        rotations: [rotations.upper, rotations.mid, rotations.end].map(Into::into),
        miss,
        reached: miss <= REACH_TOLERANCE,
    })
}
