//! One leg from frame to frame: planted, swinging, or held up for want of ground.

use super::build::{LegBuild, LegShape};
use super::foothold::{Plan, Scout};
use super::gait::Pace;
use super::swing::Swing;
use crate::constraint::ScalarView;
use crate::constraints::common::{Anchor, LimbState};
use crate::math::{Vec3, one_minus_exp, smoothstep};
use crate::reflect::{Record, record, take};

/// A held foot makes for this many steps' heights above neutral, and so is soon past one.
const HELD: f32 = 1.25;
/// Seconds, for a leg of a metre, that a foot takes to be drawn up, or to come down on new ground.
const REFLEX: f32 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Planted(Anchor),
    Swinging(Swing),
    /// The sole's offset from neutral.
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
    pub build: LegBuild,
    pub phase: Phase,
    pub limb: LimbState,
    /// It is coming down from being held.
    pub is_groping: bool,
    /// Seconds since it last stood or swung.
    held_for: f32,
    // The rest is worked out anew in each frame.
    pub shape: LegShape,
    /// How far from neutral the foot can stand, along its way.
    pub room: f32,
    pub pace: Pace,
    pub plan: Plan,
    pub step_height: f32,
    /// In the space of its first bone's parent.
    pub pole: Vec3,
}

record!(Leg {
    build,
    phase,
    limb,
    is_groping,
    held_for,
    shape,
    room,
    pace,
    plan,
    step_height,
    pole
});

impl Leg {
    pub fn ride(&mut self, view: &ScalarView) {
        match &mut self.phase {
            Phase::Planted(anchor) => anchor.ride(view),
            Phase::Swinging(swing) => swing.ride(view),
            Phase::Held(_) => {}
        }
    }

    pub fn is_planted(&self) -> bool {
        matches!(self.phase, Phase::Planted(_))
    }

    /// Puts the foot where it belongs, with no step.
    pub fn place(&mut self) {
        (self.is_groping, self.held_for) = (false, 0.0);
        self.phase = self
            .plan
            .foothold
            .map_or(Phase::Held(Vec3::UP * self.step_height * HELD), Phase::Planted);
    }

    /// The point under the foot's joint, and the way up from it.
    pub fn sole(&self) -> (Vec3, Vec3) {
        match &self.phase {
            Phase::Planted(anchor) => (anchor.point, anchor.normal),
            Phase::Swinging(swing) => (swing.sole(), swing.normal()),
            Phase::Held(offset) => (self.shape.neutral + *offset, Vec3::UP),
        }
    }

    /// Where the foot's joint belongs.
    pub fn ankle(&self) -> Vec3 {
        let (sole, up) = self.sole();
        sole + up * self.shape.ankle
    }

    /// Whether it spans the two, if the body gives way.
    pub fn reaches(&self, hip: Vec3, ankle: Vec3) -> bool {
        // Not all of the give: the body's own motion in this frame needs the rest.
        let sunk = hip - Vec3::UP * (self.shape.give() * 0.8).min((hip.y - ankle.y).max(0.0));
        (ankle - sunk).length() <= self.shape.reach
    }

    /// How far its hip must sink for the foot to stand. A swinging foot asks for that little by little.
    pub fn needs(&self, hip: Vec3) -> f32 {
        let (on, share) = match &self.phase {
            Phase::Planted(anchor) => (anchor, 1.0),
            Phase::Swinging(swing) => (&swing.to, smoothstep(swing.progress)),
            Phase::Held(_) => return 0.0,
        };
        let (span, reach) = (hip - on.point - on.normal * self.shape.ankle, self.shape.reach);
        (span.y - (reach * reach - span.horizontal().length_squared()).max(0.0).sqrt())
            .min(self.shape.give())
            * share
    }

    /// For a planted foot: its distance from where it would step to, in strides.
    pub fn overdue(&self) -> Option<f32> {
        let Phase::Planted(anchor) = &self.phase else { return None };
        let gap = match &self.plan.foothold {
            Some(foothold) => foothold.point - anchor.point,
            // The ground may be gone from under it, so even at neutral it is a step from nowhere.
            None => (self.plan.predicted - anchor.point).horizontal() + Vec3::UP * self.step_height,
        };
        Some(gap.length() / self.pace.stride)
    }

    /// Takes a planted foot off the ground, and returns where that was. `height` is its arc's.
    pub fn lift(&mut self, height: f32, scout: &Scout) -> Option<Anchor> {
        let Phase::Planted(from) = self.phase else { return None };
        self.is_groping = false;
        self.phase = match self.plan.foothold {
            Some(to) => Phase::Swinging(Swing::new(
                from,
                to,
                height,
                scout.between(self, from.point, to.point),
            )),
            None => Phase::Held(from.point - self.shape.neutral),
        };
        Some(from)
    }

    /// Moves a foot that is in the air on, and returns where it came down, if it did. `lift` is how
    /// far the body rides above its animated place.
    pub fn advance(&mut self, lift: f32, view: &ScalarView) -> Option<Anchor> {
        let (reflex, (sole, up)) = (REFLEX * self.shape.length.sqrt(), self.sole());
        match (&mut self.phase, self.plan.foothold) {
            (Phase::Planted(_), _) => {}
            (Phase::Swinging(swing), Some(foothold)) => swing.retarget(foothold),
            (Phase::Swinging(swing), None) if swing.is_committed() => {}
            (Phase::Swinging(_), None) => self.phase = Phase::Held(sole - self.shape.neutral),
            (Phase::Held(_), None) => {}
            (Phase::Held(_), Some(to)) => {
                let from = Anchor::new(sole, up, to.body, view);
                (self.phase, self.is_groping) =
                    (Phase::Swinging(Swing::new(from, to, 0.0, [sole; 3])), true);
            }
        }
        self.held_for = if matches!(self.phase, Phase::Held(_)) {
            (self.held_for + view.dt).min(reflex)
        } else {
            0.0
        };
        match &mut self.phase {
            Phase::Planted(_) => {}
            Phase::Held(offset) => {
                let held = Vec3::UP * (self.step_height * HELD + lift.max(0.0));
                *offset = offset.lerp(
                    held,
                    one_minus_exp(2.0 * view.dt / reflex * smoothstep(self.held_for / reflex)),
                );
            }
            Phase::Swinging(swing) => {
                let time = if self.is_groping {
                    self.pace.swing_time.min(reflex)
                } else {
                    self.pace.swing_time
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
