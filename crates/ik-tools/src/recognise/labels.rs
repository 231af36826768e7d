//! Finds the bones that a file labels itself: in its VRM map, or by their names.

use ik_core::HumanBone;

use super::anatomy::Anatomy;
use super::names::{ParsedName, Side};
use super::{Evidence, Part, Scheme, TwoBoneLimb};

/// Name stems of the upper, middle and end joints. `leg` is a shin in Mixamo rigs, a thigh in
/// others.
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

/// A body, with each node's parsed name.
pub(super) struct Labels<'a> {
    pub anatomy: &'a Anatomy<'a>,
    parsed_names: Vec<ParsedName>,
}

impl<'a> Labels<'a> {
    pub fn new(anatomy: &'a Anatomy<'a>) -> Self {
        let nodes = anatomy.model.skeleton().nodes();
        Self {
            anatomy,
            parsed_names: nodes.iter().map(|node| ParsedName::new(&node.name)).collect(),
        }
    }

    pub fn hips(&self) -> Option<usize> {
        let named = || self.with_stem(&["hips", "pelvis", "hip"], None).next();
        self.anatomy.model.human_bone(HumanBone::Hips).or_else(named)
    }

    pub fn head(&self) -> Option<usize> {
        let named = || self.with_stem(&["head"], None).next();
        self.anatomy.model.human_bone(HumanBone::Head).or_else(named)
    }

    pub fn limb(&self, part: Part) -> Option<TwoBoneLimb> {
        self.mapped_limb(part).or_else(|| self.named_limb(part))
    }

    /// A bone that is named as the limb's hand or foot, wherever it is in the hierarchy.
    pub fn end(&self, part: Part) -> Option<usize> {
        let ([.., ends], side) = stems_of(part);
        self.with_stem(ends, side).next()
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

    /// If several bones share a stem, the one nearest the root is used: the others are its twist
    /// bones.
    fn named_limb(&self, part: Part) -> Option<TwoBoneLimb> {
        let ([uppers, mids, ends], side) = stems_of(part);
        ends.chunks(1).flat_map(|end| self.with_stem(end, side)).find_map(|end| {
            let mut ancestors: Vec<_> = self.anatomy.self_and_ancestors(end).skip(1).collect();
            let mut downward = std::iter::from_fn(|| ancestors.pop());
            let upper = downward.find(|&bone| self.has_stem(bone, uppers, side))?;
            let mid = downward.find(|&bone| self.has_stem(bone, mids, side))?;
            let evidence = Evidence::Names(Scheme::of(self.anatomy.name(mid)));
            TwoBoneLimb::new(self.anatomy, [upper, mid, end], evidence)
        })
    }

    fn with_stem(&self, stems: &[&str], side: Option<Side>) -> impl Iterator<Item = usize> {
        self.anatomy.bones.iter().copied().filter(move |&bone| self.has_stem(bone, stems, side))
    }

    fn has_stem(&self, bone: usize, stems: &[&str], side: Option<Side>) -> bool {
        let parsed = &self.parsed_names[bone];
        parsed.side == side && stems.contains(&parsed.stem.as_str())
    }
}

fn stems_of(part: Part) -> ([&'static [&'static str]; 3], Option<Side>) {
    match part {
        Part::LeftLeg => (LEG, Some(Side::Left)),
        Part::RightLeg => (LEG, Some(Side::Right)),
        Part::LeftArm => (ARM, Some(Side::Left)),
        Part::RightArm => (ARM, Some(Side::Right)),
    }
}
