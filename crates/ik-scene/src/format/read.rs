//! The second pass: what each field means. A wrong one is noted and left out.

use std::sync::Arc;
use std::{panic, thread};

use ik_core::ClipRef;
use serde::de::DeserializeOwned;

use super::outline::Outline;
use super::ron_text::{Fault, RonText};
use super::{ClipFile, Component, Crowd, Limit, Outfit, Tree, WrittenEntity, WrittenScene};
use crate::diagnostics::{Cause, Noun, Place, Placed, Problems, Source, VERSION};

const SCENE_FIELDS: &[&str] = &["version", "entities", "warm_up", "limits"];
const PROFILE_FIELDS: &[&str] = &["version", "components", "bones"];
const ENTITY_FIELDS: &[&str] = &[
    "name",
    "position",
    "rotation",
    "scale",
    "model",
    "packed",
    "springs",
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

/// Reads as much of a scene as makes sense.
pub(crate) fn read_scene(source: &Arc<Source>, problems: &mut Problems) -> WrittenScene {
    read(source, problems, |reader, file| reader.scene(file))
}

/// Reads as much of a profile as makes sense.
pub(crate) fn read_profile(source: &Arc<Source>, problems: &mut Problems) -> Outfit {
    read(source, problems, |reader, file| reader.profile(file))
}

/// Reads on a stack of its own: the caller's may be small.
fn read<T: Default + Send>(
    source: &Arc<Source>,
    problems: &mut Problems,
    read: fn(&mut Reader, RonText) -> Option<T>,
) -> T {
    let file = Place::new(source, 0..source.text.len());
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
        let outline = self.or_note(Outline::of_file(file, kind))?;
        // The version goes first: a newer file's other fields would only be noise.
        if let Some(&(_, Some(value))) =
            outline.fields.iter().find(|(key, _)| key.text == "version")
        {
            match self.or_note(value.parse()) {
                Some(0) => self.problems.add(&value.place(), Cause::out_of_range("version", "1")),
                Some(version) if version > VERSION => {
                    self.problems.add(&value.place(), Cause::NewerVersion(version));
                    return None;
                }
                _ => {}
            }
        }
        Some(outline)
    }

    fn profile(&mut self, file: RonText) -> Option<Outfit> {
        let (profile, mut outfit) = (self.outline(file, "Profile")?, Outfit::default());
        for (key, value) in self.known_fields(&profile, PROFILE_FIELDS) {
            match key.text {
                "components" => outfit.components = self.components(value),
                "bones" => outfit.bones = self.bones(value),
                _ => {}
            }
        }
        Some(outfit)
    }

    fn scene(&mut self, file: RonText) -> Option<WrittenScene> {
        let (outline, mut scene) = (self.outline(file, "Scene")?, WrittenScene::default());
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
        self.problems.or_add(&value.place(), checked)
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
                "model" => entity.model = self.placed(field, value),
                "packed" => entity.packed = self.placed(field, value),
                "springs" => entity.springs = self.placed(field, value),
                "clips" => entity.clips = self.clips(value),
                "profile" => entity.profile = self.placed(field, value),
                "socket" => entity.socket = self.placed(field, value),
                "components" => entity.outfit.components = self.components(value),
                "bones" => entity.outfit.bones = self.bones(value),
                "crowd" if parent.is_none() => tree.crowd = self.crowd(value),
                _ => self.problems.add(
                    &key.place(),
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
    ) -> Vec<(RonText<'a>, RonText<'a>)> {
        let (mut seen, mut fields) = (Vec::new(), Vec::new());
        for &(key, value) in &outline.fields {
            if !known.contains(&key.text) {
                self.problems.add(
                    &key.place(),
                    Cause::unknown(Noun::Field, key.text, known.iter().copied()),
                );
            } else if seen.contains(&key.text) {
                self.problems.add(
                    &key.place(),
                    Cause::Duplicate { noun: Noun::Field, name: key.text.into() },
                );
            } else {
                seen.push(key.text);
                fields.extend(value.map(|value| (key, value)));
            }
        }
        fields
    }

    /// One that relies on a faulty one is left out too, or it would report that as missing.
    fn components(&mut self, list: RonText) -> Vec<Placed<Component>> {
        let (mut sound, mut faulty) = (Vec::new(), Vec::new());
        for item in self.or_note(list.items()).unwrap_or_default() {
            match self.sound("components", item, Component::faults) {
                Some(component) => sound.push(component),
                None => faulty.extend(item.text.split(|c: char| !c.is_alphanumeric()).next()),
            }
        }
        faulty.retain(|&kind| sound.iter().all(|it| it.value.name() != kind));
        sound.retain(|it| it.value.relies_on().is_none_or(|kind| !faulty.contains(&kind)));
        sound
    }

    /// Less those that cannot be read or have faults.
    fn limits(&mut self, list: RonText) -> Vec<Placed<Limit>> {
        let items = self.or_note(list.items()).unwrap_or_default();
        items.into_iter().filter_map(|item| self.sound("limits", item, Limit::faults)).collect()
    }

    fn sound<T: DeserializeOwned>(
        &mut self,
        field: &str,
        value: RonText,
        faults_of: fn(&T) -> Vec<Cause>,
    ) -> Option<Placed<T>> {
        let item = self.placed(field, value)?;
        let faults = faults_of(&item.value);
        let is_sound = faults.is_empty();
        for fault in faults {
            let place = match fault {
                Cause::OutOfRange { field, .. } => item.place.field(field),
                _ => value.place(),
            };
            self.problems.add(&place, fault);
        }
        is_sound.then_some(item)
    }

    fn bones(&mut self, map: RonText) -> Vec<(Placed<String>, Vec<Placed<Component>>)> {
        let entries = self.or_note(map.entries()).unwrap_or_default().into_iter();
        let bones = entries.map(|(name, list)| (self.placed("bones", name), self.components(list)));
        bones.filter_map(|(name, components)| Some((name?, components))).collect()
    }

    fn clips(&mut self, map: RonText) -> Vec<(Placed<String>, Placed<ClipFile>)> {
        let entries = self.or_note(map.entries()).unwrap_or_default().into_iter();
        let clips = entries.map(|(name, file)| (self.placed("clips", name), self.clip_file(file)));
        clips.filter_map(|(name, file)| name.zip(file)).collect()
    }

    fn clip_file(&mut self, value: RonText) -> Option<Placed<ClipFile>> {
        if value.text.ends_with(')') {
            return self.placed("clips", value);
        }
        let file = ClipFile { file: self.parse("clips", value)?, clip: ClipRef::None };
        Some(Placed { value: file, place: value.place() })
    }

    fn crowd(&mut self, value: RonText) -> Option<Placed<Crowd>> {
        let crowd: Placed<Crowd> = self.placed("crowd", value)?;
        let (field, allowed) = match crowd.value {
            Crowd { count: 0, .. } => ("count", "at least 1"),
            Crowd { spacing: ..0.0, .. } => ("spacing", "0 or more"),
            _ => return Some(crowd),
        };
        let place = crowd.place.field(field);
        self.problems.add(&place, Cause::out_of_range(field, allowed));
        None
    }

    fn placed<T: DeserializeOwned>(&mut self, field: &str, value: RonText) -> Option<Placed<T>> {
        Some(Placed { value: self.parse(field, value)?, place: value.place() })
    }

    fn parse<T: DeserializeOwned>(&mut self, field: &str, value: RonText) -> Option<T> {
        let (parsed, not_finite) = (value.parse(), value.numbers_not_finite(field));
        // `count: NaN` is one mistake, although it is wrong in two ways.
        let is_told =
            |fault: &Fault| not_finite.iter().any(|number| number.place.contains(&fault.place));
        let parsed = match parsed {
            Err(fault) if is_told(&fault) => None,
            parsed => self.or_note(parsed).filter(|_| not_finite.is_empty()),
        };
        not_finite.into_iter().for_each(|fault| self.problems.add(&fault.place, fault.value));
        parsed
    }

    fn or_note<T>(&mut self, result: Result<T, Box<Fault>>) -> Option<T> {
        result.map_err(|fault| self.problems.add(&fault.place, fault.value)).ok()
    }
}
