use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Affine3A, Vec3};

use super::character::Slot;
use super::order::Pending;
use super::relink::padded;
use super::rig::{NO_JOINT, Rig};
use super::{AnimationId, Character, ConstraintId, RigCache, Source, Status};
use crate::animation::Animation;
use crate::constraints::MAX_LINKS;
use crate::{Constraint, Field, Link, Model, Placement, Resolved, SetupError, Skeleton, Target};

/// Collects a character's constraints and clips, and compiles them into a rig.
#[derive(Debug)]
pub struct CharacterBuilder<'a> {
    skeleton: &'a Skeleton,
    animations: Vec<Animation>,
    animated: Vec<Vec<u32>>,
    slots: Vec<Slot>,
    steps: Vec<Pending>,
    links: Vec<[Resolved; MAX_LINKS]>,
}

impl<'a> CharacterBuilder<'a> {
    pub(super) fn new(skeleton: &'a Skeleton) -> Self {
        let (animations, animated, slots, steps, links) = Default::default();
        Self { skeleton, animations, animated, slots, steps, links }
    }

    /// Puts a constraint on the bone of that name.
    ///
    /// Its names are looked up in the skeleton. A [`Target::Entity`] is outside it: see
    /// [`Character::outside`].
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
        let resolve = |(field, link)| match link {
            Link::Target(Target::None) => Ok(Resolved::Unset),
            Link::Target(Target::Entity(entity)) => Ok(Resolved::Outside(*entity)),
            Link::BoneAbove(name) | Link::BoneBelow(name) if name.is_empty() => Ok(Resolved::Unset),
            Link::Target(Target::Name(name) | Target::Bone(_, name))
            | Link::BoneAbove(name)
            | Link::BoneBelow(name) => find(Some(field), name).map(Resolved::Joint),
        };
        let joint = find(None, bone)?;
        let links = constraint.links().map(resolve).collect::<Result<Vec<_>, _>>()?;
        self.add_resolved(joint, constraint, &links)
    }

    /// Puts a constraint on a joint, for a host that resolves names itself.
    ///
    /// `links` answers [`Constraint::links`] in order; those left out are unset.
    pub fn add_resolved(
        &mut self,
        joint: usize,
        constraint: Constraint,
        links: &[Resolved],
    ) -> Result<ConstraintId, SetupError> {
        let links = padded(links);
        let sources: ArrayVec<_, MAX_LINKS> = (0..MAX_LINKS)
            .map(|index| {
                if let Resolved::Joint(joint) = links[index] {
                    Source::Joint(joint)
                } else {
                    Source::Input(index)
                }
            })
            .collect();
        let mut joints = sources.iter().filter_map(|source| source.joint()).chain([joint]);
        if let Some(joint) = joints.find(|&joint| joint >= self.skeleton.nodes().len()) {
            return Err(SetupError::NoSuchJoint(joint));
        }
        let (layout, footprint) = constraint.layout(joint, &sources, self.skeleton)?;
        let (slot, kind, run) = (self.slots.len(), constraint.kind(), constraint.run());
        self.steps.push(Pending { slot, joint, kind, run, layout, footprint });
        self.links.push(links);
        self.slots.push(Slot {
            constraint,
            joint,
            inputs: [None; MAX_LINKS],
            lacks_target: false,
            status: Status::Off,
            memory: None,
            caster: None,
        });
        Ok(ConstraintId(slot))
    }

    /// The joints whose local transforms a constraint changes, the highest first.
    pub fn joints_moved_by(&self, constraint: ConstraintId) -> &[usize] {
        &self.steps[constraint.0].footprint.moves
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
    pub fn build_sharing(self, rigs: &mut RigCache) -> Character {
        let mut character = Character {
            rig: rigs.share(Rig::compile(self.skeleton, self.animated, self.steps)),
            placement: Placement::default(),
            rest: self.skeleton.rest_pose().into(),
            authored: self.skeleton.rest_pose(),
            animations: self.animations,
            slots: self.slots,
            links: self.links,
            outside: Vec::new(),
            outside_places: Vec::new(),
            origin: Vec3::ZERO,
            relative: vec![Affine3A::IDENTITY; self.skeleton.nodes().len()],
            solved_local: Vec::new(),
        };
        character.list_outside();
        character
    }
}
