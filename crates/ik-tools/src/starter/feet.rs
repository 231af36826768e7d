//! The `FootIk` of a starter scene: planted feet, with their soles measured.

use glam::Vec3;

use super::constraints::{Rigging, is_direct};
use super::stance::Stance;
use super::text::{Page, number};
use crate::recognise::{ManyLegged, StandingLeg};

/// The bones that `FootIk` is given.
pub(super) struct Feet {
    /// Of a humanoid, the left first.
    pub legs: Vec<Leg>,
    pub hips: Option<usize>,
    pub shoulders: Option<usize>,
}

pub(super) struct Leg {
    pub foot: usize,
    /// The thigh and the knee, where they are not the two joints above the foot.
    pub upper: Option<usize>,
    pub mid: Option<usize>,
}

impl Feet {
    pub fn of_humanoid(rigging: &Rigging, hips: Option<usize>) -> Option<Self> {
        let legs = rigging.legs.iter().map(|leg| {
            let named = |joint| Some(joint).filter(|_| !is_direct(rigging.model, leg));
            Leg { foot: leg.end, upper: named(leg.upper), mid: named(leg.mid) }
        });
        (!rigging.legs.is_empty()).then(|| Self { legs: legs.collect(), hips, shoulders: None })
    }

    /// Its shoulders are the lowest joint that carries the front half of its legs, and no other.
    pub fn of_beast(creature: &ManyLegged, stance: &Stance) -> Self {
        let skeleton = stance.model.skeleton();
        let mut tops = Vec::from_iter(creature.legs.iter().map(|leg| leg.root));
        tops.sort_by(|&a, &b| stance.place(b).z.total_cmp(&stance.place(a).z));
        let (front, hind) = tops.split_at(tops.len() / 2);
        let carries = |high: usize, low: &usize| skeleton.ancestors(*low).any(|it| it == high);
        let shoulders = skeleton
            .ancestors(front[0])
            .find(|&joint| front.iter().all(|top| carries(joint, top)))
            .filter(|&joint| !hind.iter().any(|top| carries(joint, top)));
        let leg = |leg: &StandingLeg| Leg { foot: leg.foot, upper: Some(leg.root), mid: None };
        Self { legs: creature.legs.iter().map(leg).collect(), hips: Some(creature.body), shoulders }
    }

    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let legs = self.legs.iter().flat_map(|leg| [Some(leg.foot), leg.upper, leg.mid]);
        legs.chain([self.hips, self.shoulders]).flatten()
    }

    /// `length_scale` is the character's.
    pub fn write(&self, page: &mut Page, rigging: &Rigging, stance: &Stance, length_scale: f32) {
        let field = |field: &str, bone: Option<usize>| {
            bone.map_or(String::new(), |bone| format!("{field}: {}, ", rigging.name(bone)))
        };
        let sole = |leg: &Leg| stance.found.soles.iter().find(|sole| sole.ankle == leg.foot);
        let toe = |leg: &Leg| sole(leg)?.toe.filter(|&toe| rigging.can_name(toe));
        // With no toe to point at, a foot is taken to lie along the entity's +Z.
        let faces_z = stance.lift != 0.0 || stance.rotation() == Vec3::ZERO;
        let lengths = |leg: &Leg| {
            let lengths = sole(leg).and_then(|sole| sole.lengths);
            lengths.filter(|_| faces_z || toe(leg).is_some()).map_or(String::new(), |lengths| {
                let [foot, heel] = <[f32; 2]>::from(lengths)
                    .map(|length| number(length * stance.found.scale / length_scale));
                format!("foot_length: {foot}, heel_length: {heel}, ")
            })
        };
        page.nest("FootIk(", "),", |page| {
            let mut line = |text: String| page.line(text.trim_end());
            let hips = self.hips.map_or("\"\"".into(), |hips| rigging.name(hips));
            line(format!("lock: true, hips: {hips}, {}", field("shoulders", self.shoulders)));
            match &self.legs[..] {
                [left, right] if left.upper.or(right.upper).is_none() => {
                    line(field("left_foot", Some(left.foot)) + &field("left_toe", toe(left)));
                    line(field("right_foot", Some(right.foot)) + &field("right_toe", toe(right)));
                    if !lengths(left).is_empty() {
                        line(lengths(left));
                    }
                }
                legs => page.nest("legs: [", "],", |page| {
                    for leg in legs {
                        let bones = [
                            ("foot", Some(leg.foot)),
                            ("toe", toe(leg)),
                            ("upper", leg.upper),
                            ("mid", leg.mid),
                        ];
                        let fields =
                            bones.map(|(name, bone)| field(name, bone)).concat() + &lengths(leg);
                        page.line(format!("({}),", fields.trim_end_matches(", ")));
                    }
                }),
            }
        });
    }
}
