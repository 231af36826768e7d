//! A character, and its inputs for the next frame.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::bodies::Bodies;
use super::dispatch::Variant;
use super::lod::LodState;
use super::rig::Rig;
use super::{CharacterBuilder, Constraint, Lod, Settings, Status};
use crate::animation::AnimationPlayer;
use crate::constraint::{
    Bind, CharacterData, CharacterSettings, ConstraintState, Fall, OtherConstraints, SlotData,
    WeightGroup, Wind,
};
use crate::math::{Lane, Placement, Transform, usable_dt};
use crate::model::Model;
use crate::pose::{BlendHistory, Quad};
use crate::query::{Caster, EntityId};
use crate::skeleton::Skeleton;

/// One of a character's constraints. It is valid for that character and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstraintId(pub(super) usize);

/// One of a character's animated models. It is valid for that character and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnimationId(pub(super) usize);

/// One constraint of one character.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub constraint: Constraint,
    pub joint: u32,
    pub data: SlotData,
    /// Whether a link names something that does not exist, which switches the constraint off.
    pub has_missing_link: bool,
    /// Whether a link leads outside the character.
    pub reads_outside: bool,
    pub status: Status,
    /// Whether its state is valid. If not, its next solve starts from scratch.
    pub is_state_valid: bool,
}

impl Slot {
    /// Invalidates its state, so that its next solve starts from scratch.
    #[inline]
    pub fn stop(&mut self, status: Status) {
        self.status = status;
        self.is_state_valid = false;
    }

    /// The constraint's settings. `C` must be its kind.
    #[inline(always)]
    pub fn settings<C: Variant>(&self) -> &C {
        C::of(&self.constraint)
    }
}

/// A skeleton with its constraints, its inputs for the next frame, and its last pose.
///
/// A clone shares the rig and copies everything else, so cloning makes both a crowd and a snapshot
/// to roll back to. Methods that take an id or a joint may panic on another character's.
#[derive(Clone, Debug)]
pub struct Character {
    pub(super) rig: Arc<Rig>,
    pub(super) data: CharacterData,
    pub(super) slots: Box<[Slot]>,
    /// The state of all its lane solvers. `Rig::state_ranges` gives each slot's part.
    pub(super) lane_state: Box<[Quad]>,
    /// What scalar solvers carry from frame to frame, by slot. Empty if the rig has none.
    pub(super) scalar_states: Box<[Option<Box<dyn ConstraintState>>]>,
    /// Which way round its partial blends go, with a group for each slot.
    pub(super) blends: BlendHistory,
    pub(super) lod: Lod,
    pub(super) lod_state: LodState,
    /// The entities that `CharacterData::outside_placements` is for.
    pub(super) outside: Box<[EntityId]>,
    /// Whether its outputs are out of date, or one has been asked for since it was last posed.
    pub(super) needs_pose: bool,
    /// For the coming solve, if it will skip frames after that or sleep.
    pub(super) frames_to_next_solve: Option<u32>,
}

impl Character {
    /// The state of a slot's scalar solver, valid or not, if it has one.
    pub(super) fn scalar_state(&self, slot: usize) -> Option<&dyn ConstraintState> {
        self.scalar_states.get(slot)?.as_deref()
    }

    /// Scales a constraint's own weight by the character's settings and level of detail. NaN stays
    /// NaN.
    #[inline(always)]
    pub(super) fn weight<C: Bind>(&self, slot: &Slot, weight: f32) -> f32 {
        self.weight_in_full_detail::<C>(slot, weight) * self.lod_state.weight_of(C::WEIGHT_GROUP)
    }

    /// Whether a constraint runs. Feet that its `Lod` has faded out do, to report their steps.
    #[inline(always)]
    pub(super) fn runs<C: Bind>(&self, slot: &Slot, weight: f32) -> bool {
        match C::WEIGHT_GROUP {
            WeightGroup::GroundCasts => self.weight_in_full_detail::<C>(slot, weight) > 0.0,
            _ => self.weight::<C>(slot, weight) > 0.0,
        }
    }

    #[inline(always)]
    fn weight_in_full_detail<C: Bind>(&self, slot: &Slot, weight: f32) -> f32 {
        let is_unscaled = matches!(C::WEIGHT_GROUP, WeightGroup::Animation | WeightGroup::Ragdoll);
        let mut factor =
            if is_unscaled { 1.0 } else { self.data.settings.weight.clamp_to(0.0, 1.0) };
        if C::WEIGHT_GROUP == WeightGroup::Springs {
            factor *= self.data.settings.spring_weight.clamp_to(0.0, 1.0);
        }
        if slot.has_missing_link || (C::TAKES_STEPS && self.data.fall == Fall::Limp) {
            0.0
        } else {
            weight.clamp_to(0.0, 1.0) * factor
        }
    }
}

impl OtherConstraints for Character {
    fn settings_on(&self, joint: usize, type_id: TypeId) -> Option<&dyn Any> {
        let on_joint = self.slots.iter().filter(|slot| slot.joint as usize == joint);
        on_joint.map(|slot| slot.constraint.as_any()).find(|&any| any.type_id() == type_id)
    }
}

/// Inputs.
impl Character {
    /// Starts a character whose joints are this skeleton's nodes, under the same indices.
    pub fn builder(skeleton: &Skeleton) -> CharacterBuilder<'_> {
        CharacterBuilder::new(skeleton, Bodies::Unknown)
    }

    /// As [`builder`](Self::builder) on a model's skeleton. Names match as in
    /// [`Model::find_node`], so role names such as `LeftFoot` work on any humanoid.
    pub fn builder_for(model: &Model) -> CharacterBuilder<'_> {
        CharacterBuilder::new(model.skeleton(), Bodies::One(model))
    }

    /// Sets the world transform of the space that the skeleton's roots are in.
    #[inline]
    pub fn set_placement(&mut self, placement: impl Into<Placement>) {
        self.data.placement = placement.into();
    }

    /// A joint's local transform before any clip or constraint. It begins as the rest pose, and
    /// the solver never writes it.
    #[inline]
    pub fn authored(&self, joint: usize) -> &Transform {
        self.data.authored.get(joint)
    }

    /// The whole authored pose, for a host with its own animation system to write in each frame.
    pub fn authored_mut(&mut self) -> &mut [Transform] {
        self.data.authored.all_mut()
    }

    /// Advances `player` by `dt` seconds. The next solve samples its clips.
    ///
    /// Returns false if the model lacks the player's clip, or a clip or a bone that one of its
    /// layers names. A missing clip leaves the authored pose.
    pub fn play(&mut self, animation: AnimationId, player: &mut AnimationPlayer, dt: f32) -> bool {
        self.data.animations[animation.0].play(player, usable_dt(dt))
    }

    /// Says whether it stands on something, for a host whose controller knows. With `None` a
    /// [`Locomotion`](crate::Locomotion) works that out.
    #[inline]
    pub fn set_grounded(&mut self, grounded: Option<bool>) {
        self.data.grounded = grounded;
    }

    /// Sets the wind that blows its chains and cloth. With `None` the air is still.
    #[inline]
    pub fn set_wind(&mut self, wind: Option<Wind>) {
        self.data.wind = wind;
    }

    /// The settings that apply to all of its constraints.
    #[inline]
    pub fn character_settings(&self) -> &CharacterSettings {
        &self.data.settings
    }

    /// Mutable access to [`character_settings`](Self::character_settings).
    #[inline]
    pub fn character_settings_mut(&mut self) -> &mut CharacterSettings {
        &mut self.data.settings
    }

    /// Mutable access to its level of detail.
    #[inline]
    pub fn lod_mut(&mut self) -> &mut Lod {
        &mut self.lod
    }

    /// A constraint's settings, if it is a `C`.
    #[inline]
    pub fn settings<C: Settings>(&self, constraint: ConstraintId) -> Option<&C> {
        self.slots[constraint.0].constraint.downcast_ref()
    }

    /// Mutable access to [`settings`](Self::settings). Targets, bone names and `run` were resolved
    /// when the character was built, so changing those here has no effect.
    #[inline]
    pub fn settings_mut<C: Settings>(&mut self, constraint: ConstraintId) -> Option<&mut C> {
        self.slots[constraint.0].constraint.downcast_mut()
    }

    /// The entities outside the character that its constraints read.
    pub fn outside(&self) -> &[EntityId] {
        &self.outside
    }

    /// The world transform of each entity in [`outside`](Self::outside). Until an entity's is set,
    /// the constraints that read it report bad input.
    pub fn outside_places_mut(&mut self) -> &mut [Placement] {
        &mut self.data.outside_placements
    }

    /// Who a constraint's casts are made for, and which colliders they skip.
    pub fn caster(&self, constraint: ConstraintId) -> &Caster {
        self.slots[constraint.0].data.caster()
    }

    /// Mutable access to [`caster`](Self::caster).
    pub fn caster_mut(&mut self, constraint: ConstraintId) -> &mut Caster {
        &mut self.slots[constraint.0].data.footing.get_or_insert_default().caster
    }
}
