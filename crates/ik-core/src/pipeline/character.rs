use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::rig::Rig;
use super::usable_dt;
use crate::animation::Animation;
use crate::constraints::{MAX_LINKS, Memory};
use crate::{
    AnimationPlayer, Caster, CharacterBuilder, Constraint, EntityId, Placement, Reach, Resolved,
    Settings, Skeleton, Transform,
};

/// One of a character's constraints. It holds for that character and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstraintId(pub(super) usize);

/// One of a character's animated models. It holds for that character and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnimationId(pub(super) usize);

/// How a constraint's last frame went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It did not run: its weight is 0, or its target matches nothing.
    Off,
    /// It changed the pose.
    Solved,
    /// It left the pose alone, because a number was not finite, or an axis or a scale was zero.
    /// It starts afresh at the next good frame.
    BadInput,
}

/// All that a constraint carries from one frame to the next. The default starts afresh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConstraintState(Option<Memory>);

/// One constraint of one character.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub constraint: Constraint,
    pub joint: usize,
    /// For each link, its index among the character's outside entities.
    pub inputs: [Option<u32>; MAX_LINKS],
    pub lacks_target: bool,
    pub status: Status,
    pub memory: Option<Memory>,
    pub caster: Option<Box<Caster>>,
}

impl Slot {
    #[inline(always)]
    pub fn settings<C: Settings>(&self) -> &C {
        C::within(&self.constraint)
            .expect("characters that share a rig have the same kind in each slot")
    }
}

/// A skeleton with its constraints, its inputs for the next frame, and its last pose.
///
/// A clone shares the rig and copies all the rest. So cloning makes a crowd, and it makes a
/// snapshot to roll back to. Methods that take an id or a joint panic on another character's.
#[derive(Clone, Debug)]
pub struct Character {
    pub(super) rig: Arc<Rig>,
    pub(super) placement: Placement,
    pub(super) rest: Arc<[Transform]>,
    pub(super) authored: Vec<Transform>,
    pub(super) animations: Vec<Animation>,
    pub(super) slots: Vec<Slot>,
    /// For each slot. Apart from them, since no frame reads it.
    pub(super) links: Vec<[Resolved; MAX_LINKS]>,
    pub(super) outside: Vec<EntityId>,
    pub(super) outside_places: Vec<Placement>,
    pub(super) origin: Vec3,
    pub(super) relative: Vec<Affine3A>,
    /// Empty unless it was asked for.
    pub(super) solved_local: Vec<Transform>,
}

/// Inputs.
impl Character {
    /// Starts a character whose joints are this skeleton's nodes, under the same indices.
    pub fn builder(skeleton: &Skeleton) -> CharacterBuilder<'_> {
        CharacterBuilder::new(skeleton)
    }

    /// Puts the space that the skeleton's roots are in somewhere in the world.
    #[inline]
    pub fn set_placement(&mut self, placement: impl Into<Placement>) {
        self.placement = placement.into();
    }

    /// The local pose that clips and constraints start from. It begins as the rest pose, and the
    /// solver never writes it. A host with its own animation system writes it in each frame.
    #[inline]
    pub fn authored_mut(&mut self) -> &mut [Transform] {
        &mut self.authored
    }

    /// Moves `player` on by `dt` seconds, and shows its clips from the next solve on.
    ///
    /// Returns false if the model lacks the player's clip, which then shows as the authored pose,
    /// or a clip or a bone that one of its layers names.
    pub fn play(&mut self, animation: AnimationId, player: &mut AnimationPlayer, dt: f32) -> bool {
        self.animations[animation.0].play(player, usable_dt(dt))
    }

    /// A constraint's settings, if it is of that kind.
    #[inline]
    pub fn settings<C: Settings>(&self, constraint: ConstraintId) -> Option<&C> {
        C::within(&self.slots[constraint.0].constraint)
    }

    /// A constraint's settings, to change them. Its targets, bone names and `run` were resolved
    /// when the character was built, and changing those here has no effect: see
    /// [`relink`](Self::relink).
    #[inline]
    pub fn settings_mut<C: Settings>(&mut self, constraint: ConstraintId) -> Option<&mut C> {
        C::within_mut(&mut self.slots[constraint.0].constraint)
    }

    /// The entities outside the character that its constraints read.
    pub fn outside(&self) -> &[EntityId] {
        &self.outside
    }

    /// Where each of [`outside`](Self::outside) is. Until it is told, its constraints stay idle
    /// and report bad input.
    pub fn outside_places_mut(&mut self) -> &mut [Placement] {
        &mut self.outside_places
    }

    /// On whose behalf a constraint asks the ground, and what its casts pass through.
    pub fn caster_mut(&mut self, constraint: ConstraintId) -> &mut Caster {
        self.slots[constraint.0].caster.get_or_insert_default()
    }

    /// Asks for [`solved_local`](Self::solved_local), from the next solve on.
    pub fn keep_solved_local(&mut self) {
        self.solved_local.resize(self.authored.len(), Transform::IDENTITY);
    }
}

/// Results.
impl Character {
    /// Where the first root joint was before any constraint. The pose is relative to it.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// Each joint's transform in world axes, from [`origin`](Self::origin).
    #[inline]
    pub fn relative(&self) -> &[Affine3A] {
        &self.relative
    }

    /// A joint's place in the world, at full precision.
    #[inline]
    pub fn place(&self, joint: usize) -> Placement {
        Placement { origin: self.origin, relative: self.relative[joint] }
    }

    /// A joint's world transform.
    #[inline]
    pub fn world(&self, joint: usize) -> Affine3A {
        self.place(joint).world()
    }

    /// Each joint's solved transform in its parent's space; empty unless it was asked for.
    pub fn solved_local(&self) -> &[Transform] {
        &self.solved_local
    }

    /// How a constraint's last frame went.
    #[inline]
    pub fn status(&self, constraint: ConstraintId) -> Status {
        self.slots[constraint.0].status
    }

    /// Whether any constraint's last frame ended in [`Status::BadInput`].
    pub fn had_bad_input(&self) -> bool {
        self.slots.iter().any(|slot| slot.status == Status::BadInput)
    }

    /// How close a `TwoBoneIk` came, if it ran in the last frame.
    pub fn reach(&self, constraint: ConstraintId) -> Option<Reach> {
        let slot = &self.slots[constraint.0];
        let Some(Memory::TwoBoneIk(memory)) = &slot.memory else { return None };
        Some(memory.reach(self.relative[slot.joint].translation.into()))
    }

    /// Whether a clip or a constraint can move this joint, itself or by an ancestor.
    #[inline]
    pub fn drives(&self, joint: usize) -> bool {
        self.rig.driven[joint]
    }

    /// Whether the two can be solved in one batch.
    pub fn shares_rig_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rig, &other.rig)
    }

    /// A number that is equal for the living characters that share a rig, to sort them by.
    pub fn rig_key(&self) -> usize {
        Arc::as_ptr(&self.rig).addr()
    }
}

/// Running state.
impl Character {
    /// A copy of what a constraint remembers.
    pub fn state(&self, constraint: ConstraintId) -> ConstraintState {
        ConstraintState(self.slots[constraint.0].memory)
    }

    /// Replaces what a constraint remembers. The state of another kind starts it afresh.
    pub fn set_state(&mut self, constraint: ConstraintId, state: &ConstraintState) {
        self.slots[constraint.0].memory = state.0;
    }
}
