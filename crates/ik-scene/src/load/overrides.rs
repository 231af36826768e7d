//! One field of a scene, replaced for one run.

use std::fmt;
use std::str::FromStr;

use hecs::World;
use ik_core::Name;

use super::Spot;
use crate::diagnostics::{Cause, Noun, Problem, Problems};
use crate::format::{Component, Edit};

/// The fields of an entity itself that can be replaced.
const PLACING: [&str; 3] = ["position", "rotation", "scale"];

/// A field to replace as a scene is loaded: `Hero/Head.LookAt.max_angle=40`.
///
/// It names an entity or a bone, a component, a path into that, and a value in RON. It is made
/// with [`str::parse`] and given to [`Options::set`](crate::Options::set).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    written: String,
    /// Names joined by `/`. Empty is everything.
    subject: String,
    /// `None` for the entity's own position, rotation or scale.
    pub(crate) component: Option<&'static str>,
    /// Never empty.
    pub(crate) path: Vec<String>,
    pub(crate) value: String,
}

impl Override {
    pub(crate) fn edit(&self) -> Edit<'_> {
        Edit { path: &self.path, value: &self.value, written: &self.written }
    }

    /// Changes a component that is on an entity. The override must have been checked.
    pub(crate) fn on_spot(&self, world: &mut World, spot: Spot) {
        let old = self.component.and_then(|kind| spot.component(world, kind));
        if let Some(new) =
            old.and_then(|old| self.edit().on_component(&old, None, &mut Problems::default()))
        {
            spot.put(new.value, world);
        }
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
        let (place, value) =
            written.split_once('=').ok_or(malformed("expected `=` and a value"))?;
        // Bones have dots in their names too, so the component is what divides the subject from the path.
        let parts: Vec<_> = place.trim().split('.').collect();
        let named = |(at, part): (usize, &&str)| {
            Some((at, Some(*Component::NAMES.iter().find(|name| *name == part)?)))
        };
        let placing = || Some((parts.iter().rposition(|part| PLACING.contains(part))?, None));
        let Some((at, component)) = parts.iter().enumerate().rev().find_map(named).or_else(placing)
        else {
            let meant = parts.iter().rev().find(|part| part.starts_with(char::is_uppercase));
            let known = Component::NAMES.iter().copied().chain(PLACING);
            return Err(Cause::unknown(Noun::Component, meant.unwrap_or(&place), known).into());
        };
        let path = &parts[at + usize::from(component.is_some())..];
        let is_word = |part: &&str| {
            !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        if !path.first().is_some_and(is_word) {
            return Err(malformed("expected a field after the component").into());
        }
        Ok(Self {
            written: written.into(),
            subject: parts[..at].join("."),
            component,
            path: path.iter().map(|&part| part.into()).collect(),
            value: value.trim().into(),
        })
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}
