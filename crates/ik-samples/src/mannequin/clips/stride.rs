//! The path of the left foot, from one landing at phase 0 to the next at phase 1.

use glam::Vec3;

use super::leg::Leg;
use crate::curve::{Key, spline};

/// The phase step for finite differences: short relative to a stride, long relative to `f32`
/// rounding.
const PHASE_STEP: f32 = 0.004;

/// One leg's cycle. In stance the foot is placed and the leg is solved. In swing the leg follows
/// keys.
pub struct Stride {
    /// How far the body moves over the ground in a cycle, in metres.
    pub travel: Vec3,
    /// The footprint at phase 0. It is slightly above the floor, because a leg that is interpolated
    /// between keys dips below the straight path of its foot.
    pub landing: Vec3,
    /// The heel's lift in degrees, while on the ground. The last key is lift-off.
    pub foot_roll: &'static [Key],
    pub swing: Swing,
}

/// Keys for the fields of [`Leg`], between lift-off and the next landing.
pub struct Swing {
    pub lead: &'static [Key],
    pub knee: &'static [Key],
    pub heel_lift: &'static [Key],
    pub toe_bend: &'static [Key],
}

impl Stride {
    /// The leg at `phase`, under a hip joint that follows the path `hip`.
    pub fn leg(&self, phase: f32, hip: impl Fn(f32) -> Vec3) -> Leg {
        let (lift_off, _) = self.foot_roll[self.foot_roll.len() - 1];
        let standing = |phase| {
            let footprint = self.landing - self.travel * phase;
            Leg::standing(hip(phase), footprint, self.heel_lift(phase))
        };
        if phase <= lift_off {
            return standing(phase);
        }

        // The swing leaves and rejoins the stance at the stance's own rates, so nothing pops.
        let ends = [lift_off - PHASE_STEP, lift_off, 0.0, PHASE_STEP].map(standing);
        let swinging = |angle: fn(Leg) -> f32, via: &[Key]| {
            let [before, leaving, landing, after] = ends.map(angle);
            let keys = [&[(lift_off, leaving)], via, &[(1.0, landing)]].concat();
            spline(&keys, [(leaving - before) / PHASE_STEP, (after - landing) / PHASE_STEP], phase)
        };
        Leg {
            lead: swinging(|leg| leg.lead, self.swing.lead),
            splay: swinging(|leg| leg.splay, &[]),
            knee: swinging(|leg| leg.knee, self.swing.knee),
            heel_lift: swinging(|leg| leg.heel_lift, self.swing.heel_lift),
            toe_bend: swinging(|leg| leg.toe_bend, self.swing.toe_bend),
        }
    }

    fn heel_lift(&self, phase: f32) -> f32 {
        let chord = |keys: &[Key]| (keys[1].1 - keys[0].1) / (keys[1].0 - keys[0].0);
        spline(
            self.foot_roll,
            [chord(self.foot_roll), chord(&self.foot_roll[self.foot_roll.len() - 2..])],
            phase,
        )
    }
}
