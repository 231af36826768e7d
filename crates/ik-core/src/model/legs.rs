//! Finds the leg above a foot, without recognising the body where its names tell enough.

use super::Model;
use crate::body::{BodyCorrections, Part, TwoBoneLimb};
use crate::math::{Placement, Vec3};
use crate::skeleton::HumanBone;

impl Model {
    /// The hips and the leg that ends at `foot`. `None` if no leg of the body ends there, or if the
    /// leg is as foot IK assumes anyway.
    pub(crate) fn unusual_leg(&self, foot: usize) -> Option<(Option<usize>, &TwoBoneLimb)> {
        if *self.body_corrections() == BodyCorrections::default() && self.is_usual_leg(foot) {
            return None;
        }
        let humanoid = self.body().humanoid.as_ref()?;
        Some((humanoid.hips, humanoid.legs().find(|leg| leg.end == foot)?))
    }

    /// Whether the three nodes above `foot` are named as its knee, thigh and hips, and the thigh is
    /// on the side that a body facing +Z has it.
    fn is_usual_leg(&self, foot: usize) -> bool {
        let nodes = self.skeleton().nodes();
        let above = Vec::from_iter(self.skeleton().ancestors(foot));
        let [knee, thigh, hips, ..] = above[..] else { return false };
        let named = [hips, thigh, knee].map(|node| HumanBone::from_name(&nodes[node].name));
        let is_named = |part: &Part| {
            let [upper, mid, _] = part.roles();
            named == [HumanBone::Hips, upper, mid].map(Some)
        };
        let Some(part) = [Part::LeftLeg, Part::RightLeg].into_iter().find(is_named) else {
            return false;
        };
        let at_hips = above[2..]
            .iter()
            .rfold(Placement::default(), |parent, &node| parent.child(&nodes[node].rest));
        let position = |at: Placement| Vec3::from(glam::Vec3::from(at.world().translation));
        let offset = position(at_hips.child(&nodes[thigh].rest)) - position(at_hips);
        (if part.is_left() { offset.x } else { -offset.x }) > offset.z.abs()
    }
}
