//! One definition of a component's fields, from which everything else about them follows.

/// Declares a struct of settings with its defaults, `new`, a chained setter for each field, its
/// form in scene files, and access to its fields by path.
///
/// A field is `name: Type = default`. `Type as impl Into<Type>` widens what its setter takes.
macro_rules! settings {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty $(as $argument:ty)? = $default:expr,)+
        }
        $(private { $($(#[$private_meta:meta])* $private:ident: $private_type:ty,)+ })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
        #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[$field_meta])*
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
                pub $field: $type,
            )+
            $($(
                $(#[$private_meta])*
                #[cfg_attr(feature = "serde", serde(skip))]
                $private: $private_type,
            )+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($private: Default::default(),)+)? }
            }
        }

        $crate::fields::named_fields!($name: $($field),+);

        // A derived `clone_from` would drop each list and allocate it anew.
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

        impl $name {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
                #[must_use]
                pub fn $field(mut self, $field: $crate::settings::settings!(@first $($argument,)? $type)) -> Self {
                    self.$field = $field.into();
                    self
                }
            )+
        }
    };
    (@first $first:ty $(, $rest:ty)?) => { $first };
}
pub(crate) use settings;
