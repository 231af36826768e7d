//! The traits that a built-in kind of constraint implements.
//!
//! Every kind implements [`Bind`], and one that moves joints implements [`SolveLanes`] or
//! [`SolveScalar`]. What differs between kinds is a method here. The runtime has code of its own
//! only for `Locomotion`, which runs before the others, and for the inputs and outputs of ragdolls,
//! weapons and custom constraints.
//!
//! # Running state
//!
//! What a constraint carries from frame to frame depends on its solver:
//!
//! - A lane solver has a [`Memory`](SolveLanes::Memory), a struct of numbers with a fixed size. It
//!   may also have a *buffer* of [`buffer_len`](SolveLanes::buffer_len) floats, for state whose
//!   size depends on the layout, such as the joints of a spring chain. The runtime moves both in
//!   and out of lanes. A reset calls [`reset_buffer`](SolveLanes::reset_buffer), and takes a
//!   new memory from [`start`](SolveLanes::start).
//! - A scalar solver has neither, but a [`State`](SolveScalar::State) of any type.
//!
//! [`SavedState`] holds all three, with those that a solver lacks left empty.

use std::any::Any;

use glam::Quat;

use super::{
    BindContext, ConstraintState, Field, FootEvent, GizmoContext, InitContext, JointAccess,
    LaneStep, Link, Order, Reach, ResultContext, SavedState, ScalarView, SetupError,
};
use crate::animation::ClipRef;
use crate::math::Lane;
use crate::pose::Pose;
use crate::query::FlatGround;

/// Only the list of constraints implements this, so a kind that is left off it does not compile.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not in the list of constraints",
    note = "add a line to `with_constraints!` in `constraints/mod.rs`"
)]
pub(crate) trait Listed {}

/// How a constraint becomes part of a rig, and what it reports after a solve.
pub(crate) trait Bind: Listed + Any + Sized {
    /// The joints that it works on. Characters that share a rig share this.
    type Layout;

    /// Whether it walks the character. If so it is off while a ragdoll is limp, and starts afresh
    /// where that gets up.
    const TAKES_STEPS: bool = false;

    /// Which of the character's group weights applies to it.
    const WEIGHT_GROUP: WeightGroup = WeightGroup::None;

    /// Its `rest` field, if it has one. If `rest` is `None`, binding fills it with the bone's
    /// rotation.
    const REST: Option<RestField<Self>> = None;

    /// When in the frame it runs.
    fn order(&self) -> Order;

    /// Its fields that refer to bones or entities, including empty ones.
    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)>;

    /// The clips that it names, so that a missing one can be reported.
    fn clips(&self) -> impl Iterator<Item = &ClipRef> {
        std::iter::empty()
    }

    /// The settings besides its links that [`layout`](Self::layout) depends on. A change to them
    /// rebuilds the rig. The default key is `()`, which never changes.
    fn layout_key(&self) -> impl PartialEq {}

    /// Checks its bones, and works out which joints it reads and moves.
    fn layout(&self, context: &BindContext) -> Result<(Self::Layout, JointAccess), SetupError>;

    /// Whether these settings cast at the ground, past the character's own colliders. If that can
    /// change, so must `layout_key`.
    fn casts_at_ground(&self) -> bool {
        false
    }

    /// The ground that it uses where there is no physics.
    fn fallback_floor(&self) -> Option<FlatGround> {
        None
    }

    /// How many blends it makes with a history, besides one for each joint that it moves. If there
    /// are any, it gets its history even at full weight.
    #[inline(always)]
    fn own_blends(&self) -> usize {
        0
    }

    /// The version of its saved state. Raise it with any change to what the state records, and
    /// convert the older form in [`migrate_state`](Self::migrate_state).
    fn state_version(&self) -> u8 {
        1
    }

    /// Converts state that was saved under an earlier `version` to the current form.
    fn migrate_state(
        &self,
        _layout: &Self::Layout,
        _version: u8,
        _saved: SavedState,
    ) -> Option<SavedState> {
        None
    }

    /// Draws its gizmos, after a frame in which it ran. The runtime draws its casts.
    fn draw(&self, _layout: &Self::Layout, _gizmos: &mut GizmoContext) {}

    /// How close it came to its target in the last frame.
    fn reach(&self, _result: ResultContext) -> Option<Reach> {
        None
    }

    /// The joints of each leg that it puts on the ground, from the thigh down to the ankle.
    fn leg_joints(_layout: &Self::Layout) -> impl Iterator<Item = &[usize]> {
        std::iter::empty()
    }

    /// The feet that met or left the ground in the last frame.
    fn foot_events<'a>(&self, _result: ResultContext<'a>) -> Option<&'a [FootEvent]> {
        None
    }
}

/// Accessors of a kind's `rest` field.
pub(crate) struct RestField<C> {
    pub get: fn(&C) -> Option<Quat>,
    pub get_mut: fn(&mut C) -> &mut Option<Quat>,
}

/// A set of constraints that a character can fade out together.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WeightGroup {
    None,
    /// Scaled by `CharacterSettings::spring_weight`, and faded by `Lod::springs`.
    Springs,
    /// Faded by `Lod::rays`.
    GroundCasts,
    /// Part of the animation, and so not scaled by `CharacterSettings::weight`.
    Animation,
    /// Not scaled by it either, since a host that fades out its constraints wants the fall to go on.
    Ragdoll,
}

/// A constraint that is solved for a whole batch at once, one character in each SIMD lane.
pub(crate) trait SolveLanes: Bind {
    /// The fixed-size part of what it carries from one frame to the next.
    type Memory<F>;

    fn weight(&self) -> f32;

    /// The length of its buffer: the state whose size depends on the layout. The runtime keeps that
    /// many floats at the start of `Pose::work` from frame to frame.
    fn buffer_len(_layout: &Self::Layout) -> usize {
        0
    }

    /// Copies a layout with each of its joints given a new number. A kind that has this is solved side
    /// by side with others of its kind on a lone character.
    const RENUMBERED: Option<Renumber<Self::Layout>> = None;

    /// Whether it can go on from a saved buffer of another length.
    const RESIZES_BUFFER: bool = false;

    /// Sets its buffer for the first frame, and after a reset.
    fn reset_buffer(_layout: &Self::Layout, _context: &InitContext, buffer: &mut [f32]) {
        buffer.fill(0.0);
    }

    /// Lists the feet that have just met or left the ground, from its buffer.
    fn add_foot_events(_layout: &Self::Layout, _buffer: &[f32], _events: &mut Vec<FootEvent>) {}

    /// Its memory in the first frame, and after a reset.
    fn start(_layout: &Self::Layout, _context: &InitContext) -> Self::Memory<f32>
    where
        Self::Memory<f32>: Default,
    {
        Default::default()
    }

    /// Changes the pose in the active lanes whose result is finite, and returns those lanes.
    fn solve<F: Lane>(
        layout: &Self::Layout,
        step: &LaneStep<F, Self>,
        memory: &mut Self::Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask;
}

pub(crate) type Renumber<Layout> = fn(&Layout, &mut dyn FnMut(usize) -> usize) -> Layout;

/// A constraint that is solved for one character at a time, with ordinary branches.
pub(crate) trait SolveScalar: Bind {
    /// What it carries from one frame to the next, and any scratch memory. A reset does not clear
    /// it, so that a reset allocates nothing: check `ScalarView::is_first_frame`.
    type State: ConstraintState + Default;

    /// Whether it applies `ScalarView::weight` itself. Otherwise the runtime blends each joint
    /// that it moves.
    const APPLIES_WEIGHT: bool = false;

    /// Whether it keeps its state after a frame of bad input, instead of restarting. If so, a
    /// `solve` that fails must leave the state valid.
    const KEEPS_STATE_ON_BAD_INPUT: bool = false;

    fn weight(&self) -> f32;

    /// The state that a character gets when this first runs, or is restored.
    fn new_state(&self) -> Self::State {
        Self::State::default()
    }

    /// If it fails, or leaves a joint that is not finite, its changes are dropped.
    fn solve(
        &self,
        layout: &Self::Layout,
        state: &mut Self::State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput>;
}

/// A solver cannot use its input or its result: a number is not finite or far too large, or the
/// input is unusable in another way, such as a zero axis or a weapon index that is out of range.
pub(crate) struct BadInput;

impl BadInput {
    /// Fails if `number` is not finite. Pass a sum of squares, so that a huge but finite input such
    /// as 3e30 fails too.
    pub fn check_finite(number: f32) -> Result<(), Self> {
        if number.is_finite() { Ok(()) } else { Err(Self) }
    }
}
