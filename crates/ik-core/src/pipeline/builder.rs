use std::sync::Arc;

use glam::Affine3A;

use super::character::Slot;
use super::order::Pending;
use super::output::KeptPose;
use super::relink::{any_outside, padded};
use super::rig::{NO_JOINT, Rig};
use super::{
    AnimationId, Authored, Character, ConstraintId, Lod, LodState, RigCache, Source, Status,
};
use crate::animation::Animation;
use crate::constraints::{Footprint, Layout, Site};
use crate::math::Point;
use crate::{
    CharacterSettings, Constraint, ConstraintKind, Field, Link, Model, Placement, Resolved,
    SetupError, Skeleton, Target,
};

/// Collects a character's constraints and clips, and compiles them into a rig.
#[derive(Debug)]
pub struct CharacterBuilder<'a> {
    skeleton: &'a Skeleton,
    animations: Vec<Animation>,
    animated: Vec<Vec<u32>>,
    slots: Vec<Slot>,
    steps: Vec<Pending>,
    links: Vec<Resolved>,
    /// The slot and the joint of each `SpringCollider`.
    colliders: Vec<(usize, usize)>,
    keeps_pose: bool,
}

impl<'a> CharacterBuilder<'a> {
    pub(super) fn new(skeleton: &'a Skeleton) -> Self {
        let (animations, animated, slots, steps, links, colliders) = Default::default();
        Self { skeleton, animations, animated, slots, steps, links, colliders, keeps_pose: true }
    }

    /// Puts a constraint on the bone of that name.
    ///
    /// Its names are looked up in the skeleton. A [`Target::Entity`] is outside it: see
    /// [`Character::outside`]. A `SpringCollider` must be added before a chain that names it.
    pub fn add(
        &mut self,
        bone: &str,
        constraint: impl Into<Constraint>,
    ) -> Result<ConstraintId, SetupError> {
        let constraint = constraint.into();
        let find = |field: Option<Field>, name: &str| {
            let known = self.skeleton.nodes().iter().map(|node| &node.name);
            self.skeleton.find(name).ok_or_else(|| SetupError::not_found(field, name, known))
        };
        let joint = find(None, bone)?;
        let resolve = |(field, link)| match link {
            Link::ChainEnd(name) if name.is_empty() => Ok(Resolved::Joint(self.leaf_under(joint))),
            Link::Target(Target::None) => Ok(Resolved::Unset),
            Link::Target(Target::Entity(entity)) => Ok(Resolved::Outside(*entity)),
            Link::BoneAbove(name) | Link::BoneBelow(name) if name.is_empty() => Ok(Resolved::Unset),
            Link::Target(Target::Name(name) | Target::Bone(_, name))
            | Link::BoneAbove(name)
            | Link::ChainEnd(name)
            | Link::BoneBelow(name) => find(Some(field), name).map(Resolved::Joint),
        };
        let links = constraint.links().map(resolve).collect::<Result<Vec<_>, _>>()?;
        self.add_resolved(joint, constraint, &links)
    }

    /// Puts a constraint on a joint, for a host that resolves names itself.
    ///
    /// `links` answers [`Constraint::links`] in order; those left out are unset.
    pub fn add_resolved(
        &mut self,
        joint: usize,
        mut constraint: Constraint,
        links: &[Resolved],
    ) -> Result<ConstraintId, SetupError> {
        let links = padded(&constraint, links);
        let (layout, footprint) = self.lay_out(joint, &constraint, &links)?;
        let (slot, kind, moment) = (self.slots.len(), constraint.kind(), constraint.moment());
        constraint.fill_rest(self.skeleton.nodes()[joint].rest.rotation);
        if kind == ConstraintKind::SpringCollider {
            self.colliders.push((slot, joint));
        }
        self.steps.push(Pending { slot, joint, kind, moment, layout, footprint });
        self.slots.push(Slot {
            constraint,
            joint: joint as u32,
            first_input: self.links.len() as u32,
            end: Point::default(),
            lacks_target: links.contains(&Resolved::Missing),
            reads_outside: any_outside(&links),
            status: Status::Off,
            kept: None,
            resumes: false,
            caster: None,
        });
        self.links.extend(links);
        Ok(ConstraintId(slot))
    }

    fn lay_out(
        &self,
        joint: usize,
        constraint: &Constraint,
        links: &[Resolved],
    ) -> Result<(Layout, Footprint), SetupError> {
        let source = |(index, link): (usize, &Resolved)| match *link {
            Resolved::Joint(joint) => Source::Joint(joint),
            _ => Source::Input(index),
        };
        let sources: &[_] = &Vec::from_iter(links.iter().enumerate().map(source));
        let mut joints = sources.iter().filter_map(|source| source.joint()).chain([joint]);
        if let Some(joint) = joints.find(|&joint| joint >= self.skeleton.nodes().len()) {
            return Err(SetupError::NoSuchJoint(joint));
        }
        constraint.layout(&Site {
            joint,
            sources,
            skeleton: self.skeleton,
            colliders: &self.colliders,
        })
    }

    /// Where first children lead from `joint`.
    fn leaf_under(&self, joint: usize) -> usize {
        let first_child = |&joint: &usize| {
            self.skeleton.nodes().iter().position(|node| node.parent == Some(joint))
        };
        std::iter::successors(Some(joint), first_child).last().unwrap_or(joint)
    }

    /// Lets each chain meet the colliders that were added after it.
    fn meet_late_colliders(&mut self) {
        let last_collider = self.colliders.last().map_or(0, |&(slot, _)| slot);
        for (slot, held) in self.slots[..last_collider].iter().enumerate() {
            if held.constraint.kind() == ConstraintKind::SpringBones
                && let Ok(laid_out) = self.lay_out(
                    held.joint as usize,
                    &held.constraint,
                    &self.links[held.first_input as usize..][..held.constraint.links().count()],
                )
            {
                (self.steps[slot].layout, self.steps[slot].footprint) = laid_out;
            }
        }
    }

    /// The character keeps no pose, for a host that takes it through a [`Task`](crate::Task), or
    /// wants only [a few joints](Character::watch). One with a `WeaponRig` keeps it all the same.
    pub fn without_pose(&mut self) {
        self.keeps_pose = false;
    }

    /// Lets the clips of `model`, whose skeleton this character was started from, drive it.
    pub fn animate(&mut self, model: &Arc<Model>) -> AnimationId {
        self.animate_mapped(model, Some)
    }

    /// Lets the clips of `model` drive the joints that `joint_of` gives for its nodes.
    pub fn animate_mapped(
        &mut self,
        model: &Arc<Model>,
        joint_of: impl Fn(usize) -> Option<usize>,
    ) -> AnimationId {
        let joint = |node| joint_of(node).filter(|&joint| joint < self.skeleton.nodes().len());
        let nodes = 0..model.skeleton().nodes().len();
        self.animated
            .push(nodes.map(|node| joint(node).map_or(NO_JOINT, |joint| joint as u32)).collect());
        self.animations.push(Animation::new(model));
        AnimationId(self.animations.len() - 1)
    }

    /// A character with a rig of its own, at the world's origin. Clone it to make a crowd.
    pub fn build(self) -> Character {
        self.build_sharing(&mut RigCache::default())
    }

    /// A character that shares its rig with any other of the same shape from that cache.
    pub fn build_sharing(mut self, rigs: &mut RigCache) -> Character {
        self.meet_late_colliders();
        let has_weapon = self.steps.iter().any(|step| step.kind == ConstraintKind::WeaponRig);
        let mut kept = KeptPose::default();
        if self.keeps_pose || has_weapon {
            kept.relative = vec![Affine3A::IDENTITY; self.skeleton.nodes().len()];
        }
        let rig = rigs.share(Rig::compile(self.skeleton, self.animated, self.steps));
        let mut character = Character {
            numbers: vec![[0.0; 4]; rig.carried.last().map_or(0, |last| last.quads().end)].into(),
            rig,
            placement: Placement::default(),
            authored: Authored::at_rest(rigs.share_rest_pose(self.skeleton)),
            animations: self.animations.into(),
            slots: self.slots.into(),
            settings: CharacterSettings::default(),
            lod: Lod::default(),
            lod_state: LodState::default(),
            inputs: Box::default(),
            outside: Box::default(),
            outside_places: Box::default(),
            kept,
            lacks_pose: true,
            is_out_of_turn: false,
        };
        character.set_links(&self.links);
        character
    }
}
