//! The second pass of reading: parses each field. An invalid one is reported and skipped.

use std::sync::Arc;
use std::{panic, thread};

use serde::de::DeserializeOwned;

use super::outline::Outline;
use super::ron_text::{ReadError, RonText};
use super::{ClipFile, Component, ComponentSet, Crowd, Limit, Tree, WrittenEntity, WrittenScene};
use crate::diagnostics::{Cause, Located, Location, Noun, Problems, Source, VERSION};

const SCENE_FIELDS: &[&str] = &["version", "entities", "warm_up", "limits"];
const PROFILE_FIELDS: &[&str] = &["version", "body", "components", "bones"];
const ENTITY_FIELDS: &[&str] = &[
    "name",
    "position",
    "rotation",
    "scale",
    "model",
    "packed",
    "springs",
    "fit_colliders",
    "body",
    "clips",
    "profile",
    "components",
    "bones",
    "children",
    "socket",
    "crowd",
];
const OPTIONAL_FIELDS: &[&str] = &["name", "model", "profile", "socket", "crowd"];

/// ron recurses for each bracket, and an unoptimised build needs megabytes at the deepest nesting.
const STACK_SIZE: usize = 32 << 20;

/// Reads a scene, and skips the parts that it reports as invalid.
pub(crate) fn read_scene(source: &Arc<Source>, problems: &mut Problems) -> WrittenScene {
    read(source, problems, |reader, file| reader.scene(file))
}

/// Reads a profile, and skips the parts that it reports as invalid.
pub(crate) fn read_profile(source: &Arc<Source>, problems: &mut Problems) -> ComponentSet {
    read(source, problems, |reader, file| reader.profile(file))
}

/// Reads on a thread with a large stack, since the caller's may be small.
fn read<T: Default + Send>(
    source: &Arc<Source>,
    problems: &mut Problems,
    read: fn(&mut Reader, RonText) -> Option<T>,
) -> T {
    let file = Location::new(source, 0..source.text.len());
    let content = thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_SIZE);
        let reader =
            reader.spawn_scoped(scope, || read(&mut Reader { problems }, RonText::at(&file)))?;
        Ok(reader.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    });
    let content = content.map_err(|error| Cause::Unreadable { path: source.path.clone(), error });
    problems.or_add(&file, content).flatten().unwrap_or_default()
}

struct Reader<'p> {
    problems: &'p mut Problems,
}

impl Reader<'_> {
    fn outline<'a>(&mut self, file: RonText<'a>, kind: &'static str) -> Option<Outline<'a>> {
        let outline = self.or_report(Outline::of_file(file, kind))?;
        // The version goes first: a newer file's other fields would only be noise.
        if let Some(&(_, Some(value))) =
            outline.fields.iter().find(|(key, _)| key.text == "version")
        {
            match self.or_report(value.parse()) {
                Some(0) => {
                    self.problems.add(&value.location(), Cause::out_of_range("version", "1"))
                }
                Some(version) if version > VERSION => {
                    self.problems.add(&value.location(), Cause::NewerVersion(version));
                    return None;
                }
                _ => {}
            }
        }
        Some(outline)
    }

    fn profile(&mut self, file: RonText) -> Option<ComponentSet> {
        let profile = self.outline(file, "Profile")?;
        let mut component_set = ComponentSet::default();
        for (key, value) in self.known_fields(&profile, PROFILE_FIELDS) {
            match key.text {
                "body" => component_set.body = self.located("body", value),
                "components" => component_set.components = self.components(value),
                "bones" => component_set.bones = self.bones(value),
                _ => {}
            }
        }
        Some(component_set)
    }

    fn scene(&mut self, file: RonText) -> Option<WrittenScene> {
        let outline = self.outline(file, "Scene")?;
        let mut scene = WrittenScene::default();
        for (key, value) in self.known_fields(&outline, SCENE_FIELDS) {
            match key.text {
                "warm_up" => scene.warm_up = self.warm_up(value).unwrap_or_default(),
                "limits" => scene.limits = self.limits(value),
                _ => {}
            }
        }
        for outline in &outline.nested {
            let mut tree = Tree::default();
            self.entity(outline, None, &mut tree);
            scene.trees.push(tree);
        }
        Some(scene)
    }

    fn warm_up(&mut self, value: RonText) -> Option<f64> {
        let seconds = self.parse("warm_up", value)?;
        let checked = if seconds < 0.0 {
            Err(Cause::out_of_range("warm_up", "0 or more"))
        } else {
            Ok(seconds)
        };
        self.problems.or_add(&value.location(), checked)
    }

    fn entity(&mut self, outline: &Outline, parent: Option<usize>, tree: &mut Tree) {
        let mut entity = WrittenEntity { parent, ..Default::default() };
        for (key, value) in self.known_fields(outline, ENTITY_FIELDS) {
            let field = key.text;
            match field {
                _ if value.text == "None" && OPTIONAL_FIELDS.contains(&field) => {}
                "name" => entity.name = self.parse(field, value).unwrap_or_default(),
                "position" => entity.position = self.parse(field, value).unwrap_or_default(),
                "rotation" => entity.rotation = self.parse(field, value).unwrap_or_default(),
                "scale" => entity.scale = self.parse(field, value),
                "model" => entity.model = self.located(field, value),
                "packed" => entity.packed = self.located(field, value),
                "springs" => entity.springs = self.located(field, value),
                "fit_colliders" => entity.fit_colliders = self.located(field, value),
                "body" => entity.component_set.body = self.located(field, value),
                "clips" => entity.clips = self.clips(value),
                "profile" => entity.profile = self.located(field, value),
                "socket" => entity.socket = self.located(field, value),
                "components" => entity.component_set.components = self.components(value),
                "bones" => entity.component_set.bones = self.bones(value),
                "crowd" if parent.is_none() => tree.crowd = self.crowd(value),
                _ => self.problems.add(
                    &key.location(),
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

    /// The fields that have a value. Unknown and repeated ones are reported and skipped.
    fn known_fields<'a>(
        &mut self,
        outline: &Outline<'a>,
        field_names: &[&str],
    ) -> Vec<(RonText<'a>, RonText<'a>)> {
        let mut seen = Vec::new();
        let mut fields = Vec::new();
        for &(key, value) in &outline.fields {
            if !field_names.contains(&key.text) {
                self.problems.add(
                    &key.location(),
                    Cause::unknown(Noun::Field, key.text, field_names.iter().copied()),
                );
            } else if seen.contains(&key.text) {
                self.problems.add(
                    &key.location(),
                    Cause::Duplicate { noun: Noun::Field, name: key.text.into() },
                );
            } else {
                seen.push(key.text);
                fields.extend(value.map(|value| (key, value)));
            }
        }
        fields
    }

    /// The valid components. One that depends on an invalid one is skipped too, or it would report
    /// that one as missing.
    fn components(&mut self, list: RonText) -> Vec<Located<Component>> {
        let mut valid = Vec::new();
        let mut invalid = Vec::new();
        for item in self.or_report(list.items()).unwrap_or_default() {
            match self.validated("components", item, Component::parse(item), Component::validate) {
                Some(component) => valid.push(component),
                None => invalid.push(item.leading_word()),
            }
        }
        invalid.retain(|&kind| valid.iter().all(|component| component.value.name() != kind));
        valid.retain(|component| {
            component.value.depends_on().is_none_or(|kind| !invalid.contains(&kind))
        });
        valid
    }

    /// The valid limits.
    fn limits(&mut self, list: RonText) -> Vec<Located<Limit>> {
        let items = self.or_report(list.items()).unwrap_or_default();
        items
            .into_iter()
            .filter_map(|item| self.validated("limits", item, item.parse(), Limit::validate))
            .collect()
    }

    fn validated<T>(
        &mut self,
        field: &str,
        value: RonText,
        parsed: Result<T, Box<ReadError>>,
        validate: fn(&T) -> Vec<Cause>,
    ) -> Option<Located<T>> {
        let item =
            Located { value: self.checked(field, value, parsed)?, location: value.location() };
        let errors = validate(&item.value);
        let is_valid = errors.is_empty();
        for error in errors {
            let location = match error {
                Cause::OutOfRange { field, .. } => item.location.field(field),
                _ => value.location(),
            };
            self.problems.add(&location, error);
        }
        is_valid.then_some(item)
    }

    fn bones(&mut self, map: RonText) -> Vec<(Located<String>, Vec<Located<Component>>)> {
        let entries = self.or_report(map.entries()).unwrap_or_default().into_iter();
        let bones =
            entries.map(|(name, list)| (self.located("bones", name), self.components(list)));
        bones.filter_map(|(name, components)| Some((name?, components))).collect()
    }

    fn clips(&mut self, map: RonText) -> Vec<(Located<String>, Located<ClipFile>)> {
        let entries = self.or_report(map.entries()).unwrap_or_default().into_iter();
        let clips = entries.map(|(name, file)| (self.located("clips", name), self.clip_file(file)));
        clips.filter_map(|(name, file)| name.zip(file)).collect()
    }

    fn clip_file(&mut self, value: RonText) -> Option<Located<ClipFile>> {
        if value.text.ends_with(')') {
            return self.located("clips", value);
        }
        let file = ClipFile { file: self.parse("clips", value)?, ..ClipFile::default() };
        Some(Located { value: file, location: value.location() })
    }

    fn crowd(&mut self, value: RonText) -> Option<Located<Crowd>> {
        let crowd: Located<Crowd> = self.located("crowd", value)?;
        let (field, allowed) = match crowd.value {
            Crowd { count: 0, .. } => ("count", "at least 1"),
            Crowd { spacing: ..0.0, .. } => ("spacing", "0 or more"),
            _ => return Some(crowd),
        };
        let location = crowd.location.field(field);
        self.problems.add(&location, Cause::out_of_range(field, allowed));
        None
    }

    fn located<T: DeserializeOwned>(&mut self, field: &str, value: RonText) -> Option<Located<T>> {
        Some(Located { value: self.parse(field, value)?, location: value.location() })
    }

    fn parse<T: DeserializeOwned>(&mut self, field: &str, value: RonText) -> Option<T> {
        self.checked(field, value, value.parse())
    }

    /// Reports an error in parsing `value`, and any of its numbers that are not finite.
    fn checked<T>(
        &mut self,
        field: &str,
        value: RonText,
        parsed: Result<T, Box<ReadError>>,
    ) -> Option<T> {
        let not_finite = value.numbers_not_finite(field);
        // `count: NaN` is one mistake, although it is wrong in two ways.
        let is_reported = |error: &ReadError| {
            let is_same_cause = matches!(error.value, Cause::NotFinite { .. });
            not_finite
                .iter()
                .any(|number| is_same_cause || number.location.contains(&error.location))
        };
        let parsed = match parsed {
            Err(error) if is_reported(&error) => None,
            parsed => self.or_report(parsed).filter(|_| not_finite.is_empty()),
        };
        not_finite.into_iter().for_each(|error| self.problems.add(&error.location, error.value));
        parsed
    }

    fn or_report<T>(&mut self, result: Result<T, Box<ReadError>>) -> Option<T> {
        result.map_err(|error| self.problems.add(&error.location, error.value)).ok()
    }
}
