use std::sync::Arc;

use super::output::KeptPose;
use super::relink::Input;
use super::rig::Rig;
use super::state::Quad;
use super::{Authored, Lod, LodState, usable_dt};
use crate::animation::Animation;
use crate::constraints::{Keep, Kept};
use crate::math::{Lane, Point};
use crate::weapon::WeaponPose;
use crate::{
    AnimationPlayer, Caster, ChainIk, CharacterBuilder, CharacterSettings, Constraint,
    ConstraintKind, EntityId, FootEvent, FootIk, Placement, Reach, Settings, Skeleton, TwoBoneIk,
    Walker, WeaponRig,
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

/// One constraint of one character.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub constraint: Constraint,
    pub joint: u32,
    /// Where its part of the character's inputs starts.
    pub first_input: u32,
    /// Of a limb or a chain: where its end was in the final pose.
    pub end: Point,
    pub lacks_target: bool,
    pub reads_outside: bool,
    pub status: Status,
    /// Whether it has run, so that its part of the character's numbers, or `kept`, counts.
    pub resumes: bool,
    /// The state of a kind that is solved alone.
    pub kept: Option<Box<Kept>>,
    pub caster: Option<Box<Caster>>,
}

impl Slot {
    /// Forgets its state, so that it starts afresh.
    #[inline]
    pub fn stop(&mut self, status: Status) {
        (self.status, self.resumes) = (status, false);
    }

    #[inline(always)]
    pub fn caster(&self) -> &Caster {
        static ANONYMOUS: Caster = Caster::ANONYMOUS;
        self.caster.as_deref().unwrap_or(&ANONYMOUS)
    }

    /// What a kind that is solved alone has left, if it ran.
    pub fn state<C: Keep>(&self) -> Option<&C::State> {
        C::state(self.kept.as_deref().filter(|_| self.resumes)?)
    }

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
    pub(super) authored: Authored,
    pub(super) animations: Box<[Animation]>,
    pub(super) slots: Box<[Slot]>,
    /// What the steps that are solved in lanes carry from frame to frame.
    pub(super) numbers: Box<[Quad]>,
    pub(super) settings: CharacterSettings,
    pub(super) lod: Lod,
    pub(super) lod_state: LodState,
    /// What the links of every slot lead to, in turn.
    pub(super) inputs: Box<[Input]>,
    pub(super) outside: Box<[EntityId]>,
    pub(super) outside_places: Box<[Placement]>,
    pub(super) kept: KeptPose,
    /// Something has been asked for that no solve has given yet.
    pub(super) lacks_pose: bool,
    /// It is solved for that alone, in a frame that its `Lod` would skip.
    pub(super) is_out_of_turn: bool,
}

impl Character {
    /// What its settings and its level of detail leave of a constraint's own weight. NaN stays NaN.
    #[inline(always)]
    pub(super) fn weight(&self, slot: &Slot, kind: ConstraintKind, own: f32) -> f32 {
        let mut share = self.settings.weight.within(0.0, 1.0);
        if kind == ConstraintKind::SpringBones {
            share *= self.settings.spring_weight.within(0.0, 1.0);
        }
        if slot.lacks_target {
            0.0
        } else {
            own.within(0.0, 1.0) * share * self.lod_state.share_of(kind)
        }
    }

    /// Where one of a slot's links leads, if that is outside.
    #[inline(always)]
    pub(super) fn input(&self, slot: &Slot, link: usize) -> Option<&Placement> {
        let Input::Outside(outside) = self.inputs[slot.first_input as usize + link] else {
            return None;
        };
        Some(&self.outside_places[outside as usize])
    }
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

    /// Moves `player` on by `dt` seconds, and shows its clips from the next solve on.
    ///
    /// Returns false if the model lacks the player's clip, which then shows as the authored pose,
    /// or a clip or a bone that one of its layers names.
    pub fn play(&mut self, animation: AnimationId, player: &mut AnimationPlayer, dt: f32) -> bool {
        self.animations[animation.0].play(player, usable_dt(dt))
    }

    /// The dials for all of its constraints at once.
    #[inline]
    pub fn character_settings(&self) -> &CharacterSettings {
        &self.settings
    }

    /// The same, to change them.
    #[inline]
    pub fn character_settings_mut(&mut self) -> &mut CharacterSettings {
        &mut self.settings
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

    /// Takes over the numbers of `from`, and says so, unless that would take another rig or
    /// another link. Then it changes nothing.
    #[must_use]
    pub fn tune(&mut self, constraint: ConstraintId, from: &Constraint) -> bool {
        self.slots[constraint.0].constraint.tune(from)
    }

    /// The joints whose local transforms a constraint changes, the highest first.
    pub fn joints_moved_by(&self, constraint: ConstraintId) -> &[usize] {
        &self.rig.moves[constraint.0]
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
    pub fn caster(&self, constraint: ConstraintId) -> &Caster {
        self.slots[constraint.0].caster()
    }

    /// The same, to change it.
    pub fn caster_mut(&mut self, constraint: ConstraintId) -> &mut Caster {
        self.slots[constraint.0].caster.get_or_insert_default()
    }
}

/// Results.
impl Character {
    /// How a constraint's last frame went.
    #[inline]
    pub fn status(&self, constraint: ConstraintId) -> Status {
        self.slots[constraint.0].status
    }

    /// Whether any constraint's last frame ended in [`Status::BadInput`].
    pub fn had_bad_input(&self) -> bool {
        self.slots.iter().any(|slot| slot.status == Status::BadInput)
    }

    /// How close a `TwoBoneIk`, a `ChainIk` or a `WeaponRig`'s farther hand came, if it ran in the last frame.
    pub fn reach(&self, constraint: ConstraintId) -> Option<Reach> {
        let slot = &self.slots[constraint.0];
        if let Some(rig) = slot.state::<WeaponRig>() {
            return rig.reach(self);
        }
        let target = match self.memory::<TwoBoneIk>(constraint.0) {
            Some(limb) => limb.target,
            None => slot.state::<ChainIk>()?.target,
        };
        Some(Reach::new(slot.end, target))
    }

    /// The feet that met or left the ground in the last frame: a `Walker`'s, or planted ones.
    pub fn foot_events(&self, constraint: ConstraintId) -> &[FootEvent] {
        let slot = &self.slots[constraint.0];
        let of_walker = slot.state::<Walker>().map(|walker| &walker.events);
        let events = of_walker.or_else(|| Some(&slot.state::<FootIk>()?.events));
        events.filter(|_| !self.lod_state.has_skipped()).map_or(&[], |events| events)
    }

    /// Where a `WeaponRig`'s camera and weapon are, if it ran in the last frame.
    pub fn weapon_pose(&self, constraint: ConstraintId) -> Option<WeaponPose> {
        Some(self.slots[constraint.0].state::<WeaponRig>()?.pose(self))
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
