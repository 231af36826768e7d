//! The bones that a file points out itself: in its VRM map, or by their names.

use ik_core::HumanBone;

use super::anatomy::Anatomy;
use super::names::{Reading, Side};
use super::{Evidence, Part, Scheme, TwoBoneLimb};

/// The stems for the upper, middle and end joints. A `leg` is a shin to Mixamo, a thigh to others.
const LEG: [&[&str]; 3] = [
    &["upleg", "upperleg", "legupper", "thigh", "leg"],
    &["leg", "lowerleg", "leglower", "calf", "shin", "knee"],
    &["foot", "ankle"],
];
const ARM: [&[&str]; 3] = [
    &["arm", "uparm", "upperarm", "armupper"],
    &["forearm", "lowerarm", "armlower", "elbow"],
    &["hand", "wrist"],
];

/// A body, with what each node's name says.
pub(super) struct Labels<'a> {
    pub anatomy: &'a Anatomy<'a>,
    readings: Vec<Reading>,
}

impl<'a> Labels<'a> {
    pub fn new(anatomy: &'a Anatomy<'a>) -> Self {
        let nodes = anatomy.model.skeleton().nodes();
        Self { anatomy, readings: nodes.iter().map(|node| Reading::of(&node.name)).collect() }
    }

    pub fn hips(&self) -> Option<usize> {
        let named = || self.called(&["hips", "pelvis", "hip"], None).next();
        self.anatomy.model.human_bone(HumanBone::Hips).or_else(named)
    }

    pub fn head(&self) -> Option<usize> {
        let named = || self.called(&["head"], None).next();
        self.anatomy.model.human_bone(HumanBone::Head).or_else(named)
    }

    pub fn limb(&self, part: Part) -> Option<TwoBoneLimb> {
        self.mapped_limb(part).or_else(|| self.named_limb(part))
    }

    /// A bone that is called a hand or foot, wherever it hangs.
    pub fn end(&self, part: Part) -> Option<usize> {
        let ([.., ends], side) = vocabulary(part);
        self.called(ends, side).next()
    }

    fn mapped_limb(&self, part: Part) -> Option<TwoBoneLimb> {
        use HumanBone::*;
        let bones = match part {
            Part::LeftLeg => [LeftUpperLeg, LeftLowerLeg, LeftFoot],
            Part::RightLeg => [RightUpperLeg, RightLowerLeg, RightFoot],
            Part::LeftArm => [LeftUpperArm, LeftLowerArm, LeftHand],
            Part::RightArm => [RightUpperArm, RightLowerArm, RightHand],
        };
        let [upper, mid, end] = bones.map(|bone| self.anatomy.model.human_bone(bone));
        TwoBoneLimb::new(self.anatomy, [upper?, mid?, end?], Evidence::VrmMap)
    }

    /// Of several bones with one stem the highest counts: the others are its twist bones.
    fn named_limb(&self, part: Part) -> Option<TwoBoneLimb> {
        let ([uppers, mids, ends], side) = vocabulary(part);
        ends.chunks(1).flat_map(|end| self.called(end, side)).find_map(|end| {
            let mut above: Vec<_> = self.anatomy.lineage(end).skip(1).collect();
            let mut downward = std::iter::from_fn(|| above.pop());
            let upper = downward.find(|&bone| self.is(bone, uppers, side))?;
            let mid = downward.find(|&bone| self.is(bone, mids, side))?;
            let evidence = Evidence::Names(Scheme::of(self.anatomy.name(mid)));
            TwoBoneLimb::new(self.anatomy, [upper, mid, end], evidence)
        })
    }

    fn called(&self, stems: &[&str], side: Option<Side>) -> impl Iterator<Item = usize> {
        self.anatomy.bones.iter().copied().filter(move |&bone| self.is(bone, stems, side))
    }

    fn is(&self, bone: usize, stems: &[&str], side: Option<Side>) -> bool {
        let reading = &self.readings[bone];
        reading.side == side && stems.contains(&reading.stem.as_str())
    }
}

fn vocabulary(part: Part) -> ([&'static [&'static str]; 3], Option<Side>) {
    match part {
        Part::LeftLeg => (LEG, Some(Side::Left)),
        Part::RightLeg => (LEG, Some(Side::Right)),
        Part::LeftArm => (ARM, Some(Side::Left)),
        Part::RightArm => (ARM, Some(Side::Right)),
    }
}
