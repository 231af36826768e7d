//! The stack of layers: their order, their weights and their state.

use std::fmt;
use std::sync::Arc;

use super::layers::{Aim, Collision, Hands, Locomotion, Look, Motion, Recoil, Sway};
use super::view::{Shared, WeaponView};
use crate::constraint::{BadInput, ScalarView};
use crate::math::one_minus_exp;
use crate::reflect::{FieldError, FieldType, Path, Value, record, serde_settings};

/// A weight this close to its goal is at it, so that 0 and 1 are reached.
const ARRIVED: f32 = 1e-4;

/// One layer of a weapon rig. Add your own with a [`CustomLayer`].
///
/// Every layer's `pre_update` runs, then every `update`, then IK, then every `post_update`. They
/// run at weight 0 too, for one character at a time, on any thread. For replays and rollback to
/// hold, a layer must keep whatever it carries between frames in [`WeaponView::state`].
pub trait WeaponLayer: Send + Sync + 'static {
    /// How many numbers it keeps for each character.
    fn state_len(&self) -> usize {
        0
    }

    /// Works out blend values, before anything has moved.
    fn pre_update(&self, _rig: &mut WeaponView) {}

    /// Moves the weapon, the targets or the spine.
    fn update(&self, rig: &mut WeaponView);

    /// Sees the solved limbs. A move of the master here moves the weapon without the hands.
    fn post_update(&self, _rig: &mut WeaponView) {}
}

/// A layer with the dials that all of them have.
struct Entry<'a> {
    layer: &'a dyn WeaponLayer,
    weight: f32,
    elbow_weight: f32,
    smoothing: f32,
}

macro_rules! entry {
    ($layer:expr, $dials:expr) => {
        Entry {
            layer: $layer,
            weight: $dials.weight,
            elbow_weight: $dials.elbow_weight,
            smoothing: $dials.smoothing,
        }
    };
}

macro_rules! stack {
    ($($field:ident: $kind:ident),+) => {
        serde_settings! {
            /// The layers of a weapon rig, in the order that they run.
            pub struct Layers {
                $(#[doc = concat!("See [`", stringify!($kind), "`].")] $field: $kind = $kind::new(),)+
                /// Your own, each before or after one of those. Files do not hold them.
                #[cfg_attr(feature = "serde", serde(skip))]
                custom: Vec<CustomLayer> = Vec::new(),
            }
        }

        /// One of the built-in layers, as a place in their order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum LayerKind {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind,)+
        }

        impl Layers {
            /// Every built-in layer at weight 0.
            pub fn none() -> Self {
                Self { $($field: $kind::new().weight(0.0),)+ custom: Vec::new() }
            }

            fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
                let custom = move |place| {
                    let here = self.custom.iter().filter(move |custom| custom.place == place);
                    here.map(|custom| entry!(&*custom.layer, custom))
                };
                [$((LayerKind::$kind, entry!(&self.$field, self.$field))),+].into_iter().flat_map(move |(kind, entry)| {
                    custom(Place::Before(kind)).chain([entry]).chain(custom(Place::After(kind)))
                })
            }
        }
    };
}

stack! {
    look: Look, aim: Aim, sway: Sway, recoil: Recoil, hands: Hands, locomotion: Locomotion,
    collision: Collision, motion: Motion
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LayerState {
    weight: f32,
    is_new: bool,
    numbers: Vec<f32>,
}

record!(LayerState { weight, is_new, numbers });

impl LayerState {
    pub fn check(&self) -> Result<(), BadInput> {
        self.numbers.iter().copied().try_for_each(BadInput::check_finite)
    }
}

impl Layers {
    /// Gives each layer its state, and smooths its weight.
    pub(super) fn prepare(
        &self,
        states: &mut Vec<LayerState>,
        view: &ScalarView,
    ) -> Result<(), BadInput> {
        let count = self.entries().count();
        let all_are_new = view.is_first_frame || states.len() != count;
        states.resize_with(count, LayerState::default);
        for (entry, state) in self.entries().zip(states) {
            let (goal, smoothing) = (entry.weight.clamp(0.0, 1.0), entry.smoothing.clamp(0.0, 1e9));
            BadInput::check_finite(goal + smoothing + entry.elbow_weight.clamp(0.0, 1.0))?;
            state.is_new = all_are_new || state.numbers.len() != entry.layer.state_len();
            if state.is_new {
                state.numbers.clear();
                state.numbers.resize(entry.layer.state_len(), 0.0);
            }
            state.weight += (goal - state.weight) * one_minus_exp(smoothing * view.dt);
            if all_are_new || smoothing == 0.0 || (goal - state.weight).abs() < ARRIVED {
                state.weight = goal;
            }
        }
        Ok(())
    }

    /// Calls one hook of every layer.
    pub(super) fn run(
        &self,
        states: &mut [LayerState],
        shared: &mut Shared,
        view: &mut ScalarView,
        hook: fn(&dyn WeaponLayer, &mut WeaponView),
    ) {
        for (entry, state) in self.entries().zip(states) {
            let before = shared.targets.master();
            let mut view = view.reborrow();
            view.is_first_frame = state.is_new;
            hook(
                entry.layer,
                &mut WeaponView { view, shared, state: &mut state.numbers, weight: state.weight },
            );

            let (after, left_behind) =
                (shared.targets.master(), 1.0 - entry.elbow_weight.clamp(0.0, 1.0));
            if after != before {
                for hint in shared.targets.limbs[..2].iter_mut().filter_map(|arm| arm.hint.as_mut())
                {
                    *hint = hint.lerp(after.offset_to(before).transform_point(*hint), left_behind);
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Before(LayerKind),
    After(LayerKind),
}

/// Runs a [`WeaponLayer`] at a chosen place in the stack.
///
/// Clones share the layer, and two are equal only if they do.
#[derive(Clone)]
#[non_exhaustive]
pub struct CustomLayer {
    layer: Arc<dyn WeaponLayer>,
    place: Place,
    /// From 0 to 1. It starts as 1.
    pub weight: f32,
    /// 1 carries the elbows along with the weapon, and 0 leaves them. It starts as 1.
    pub elbow_weight: f32,
    /// A change of weight closes its gap by 1 − exp(−smoothing·dt). 0 is instant. It starts as 12.
    pub smoothing: f32,
}

impl CustomLayer {
    /// Runs `layer` just before that one.
    pub fn before(kind: LayerKind, layer: impl WeaponLayer) -> Self {
        Self {
            layer: Arc::new(layer),
            place: Place::Before(kind),
            weight: 1.0,
            elbow_weight: 1.0,
            smoothing: 12.0,
        }
    }

    /// Runs `layer` just after that one.
    pub fn after(kind: LayerKind, layer: impl WeaponLayer) -> Self {
        Self { place: Place::After(kind), ..Self::before(kind, layer) }
    }

    fn dials(&self) -> [f32; 3] {
        [self.weight, self.elbow_weight, self.smoothing]
    }
}

impl PartialEq for CustomLayer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layer, &other.layer)
            && (self.place, self.dials()) == (other.place, other.dials())
    }
}

impl fmt::Debug for CustomLayer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("CustomLayer")
            .field("place", &self.place)
            .field("weight", &self.weight)
            .finish_non_exhaustive()
    }
}

const DIALS: &[&str] = &["weight", "elbow_weight", "smoothing"];

fn dial(part: &str) -> Result<usize, FieldError> {
    DIALS.iter().position(|&dial| dial == part).ok_or_else(|| FieldError::no_such_field(DIALS))
}

impl FieldType for CustomLayer {
    fn to_value(&self) -> Value {
        Value::record([0, 1, 2].map(|index| (DIALS[index], self.dials()[index].into())))
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        Err(FieldError::wrong_type("a layer made in Rust", value))
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self.dials()[dial(part)?].get_at(rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        [&mut self.weight, &mut self.elbow_weight, &mut self.smoothing][dial(part)?]
            .set_at(rest, value)
    }
}
