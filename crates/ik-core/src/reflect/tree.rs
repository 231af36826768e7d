//! A component's fields as a tree, for code that walks all of them.

use glam::Quat;

use super::Value;
use crate::query::{Name, Target};

/// A field and its parts. Unlike a [`Value`], it keeps what a file or an editor must tell apart:
/// structs from maps, variants from names, and rotations from vectors.
#[derive(Debug)]
pub enum FieldTree<'a> {
    /// Named fields, in the order that they are declared.
    Struct(Vec<(&'static str, FieldTree<'a>)>),
    /// The items of a list.
    List(Vec<FieldTree<'a>>),
    /// The entries of a [`BoneMap`](crate::BoneMap).
    Map(Vec<(Name, FieldTree<'a>)>),
    /// The name of an enum's variant.
    Variant(&'static str),
    /// A target, which can be changed in place.
    Target(&'a mut Target),
    /// A rotation, with its exact bits.
    Rotation(Quat),
    /// Anything else. An `Option` is its content, or `Value::Nil`.
    Value(Value),
}

impl<'a> FieldTree<'a> {
    /// Every target in it, in order.
    pub fn into_targets(self) -> Vec<&'a mut Target> {
        let parts: Vec<Self> = match self {
            Self::Target(target) => return vec![target],
            Self::Struct(fields) => fields.into_iter().map(|(_, field)| field).collect(),
            Self::Map(entries) => entries.into_iter().map(|(_, entry)| entry).collect(),
            Self::List(items) => items,
            Self::Variant(_) | Self::Rotation(_) | Self::Value(_) => Vec::new(),
        };
        parts.into_iter().flat_map(Self::into_targets).collect()
    }
}
