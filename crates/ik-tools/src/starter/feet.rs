//! The `FootIk` of a starter scene: planted feet, with their soles measured.

use glam::Vec3;

use super::constraints::Rigging;
use super::placement::Placement;
use super::text::{RonWriter, number};
use crate::recognise::{ManyLegged, StandingLeg};

/// The bones that `FootIk` is given.
pub(super) struct Feet {
    /// The legs. A humanoid's left leg comes first.
    pub legs: Vec<Leg>,
    pub hips: Option<usize>,
    pub shoulders: Option<usize>,
}

pub(super) struct Leg {
    pub foot: usize,
    /// The thigh and the knee, if they are not the foot's grandparent and parent.
    pub upper: Option<usize>,
    pub mid: Option<usize>,
}

impl Feet {
    pub fn of_humanoid(rigging: &Rigging, hips: Option<usize>) -> Option<Self> {
        let legs = rigging.legs.iter().map(|leg| {
            let named = |joint| Some(joint).filter(|_| !leg.is_direct(rigging.model.skeleton()));
            Leg { foot: leg.end, upper: named(leg.upper), mid: named(leg.mid) }
        });
        (!rigging.legs.is_empty()).then(|| Self { legs: legs.collect(), hips, shoulders: None })
    }

    /// The shoulders are the deepest common ancestor of the front legs, unless a hind leg descends
    /// from it.
    pub fn of_quadruped(creature: &ManyLegged, placement: &Placement) -> Self {
        let skeleton = placement.model.skeleton();
        let mut roots = Vec::from_iter(creature.legs.iter().map(|leg| leg.root));
        roots.sort_by(|&a, &b| {
            placement.mean_position(b).z.total_cmp(&placement.mean_position(a).z)
        });
        let (front, hind) = roots.split_at(roots.len() / 2);
        let is_ancestor = |joint: usize, root: &usize| {
            skeleton.ancestors(*root).any(|ancestor| ancestor == joint)
        };
        let shoulders = skeleton
            .ancestors(front[0])
            .find(|&joint| front.iter().all(|root| is_ancestor(joint, root)))
            .filter(|&joint| !hind.iter().any(|root| is_ancestor(joint, root)));
        let leg = |leg: &StandingLeg| Leg { foot: leg.foot, upper: Some(leg.root), mid: None };
        Self { legs: creature.legs.iter().map(leg).collect(), hips: Some(creature.body), shoulders }
    }

    pub fn bones(&self) -> impl Iterator<Item = usize> {
        let legs = self.legs.iter().flat_map(|leg| [Some(leg.foot), leg.upper, leg.mid]);
        legs.chain([self.hips, self.shoulders]).flatten()
    }

    /// Writes the `FootIk`. Lengths are divided by the character's `length_scale`.
    pub fn write(
        &self,
        out: &mut RonWriter,
        rigging: &Rigging,
        placement: &Placement,
        length_scale: f32,
        locks: bool,
    ) {
        let field = |field: &str, bone: Option<usize>| {
            bone.map_or(String::new(), |bone| format!("{field}: {}, ", rigging.name(bone)))
        };
        let sole = |leg: &Leg| placement.found.soles.iter().find(|sole| sole.ankle == leg.foot);
        let toe = |leg: &Leg| sole(leg)?.toe.filter(|&toe| rigging.can_name(toe));
        // With no toe joint, `FootIk` assumes that a foot lies along the entity's +Z.
        let faces_z = placement.lift != 0.0 || placement.rotation() == Vec3::ZERO;
        let lengths = |leg: &Leg| {
            let lengths = sole(leg).and_then(|sole| sole.lengths);
            lengths.filter(|_| faces_z || toe(leg).is_some()).map_or(String::new(), |lengths| {
                let [foot, heel] = <[f32; 2]>::from(lengths)
                    .map(|length| number(length * placement.found.scale / length_scale));
                format!("foot_length: {foot}, heel_length: {heel}, ")
            })
        };
        out.block("FootIk(", "),", |out| {
            let mut line = |text: String| out.line(text.trim_end());
            let hips = self.hips.map_or("\"\"".into(), |hips| rigging.name(hips));
            line(format!("lock: {locks}, hips: {hips}, {}", field("shoulders", self.shoulders)));
            match &self.legs[..] {
                [left, right] if left.upper.or(right.upper).is_none() => {
                    line(field("left_foot", Some(left.foot)) + &field("left_toe", toe(left)));
                    line(field("right_foot", Some(right.foot)) + &field("right_toe", toe(right)));
                    if !lengths(left).is_empty() {
                        line(lengths(left));
                    }
                }
                legs => out.block("legs: [", "],", |out| {
                    for leg in legs {
                        let bones = [
                            ("foot", Some(leg.foot)),
                            ("toe", toe(leg)),
                            ("upper", leg.upper),
                            ("mid", leg.mid),
                        ];
                        let fields =
                            bones.map(|(name, bone)| field(name, bone)).concat() + &lengths(leg);
                        out.line(format!("({}),", fields.trim_end_matches(", ")));
                    }
                }),
            }
        });
    }
}
