//! Clips by name, and clips from other files.

use std::sync::Arc;

use ik_core::{ClipRef, Model};

use super::file::{Borrowed, BorrowedClips};
use super::{Models, SceneModel, Use};
use crate::diagnostics::{Cause, Noun, Place, Placed, Problems};
use crate::format::{ClipFile, is_builtin};

/// A model and, for each clip that it adopts, the name, the other model and the index there.
/// Models go by their addresses, which [`Models`] keeps alive.
pub(super) type Recipe = (usize, Vec<(String, usize, usize)>);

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

/// Whether the model can play the `clip` field of the value at `place`. If not, that is noted.
pub(crate) fn check_clip(
    model: &Model,
    clip: &ClipRef,
    place: &Place,
    problems: &mut Problems,
) -> bool {
    *clip == ClipRef::None
        || find_clip(model, clip).map_err(|cause| problems.add(&place.field("clip"), cause)).is_ok()
}

impl Models<'_> {
    /// The model with more clips. Entities that ask for the same ones share the result.
    /// `None` if a file cannot be read.
    pub fn with_clips(
        &mut self,
        base: SceneModel,
        clips: &[(Placed<String>, Placed<ClipFile>)],
        problems: &mut Problems,
    ) -> Option<SceneModel> {
        let (mut found, mut is_whole) = (Vec::new(), true);
        for (index, (name, Placed { value: ClipFile { file, clip }, place })) in
            clips.iter().enumerate()
        {
            if clips[..index].iter().any(|(earlier, _)| earlier.value == name.value) {
                problems.add(
                    &name.place,
                    Cause::Duplicate { noun: Noun::Clip, name: name.value.clone() },
                );
            } else if let Some(from) = self.get(file, &place.field("file"), Use::Skeleton, problems)
            {
                let chosen =
                    problems.or_add(&place.field("clip"), choose(&from.model, &name.value, clip));
                let file = (!is_builtin(file)).then(|| place.resolve(file));
                found.extend(chosen.map(|chosen| (&name.value, from.model, chosen, place, file)));
            } else {
                is_whole = false;
            }
        }
        if found.is_empty() {
            return is_whole.then_some(base);
        }

        let address = |model: &Arc<Model>| Arc::as_ptr(model).addr();
        let recipe =
            found.iter().map(|(name, from, index, ..)| (name.to_string(), address(from), *index));
        let recipe = (address(&base.model), recipe.collect());
        let adopt_all = || {
            let (mut model, mut borrowed) = (Model::clone(&base.model), Vec::new());
            for (name, from, index_in_file, place, file) in found {
                let adopted = adopt(&mut model, name, &from, index_in_file, place, problems);
                borrowed.extend(adopted.map(|index| Borrowed { index, file, index_in_file }));
            }
            SceneModel {
                model: model.into(),
                borrowed: Some(BorrowedClips(borrowed.into())),
                ..base
            }
        };
        let model = self.with_clips.entry(recipe).or_insert_with(adopt_all);
        is_whole.then(|| model.clone())
    }
}

/// The clip that is asked for; else the file's one of the same name; else its first.
fn choose(from: &Model, name: &str, asked: &ClipRef) -> Result<usize, Cause> {
    match asked {
        ClipRef::None => {
            let first = (!from.clips().is_empty()).then_some(0);
            find_clip(from, &ClipRef::Name(name.into())).or_else(|cause| first.ok_or(cause))
        }
        _ => find_clip(from, asked),
    }
}

/// Returns the clip's index in its new model, and notes what is wrong with it there.
fn adopt(
    model: &mut Model,
    name: &str,
    from: &Model,
    index: usize,
    place: &Place,
    problems: &mut Problems,
) -> Option<usize> {
    let adopted = model.adopt_clip(name, from, index);
    let adopted = adopted.map_err(|error| Cause::ClipUnusable { clip: name.into(), error });
    let (index, mismatches) = problems.or_add(place, adopted)?;
    for mismatch in mismatches {
        problems.add(place, Cause::ClipMismatch { clip: name.into(), mismatch });
    }
    Some(index)
}
