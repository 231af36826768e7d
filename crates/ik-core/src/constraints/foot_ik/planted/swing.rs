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
/// The swing is planned again when its landing has moved by this many leg lengths.
const REPLAN_DISTANCE: f32 = 0.15;
/// Replaces `REPLAN_DISTANCE` in the second half of a trajectory.
const LATE_REPLAN_DISTANCE: f32 = 0.5;
/// The minimum time that a new plan is given, as a fraction of the swing's duration.
const MIN_TIME_LEFT: f32 = 0.3;
/// The fastest that a swing closes its remaining distance, as a smoothing rate per second.
const MAX_BLEND_RATE: f32 = 30.0;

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
    /// `None` over even ground.
    pub path: Option<SwingPath>,
}

record!(Swing {
    time, duration, is_shuffle, began_at_lift, has_clip_landed, planned_landing, path
} where |swing| swing.path.is_none_or(|path| path.start_pivot < 3));

/// The planned path of a swing over uneven ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SwingPath {
    pub trajectory: SwingTrajectory,
    /// Index of the sole point that the trajectory started from.
    pub start_pivot: usize,
}

record!(SwingPath { trajectory, start_pivot });

impl Swing {
    /// A step that the clip has just begun by lifting the foot.
    pub fn step_from_lift(predictor: &StepPredictor, pose: &FootPose) -> Self {
        Self { began_at_lift: true, ..Self::step_under_way(predictor, pose) }
    }

    /// A step of a foot that is already in the air.
    pub fn step_under_way(predictor: &StepPredictor, pose: &FootPose) -> Self {
        Self { duration: predictor.swing_time(pose), is_shuffle: false, ..Self::shuffle(pose) }
    }

    pub fn shuffle(pose: &FootPose) -> Self {
        Self {
            time: 0.0,
            duration: SHUFFLE_TIME * pose.leg_length.sqrt(),
            is_shuffle: true,
            began_at_lift: false,
            has_clip_landed: false,
            planned_landing: None,
            path: None,
        }
    }

    /// Fraction of the duration that has passed. It exceeds 1 when the landing is overdue.
    pub fn progress(&self) -> f32 {
        self.time / self.duration
    }

    /// Seconds until landing, but at least enough for a short step.
    pub fn time_left(&self) -> f32 {
        (self.duration - self.time).max(MIN_TIME_LEFT * self.duration)
    }

    /// Whether it is too early in a stride for a touch of the floor to be a landing.
    pub fn is_scuffing(&self, pose: &FootPose, context: &FootContext) -> bool {
        self.began_at_lift && self.progress() < 1.0 && context.is_trailing(pose)
    }

    pub fn may_land(&self) -> bool {
        self.path.is_none_or(|path| path.trajectory.is_over())
            && (!self.is_shuffle || self.progress() >= 1.0)
    }

    /// Advances by one frame. Returns the fraction of the remaining distance that this frame
    /// covers.
    pub fn advance(&mut self, context: &FootContext) -> f32 {
        let fraction_left = 1.0 - smoothstep(self.progress());
        let dt = context.view.dt;
        self.time += dt;
        self.planned_landing
            .iter_mut()
            .for_each(|landing| landing.follow_body(context.view.ground));
        if let Some(SwingPath { trajectory, .. }) = &mut self.path {
            // Once the clip has landed, catch up at double speed.
            trajectory.advance(if self.has_clip_landed { 2.0 * dt } else { dt }, context);
        }
        let fraction = 1.0 - (1.0 - smoothstep(self.progress())) / fraction_left.max(1e-3);
        // Limit the rate, so that a late change is not made up in a single frame.
        fraction.clamp(0.0, one_minus_exp(MAX_BLEND_RATE * dt))
    }

    /// Where the animated foot will lie flat once it has landed.
    pub fn expected_landing(
        &self,
        predictor: &StepPredictor,
        pose: &FootPose,
        context: &FootContext,
    ) -> Vec3 {
        let current = pose.flat_base(predictor.pivot);
        let seconds_left = (self.duration - self.time).max(0.0);
        if self.is_shuffle || self.has_clip_landed {
            return current;
        }
        let predicted = predictor.landing(pose, context) + context.velocity * seconds_left;
        // Over the last 20% of the swing, the foot's own position is the better predictor.
        predicted.lerp(
            current + context.velocity * seconds_left,
            smoothstep((self.progress() - 0.8) * 5.0),
        )
    }

    /// Whether the swing has no plan yet, or `landing` is too far from the planned one.
    pub fn needs_replan(&self, landing: Vec3, pose: &FootPose, context: &FootContext) -> bool {
        let is_late = self.path.is_some_and(|path| path.trajectory.progress() > 0.5);
        self.planned_landing.is_none_or(|planned| {
            let moved = context.horizontal(landing - context.plane_of(&planned).point).length();
            let limit = if is_late { LATE_REPLAN_DISTANCE } else { REPLAN_DISTANCE };
            moved > limit * pose.leg_length
        })
    }

    /// The current height of a shuffle's arc, in metres; 0 for an ordinary step.
    pub fn shuffle_height(&self, pose: &FootPose) -> f32 {
        let height = if self.is_shuffle { SHUFFLE_HEIGHT * pose.leg_length } else { 0.0 };
        height * smoothstep(1.0 - (2.0 * self.progress() - 1.0).abs())
    }
}
