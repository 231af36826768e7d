//! A foot in the air, on its way to where it is expected to land.

use super::footing::Surroundings;
use super::pose::FootPose;
use super::step_predictor::StepPredictor;
use super::trajectory::SwingTrajectory;
use crate::constraints::common::Anchor;
use crate::math::{Vec3, one_minus_exp, smoothstep};
use crate::reflect::record;

/// Seconds, for a leg of a metre. They go by the root of its length.
const SHUFFLE: f32 = 0.25;
/// Of a shuffle's arc, in legs.
const SHUFFLE_HEIGHT: f32 = 0.05;
/// The ground is looked at again when the landing has moved by this many legs: as a rule, and late
/// in a vault.
const SURPRISE: [f32; 2] = [0.15, 0.5];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Swing {
    pub time: f32,
    pub duration: f32,
    /// The clip has the foot planted, but its lock has let go.
    pub is_shuffle: bool,
    /// It began with the lift, and so tells how long one takes.
    pub is_whole: bool,
    /// The clip has planted the foot again.
    pub is_due: bool,
    /// Where it was going when the ground was last looked at.
    pub goal: Option<Anchor>,
    /// With the point of the sole that it set out from.
    pub vault: Option<(SwingTrajectory, usize)>,
}

record!(Swing {
    time, duration, is_shuffle, is_whole, is_due, goal, vault
} where |it| it.vault.is_none_or(|(_, pivot)| pivot < 3));

impl Swing {
    pub fn step(habit: &StepPredictor, pose: &FootPose, is_whole: bool) -> Self {
        Self {
            duration: habit.swing_time(pose),
            is_shuffle: false,
            is_whole,
            ..Self::shuffle(pose)
        }
    }

    pub fn shuffle(pose: &FootPose) -> Self {
        Self {
            time: 0.0,
            duration: SHUFFLE * pose.length.sqrt(),
            is_shuffle: true,
            is_whole: false,
            is_due: false,
            goal: None,
            vault: None,
        }
    }

    /// From 0, past 1 once it is overdue.
    pub fn progress(&self) -> f32 {
        self.time / self.duration
    }

    /// The seconds that it has left, but enough for a short step.
    pub fn time_left(&self) -> f32 {
        (self.duration - self.time).max(0.3 * self.duration)
    }

    /// Whether it is too early in a stride for a touch of the floor to be a landing.
    pub fn is_scuffing(&self, pose: &FootPose, around: &Surroundings) -> bool {
        self.is_whole && self.progress() < 1.0 && around.is_trailing(pose)
    }

    pub fn may_land(&self) -> bool {
        self.vault.is_none_or(|(vault, _)| vault.is_over())
            && (!self.is_shuffle || self.progress() >= 1.0)
    }

    /// Moves on by a frame. Returns the share of what was left of the way that the frame covers.
    pub fn advance(&mut self, around: &Surroundings) -> f32 {
        let (left, dt) = (1.0 - smoothstep(self.progress()), around.view.dt);
        self.time += dt;
        self.goal.iter_mut().for_each(|goal| goal.ride(around.view));
        if let Some((vault, _)) = &mut self.vault {
            vault.advance(if self.is_due { 2.0 * dt } else { dt }, around);
        }
        let share = 1.0 - (1.0 - smoothstep(self.progress())) / left.max(1e-3);
        // What changes late must not be made up for in one frame.
        share.clamp(0.0, one_minus_exp(30.0 * dt))
    }

    /// Where the clip's foot will lie flat once it has landed.
    pub fn expected(&self, habit: &StepPredictor, pose: &FootPose, around: &Surroundings) -> Vec3 {
        let (now, left) = (pose.flat_base(habit.pivot), (self.duration - self.time).max(0.0));
        if self.is_shuffle || self.is_due {
            return now;
        }
        let usual = habit.landing(pose, around) + around.velocity * left;
        // Toward the end the foot itself is the better guide.
        usual.lerp(now + around.velocity * left, smoothstep((self.progress() - 0.8) * 5.0))
    }

    /// Whether the ground toward `goal` has yet to be looked at.
    pub fn is_surprised_by(&self, goal: Vec3, pose: &FootPose, around: &Surroundings) -> bool {
        let is_late = self.vault.is_some_and(|(vault, _)| vault.progress() > 0.5);
        self.goal.is_none_or(|known| {
            let moved = around.level(goal - around.spot_of(&known).point).length();
            moved > SURPRISE[usize::from(is_late)] * pose.length
        })
    }

    /// How high a shuffle lifts the foot now.
    pub fn hop(&self, pose: &FootPose) -> f32 {
        let height = if self.is_shuffle { SHUFFLE_HEIGHT * pose.length } else { 0.0 };
        height * smoothstep(1.0 - (2.0 * self.progress() - 1.0).abs())
    }
}
