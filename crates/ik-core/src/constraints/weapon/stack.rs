//! The layer stack: the order, weights and state of the layers.

use std::fmt;
use std::sync::Arc;

use super::bind::ARM_COUNT;
use super::layers::{Aim, Collision, Hands, Locomotion, Look, Motion, Recoil, Sway, WeaponLayer};
use super::view::{LayerContext, WeaponView};
use crate::constraint::{BadInput, ScalarView};
use crate::math::one_minus_exp;
use crate::reflect::{FieldError, FieldType, Path, Schema, Value, record, serde_settings};

/// A smoothed weight this close to its target snaps to it, so that exactly 0 and 1 are reached.
const WEIGHT_SNAP: f32 = 1e-4;

/// A layer, with the blend settings that every layer has.
struct Entry<'a> {
    layer: &'a dyn WeaponLayer,
    weight: f32,
    elbow_weight: f32,
    smoothing: f32,
}

macro_rules! entry {
    ($layer:expr, $blend_settings:expr) => {
        Entry {
            layer: $layer,
            weight: $blend_settings.weight,
            elbow_weight: $blend_settings.elbow_weight,
            smoothing: $blend_settings.smoothing,
        }
    };
}

macro_rules! stack {
    ($($field:ident: $kind:ident),+) => {
        serde_settings! {
            /// The layers of a weapon rig, in the order that they run.
            pub struct Layers {
                $(#[doc = concat!("See [`", stringify!($kind), "`].")] $field: $kind = $kind::new(),)+
                /// Custom layers, each placed before or after a built-in one. They are not saved to
                /// files.
                #[cfg_attr(feature = "serde", serde(skip))]
                custom: Vec<CustomLayer> = Vec::new(),
            }
        }

        /// Identifies a built-in layer, to position a custom layer in the stack.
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
                let custom = move |slot| {
                    let here = self.custom.iter().filter(move |custom| custom.slot == slot);
                    here.map(|custom| entry!(&*custom.layer, custom))
                };
                [$((LayerKind::$kind, entry!(&self.$field, self.$field))),+].into_iter().flat_map(move |(kind, entry)| {
                    custom(Slot::Before(kind)).chain([entry]).chain(custom(Slot::After(kind)))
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
    pub fn check_finite(&self) -> Result<(), BadInput> {
        self.numbers.iter().copied().try_for_each(BadInput::check_finite)
    }
}

impl Layers {
    /// Allocates or resets each layer's state, and smooths its weight.
    pub(super) fn prepare(
        &self,
        states: &mut Vec<LayerState>,
        view: &ScalarView,
    ) -> Result<(), BadInput> {
        let count = self.entries().count();
        let all_are_new = view.is_first_frame || states.len() != count;
        states.resize_with(count, LayerState::default);
        for (entry, state) in self.entries().zip(states) {
            let target = entry.weight.clamp(0.0, 1.0);
            let smoothing = entry.smoothing.clamp(0.0, 1e9);
            BadInput::check_finite(target + smoothing + entry.elbow_weight.clamp(0.0, 1.0))?;
            state.is_new = all_are_new || state.numbers.len() != entry.layer.state_len();
            if state.is_new {
                state.numbers.clear();
                state.numbers.resize(entry.layer.state_len(), 0.0);
            }
            state.weight += (target - state.weight) * one_minus_exp(smoothing * view.dt);
            if all_are_new || smoothing == 0.0 || (target - state.weight).abs() < WEIGHT_SNAP {
                state.weight = target;
            }
        }
        Ok(())
    }

    /// Calls one hook of every layer, and applies each layer's `elbow_weight` to the elbow hints.
    pub(super) fn run(
        &self,
        states: &mut [LayerState],
        context: &mut LayerContext,
        view: &mut ScalarView,
        hook: fn(&dyn WeaponLayer, &mut WeaponView),
    ) {
        for (entry, state) in self.entries().zip(states) {
            let old_master = context.targets.master();
            let mut view = view.reborrow();
            view.is_first_frame = state.is_new;
            hook(
                entry.layer,
                &mut WeaponView { view, context, state: &mut state.numbers, weight: state.weight },
            );

            let new_master = context.targets.master();
            let lag_fraction = 1.0 - entry.elbow_weight.clamp(0.0, 1.0);
            if new_master != old_master {
                for hint in context.targets.limbs[..ARM_COUNT]
                    .iter_mut()
                    .filter_map(|arm| arm.hint.as_mut())
                {
                    *hint = hint.lerp(
                        new_master.offset_to(old_master).transform_point(*hint),
                        lag_fraction,
                    );
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slot {
    Before(LayerKind),
    After(LayerKind),
}

/// Runs a [`WeaponLayer`] at a chosen position in the stack.
///
/// Clones share the same layer. Two values are equal only if they share it.
#[derive(Clone)]
#[non_exhaustive]
pub struct CustomLayer {
    layer: Arc<dyn WeaponLayer>,
    slot: Slot,
    /// Blend weight of the layer, from 0 to 1. Defaults to 1.
    pub weight: f32,
    /// How much the elbows follow this layer's motion of the weapon, from 0 (not at all) to 1
    /// (fully). Defaults to 1.
    pub elbow_weight: f32,
    /// Smoothing rate of `weight`, per second. Each frame covers 1 − exp(−smoothing·dt) of the
    /// remaining change. 0 turns smoothing off. Defaults to 12.
    pub smoothing: f32,
}

impl CustomLayer {
    /// Runs `layer` just before the built-in layer `kind`.
    pub fn before(kind: LayerKind, layer: impl WeaponLayer) -> Self {
        Self {
            layer: Arc::new(layer),
            slot: Slot::Before(kind),
            weight: 1.0,
            elbow_weight: 1.0,
            smoothing: 12.0,
        }
    }

    /// Runs `layer` just after the built-in layer `kind`.
    pub fn after(kind: LayerKind, layer: impl WeaponLayer) -> Self {
        Self { slot: Slot::After(kind), ..Self::before(kind, layer) }
    }

    fn blend_settings(&self) -> [f32; 3] {
        [self.weight, self.elbow_weight, self.smoothing]
    }
}

impl PartialEq for CustomLayer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layer, &other.layer)
            && (self.slot, self.blend_settings()) == (other.slot, other.blend_settings())
    }
}

impl fmt::Debug for CustomLayer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("CustomLayer")
            .field("place", &self.slot)
            .field("weight", &self.weight)
            .finish_non_exhaustive()
    }
}

const BLEND_SETTINGS: &[&str] = &["weight", "elbow_weight", "smoothing"];

fn blend_setting_index(part: &str) -> Result<usize, FieldError> {
    BLEND_SETTINGS
        .iter()
        .position(|&name| name == part)
        .ok_or_else(|| FieldError::no_such_field(BLEND_SETTINGS))
}

impl FieldType for CustomLayer {
    fn field_schema() -> Schema {
        Schema::Opaque
    }

    fn to_value(&self) -> Value {
        Value::record(
            [0, 1, 2].map(|index| (BLEND_SETTINGS[index], self.blend_settings()[index].into())),
        )
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        Err(FieldError::wrong_type("a layer made in Rust", value))
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self.blend_settings()[blend_setting_index(part)?].get_at(rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        [&mut self.weight, &mut self.elbow_weight, &mut self.smoothing][blend_setting_index(part)?]
            .set_at(rest, value)
    }
}
