//! One field of a scene, replaced for one run.

use std::fmt;
use std::str::FromStr;

use hecs::World;
use ik_core::{Name, Value};

use super::Spot;
use crate::diagnostics::{Cause, Noun, Place, Placed, Problem, Source};
use crate::format::{Component, EntityTransform, parse_value, set_field};

/// The fields of an entity itself that can be replaced.
const PLACING: [&str; 3] = ["position", "rotation", "scale"];

/// A field to replace as a scene is loaded: `Hero/Head.LookAt.max_angle=40`.
///
/// It names an entity or a bone, a component, a path into that, and a value in RON. It is made
/// with [`str::parse`] and given to [`Options::set`](crate::Options::set).
#[derive(Clone, Debug)]
pub struct Override {
    written: String,
    /// Names joined by `/`. Empty is everything.
    subject: String,
    /// `None` for the entity's own position, rotation or scale.
    pub(crate) component: Option<&'static str>,
    /// The dotted path of the field. Never empty.
    path: String,
    value: Value,
    /// The value's text, in a source of its own that holds `written`.
    place: Place,
}

impl Override {
    /// A copy of `old` with the field set, and checked as a file's component is.
    pub(crate) fn on_component(&self, old: &Component) -> Result<Component, Problem> {
        let new = self.applied(old, Component::set)?;
        new.faults().into_iter().next().map_or(Ok(new), |cause| Err(self.problem(cause)))
    }

    /// As [`on_component`](Self::on_component). Later problems with the field point at the override.
    pub(crate) fn on_written(&self, old: &Placed<Component>) -> Result<Placed<Component>, Problem> {
        let mut place = old.place.clone();
        place.note_override(self.path.split('.').next().unwrap_or_default(), self.place.clone());
        Ok(Placed { value: self.on_component(&old.value)?, place })
    }

    /// Changes a component in the world. The override must have been checked.
    pub(crate) fn on_spot(&self, world: &mut World, spot: Spot) {
        let old = self.component.and_then(|kind| spot.component(world, kind));
        if let Some(Ok(new)) = old.map(|old| self.on_component(&old)) {
            spot.put(new, world);
        }
    }

    pub(crate) fn on_transform(&self, old: &EntityTransform) -> Result<EntityTransform, Problem> {
        self.applied(old, |transform, path, value| set_field(transform, path, value))
    }

    fn applied<T: Clone>(
        &self,
        old: &T,
        set: fn(&mut T, &str, &Value) -> Result<(), Cause>,
    ) -> Result<T, Problem> {
        let with = |value: &Value| {
            let mut new = old.clone();
            set(&mut new, &self.path, value).map(|()| new)
        };
        // Text needs no quotes, so `target=2` names the entity "2".
        let as_text = |cause| with(&self.place.text().into()).map_err(|_| cause);
        with(&self.value).or_else(as_text).map_err(|cause| self.problem(cause))
    }

    /// Points at the name of an unknown field, and otherwise at the value.
    fn problem(&self, cause: Cause) -> Problem {
        let source = self.place.source();
        let field = match &cause {
            Cause::Unknown { noun: Noun::Field, name, .. }
                if self.path.split('.').any(|part| part == name) =>
            {
                source.text[..self.place.start()].rfind(name).map(|start| start..start + name.len())
            }
            _ => None,
        };
        Problem::at(&field.map_or(self.place.clone(), |field| Place::new(source, field)), cause)
    }

    /// Whether it is meant for the last of these names, which lead down from a top-level entity.
    pub(crate) fn names(&self, lineage: &[&Name]) -> bool {
        self.subject.is_empty() || leads_to(&self.subject, lineage)
    }
}

/// The last name must answer to the end of `path`, and some of the others to its earlier parts.
fn leads_to(path: &str, lineage: &[&Name]) -> bool {
    let Some((last, above)) = lineage.split_last() else { return false };
    // A name may hold a slash itself, so every one is tried as the divider.
    let divides = |at: usize| {
        last.answers_to(&path[at + 1..]).is_some()
            && (1..=above.len()).any(|depth| leads_to(&path[..at], &above[..depth]))
    };
    last.answers_to(path).is_some() || path.match_indices('/').any(|(at, _)| divides(at))
}

impl FromStr for Override {
    type Err = Problem;

    fn from_str(written: &str) -> Result<Self, Problem> {
        let malformed = |message: &str| Cause::Syntax {
            message: message.into(),
            help: Some("write `Hero/Head.LookAt.max_angle=40`".into()),
        };
        let (target, _) = written.split_once('=').ok_or(malformed("expected `=` and a value"))?;
        // Bones have dots in their names too, so the component is what divides the subject from the path.
        let parts: Vec<_> = target.trim().split('.').collect();
        let named = |(at, part): (usize, &&str)| {
            Some((at, Some(*Component::NAMES.iter().find(|name| *name == part)?)))
        };
        let placing = || Some((parts.iter().rposition(|part| PLACING.contains(part))?, None));
        let Some((at, component)) = parts.iter().enumerate().rev().find_map(named).or_else(placing)
        else {
            let meant = parts.iter().rev().find(|part| part.starts_with(char::is_uppercase));
            let known = Component::NAMES.iter().copied().chain(PLACING);
            return Err(Cause::unknown(Noun::Component, meant.unwrap_or(&target), known).into());
        };
        let path = &parts[at + usize::from(component.is_some())..];
        let is_word = |part: &&str| {
            !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        if !path.first().is_some_and(is_word) {
            return Err(malformed("expected a field after the component").into());
        }
        let source = Source::new(written, "override".as_ref());
        let after = source.text.split_once('=').map_or("", |(_, after)| after);
        let start = source.text.len() - after.trim_start().len();
        let place = Place::new(&source, start..start + after.trim().len());
        let value = parse_value(place.text()).ok_or_else(|| Cause::Syntax {
            message: "this text has no closing quote, or an unknown escape".into(),
            help: Some("leave the quotes out".into()),
        })?;
        Ok(Self {
            written: written.into(),
            subject: parts[..at].join("."),
            component,
            path: path.join("."),
            value,
            place,
        })
    }
}

impl PartialEq for Override {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Eq for Override {}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}
