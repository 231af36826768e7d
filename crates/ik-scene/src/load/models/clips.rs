//! Clips by name, and clips from other files.

use std::path::PathBuf;
use std::sync::Arc;

use ik_core::{BlendSpace, ClipEvents, ClipMismatch, ClipRef, Model, ModelError};

use super::file::{Borrowed, BorrowedClips};
use super::takes::main_take;
use super::{Models, SceneModel, Use};
use crate::diagnostics::{Cause, Located, Location, Noun, Problems};
use crate::format::{ClipFile, is_builtin};

/// The cache key of a model with added clips: the model and, for each clip, its name, its source
/// model, its index there and whether it is mirrored. Models are identified by address.
pub(super) type ClipSetKey = (usize, Vec<(String, usize, usize, bool)>);

/// A model with added clips, and how each of them fitted.
#[derive(Clone)]
pub(super) struct WithClips {
    /// `None` if any clip cannot be mapped.
    model: Option<SceneModel>,
    fits: Vec<Result<Vec<ClipMismatch>, ModelError>>,
}

/// An entry of an entity's `clips`, with its model loaded.
struct FoundClip<'a> {
    name: &'a str,
    from: Arc<Model>,
    /// The clip's index in `from`.
    index: usize,
    is_mirrored: bool,
    location: &'a Location,
    /// `None` for a built-in model.
    file: Option<PathBuf>,
}

/// The index of a clip, given by its name or as `#2`.
pub fn find_clip(model: &Model, clip: &ClipRef) -> Result<usize, Cause> {
    model.find_clip(clip).ok_or_else(|| {
        let names =
            model.clips().iter().enumerate().map(|(index, clip)| match clip.name().as_str() {
                "" => format!("#{index}"),
                name => name.into(),
            });
        let names: Vec<_> = names.collect();
        Cause::unknown(Noun::Clip, &clip.to_string(), names.iter().map(String::as_str))
    })
}

/// Whether the model has this clip. If not, that is reported at the `clip` field of `location`.
fn check_clip(model: &Model, clip: &ClipRef, location: &Location, problems: &mut Problems) -> bool {
    *clip == ClipRef::None
        || find_clip(model, clip)
            .map_err(|cause| problems.add(&location.field("clip"), cause))
            .is_ok()
}

/// Checks a clip that a player with these blend `spaces` is to play.
pub(crate) fn check_playable(
    model: &Model,
    spaces: &[BlendSpace],
    clip: &ClipRef,
    location: &Location,
    problems: &mut Problems,
) -> bool {
    BlendSpace::find(spaces, clip).is_some() || check_clip(model, clip, location, problems)
}

/// Checks the clips of a player's blend spaces.
pub(crate) fn check_spaces(
    model: &Model,
    spaces: &[BlendSpace],
    location: &Location,
    problems: &mut Problems,
) {
    let mut names = std::collections::HashSet::new();
    for (space, location) in spaces.iter().zip(location.field("spaces").items()) {
        if space.name.is_empty() || !names.insert(&space.name) {
            problems.add(&location, Cause::out_of_range("name", "one that no other space has"));
        }
        for (point, location) in space.points.iter().zip(location.field("points").items()) {
            check_clip(model, &point.clip, &location, problems);
        }
    }
}

/// Checks that each event is in a clip of the model, and within its time.
pub(crate) fn check_events(
    model: &Model,
    events: &ClipEvents,
    location: &Location,
    problems: &mut Problems,
) {
    /// A clip's length is written with few digits, so an event at its end may be a little past it.
    const ROUNDING: f32 = 0.01;
    for (event, location) in events.list.iter().zip(location.field("list").items()) {
        match find_clip(model, &event.clip) {
            Err(cause) => problems.add(&location.field("clip"), cause),
            Ok(clip)
                if !(0.0..=model.clips()[clip].duration() + ROUNDING).contains(&event.time) =>
            {
                problems
                    .add(&location.field("time"), Cause::out_of_range("time", "within its clip"));
            }
            Ok(_) => {}
        }
    }
}

impl Models<'_> {
    /// The model with clips from other files added. Entities that ask for the same clips share the
    /// result. `None` if a file cannot be read, or its clip cannot be mapped.
    pub fn with_clips(
        &mut self,
        base: SceneModel,
        clips: &[(Located<String>, Located<ClipFile>)],
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        let mut found = Vec::new();
        let mut is_complete = true;
        for (index, (name, Located { value: entry, location })) in clips.iter().enumerate() {
            let ClipFile { file, clip, mirror, body } = entry;
            let body = Located { value: body.clone(), location: location.field("body") };
            if clips[..index].iter().any(|(earlier, _)| earlier.value == name.value) {
                problems.add(
                    &name.location,
                    Cause::Duplicate { noun: Noun::Clip, name: name.value.clone() },
                );
            } else if let Some(from) = self
                .get(file, &location.field("file"), Use::Skeleton, problems)
                .and_then(|from| self.corrected(from, &[&body], problems))
            {
                let chosen = problems
                    .or_add(&location.field("clip"), choose(&from.model, &name.value, clip));
                let file = (!is_builtin(file)).then(|| location.resolve(file));
                found.extend(chosen.map(|index| FoundClip {
                    name: &name.value,
                    from: from.model,
                    index,
                    is_mirrored: *mirror,
                    location,
                    file,
                }));
            } else {
                is_complete = false;
            }
        }
        if found.is_empty() {
            return is_complete.then_some(base);
        }

        let address = |model: &Arc<Model>| Arc::as_ptr(model).addr();
        let key = found
            .iter()
            .map(|clip| (clip.name.to_string(), address(&clip.from), clip.index, clip.is_mirrored));
        let key: ClipSetKey = (address(&base.model), key.collect());
        let cached = self.cache.models.with_clips.entry(key.clone());
        let WithClips { model, fits } = cached.or_insert_with(|| WithClips::new(base, &found));
        if self.reported_clips.insert(key) {
            found.iter().zip(fits).for_each(|(clip, fit)| clip.report(fit.clone(), problems));
        }
        model.clone().filter(|_| is_complete)
    }
}

impl WithClips {
    fn new(base: SceneModel, clips: &[FoundClip]) -> Self {
        let mut model = Model::clone(&base.model);
        let mut borrowed = Vec::new();
        let fits = Vec::from_iter(clips.iter().map(|clip| {
            let (index, mismatches) = match clip.is_mirrored {
                true => model.adopt_clip_mirrored(clip.name, &clip.from, clip.index),
                false => model.adopt_clip(clip.name, &clip.from, clip.index),
            }?;
            borrowed.push(Borrowed { index, file: clip.file.clone(), index_in_file: clip.index });
            Ok(mismatches)
        }));
        let model = (borrowed.len() == clips.len()).then(|| SceneModel {
            model: model.into(),
            borrowed: Some(BorrowedClips(borrowed.into())),
            ..base
        });
        Self { model, fits }
    }
}

impl FoundClip<'_> {
    fn report(&self, fit: Result<Vec<ClipMismatch>, ModelError>, problems: &mut Problems) {
        let fit = fit.map_err(|error| Cause::ClipUnusable { clip: self.name.into(), error });
        for mismatch in problems.or_add(self.location, fit).into_iter().flatten() {
            problems.add(self.location, Cause::ClipMismatch { clip: self.name.into(), mismatch });
        }
    }
}

/// The index of the clip that is asked for; else of the file's clip called `name`; else of its
/// first real take.
fn choose(from: &Model, name: &str, asked: &ClipRef) -> Result<usize, Cause> {
    match asked {
        ClipRef::None => find_clip(from, &ClipRef::Name(name.into()))
            .or_else(|cause| main_take(from).ok_or(cause)),
        _ => find_clip(from, asked),
    }
}
