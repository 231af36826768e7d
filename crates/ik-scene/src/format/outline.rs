//! The first pass of reading: finds the entities and their fields, without parsing the values.

use std::fmt;

use ron::value::RawValue;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::ron_text::{ReadError, RonText};
use crate::diagnostics::{Cause, MAX_DEPTH};

/// A profile, a scene or one of its entities.
#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Each key with its value. The key that lists the nested entities has none.
    pub fields: Vec<(RonText<'a>, Option<RonText<'a>>)>,
    pub nested: Vec<Outline<'a>>,
}

impl<'a> Outline<'a> {
    /// `kind` is the name that may stand before the file's first bracket.
    pub fn of_file(file: RonText<'a>, kind: &'static str) -> Result<Self, Box<ReadError>> {
        file.parse_with(EntitySeed { file, kind, depth: 0 })
    }
}

/// Reads the file, at depth 0, or an entity.
#[derive(Clone, Copy)]
struct EntitySeed<'a> {
    file: RonText<'a>,
    kind: &'static str,
    depth: usize,
}

impl<'a> DeserializeSeed<'a> for EntitySeed<'a> {
    type Value = Outline<'a>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Self::Value, D::Error> {
        match self.depth.checked_sub(1) {
            None => from.deserialize_struct(self.kind, &[], self),
            Some(0..=MAX_DEPTH) => from.deserialize_struct("Entity", &[], self),
            Some(_) => Err(de::Error::custom(Cause::TooDeep)),
        }
    }
}

impl<'a> Visitor<'a> for EntitySeed<'a> {
    type Value = Outline<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("fields in round brackets")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let nesting_key = if self.depth == 0 { "entities" } else { "children" };
        let mut outline = Outline::default();
        while let Some(key) = fields.next_key::<&str>()? {
            let value = if key == nesting_key {
                let nested = EntityListSeed(EntitySeed { depth: self.depth + 1, ..self });
                outline.nested.extend(fields.next_value_seed(nested)?);
                None
            } else {
                Some(self.file.inner_raw(fields.next_value::<&RawValue>()?))
            };
            outline.fields.push((self.file.inner(key), value));
        }
        Ok(outline)
    }
}

/// Reads a list of entities.
struct EntityListSeed<'a>(EntitySeed<'a>);

impl<'a> DeserializeSeed<'a> for EntityListSeed<'a> {
    type Value = Vec<Outline<'a>>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for EntityListSeed<'a> {
    type Value = Vec<Outline<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of entities")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut entities: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| entities.next_element_seed(self.0).transpose()).collect()
    }
}
