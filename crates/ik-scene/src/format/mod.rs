//! A scene as it is written, and how its text is read.
//!
//! Reading has two passes. The [`outline`] finds the entities and cuts them into fields, and
//! fails only on broken syntax. Then each field and component is [`read`] alone, so that one
//! mistake does not hide the next, and everything knows its place in the file.

mod component;
mod outline;
mod read;
mod shape;
mod syntax;
mod value;

pub(crate) use component::{Collider, Component, Key, Keyframes, Motion};
use ik_core::{Name, Transform};
pub(crate) use read::read;
use serde::Deserialize;
pub(crate) use shape::{Shape, Stairs, Terrain};
pub(crate) use value::span_of_field;

use crate::source::Spanned;

/// The newest version of the format.
pub(crate) const VERSION: u64 = 1;

/// How many levels of `children` there may be under a top-level entity.
pub(crate) const MAX_DEPTH: usize = 256;

/// A top-level entity with all that is written under it.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// Parents first, in the file's order.
    pub entities: Vec<WrittenEntity>,
    pub crowd: Option<Spanned<Crowd>>,
}

#[derive(Debug, Default)]
pub(crate) struct WrittenEntity {
    /// An index into the same tree.
    pub parent: Option<usize>,
    pub name: Name,
    pub transform: Transform,
    pub model: Option<Spanned<String>>,
    pub socket: Option<Spanned<String>>,
    pub components: Vec<Spanned<Component>>,
    pub bones: Vec<(Spanned<String>, Vec<Spanned<Component>>)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Crowd {
    pub count: u64,
    pub spacing: f32,
}

impl Default for Crowd {
    fn default() -> Self {
        Self { count: 1, spacing: 2.0 }
    }
}
