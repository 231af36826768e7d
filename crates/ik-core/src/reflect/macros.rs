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
    ($name:ident: $($field:ident),+) => {
        $crate::macro_support::named_fields!($name: $($field),+; from_value: |value| {
            Self::default().with_parts(value.fields_of(stringify!($name))?)
        });
    };
    ($name:ident: $($field:ident),+; from_value: |$value:ident| $from_value:block) => {
        const _: () = {
            use $crate::macro_support::{FieldError, FieldTree, FieldType, Fields, Path, Value, parts_of};

            const FIELDS: &[&str] = &[$(stringify!($field)),+];

            impl Fields for $name {
                const NAME: &'static str = stringify!($name);

                fn get(&self, path: &str) -> Result<Value, FieldError> {
                    self.get_at(parts_of(path))
                }

                fn set(&mut self, path: &str, value: &Value) -> Result<(), FieldError> {
                    self.set_at(parts_of(path), value)
                }

                fn take_edits(&mut self, before: &Self, after: &Self) {
                    self.merge(before, after);
                }

                fn tree(&mut self) -> FieldTree<'_> {
                    self.to_tree()
                }
            }

            impl FieldType for $name {
                fn to_value(&self) -> Value {
                    Value::record([$((stringify!($field), self.$field.to_value())),+])
                }

                fn to_tree(&mut self) -> FieldTree<'_> {
                    FieldTree::Struct(vec![$((stringify!($field), self.$field.to_tree())),+])
                }

                fn from_value($value: &Value) -> Result<Self, FieldError> $from_value

                $crate::macro_support::named_fields!(@first $($field),+);

                fn merge(&mut self, before: &Self, after: &Self) {
                    $(self.$field.merge(&before.$field, &after.$field);)+
                }

                fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
                    match part {
                        $(stringify!($field) => self.$field.get_at(rest),)+
                        _ => Err(FieldError::no_such_field(FIELDS)),
                    }
                }

                fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
                    match part {
                        $(stringify!($field) => self.$field.set_at(rest, value),)+
                        _ => Err(FieldError::no_such_field(FIELDS)),
                    }
                }
            }
        };
    };
}
#[doc(inline)]
pub use __named_fields as named_fields;

/// Lets an enum without data be a field, which reads and writes as its variant's name.
#[doc(hidden)]
#[macro_export]
macro_rules! __named_variants {
    ($name:ident: $($variant:ident),+) => {
        const _: () = {
            use $crate::macro_support::{FieldError, FieldTree, FieldType, Value};

            impl FieldType for $name {
                fn to_value(&self) -> Value {
                    match self { $(Self::$variant => stringify!($variant).into(),)+ }
                }

                fn to_tree(&mut self) -> FieldTree<'_> {
                    FieldTree::Variant(match self { $(Self::$variant => stringify!($variant),)+ })
                }

                fn from_value(value: &Value) -> Result<Self, FieldError> {
                    let name = $crate::macro_support::Name::from_value(value)?;
                    match name.as_str() {
                        $(stringify!($variant) => Ok(Self::$variant),)+
                        _ => Err(FieldError::no_such_variant(&name, &[$(stringify!($variant)),+])),
                    }
                }
            }
        };
    };
}
#[doc(inline)]
pub use __named_variants as named_variants;
