//! How settings name a clip.

use std::fmt;

use crate::query::Name;
use crate::reflect::{FieldError, FieldType, Record, Schema, Value, list_of, take};

/// One of a model's clips. As text it is a name, or `#2` for the third clip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipRef {
    /// No clip: the authored pose.
    #[default]
    None,
    /// By name.
    Name(Name),
    /// By its index in the model, from 0.
    Index(usize),
}

list_of! {
    /// Several of a model's clips.
    pub struct ClipList(ClipRef);
}

impl From<&str> for ClipRef {
    fn from(text: &str) -> Self {
        match text.strip_prefix('#').map(str::parse) {
            Some(Ok(index)) => Self::Index(index),
            _ if text.is_empty() => Self::None,
            _ => Self::Name(text.into()),
        }
    }
}

impl From<usize> for ClipRef {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl Record for ClipRef {
    fn save(&self, out: &mut Vec<u8>) {
        match self {
            Self::None => 0u8.save(out),
            Self::Name(name) => (1u8, name.clone()).save(out),
            Self::Index(index) => (2u8, *index).save(out),
        }
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        match (take::<u8>(from)?, &mut *self) {
            (0, _) => *self = Self::None,
            (1, Self::Name(name)) => name.load(from)?,
            (1, _) => *self = Self::Name(take(from)?),
            (2, _) => *self = Self::Index(take(from)?),
            _ => return None,
        }
        Some(())
    }
}

impl fmt::Display for ClipRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Name(name) => name.fmt(f),
            Self::Index(index) => write!(f, "#{index}"),
        }
    }
}

impl FieldType for ClipRef {
    fn field_schema() -> Schema {
        Schema::Clip
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Name(name) => name.to_value(),
            Self::None | Self::Index(_) => self.to_string().as_str().into(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Value::Nil => Ok(Self::None),
            _ => Name::from_value(value).map(|name| name.as_str().into()),
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for ClipRef {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(from)?.as_str().into())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for ClipRef {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}
