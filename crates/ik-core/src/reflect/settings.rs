//! The `settings!` macro, which declares a component's fields once.

/// Declares a struct of settings with its defaults, `new`, a chained setter for each field, and
/// access to its fields by path ([`Fields`](crate::Fields)).
///
/// It implements `Clone`, `Debug`, `Default` and `PartialEq`, and all fields are public.
///
/// A field is `name: Type = default`. `Type as impl Into<Type>` widens what its setter takes. The
/// types are `bool`, `f32`, `u32`, glam's `Vec3` and `Quat`, [`Name`](crate::Name),
/// [`Target`](crate::Target), [`BoneMap`](crate::BoneMap), other settings, enums listed in
/// [`named_variants!`](crate::named_variants), and an `Option` or a `Vec` of any of them.
///
/// An editor shows each field's doc comment. It takes the unit and the range from the comment's
/// first sentence, as in "in metres" or "from 0 to 1": see [`Schema`](crate::Schema).
///
/// ```
/// use ik_core::{Fields, Target, Value};
///
/// ik_core::settings! {
///     /// Leans toward something.
///     pub struct Lean {
///         target: Target as impl Into<Target> = Target::None,
///         degrees: f32 = 10.0,
///     }
/// }
///
/// assert_eq!(Lean::new().target("Ball").get("degrees"), Ok(Value::Number(10.0)));
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __settings {
    (
        $(#[$($meta:tt)*])*
        $vis:vis struct $name:ident {
            $($(#[$($field_meta:tt)*])* $field:ident: $type:ty $(as $argument:ty)? = $default:expr),+ $(,)?
        }
        $(private { $($(#[$private_meta:meta])* $private:ident: $private_type:ty,)+ })?
    ) => {
        $(#[$($meta)*])*
        #[derive(Debug, PartialEq)]
        #[non_exhaustive]
        $vis struct $name {
            $(
                $(#[$($field_meta)*])*
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
                pub $field: $type,
            )+
            $($(
                $(#[$private_meta])*
                $private: $private_type,
            )+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($private: Default::default(),)+)? }
            }
        }

        $crate::macro_support::named_fields!($(#[$($meta)*])* $name: $($(#[$($field_meta)*])* $field),+);

        // A derived `clone_from` would reallocate each list.
        impl Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                Self {
                    $($field: Clone::clone(&self.$field),)+
                    $($($private: Clone::clone(&self.$private),)+)?
                }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
                $($(self.$private.clone_from(&source.$private);)+)?
            }
        }

        #[allow(dead_code, reason = "a private struct need not use every setter")]
        impl $name {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
                #[must_use]
                pub fn $field(mut self, $field: $crate::macro_support::settings!(@first $($argument,)? $type)) -> Self {
                    self.$field = $field.into();
                    self
                }
            )+
        }
    };
    (@first $first:ty $(, $rest:ty)?) => { $first };
}
#[doc(inline)]
pub use __settings as settings;

/// [`settings!`], plus the serde form that scene files use for this crate's own components.
macro_rules! serde_settings {
    ($(#[$($meta:tt)*])* pub struct $($rest:tt)+) => {
        $crate::reflect::settings! {
            $(#[$($meta)*])*
            #[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
            #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
            pub struct $($rest)+
        }
    };
}
pub(crate) use serde_settings;
