//! The text of one RON value that has not been parsed yet.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::spans::{Span, offset, without_somes};
use super::syntax;
use crate::diagnostics::{Cause, Located, Location, MAX_DEPTH, Source};

/// ron counts four levels for each level of `children`, and a few more for what the last holds.
pub(super) const RECURSION_LIMIT: usize = 4 * MAX_DEPTH + 128;
/// A whole number of this many digits is below `f32::MAX`, which is 3.4e38.
const MAX_FINITE_DIGITS: usize = 38;

/// The RON options: `Some(..)` is implicit, and variants need no doubled brackets.
pub(super) fn dialect() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(RECURSION_LIMIT)
}

pub(super) type ReadError = Located<Cause>;

/// A slice of a file's text, with its offset in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct RonText<'a> {
    pub text: &'a str,
    source: &'a Arc<Source>,
    start: usize,
}

impl<'a> RonText<'a> {
    pub fn at(location: &'a Location) -> Self {
        Self { text: location.text(), source: location.source(), start: location.start() }
    }

    pub fn location(self) -> Location {
        Location::new(self.source, self.start..self.start + self.text.len())
    }

    /// The file's text, split at the start of this value.
    pub fn surroundings(self) -> (&'a str, &'a str) {
        self.source.text.split_at(self.start)
    }

    /// Wraps `text`, which must be a subslice of this value's text.
    pub fn inner(self, text: &'a str) -> Self {
        Self { text, start: self.start + offset(text, self.text), ..self }
    }

    pub fn inner_raw(self, raw: &'a RawValue) -> Self {
        self.inner(raw.trim().get_ron())
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Box<ReadError>> {
        let parsed = dialect().from_str(&without_somes(self.text));
        parsed.map_err(|error| Box::new(syntax::explain(error, self)))
    }

    pub fn parse_with<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Box<ReadError>> {
        dialect()
            .from_str_seed(self.text, seed)
            .map_err(|error| Box::new(syntax::explain(error, self)))
    }

    /// The name that it starts with, as a component's text does.
    pub fn leading_word(self) -> &'a str {
        let mut words = self.text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.next().unwrap_or_default()
    }

    /// The items of a `[list]`.
    pub fn items(self) -> Result<Vec<Self>, Box<ReadError>> {
        let items: Vec<&RawValue> = self.parse_with(PhantomData)?;
        Ok(items.into_iter().map(|item| self.inner_raw(item)).collect())
    }

    /// The keys and values of a `{map}`, with repeated keys kept.
    pub fn entries(self) -> Result<Vec<(Self, Self)>, Box<ReadError>> {
        let entries = self.parse_with(Parts::<&RawValue>::of_map())?.into_iter();
        Ok(entries
            .filter_map(|(key, value)| Some((self.inner_raw(key?), self.inner_raw(value))))
            .collect())
    }

    /// The values directly inside any kind of brackets, with their field names if they have any.
    pub fn parts(self) -> Vec<(Option<&'a str>, Self)> {
        if let Some(inner) = self.within_some() {
            vec![(None, inner)]
        } else if self.text.ends_with('}') {
            self.entries().into_iter().flatten().map(|(_, value)| (None, value)).collect()
        } else if self.text.ends_with([')', ']']) {
            let parts = self.parse_with(Parts::of_anything()).into_iter().flatten();
            parts.map(|(field, value)| (field, self.inner_raw(value))).collect()
        } else {
            Vec::new()
        }
    }

    /// An error for each number that is not a finite `f32`, naming the innermost field around it.
    ///
    /// Looking at the text covers every field of every component, whichever crate defines it.
    pub fn numbers_not_finite(self, field: &str) -> Vec<ReadError> {
        if !may_hold_number_not_finite(self.text) {
            return Vec::new();
        }
        let parts = self.parts();
        if parts.is_empty() && self.parse().is_ok_and(|number: f32| !number.is_finite()) {
            return vec![ReadError {
                value: Cause::NotFinite { field: field.into() },
                location: self.location(),
            }];
        }
        parts
            .into_iter()
            .flat_map(|(inner, part)| part.numbers_not_finite(inner.unwrap_or(field)))
            .collect()
    }

    /// The `x` of `Some(x)`.
    fn within_some(self) -> Option<Self> {
        let span = self.text.starts_with("Some").then(|| Span::of(self.text))??;
        span.within_some().map(|row| self.inner(row.value.text))
    }

    fn field(self, name: &str) -> Option<Self> {
        let parts = self.parts();
        let direct = parts.iter().find(|(field, _)| *field == Some(name)).map(|&(_, value)| value);
        direct.or_else(|| parts.iter().find_map(|(_, value)| value.field(name)))
    }
}

/// A quick test that avoids parsing thousands of keys: a plain decimal of up to 38 digits is always
/// finite.
fn may_hold_number_not_finite(text: &str) -> bool {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_').any(
        |word| {
            let after_digits =
                word.trim_start_matches(|character| matches!(character, '0'..='9' | '_'));
            word.len() > MAX_FINITE_DIGITS
                || ["e", "E", "x", "inf", "NaN"].iter().any(|&sign| after_digits.starts_with(sign))
        },
    )
}

impl Location {
    /// The location of a field's value within this value, at any depth, or of its override. If the
    /// field is not written, the whole value's location.
    pub(crate) fn field(&self, name: &str) -> Self {
        if let Some(override_location) = self.override_of(name) {
            return override_location.clone();
        }
        let whole = RonText::at(self);
        whole.field(name).unwrap_or(whole).location()
    }

    /// The location of one of this value's own fields, or with a `key`, of that key in the map that
    /// the field holds. `None` if it is not written.
    pub(crate) fn entry(&self, field: &str, key: &str) -> Option<Self> {
        let (_, value) =
            RonText::at(self).parts().into_iter().find(|(name, _)| *name == Some(field))?;
        if key.is_empty() {
            return Some(value.location());
        }
        let mut keys = value.entries().ok()?.into_iter().map(|(written, _)| written);
        keys.find(|written| written.parse::<String>().is_ok_and(|text| text == key))
            .map(RonText::location)
    }

    /// The location of each item of this list. The list's own location then repeats forever, for
    /// items that an override or a game has added.
    pub(crate) fn items(&self) -> impl Iterator<Item = Self> + use<> {
        let locations = RonText::at(self).items().into_iter().flatten().map(RonText::location);
        Vec::from_iter(locations).into_iter().chain(std::iter::repeat(self.clone()))
    }
}

/// Splits a value into its parts, each with its key if it has one.
struct Parts<Key> {
    only_map: bool,
    key: PhantomData<Key>,
}

impl<Key> Parts<Key> {
    fn of_map() -> Self {
        Self { only_map: true, key: PhantomData }
    }

    fn of_anything() -> Self {
        Self { only_map: false, key: PhantomData }
    }
}

impl<'a, Key: Deserialize<'a>> DeserializeSeed<'a> for Parts<Key> {
    type Value = Vec<(Option<Key>, &'a RawValue)>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Self::Value, D::Error> {
        if self.only_map { from.deserialize_map(self) } else { from.deserialize_any(self) }
    }
}

impl<'a, Key: Deserialize<'a>> Visitor<'a> for Parts<Key> {
    type Value = Vec<(Option<Key>, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("values in brackets")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| item.map(|value| (None, value))).collect()
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.map(|entry| entry.map(|(key, value)| (Some(key), value))).collect()
    }
}
