//! Which constraints can work on a rig, and how they are written.

use ik_core::{Model, Name};

use super::Note;
use super::text::{quoted, triple};
use crate::recognise::{Head, Humanoid, ManyLegged, Recognition, TwoBoneLimb};

/// The parts of a rig that constraints can move and a scene can name.
pub(super) struct Rigging<'a> {
    model: &'a Model,
    /// The `FootIk`.
    pub feet: Option<String>,
    /// What the `Walker` moves.
    pub walker: Option<&'a ManyLegged>,
    /// Where there is no `FootIk`, a leg for `TwoBoneIk`.
    pub lifted_leg: Option<TwoBoneLimb>,
    /// Legs whose knees need a pole once `FootIk` has bent them.
    pub crooked_legs: Vec<TwoBoneLimb>,
    /// The one that reaches comes first.
    pub arms: Vec<TwoBoneLimb>,
    pub head: Option<Head>,
    /// Each loose hand or foot, and the end of the limb that it belongs to.
    pub followers: Vec<(usize, usize)>,
}

impl<'a> Rigging<'a> {
    pub fn new(model: &'a Model, found: &Recognition, notes: &mut Vec<Note>) -> Self {
        let name = |node: usize| model.skeleton().nodes()[node].name.clone();
        let mut can_name = |bone: usize| {
            let can = is_singled_out(model, bone);
            notes.extend((!can).then(|| Note::AmbiguousName { bone: name(bone) }));
            can
        };
        let mut is_usable = |limb: &TwoBoneLimb| {
            can_name(limb.end)
                && (is_direct(model, limb) || can_name(limb.upper) && can_name(limb.mid))
        };
        let body = found.humanoid.as_ref();
        let legs: Vec<_> =
            body.into_iter().flat_map(Humanoid::legs).copied().filter(&mut is_usable).collect();
        let mut arms: Vec<_> =
            body.into_iter().flat_map(Humanoid::arms).copied().filter(&mut is_usable).collect();
        arms.reverse();
        let head = found.head.filter(|head| can_name(head.bone));
        let hips = body.and_then(|body| body.hips).filter(|&hips| can_name(hips));
        let ends = legs.iter().chain(&arms).filter_map(|limb| Some((limb.loose_end?, limb.end)));
        let followers: Vec<_> = ends.filter(|&(loose, _)| can_name(loose)).collect();

        let follows = |&(loose, end)| Note::Follows { loose: name(loose), end: name(end) };
        notes.extend(followers.iter().map(follows));
        let twisted = legs.iter().find(|leg| !is_direct(model, leg));
        notes.extend(twisted.map(|leg| Note::TwistInLeg { foot: name(leg.end) }));
        let feet = body.filter(|_| twisted.is_none() && !legs.is_empty()).map(|body| {
            let foot = |leg: Option<TwoBoneLimb>| leg.filter(|leg| legs.contains(leg));
            let ends = [body.left_leg, body.right_leg].map(|leg| foot(leg).map(|leg| leg.end));
            let [left, right, hips] =
                [ends[0], ends[1], hips].map(|bone| quoted(&bone.map(name).unwrap_or_default()));
            format!("FootIk(left_foot: {left}, right_foot: {right}, hips: {hips}),")
        });
        let needs_pole = |leg: &TwoBoneLimb| feet.is_some() && is_crooked(model, found, leg);
        let crooked_legs = legs.iter().copied().filter(needs_pole).collect();
        let lifted_leg = twisted.copied();
        Self { model, feet, walker: None, lifted_leg, crooked_legs, arms, head, followers }
    }

    /// False, with a note, if a scene cannot name one of its bones.
    pub fn add_walker(&mut self, creature: &'a ManyLegged, notes: &mut Vec<Note>) -> bool {
        let mut bones =
            creature.legs.iter().flat_map(|leg| [leg.root, leg.foot]).chain([creature.body]);
        match bones.find(|&bone| !is_singled_out(self.model, bone)) {
            Some(bone) => {
                let bone = self.model.skeleton().nodes()[bone].name.clone();
                notes.push(Note::AmbiguousName { bone });
            }
            None => self.walker = Some(creature),
        }
        self.walker.is_some()
    }

    /// Whether its feet follow the ground.
    pub fn finds_footing(&self) -> bool {
        self.feet.is_some() || self.walker.is_some()
    }

    /// A node's name, as RON.
    pub fn name(&self, node: usize) -> String {
        quoted(&self.model.skeleton().nodes()[node].name)
    }

    /// `wanted`, with a number after it if a node would answer to it.
    pub fn free_name(&self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while self.model.skeleton().find(&name).is_some() {
            number += 1;
            name = format!("{wanted}{number}");
        }
        quoted(&name)
    }

    /// The fields of a `TwoBoneIk` that depend on the rig.
    pub fn limb_fields(&self, limb: &TwoBoneLimb) -> Vec<String> {
        let mut fields = vec![format!("pole_direction: {},", triple(limb.pole_direction))];
        if !is_direct(self.model, limb) {
            let (upper, mid) = (self.name(limb.upper), self.name(limb.mid));
            fields.push(format!("upper: {upper}, mid: {mid}, // the bones between ride along"));
        }
        fields
    }

    /// The fields of a `LookAt` that depend on the rig.
    pub fn head_fields(head: &Head) -> String {
        format!("aim_axis: {}, up_axis: {}", triple(head.aim_axis), triple(head.up_axis))
    }
}

/// Whether nothing lies between a limb's three joints.
fn is_direct(model: &Model, limb: &TwoBoneLimb) -> bool {
    model.skeleton().ancestors(limb.end).take(2).eq([limb.mid, limb.upper])
}

/// Whether a leg is all but straight at rest, and what bend it has does not point forward.
/// `FootIk` has no poles, and would take that bend for the knee's hinge.
fn is_crooked(model: &Model, found: &Recognition, leg: &TwoBoneLimb) -> bool {
    let rest = model.skeleton().model_pose(&[]);
    let [hip, knee, ankle] = [leg.upper, leg.mid, leg.end].map(|joint| rest[joint].translation);
    let bend = (knee - hip).normalize() - (ankle - knee).normalize();
    let ahead = bend.dot(found.facing.forward.into());
    // From 0.1° to 6°, and more than 25° to the side.
    (0.002..0.1).contains(&bend.length()) && ahead < 0.9 * bend.length()
}

/// Whether a bone's name leads to it and to no equal. A skin's joint beats a mesh of its name.
fn is_singled_out(model: &Model, bone: usize) -> bool {
    let nodes = model.skeleton().nodes();
    let name: &Name = &nodes[bone].name;
    let mut namesakes = (0..nodes.len()).filter(|&node| node != bone && nodes[node].name == *name);
    let beats = |other: usize| model.is_skin_joint(bone) && !model.is_skin_joint(other);
    !name.is_empty() && namesakes.all(beats)
}
