//! The swing phase: a foot in the air, moving toward its predicted landing.
//!
//! A swing is either a step that the clip takes, or a *shuffle*: a short corrective step that
//! returns a locked foot to its animated pose.

use super::context::FootContext;
use super::pose::FootPose;
use super::step_predictor::StepPredictor;
use super::trajectory::SwingTrajectory;
use crate::constraints::common::Anchor;
use crate::math::{Vec3, one_minus_exp, smoothstep};
use crate::reflect::record;

/// Duration of a shuffle for a 1 m leg, in seconds. It scales with the square root of the leg's
/// length.
const SHUFFLE_TIME: f32 = 0.25;
/// Height of a shuffle's arc, in leg lengths.
const SHUFFLE_HEIGHT: f32 = 0.05;
/// The swing is planned again when its landing has moved by this many leg lengths. The second value
/// applies in the second half of a trajectory.
const REPLAN_DISTANCE: [f32; 2] = [0.15, 0.5];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Swing {
    pub time: f32,
    pub duration: f32,
    /// Whether the foot is stepping because its lock was released while the clip has it planted.
    pub is_shuffle: bool,
    /// Whether the swing was seen from lift-off, so that its time is that of a full swing.
    pub began_at_lift: bool,
    /// Whether the clip has planted the foot again.
    pub has_clip_landed: bool,
    /// The expected landing when the swing was last planned.
    pub planned_landing: Option<Anchor>,
    /// The planned path over uneven ground, and the index of the sole point that it started from.
    pub trajectory: Option<(SwingTrajectory, usize)>,
}

record!(Swing {
    time, duration, is_shuffle, began_at_lift, has_clip_landed, planned_landing, trajectory
} where |swing| swing.trajectory.is_none_or(|(_, pivot)| pivot < 3));

impl Swing {
    pub fn step(predictor: &StepPredictor, pose: &FootPose, began_at_lift: bool) -> Self {
        Self {
            duration: predictor.swing_time(pose),
            is_shuffle: false,
            began_at_lift,
            ..Self::shuffle(pose)
        }
    }

    pub fn shuffle(pose: &FootPose) -> Self {
        Self {
            time: 0.0,
            duration: SHUFFLE_TIME * pose.leg_length.sqrt(),
            is_shuffle: true,
            began_at_lift: false,
            has_clip_landed: false,
            planned_landing: None,
            trajectory: None,
        }
    }

    /// Fraction of the duration that has passed. It exceeds 1 when the landing is overdue.
    pub fn progress(&self) -> f32 {
        self.time / self.duration
    }

    /// Seconds until landing, but at least enough for a short step.
    pub fn time_left(&self) -> f32 {
        (self.duration - self.time).max(0.3 * self.duration)
    }

    /// Whether it is too early in a stride for a touch of the floor to be a landing.
    pub fn is_scuffing(&self, pose: &FootPose, context: &FootContext) -> bool {
        self.began_at_lift && self.progress() < 1.0 && context.is_trailing(pose)
    }

    pub fn may_land(&self) -> bool {
        self.trajectory.is_none_or(|(trajectory, _)| trajectory.is_over())
            && (!self.is_shuffle || self.progress() >= 1.0)
    }

    /// Advances by one frame. Returns the fraction of the remaining distance that this frame
    /// covers.
    pub fn advance(&mut self, context: &FootContext) -> f32 {
        let left = 1.0 - smoothstep(self.progress());
        let dt = context.view.dt;
        self.time += dt;
        self.planned_landing.iter_mut().for_each(|landing| landing.follow_body(context.view));
        if let Some((trajectory, _)) = &mut self.trajectory {
            trajectory.advance(if self.has_clip_landed { 2.0 * dt } else { dt }, context);
        }
        let fraction = 1.0 - (1.0 - smoothstep(self.progress())) / left.max(1e-3);
        // Limit the rate, so that a late change is not made up in a single frame.
        fraction.clamp(0.0, one_minus_exp(30.0 * dt))
    }

    /// Where the animated foot will lie flat once it has landed.
    pub fn expected_landing(
        &self,
        predictor: &StepPredictor,
        pose: &FootPose,
        context: &FootContext,
    ) -> Vec3 {
        let current = pose.flat_base(predictor.pivot);
        let left = (self.duration - self.time).max(0.0);
        if self.is_shuffle || self.has_clip_landed {
            return current;
        }
        let predicted = predictor.landing(pose, context) + context.velocity * left;
        // Near the end of the swing, the foot's own position is the better predictor.
        predicted.lerp(current + context.velocity * left, smoothstep((self.progress() - 0.8) * 5.0))
    }

    /// Whether the swing has no plan yet, or `landing` is too far from the planned one.
    pub fn needs_replan(&self, landing: Vec3, pose: &FootPose, context: &FootContext) -> bool {
        let is_late = self.trajectory.is_some_and(|(trajectory, _)| trajectory.progress() > 0.5);
        self.planned_landing.is_none_or(|planned| {
            let moved = context.horizontal(landing - context.plane_of(&planned).point).length();
            moved > REPLAN_DISTANCE[usize::from(is_late)] * pose.leg_length
        })
    }

    /// The current height of a shuffle's arc, in metres; 0 for an ordinary step.
    pub fn shuffle_height(&self, pose: &FootPose) -> f32 {
        let height = if self.is_shuffle { SHUFFLE_HEIGHT * pose.leg_length } else { 0.0 };
        height * smoothstep(1.0 - (2.0 * self.progress() - 1.0).abs())
    }
}
