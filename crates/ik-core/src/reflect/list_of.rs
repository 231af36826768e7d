//! The `list_of!` macro, for a field that is a list of names and is set from plain strings.

/// Declares a list of `$item` that an array of anything that converts to one can be turned into.
macro_rules! list_of {
    ($(#[$meta:meta])* pub struct $name:ident($item:ty);) => {
        $(#[$meta])*
        #[derive(Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(transparent))]
        pub struct $name(Vec<$item>);

        const _: () = {
            use $crate::reflect::{FieldError, FieldType, Path, Record, Schema, Value};

            impl<T: Into<$item>> FromIterator<T> for $name {
                fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                    Self(items.into_iter().map(Into::into).collect())
                }
            }

            impl<T: Into<$item>, const COUNT: usize> From<[T; COUNT]> for $name {
                fn from(items: [T; COUNT]) -> Self {
                    items.into_iter().collect()
                }
            }

            impl std::ops::Deref for $name {
                type Target = [$item];
                fn deref(&self) -> &[$item] {
                    &self.0
                }
            }

            // A derived `clone_from` would reallocate the list.
            impl Clone for $name {
                fn clone(&self) -> Self {
                    Self(self.0.clone())
                }

                fn clone_from(&mut self, source: &Self) {
                    self.0.clone_from(&source.0);
                }
            }

            impl Record for $name {
                fn save(&self, out: &mut Vec<u8>) {
                    self.0.save(out);
                }

                fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                    self.0.load(from)
                }
            }

            impl FieldType for $name {
                fn field_schema() -> Schema {
                    Schema::List(<$item>::field_schema)
                }

                fn to_value(&self) -> Value {
                    self.0.to_value()
                }

                fn from_value(value: &Value) -> Result<Self, FieldError> {
                    Vec::from_value(value).map(Self)
                }

                fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
                    self.0.get_part(part, rest)
                }

                fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
                    self.0.set_part(part, rest, value)
                }
            }
        };
    };
}
pub(crate) use list_of;
