//! Overrides, which replace one field of a scene for one run.

use std::fmt;
use std::str::FromStr;

use hecs::World;
use ik_core::{Fields, Name, Value};

use super::Owner;
use crate::diagnostics::{Cause, Located, Location, Noun, Problem, Source};
use crate::format::{Component, EntityTransform, explain, parse_value};

/// The fields of an entity itself that can be overridden.
const TRANSFORM_FIELDS: [&str; 3] = ["position", "rotation", "scale"];

/// A field to replace as a scene is loaded: `Hero/Head.LookAt.max_angle=40`.
///
/// It names an entity or a bone, a component, a field path, and a value in RON. Create it with
/// [`str::parse`] and pass it to [`Options::set`](crate::Options::set).
#[derive(Clone, Debug)]
pub struct Override {
    text: String,
    /// Entity and bone names joined by `/`. Empty matches everything.
    subject: String,
    /// `None` for the entity's own position, rotation or scale.
    pub(crate) component: Option<&'static str>,
    /// The dotted path of the field. Never empty.
    path: String,
    value: Value,
    /// The location of the value's text, in an in-memory source that holds `text`.
    location: Location,
}

impl Override {
    /// A copy of `old` with the field set, and checked as a file's component is.
    pub(crate) fn on_component(&self, old: &Component) -> Result<Component, Problem> {
        let new = self.applied(old, Component::set)?;
        new.validate().into_iter().next().map_or(Ok(new), |cause| Err(self.problem(cause)))
    }

    /// As [`on_component`](Self::on_component), and later problems with the field point at the
    /// override.
    pub(crate) fn on_written(
        &self,
        old: &Located<Component>,
    ) -> Result<Located<Component>, Problem> {
        let mut location = old.location.clone();
        location.record_override(
            self.path.split('.').next().unwrap_or_default(),
            self.location.clone(),
        );
        Ok(Located { value: self.on_component(&old.value)?, location })
    }

    /// Changes a component in the world. The override must have been checked.
    pub(crate) fn on_owner(&self, world: &mut World, owner: Owner) {
        let old = self.component.and_then(|kind| owner.component(world, kind));
        if let Some(Ok(new)) = old.map(|old| self.on_component(&old)) {
            owner.insert(new, world);
        }
    }

    pub(crate) fn on_transform(&self, old: &EntityTransform) -> Result<EntityTransform, Problem> {
        self.applied(old, |transform, path, value| transform.set(path, value).map_err(explain))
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
        let as_text = |cause| with(&self.location.text().into()).map_err(|_| cause);
        with(&self.value).or_else(as_text).map_err(|cause| self.problem(cause))
    }

    /// Points at the name of an unknown field, and otherwise at the value.
    fn problem(&self, cause: Cause) -> Problem {
        let source = self.location.source();
        let field = match &cause {
            Cause::Unknown { noun: Noun::Field, name, .. }
                if self.path.split('.').any(|part| part == name) =>
            {
                source.text[..self.location.start()]
                    .rfind(name)
                    .map(|start| start..start + name.len())
            }
            _ => None,
        };
        Problem::at(
            &field.map_or(self.location.clone(), |field| Location::new(source, field)),
            cause,
        )
    }

    /// The last name in its path of entities and bones.
    pub(crate) fn last_name(&self) -> &str {
        self.subject.rsplit('/').next().unwrap_or_default()
    }

    /// Whether it selects the last of these names, which run from a top-level entity downward.
    pub(crate) fn selects(&self, lineage: &[&Name]) -> bool {
        self.subject.is_empty() || matches_path(&self.subject, lineage)
    }
}

/// Whether the last name matches the end of `path`, and ancestors match its earlier parts in order.
fn matches_path(path: &str, lineage: &[&Name]) -> bool {
    let Some((last, ancestors)) = lineage.split_last() else { return false };
    // A name may itself contain a slash, so each slash is tried as the separator.
    let divides = |at: usize| {
        last.answers_to(&path[at + 1..]).is_some()
            && (1..=ancestors.len()).any(|depth| matches_path(&path[..at], &ancestors[..depth]))
    };
    last.answers_to(path).is_some() || path.match_indices('/').any(|(at, _)| divides(at))
}

impl FromStr for Override {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let malformed = |message: &str| Cause::Syntax {
            message: message.into(),
            help: Some("write `Hero/Head.LookAt.max_angle=40`".into()),
        };
        let (target, _) = text.split_once('=').ok_or(malformed("expected `=` and a value"))?;
        // Bone names can contain dots, so the component's name is what separates subject from path.
        let parts: Vec<_> = target.trim().split('.').collect();
        let named = |(at, part): (usize, &&str)| {
            Some((at, Some(Component::names().find(|name| name == part)?)))
        };
        let transform_field =
            || Some((parts.iter().rposition(|part| TRANSFORM_FIELDS.contains(part))?, None));
        let Some((at, component)) =
            parts.iter().enumerate().rev().find_map(named).or_else(transform_field)
        else {
            let meant = parts.iter().rev().find(|part| part.starts_with(char::is_uppercase));
            let known = Component::names().chain(TRANSFORM_FIELDS);
            return Err(Cause::unknown(Noun::Component, meant.unwrap_or(&target), known).into());
        };
        let path = &parts[at + usize::from(component.is_some())..];
        let is_word = |part: &&str| {
            !part.is_empty()
                && part.chars().all(|character| character.is_alphanumeric() || character == '_')
        };
        if !path.first().is_some_and(is_word) {
            return Err(malformed("expected a field after the component").into());
        }
        let source = Source::new(text, "override".as_ref());
        let after = source.text.split_once('=').map_or("", |(_, after)| after);
        let start = source.text.len() - after.trim_start().len();
        let location = Location::new(&source, start..start + after.trim().len());
        let value = parse_value(location.text()).ok_or_else(|| Cause::Syntax {
            message: "this text has no closing quote, or an unknown escape".into(),
            help: Some("leave the quotes out".into()),
        })?;
        Ok(Self {
            text: text.into(),
            subject: parts[..at].join("."),
            component,
            path: path.join("."),
            value,
            location,
        })
    }
}

impl PartialEq for Override {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Override {}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
