//! Field access for structs and enums, from the names of their fields and variants.

/// Implements [`Fields`](crate::Fields) for a struct with a default, and lets it be a field itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __named_fields {
    (@first $first:ident $(, $rest:ident)*) => {
        fn is_same_item(&self, other: &Self) -> bool {
            self.$first == other.$first
        }
    };
    (@doc doc = $line:expr) => { $line };
    (@doc $($other:tt)*) => { "" };
    ($(#[$($meta:tt)*])* $name:ident: $($(#[$($field_meta:tt)*])* $field:ident),+) => {
        $crate::macro_support::named_fields!($(#[$($meta)*])* $name: $($(#[$($field_meta)*])* $field),+; from_value: |value| {
            Self::default().with_parts(value.fields_of(stringify!($name))?)
        });
    };
    (
        $(#[$($meta:tt)*])* $name:ident: $($(#[$($field_meta:tt)*])* $field:ident),+;
        from_value: |$value:ident| $from_value:block
    ) => {
        const _: () = {
            // Under one alias, so that no name of the caller's is shadowed.
            use $crate::macro_support::{self as support, FieldType as _};

            const FIELDS: &[&str] = &[$(stringify!($field)),+];

            impl support::Fields for $name {
                const NAME: &'static str = stringify!($name);

                fn get(&self, path: &str) -> support::Result<support::Value> {
                    self.get_at(support::parts_of(path))
                }

                fn set(&mut self, path: &str, value: &support::Value) -> support::Result<()> {
                    self.set_at(support::parts_of(path), value)
                }

                fn take_edits(&mut self, before: &Self, after: &Self) {
                    self.merge(before, after);
                }

                fn tree(&mut self) -> support::FieldTree<'_> {
                    self.to_tree()
                }

                fn schema() -> support::Schema {
                    Self::field_schema()
                }
            }

            impl support::FieldType for $name {
                fn field_schema() -> support::Schema {
                    let fields = vec![$((
                        stringify!($field),
                        concat!($($crate::macro_support::named_fields!(@doc $($field_meta)*)),*),
                        support::Schema::of_field(|settings: &Self| &settings.$field),
                    )),+];
                    let doc = concat!($($crate::macro_support::named_fields!(@doc $($meta)*)),*);
                    support::Schema::of_struct::<Self>(doc, fields)
                }

                fn to_value(&self) -> support::Value {
                    support::Value::record([$((stringify!($field), support::FieldType::to_value(&self.$field))),+])
                }

                fn to_tree(&mut self) -> support::FieldTree<'_> {
                    support::FieldTree::Struct(vec![$((stringify!($field), self.$field.to_tree())),+])
                }

                fn from_value($value: &support::Value) -> support::Result<Self> $from_value

                $crate::macro_support::named_fields!(@first $($field),+);

                fn merge(&mut self, before: &Self, after: &Self) {
                    $(self.$field.merge(&before.$field, &after.$field);)+
                }

                fn get_part(&self, part: &str, rest: support::Path) -> support::Result<support::Value> {
                    match part {
                        $(stringify!($field) => self.$field.get_at(rest),)+
                        _ => Err(support::FieldError::no_such_field(FIELDS)),
                    }
                }

                fn set_part(&mut self, part: &str, rest: support::Path, value: &support::Value) -> support::Result<()> {
                    match part {
                        $(stringify!($field) => self.$field.set_at(rest, value),)+
                        _ => Err(support::FieldError::no_such_field(FIELDS)),
                    }
                }
            }
        };
    };
}
#[doc(inline)]
pub use __named_fields as named_fields;

/// Lets an enum without data be a field, which reads and writes as its variant's name.
///
/// ```
/// #[derive(Clone, Debug, PartialEq)]
/// enum Pace {
///     Slow,
///     Fast,
/// }
/// ik_core::named_variants!(Pace: Slow, Fast);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __named_variants {
    ($name:ident: $($variant:ident),+ $(,)?) => {
        const _: () = {
            // Under one alias, so that no name of the caller's is shadowed.
            use $crate::macro_support as support;

            impl support::FieldType for $name {
                fn field_schema() -> support::Schema {
                    support::Schema::Variants(&[$(stringify!($variant)),+])
                }

                fn to_value(&self) -> support::Value {
                    match self { $(Self::$variant => stringify!($variant).into(),)+ }
                }

                fn to_tree(&mut self) -> support::FieldTree<'_> {
                    support::FieldTree::Variant(match self { $(Self::$variant => stringify!($variant),)+ })
                }

                fn from_value(value: &support::Value) -> support::Result<Self> {
                    let name = support::Name::from_value(value)?;
                    match name.as_str() {
                        $(stringify!($variant) => Ok(Self::$variant),)+
                        _ => Err(support::FieldError::no_such_variant(&name, &[$(stringify!($variant)),+])),
                    }
                }
            }
        };
    };
}
#[doc(inline)]
pub use __named_variants as named_variants;
