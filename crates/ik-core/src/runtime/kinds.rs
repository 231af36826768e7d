//! A constraint of any kind. The enums here are expanded from the list in `constraints`.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use glam::Quat;

use super::dispatch::Dispatch;
use crate::animation::ClipRef;
use crate::constraint::{Bind, CustomConstraint, CustomMeasure, Field, Link, Order};
use crate::constraints::{self, Custom, CustomKind, with_constraints};
use crate::query::FlatGround;
use crate::reflect::{AnyFields, Fields};

/// A constraint's type, built in or custom, for code that is generic over them.
pub trait Settings:
    Fields + AnyFields + Clone + PartialEq + Into<Constraint> + sealed::Sealed
{
    /// Its kind.
    const KIND: ConstraintKind;

    /// The accessor of its `rest` field, if it has one. If `rest` is `None`, binding fills it with
    /// the bone's rotation.
    const REST: Option<fn(&mut Self) -> &mut Option<Quat>> = None;
}

mod sealed {
    pub trait Sealed {}
}

/// Runs `$body` with `$settings` bound to the constraint's `Arc`, whichever kind it holds.
macro_rules! match_kind {
    ([$($kind:ident),+], $constraint:expr, |$settings:ident| $body:expr) => {
        match $constraint {
            $(Constraint::$kind($settings) => $body,)+
            Constraint::Custom($settings) => $body,
        }
    };
}

macro_rules! declare_kinds {
    ($($kind:ident: $solver:ident,)+) => {
        /// A constraint of any kind. Clones share their settings until one is changed.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Constraint {
            $(
                #[doc = concat!("See [`", stringify!($kind), "`](crate::", stringify!($kind), ").")]
                $kind(Arc<constraints::$kind>),
            )+
            /// Any [`CustomConstraint`].
            Custom(Arc<Custom>),
        }

        /// The kinds of constraint. It displays as the type's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum ConstraintKind {
            $(
                #[doc = concat!("See [`", stringify!($kind), "`](crate::", stringify!($kind), ").")]
                $kind,
            )+
            /// A [`CustomConstraint`]. [`Settings::KIND`] gives the value for each.
            Custom(&'static CustomKind),
        }

        impl ConstraintKind {
            /// The name of its type.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($kind),)+
                    Self::Custom(custom) => custom.name,
                }
            }

            /// Whether it moves nothing itself, and is only read by other constraints.
            pub fn is_data_only(self) -> bool {
                match self {
                    $(Self::$kind => constraints::$kind::IS_DATA_ONLY,)+
                    Self::Custom(_) => false,
                }
            }
        }

        impl Constraint {
            /// Its kind.
            #[inline]
            pub fn kind(&self) -> ConstraintKind {
                match self {
                    $(Self::$kind(_) => ConstraintKind::$kind,)+
                    Self::Custom(custom) => ConstraintKind::Custom(custom.kind()),
                }
            }

            /// Its settings, to read by path.
            #[inline]
            pub fn fields(&self) -> &dyn AnyFields {
                match self {
                    $(Self::$kind(settings) => &**settings,)+
                    Self::Custom(custom) => custom.fields(),
                }
            }

            /// Its settings, to change by path.
            #[inline]
            pub fn fields_mut(&mut self) -> &mut dyn AnyFields {
                match self {
                    $(Self::$kind(settings) => Arc::<constraints::$kind>::make_mut(settings),)+
                    Self::Custom(custom) => Arc::make_mut(custom).fields_mut(),
                }
            }

            /// Its fields that refer to bones or entities, including empty ones.
            pub fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
                match_kind!([$($kind),+], self, |settings| Vec::from_iter(settings.links())).into_iter()
            }

            /// The clips that it names.
            pub fn clips(&self) -> impl Iterator<Item = &ClipRef> {
                match_kind!([$($kind),+], self, |settings| Vec::from_iter(Bind::clips(&**settings))).into_iter()
            }

            /// Sets its `rest` field to this rotation, if it has such a field and that is empty.
            pub fn fill_rest(&mut self, rest: Quat) {
                match_kind!([$($kind),+], self, |settings| fill_rest(settings, rest));
            }

            pub(super) fn order(&self) -> Order {
                match_kind!([$($kind),+], self, |settings| settings.order())
            }

            pub(super) fn settings_cast_at_ground(&self) -> bool {
                match_kind!([$($kind),+], self, |settings| settings.casts_at_ground())
            }

            pub(super) fn fallback_floor(&self) -> Option<FlatGround> {
                match_kind!([$($kind),+], self, |settings| settings.fallback_floor())
            }

            pub(super) fn own_blends(&self) -> usize {
                match_kind!([$($kind),+], self, |settings| settings.own_blends())
            }

            pub(super) fn state_version(&self) -> u8 {
                match_kind!([$($kind),+], self, |settings| settings.state_version())
            }

            /// The address of its settings, to prefetch them.
            #[inline]
            pub(super) fn address(&self) -> usize {
                match_kind!([$($kind),+], self, |settings| Arc::as_ptr(settings).addr())
            }

            /// Whether the two need the same layout. They may differ in link targets and in plain
            /// values.
            pub(super) fn has_same_layout(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$kind(a), Self::$kind(b)) => same_layout(&**a, b),)+
                    (Self::Custom(a), Self::Custom(b)) => {
                        self.as_any().type_id() == other.as_any().type_id() && same_layout(&**a, b)
                    }
                    _ => false,
                }
            }

            /// See [`ConstraintExt::try_update`](super::ConstraintExt::try_update).
            pub(super) fn try_copy_settings(&mut self, from: &dyn Any) -> bool {
                match self {
                    $(Self::$kind(settings) => try_copy_settings(settings, from),)+
                    Self::Custom(settings) => {
                        let is_compatible = settings.binds_like(from);
                        if is_compatible && !std::ptr::addr_eq(settings.fields(), from) {
                            Arc::make_mut(settings).copy_from(from);
                        }
                        is_compatible
                    }
                }
            }
        }

        $(
            impl From<constraints::$kind> for Constraint {
                fn from(settings: constraints::$kind) -> Self {
                    Self::$kind(Arc::new(settings))
                }
            }

            impl sealed::Sealed for constraints::$kind {}

            impl Settings for constraints::$kind {
                const KIND: ConstraintKind = ConstraintKind::$kind;
                const REST: Option<fn(&mut Self) -> &mut Option<Quat>> = match <Self as Bind>::REST {
                    Some(rest) => Some(rest.get_mut),
                    None => None,
                };
            }
        )+
    };
}
with_constraints!(declare_kinds);

impl<C: CustomConstraint> From<C> for Constraint {
    fn from(settings: C) -> Self {
        Self::Custom(Arc::new(Custom::new(settings)))
    }
}

impl<C: CustomConstraint> sealed::Sealed for C {}

impl<C: CustomConstraint> Settings for C {
    const KIND: ConstraintKind = ConstraintKind::Custom(CustomKind::of::<C>());
}

impl Constraint {
    /// Its settings, if they are a `T`.
    #[inline]
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        self.as_any().downcast_ref()
    }

    /// Its settings, to change them, if they are a `T`.
    #[inline]
    pub fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
        // Checked first, since `fields_mut` copies settings that are shared.
        self.downcast_ref::<T>()?;
        (self.fields_mut() as &mut dyn Any).downcast_mut()
    }

    /// Its settings, of whichever type.
    #[inline]
    pub fn as_any(&self) -> &dyn Any {
        self.fields()
    }
}

impl ConstraintKind {
    /// The measures that a custom kind declares for the quality report.
    pub fn custom_measures(self) -> &'static [CustomMeasure] {
        if let Self::Custom(custom) = self { custom.measures } else { &[] }
    }
}

impl fmt::Display for ConstraintKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn fill_rest<C: Bind + Clone>(settings: &mut Arc<C>, rest: Quat) {
    // Read first, since writing copies settings that are shared.
    if let Some(field) = C::REST.filter(|field| (field.get)(settings).is_none()) {
        *(field.get_mut)(Arc::make_mut(settings)) = Some(rest);
    }
}

fn same_layout<C: Bind>(one: &C, other: &C) -> bool {
    let shape = |(field, link): (Field, Link)| (field, matches!(link, Link::Target(_)));
    one.order() == other.order()
        && one.layout_key() == other.layout_key()
        && one.clips().eq(other.clips())
        && one.links().map(shape).eq(other.links().map(shape))
}

fn try_copy_settings<C: Bind + Clone>(settings: &mut Arc<C>, from: &dyn Any) -> bool {
    let Some(new_settings) = from.downcast_ref::<C>() else { return false };
    if std::ptr::eq(&**settings, new_settings) {
        return true;
    }
    let is_compatible = settings.order() == new_settings.order()
        && settings.layout_key() == new_settings.layout_key()
        && settings.clips().eq(new_settings.clips())
        && settings.links().eq(new_settings.links());
    if is_compatible {
        Arc::make_mut(settings).clone_from(new_settings);
    }
    is_compatible
}
