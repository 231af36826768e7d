//! The state machine of one leg: planted, swinging, or held up because there is no ground.

use super::foothold::{FootholdFinder, StepPlan};
use super::gait::StepTiming;
use super::rest::{LegGeometry, LegRest};
use super::swing::Swing;
use crate::constraint::ScalarView;
use crate::constraints::common::{Anchor, LimbState};
use crate::math::{Vec3, one_minus_exp, smoothstep};
use crate::reflect::{Record, record, take};

/// Height above neutral that a held foot eases toward, in step heights. It is over 1, so that the
/// foot soon clears a full step height.
const HELD_HEIGHT: f32 = 1.25;
/// Seconds for a 1 m leg to draw its foot up, or to lower it onto new ground. It scales with the
/// square root of the leg's length.
const REACTION_TIME: f32 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Planted(Anchor),
    Swinging(Swing),
    /// Held in the air, with the sole at this offset from neutral.
    Held(Vec3),
}

impl Record for Phase {
    fn save(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Planted(anchor) => (0u8, anchor).save(out),
            Self::Swinging(swing) => (1u8, swing).save(out),
            Self::Held(offset) => (2u8, offset).save(out),
        }
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        *self = match take::<u8>(from)? {
            0 => Self::Planted(take(from)?),
            1 => Self::Swinging(take(from)?),
            2 => Self::Held(take(from)?),
            _ => return None,
        };
        Some(())
    }
}

impl Default for Phase {
    fn default() -> Self {
        Self::Held(Vec3::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Leg {
    pub rest: LegRest,
    pub phase: Phase,
    pub limb: LimbState,
    /// Whether the current swing brings the foot down from being held.
    pub is_lowering: bool,
    /// Seconds that the foot has been held, up to the reaction time.
    held_time: f32,
    // The remaining fields are recomputed in each frame.
    pub geometry: LegGeometry,
    /// How far from neutral the foot can stand along its direction of travel, in metres.
    pub step_range: f32,
    pub timing: StepTiming,
    pub plan: StepPlan,
    pub step_height: f32,
    /// The knee's direction, in the space of the first bone's parent.
    pub pole: Vec3,
}

record!(Leg {
    rest,
    phase,
    limb,
    is_lowering,
    held_time,
    geometry,
    step_range,
    timing,
    plan,
    step_height,
    pole
});

impl Leg {
    /// Moves the foot's anchors with the bodies that they are on.
    pub fn follow_ground(&mut self, view: &ScalarView) {
        match &mut self.phase {
            Phase::Planted(anchor) => anchor.follow_body(view.ground),
            Phase::Swinging(swing) => swing.follow_ground(view),
            Phase::Held(_) => {}
        }
    }

    pub fn is_planted(&self) -> bool {
        matches!(self.phase, Phase::Planted(_))
    }

    /// Puts the foot straight on its foothold, or holds it up if it has none.
    pub fn reset(&mut self) {
        self.is_lowering = false;
        self.held_time = 0.0;
        self.phase = self
            .plan
            .foothold
            .map_or(Phase::Held(Vec3::UP * self.step_height * HELD_HEIGHT), Phase::Planted);
    }

    /// The sole's position under the foot joint, and its normal.
    pub fn sole(&self) -> (Vec3, Vec3) {
        match &self.phase {
            Phase::Planted(anchor) => (anchor.point, anchor.normal),
            Phase::Swinging(swing) => (swing.sole(), swing.normal()),
            Phase::Held(offset) => (self.geometry.neutral + *offset, Vec3::UP),
        }
    }

    /// The target position of the foot joint, in world space.
    pub fn ankle(&self) -> Vec3 {
        let (sole, up) = self.sole();
        sole + up * self.geometry.ankle_height
    }

    /// Whether the leg can reach from `hip` to `ankle`, if the body drops to help.
    pub fn reaches(&self, hip: Vec3, ankle: Vec3) -> bool {
        let lowered_hip =
            hip - Vec3::UP * self.geometry.planned_body_drop().min((hip.y - ankle.y).max(0.0));
        (ankle - lowered_hip).length() <= self.geometry.reach
    }

    /// How far the hip must drop for the foot to reach its ground. During a swing it fades in.
    pub fn required_hip_drop(&self, hip: Vec3) -> f32 {
        let (anchor, weight) = match &self.phase {
            Phase::Planted(anchor) => (anchor, 1.0),
            Phase::Swinging(swing) => (&swing.to, smoothstep(swing.progress)),
            Phase::Held(_) => return 0.0,
        };
        let span = hip - anchor.point - anchor.normal * self.geometry.ankle_height;
        let reach = self.geometry.reach;
        (span.y - (reach * reach - span.horizontal().length_squared()).max(0.0).sqrt())
            .min(self.geometry.max_body_drop())
            * weight
    }

    /// A planted foot's distance from its next foothold, in strides. Above 1, it is due to step.
    pub fn step_urgency(&self) -> Option<f32> {
        let Phase::Planted(anchor) = &self.phase else { return None };
        let gap = match &self.plan.foothold {
            Some(foothold) => foothold.point - anchor.point,
            // The ground under the foot may be gone, so the gap is not zero even at neutral.
            None => (self.plan.predicted - anchor.point).horizontal() + Vec3::UP * self.step_height,
        };
        Some(gap.length() / self.timing.stride)
    }

    /// Lifts a planted foot into an arc `height` metres high, and returns where it stood.
    pub fn lift(&mut self, height: f32, finder: &FootholdFinder) -> Option<Anchor> {
        let Phase::Planted(from) = self.phase else { return None };
        self.is_lowering = false;
        self.phase = match self.plan.foothold {
            Some(to) => Phase::Swinging(Swing::new(
                from,
                to,
                height,
                finder.ground_between(self, from.point, to.point),
            )),
            None => Phase::Held(from.point - self.geometry.neutral),
        };
        Some(from)
    }

    /// Advances a foot that is in the air, and returns its foothold if it landed. `body_height` is
    /// how far the body is above its animated position.
    pub fn advance(&mut self, body_height: f32, view: &ScalarView) -> Option<Anchor> {
        let reaction_time = REACTION_TIME * self.geometry.length.sqrt();
        match (&mut self.phase, self.plan.foothold) {
            (Phase::Planted(_), _) => {}
            (Phase::Swinging(swing), Some(foothold)) => swing.retarget(foothold),
            (Phase::Swinging(swing), None) if swing.is_committed() => {}
            (Phase::Swinging(_), None) => {
                self.phase = Phase::Held(self.sole().0 - self.geometry.neutral)
            }
            (Phase::Held(_), None) => {}
            (Phase::Held(_), Some(to)) => {
                let (sole, up) = self.sole();
                let from = Anchor::new(sole, up, to.body, view.ground);
                self.phase = Phase::Swinging(Swing::new(from, to, 0.0, [sole; 3]));
                self.is_lowering = true;
            }
        }
        self.held_time = if matches!(self.phase, Phase::Held(_)) {
            (self.held_time + view.dt).min(reaction_time)
        } else {
            0.0
        };
        match &mut self.phase {
            Phase::Planted(_) => {}
            Phase::Held(offset) => {
                let held_offset =
                    Vec3::UP * (self.step_height * HELD_HEIGHT + body_height.max(0.0));
                // The rate eases in, up to two time constants per reaction time.
                *offset = offset.lerp(
                    held_offset,
                    one_minus_exp(
                        2.0 * view.dt / reaction_time * smoothstep(self.held_time / reaction_time),
                    ),
                );
            }
            Phase::Swinging(swing) => {
                let time = if self.is_lowering {
                    self.timing.swing_time.min(reaction_time)
                } else {
                    self.timing.swing_time
                };
                swing.progress += view.dt / time;
                if swing.progress >= 1.0 {
                    let to = swing.to;
                    self.phase = Phase::Planted(to);
                    return Some(to);
                }
            }
        }
        None
    }
}
