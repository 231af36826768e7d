//! Which constraints can work on a rig, and how they are written.

use ik_core::Model;

use super::Note;
use super::feet::Feet;
use super::text::{quoted, triple};
use crate::recognise::{Head, Humanoid, ManyLegged, Recognition, TwoBoneLimb};

/// The parts of a rig that constraints can move and a scene can name.
pub(super) struct Rigging<'a> {
    pub model: &'a Model,
    /// What the `FootIk` moves.
    pub feet: Option<Feet>,
    /// What the `Walker` moves.
    pub walker: Option<&'a ManyLegged>,
    /// Of a humanoid.
    pub legs: Vec<TwoBoneLimb>,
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
        let mut rigging = Self { model, feet: None, walker: None, legs, arms, head, followers };
        rigging.feet = Feet::of_humanoid(&rigging, hips);
        rigging
    }

    /// False, with a note, if a scene cannot name one of its bones.
    pub fn add_walker(&mut self, creature: &'a ManyLegged, notes: &mut Vec<Note>) -> bool {
        let bones = creature.legs.iter().flat_map(|leg| [leg.root, leg.foot]);
        self.walker = self.can_name_all(bones.chain([creature.body]), notes).then_some(creature);
        self.walker.is_some()
    }

    /// Adds a note instead, if a scene cannot name one of their bones.
    pub fn add_feet(&mut self, feet: Feet, notes: &mut Vec<Note>) {
        self.feet = self.can_name_all(feet.bones(), notes).then_some(feet);
    }

    fn can_name_all(&self, mut bones: impl Iterator<Item = usize>, notes: &mut Vec<Note>) -> bool {
        let unnamed = bones.find(|&bone| !self.can_name(bone));
        let name = |bone: usize| self.model.skeleton().nodes()[bone].name.clone();
        notes.extend(unnamed.map(|bone| Note::AmbiguousName { bone: name(bone) }));
        unnamed.is_none()
    }

    pub fn can_name(&self, bone: usize) -> bool {
        is_singled_out(self.model, bone)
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
pub(super) fn is_direct(model: &Model, limb: &TwoBoneLimb) -> bool {
    model.skeleton().ancestors(limb.end).take(2).eq([limb.mid, limb.upper])
}

/// Whether a bone's name leads to it and to no equal.
fn is_singled_out(model: &Model, bone: usize) -> bool {
    model.find_nodes(&model.skeleton().nodes()[bone].name).eq([bone])
}
