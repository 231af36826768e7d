//! A leg, solved analytically from where its foot stands. Everything here is on the left.

use glam::Vec3;

use super::pose::Pose;
use crate::mannequin::skeleton::{FOOT, HEEL, SHIN, Side, THIGH, TOES};
use crate::trig::{acos, atan2, cos, pitch, roll, sin, yaw};

/// Degrees by which the feet, and the knees with them, point outward.
const TOE_OUT: f32 = 6.0;

/// A leg's pose as the direction from hip to ankle, in degrees and in model axes.
///
/// The knee's bend replaces the distance, so no blend of two legs can overreach.
#[derive(Clone, Copy)]
pub struct Leg {
    /// The angle by which the ankle is ahead of the hip.
    pub lead: f32,
    /// The angle by which the ankle is out to the side.
    pub splay: f32,
    /// The knee's bend. 0 is straight.
    pub knee: f32,
    /// The pitch of the sole from level, with the heel up.
    pub heel_lift: f32,
    /// The upward bend of the toes from the sole.
    pub toe_bend: f32,
}

impl Leg {
    /// The leg from `hip` to a foot on `footprint`, the point under the ankle when it lies flat.
    ///
    /// A positive `heel_lift` rolls over the toes, which stay flat; a negative one rocks back
    /// on the heel.
    pub fn standing(hip: Vec3, footprint: Vec3, heel_lift: f32) -> Self {
        let pivot = if heel_lift > 0.0 { TOES.rest() } else { HEEL };
        let rolled = pivot + pitch(heel_lift) * (FOOT.rest() - pivot);
        let ankle = footprint + yaw(TOE_OUT) * (rolled - FOOT.rest().with_y(0.0));

        let reach = ankle - hip;
        let (thigh, shin) = bone_lengths();
        let cosine = (reach.length_squared() - thigh * thigh - shin * shin) / (2.0 * thigh * shin);
        Self {
            lead: atan2(reach.z, reach.truncate().length()),
            splay: atan2(reach.x, -reach.y),
            knee: acos(cosine.min(1.0)),
            heel_lift,
            toe_bend: heel_lift.max(0.0),
        }
    }

    pub fn apply(&self, side: Side, pose: &mut Pose) {
        let (thigh, shin) = bone_lengths();
        let thigh_ahead = atan2(shin * sin(self.knee), thigh + shin * cos(self.knee));
        let rest_lead = |bone: Vec3| atan2(bone.z, -bone.y);
        let rest_thigh = rest_lead(SHIN.offset());
        let rest_shin = rest_lead(FOOT.offset());

        let hip_to_ankle = roll(self.splay) * pitch(-self.lead) * yaw(TOE_OUT);
        pose.orient(side, THIGH, hip_to_ankle * pitch(rest_thigh - thigh_ahead));
        pose.bend(side, SHIN, pitch(self.knee - (rest_thigh - rest_shin)));
        pose.orient(side, FOOT, yaw(TOE_OUT) * pitch(self.heel_lift));
        pose.bend(side, TOES, pitch(-self.toe_bend));
    }
}

fn bone_lengths() -> (f32, f32) {
    (SHIN.offset().length(), FOOT.offset().length())
}
