//! Locomotion: clips that keep pace with the body.
//!
//! The method follows Johansen's semi-procedural locomotion (2009). Clips are blended in phase, and
//! each leg's time is warped so that their contacts coincide. Each foot's path is then given the
//! ground's own velocity, and the legs are solved to it.
//!
//! `clip_set`, `keys`, `stride` and `table` prepare the clips once. In each frame `travel` watches
//! the root, `blend` chooses weights and a phase, `mix` samples a row of the tables, and `warp` poses
//! it in lanes.

mod air;
mod blend;
mod clip_set;
mod cycle;
mod ease;
mod facing;
mod figure;
mod flight;
mod gaits;
mod keys;
mod layout;
mod mix;
mod resolved_clips;
mod spot_turn;
mod stride;
mod table;
mod travel;
mod warp;

use blend::Blend;
pub(crate) use layout::Layout;
pub(crate) use travel::Surroundings;
use travel::Travel;
pub(crate) use warp::Rows;

use crate::animation::{ClipEvent, ClipEvents, ClipLibrary, ClipList, ClipRef};
use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, SetupError, Stage,
    WeightGroup,
};
use crate::query::Gizmo;
use crate::reflect::{Record, serde_settings};

/// The longest step that the clips take, in seconds.
const MAX_DT: f32 = 3600.0;

serde_settings! {
    /// Plays a model's idle, walks and runs so that they keep pace with the entity that it is on.
    ///
    /// It measures the clips itself. An [`AnimationPlayer`](crate::AnimationPlayer) on the same
    /// entity plays over it.
    ///
    /// Clips may start on any foot and hold several cycles. Speeds count in the model's own units,
    /// so a giant takes a giant's strides. Below the slowest gait's speed the stride shrinks toward
    /// the idle or, with no idle, toward that gait's mid-stance. A body with no legs goes by its
    /// clips' root motion or by `speeds`, and only its cadence changes.
    ///
    /// ```
    /// use ik_core::Locomotion;
    ///
    /// let locomotion = Locomotion::new().clips(["Idle", "Walk", "Run"]).jump("Jump").land("Land");
    /// ```
    pub struct Locomotion {
        /// One clip that stands still, and looping gaits of any speeds and headings, in any order.
        /// An edit cuts to the new clips in the same phase.
        clips: ClipList as impl Into<ClipList> = ClipList::default(),
        /// Plays from its take-off when the body leaves the ground upward.
        jump: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// Loops while the body falls. If only one of `jump` and `fall` is set, it serves for both.
        fall: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// Plays from its touchdown when the body lands: fully after a hard landing on the spot,
        /// and briefly on the move.
        land: ClipRef as impl Into<ClipRef> = ClipRef::None,
        /// The speed of each of `clips`, in the model's units a second, for a body whose clips show
        /// none, such as a snake. If empty, they are measured.
        speeds: Vec<f32> as impl Into<Vec<f32>> = Vec::new(),
        /// How far it leans into turns, as a multiple of the usual, from 0 to 4.
        lean: f32 = 1.0,
        /// Whether the body stands on something, for a host with its own controller. If unset, a
        /// `Mover` tells, or else the ground and the way that the body moves.
        grounded: Option<bool> = None,
        /// Its place in the clips' cycles, from 0 to 1, so that a crowd is out of step.
        phase: f32 = 0.0,
        /// From 0, the authored pose, to 1.
        weight: f32 = 1.0,
    }
}

/// What a character's locomotion carries from frame to frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    travel: Travel,
    blend: Blend,
}

impl Record for State {
    fn save(&self, out: &mut Vec<u8>) {
        self.travel.save(out);
        self.blend.save(out);
    }

    /// A blend with numbers that it could not have had starts again.
    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        self.travel.load(from)?;
        self.blend.load(from)?;
        if !self.blend.is_sane() {
            self.blend = Blend::default();
        }
        Some(())
    }
}

impl State {
    /// Watches the root over `dt` seconds, and advances the clips to suit.
    #[inline]
    pub fn update(
        &mut self,
        settings: &Locomotion,
        layout: &Layout,
        around: &Surroundings,
    ) -> Result<(), BadInput> {
        let set = &*layout.set;
        BadInput::check_finite(settings.lean * settings.lean + settings.phase * settings.phase)?;
        let motion = self.travel.update(set, around)?;
        if around.is_first_frame {
            self.blend = Blend::start(set, settings.phase);
        } else if !self.blend.fits(set) {
            self.blend.cut_to(set, &motion, settings);
        }
        self.blend.update(set, &motion, settings, around.dt.min(MAX_DT));
        Ok(())
    }

    /// Calls `on_event` for each of `events` that the last update crossed, with its clip's weight.
    /// There are none unless it plays the clips of `library`.
    pub fn events(
        &self,
        layout: &Layout,
        library: &ClipLibrary,
        events: &ClipEvents,
        on_event: &mut dyn FnMut(&ClipEvent, f32),
    ) {
        let is_of_library = std::ptr::eq(library, &*layout.set.library);
        for played in self.blend.played.iter().filter(|_| is_of_library) {
            events.crossed(library, played.clip, played.span, &mut |event| {
                on_event(event, played.weight)
            });
        }
    }
}

impl Bind for Locomotion {
    type Layout = Layout;

    const TAKES_STEPS: bool = true;
    const WEIGHT_GROUP: WeightGroup = WeightGroup::Animation;

    fn casts_at_ground(&self) -> bool {
        true
    }

    fn order(&self) -> Order {
        Order::before(Stage::Early)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        std::iter::empty()
    }

    fn layout_key(&self) -> impl PartialEq {
        (&self.clips, [&self.jump, &self.fall, &self.land], Bits(&self.speeds))
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let layout = Layout::new(self, context)?;
        let moves = layout.moves(context);
        Ok((layout, JointAccess { is_animation: true, ..JointAccess::scalar(moves, &[]) }))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        /// The arrow shows where the body will be in this many seconds.
        const LOOK_AHEAD: f32 = 0.5;
        let Some(state) = gizmos.result.state_as::<State>() else { return };
        let (position, velocity) = state.travel.position_and_velocity();
        let ahead = position + velocity * LOOK_AHEAD;
        gizmos.draw.line(Gizmo::Path, position.into(), ahead.into());
        gizmos.draw.point(Gizmo::Path, ahead.into());
        for leg in layout.body.iter().flat_map(|body| &body.legs) {
            gizmos.chain(&[leg.limb.upper, leg.limb.mid, leg.limb.end]);
        }
    }
}

/// Numbers that are compared by their bits, so that NaN does not look like an edit in each frame.
struct Bits<'a>(&'a [f32]);

impl PartialEq for Bits<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(|x| x.to_bits()).eq(other.0.iter().map(|x| x.to_bits()))
    }
}
