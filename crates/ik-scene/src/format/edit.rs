//! Applies an override by writing its component out with the new value, and reading that as a
//! file's own is read. So every field of every component can be set, with the same checks.

use glam::Vec3;

use ik_core::{Transform, euler_degrees};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::read::Reader;
use super::term::Term;
use super::value::Value;
use super::{Component, PerAxis, WrittenEntity};
use crate::diagnostics::{Cause, Place, Placed, Problems, Source};

/// An entity's local transform as it is written.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Placing {
    position: Vec3,
    rotation: Vec3,
    scale: PerAxis<3>,
}

impl Placing {
    pub fn of(entity: &WrittenEntity) -> Self {
        let scale = entity.scale.unwrap_or(PerAxis([1.0; 3]));
        Self { position: entity.position, rotation: entity.rotation, scale }
    }

    pub fn transform(self) -> Transform {
        Transform::at(self.position)
            .with_rotation(euler_degrees(self.rotation))
            .with_scale(self.scale.into())
    }
}

/// One field to replace: its path, its new value as RON, and the whole override for messages.
pub(crate) struct Edit<'a> {
    pub path: &'a [String],
    pub value: &'a str,
    pub written: &'a str,
}

impl Edit<'_> {
    pub(crate) fn on_component(
        &self,
        old: &Component,
        written_at: Option<&Place>,
        problems: &mut Problems,
    ) -> Option<Placed<Component>> {
        let place = self.rewritten(old, written_at, problems)?;
        Reader { problems }.sound("components", Value::at(&place), Component::faults)
    }

    pub(crate) fn on_placing(&self, old: Placing, problems: &mut Problems) -> Option<Placing> {
        let place = self.rewritten(&old, None, problems)?;
        Reader { problems }.parse(&self.path[0], Value::at(&place))
    }

    /// The text of `old` with the new value in it. Its paths lead from where `old` was written.
    fn rewritten<T: Serialize + DeserializeOwned>(
        &self,
        old: &T,
        written_at: Option<&Place>,
        problems: &mut Problems,
    ) -> Option<Place> {
        let edited = Term::of(old).map_err(|error| error.to_string()).and_then(|mut whole| {
            let (field, mut short) = (&self.path[0], whole.clone().without_defaults::<T>());
            // The reader is the one to say that a field is unknown.
            let mut value =
                whole.part_mut(field).map_or(Term::Word("None".into()), |old| old.clone());
            let mut part = &mut value;
            for (above, name) in self.path.iter().zip(&self.path[1..]) {
                part = part.part_mut(name).ok_or(format!("`{above}` has no part `{name}`"))?;
            }
            *part = part.replaced_by(self.value);
            short.put(field, value);
            Ok(short.to_string())
        });
        let refuse =
            |why| problems.found.push(Cause::Override { set: self.written.into(), why }.into());
        let text = edited.map_err(refuse).ok()?;
        let source = Source::beside(written_at.map(Place::source), "override", &text);
        Some(Place::new(&source, 0..text.len()))
    }
}

impl Term {
    /// `text` in this term's place, with the quotes and brackets that a shell makes awkward.
    fn replaced_by(&self, text: &str) -> Self {
        let is_text = matches!(self, Self::Word(old) if old.starts_with('"'));
        if is_text && !text.starts_with('"') {
            return Self::of(&text).unwrap_or_else(|_| Self::Word(text.into()));
        }
        let is_bare_vector = text.split(',').count() == 3
            && text.split(',').all(|number| number.trim().parse::<f32>().is_ok());
        Self::Word(if is_bare_vector { format!("({text})") } else { text.into() })
    }
}
