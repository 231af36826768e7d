//! The second pass: what each field means. A wrong one is noted and left out.

use std::{panic, thread};

use glam::Vec3;
use ik_core::euler_degrees;
use serde::Deserialize;

use super::outline::Outline;
use super::shape::PerAxis;
use super::value::{Fault, Value};
use super::{Component, Crowd, Tree, VERSION, WrittenEntity, span_of_field};
use crate::problem::Problems;
use crate::source::Spanned;
use crate::{Cause, Noun};

const SCENE_FIELDS: &[&str] = &["version", "entities"];
const ENTITY_FIELDS: &[&str] = &[
    "name",
    "position",
    "rotation",
    "scale",
    "model",
    "components",
    "bones",
    "children",
    "socket",
    "crowd",
];

/// ron recurses for each bracket, and an unoptimised build needs megabytes at the deepest nesting.
const STACK_SIZE: usize = 32 << 20;

/// Reads as much of a scene as makes sense, on a stack of its own: the caller's may be small.
pub(crate) fn read(problems: &mut Problems) -> Vec<Tree> {
    let trees = thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_SIZE);
        let reader = reader.spawn_scoped(scope, || Reader { problems }.scene())?;
        Ok(reader.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    });
    let trees =
        trees.map_err(|error| Cause::Unreadable { path: problems.source.path.clone(), error });
    problems.or_add(&(0..0), trees).flatten().unwrap_or_default()
}

struct Reader<'p> {
    problems: &'p mut Problems,
}

impl Reader<'_> {
    fn scene(&mut self) -> Option<Vec<Tree>> {
        let source = self.problems.source.clone();
        let scene = self.or_note(Outline::of_scene(Value::at(&source, 0..source.text.len())))?;
        // The version goes first: a newer scene's other fields would only be noise.
        if let Some(&(_, Some(value))) = scene.fields.iter().find(|(key, _)| key.text == "version")
        {
            match self.or_note(value.parse()) {
                Some(0) => self.problems.add(&value.span(), Cause::out_of_range("version", "1")),
                Some(version) if version > VERSION => {
                    self.problems.add(&value.span(), Cause::NewerVersion(version));
                    return None;
                }
                _ => {}
            }
        }
        self.known_fields(&scene, SCENE_FIELDS);
        let trees = scene.nested.iter().map(|outline| {
            let mut tree = Tree::default();
            self.entity(outline, None, &mut tree);
            tree
        });
        Some(trees.collect())
    }

    fn entity(&mut self, outline: &Outline, parent: Option<usize>, tree: &mut Tree) {
        let mut entity = WrittenEntity { parent, ..Default::default() };
        for (key, value) in self.known_fields(outline, ENTITY_FIELDS) {
            let (field, transform) = (key.text, &mut entity.transform);
            match field {
                "name" => entity.name = self.parse(field, value).unwrap_or_default(),
                "position" => transform.translation = self.parse(field, value).unwrap_or_default(),
                "rotation" => {
                    transform.rotation =
                        self.parse(field, value).map(euler_degrees).unwrap_or_default()
                }
                "scale" => {
                    transform.scale =
                        self.parse::<PerAxis<3>>(field, value).map_or(Vec3::ONE, Vec3::from)
                }
                "model" => entity.model = self.spanned(field, value),
                "socket" => entity.socket = self.spanned(field, value),
                "components" => entity.components = self.components(value),
                "bones" => entity.bones = self.bones(value),
                "crowd" if parent.is_none() => tree.crowd = self.crowd(value),
                _ => self.problems.add(
                    &key.span(),
                    Cause::Needs { what: "`crowd`", needs: "a top-level entity" },
                ),
            }
        }
        let index = tree.entities.len();
        tree.entities.push(entity);
        for child in &outline.nested {
            self.entity(child, Some(index), tree);
        }
    }

    /// The fields that have a value, less those that are unknown or repeated.
    fn known_fields<'a>(
        &mut self,
        outline: &Outline<'a>,
        known: &[&str],
    ) -> Vec<(Value<'a>, Value<'a>)> {
        let (mut seen, mut fields) = (Vec::new(), Vec::new());
        for &(key, value) in &outline.fields {
            if !known.contains(&key.text) {
                self.problems
                    .add(&key.span(), Cause::unknown(Noun::Field, key.text, known.iter().copied()));
            } else if seen.contains(&key.text) {
                self.problems.add(
                    &key.span(),
                    Cause::Duplicate { noun: Noun::Field, name: key.text.into() },
                );
            } else {
                seen.push(key.text);
                fields.extend(value.map(|value| (key, value)));
            }
        }
        fields
    }

    fn components(&mut self, list: Value) -> Vec<Spanned<Component>> {
        let items = self.or_note(list.items()).unwrap_or_default();
        items.into_iter().filter_map(|item| self.component(item)).collect()
    }

    fn component(&mut self, value: Value) -> Option<Spanned<Component>> {
        let component: Spanned<Component> = self.spanned("components", value)?;
        let faults = component.value.faults();
        let is_sound = faults.is_empty();
        for fault in faults {
            let span = match fault {
                Cause::OutOfRange { field, .. } => {
                    span_of_field(&self.problems.source, &component.span, field)
                }
                _ => value.span(),
            };
            self.problems.add(&span, fault);
        }
        is_sound.then_some(component)
    }

    fn bones(&mut self, map: Value) -> Vec<(Spanned<String>, Vec<Spanned<Component>>)> {
        let entries = self.or_note(map.entries()).unwrap_or_default().into_iter();
        let bones =
            entries.map(|(name, list)| (self.spanned("bones", name), self.components(list)));
        bones.filter_map(|(name, components)| Some((name?, components))).collect()
    }

    fn crowd(&mut self, value: Value) -> Option<Spanned<Crowd>> {
        let crowd: Spanned<Crowd> = self.spanned("crowd", value)?;
        let (field, allowed) = match crowd.value {
            Crowd { count: 0, .. } => ("count", "at least 1"),
            Crowd { spacing: ..0.0, .. } => ("spacing", "0 or more"),
            _ => return Some(crowd),
        };
        let span = span_of_field(&self.problems.source, &crowd.span, field);
        self.problems.add(&span, Cause::out_of_range(field, allowed));
        None
    }

    fn spanned<'a, T: Deserialize<'a>>(
        &mut self,
        field: &str,
        value: Value<'a>,
    ) -> Option<Spanned<T>> {
        Some(Spanned { value: self.parse(field, value)?, span: value.span() })
    }

    fn parse<'a, T: Deserialize<'a>>(&mut self, field: &str, value: Value<'a>) -> Option<T> {
        let (parsed, not_finite) = (value.parse(), value.numbers_not_finite(field));
        // `count: NaN` is one mistake, although it is wrong in two ways.
        let is_told =
            |fault: &Fault| not_finite.iter().any(|number| number.span.contains(&fault.span.start));
        let parsed = match parsed {
            Err(fault) if is_told(&fault) => None,
            parsed => self.or_note(parsed).filter(|_| not_finite.is_empty()),
        };
        not_finite.into_iter().for_each(|fault| self.problems.add(&fault.span, fault.value));
        parsed
    }

    fn or_note<T>(&mut self, result: Result<T, Box<Fault>>) -> Option<T> {
        result.map_err(|fault| self.problems.add(&fault.span, fault.value)).ok()
    }
}
