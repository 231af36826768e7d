//! Finds the clips that a locomotion names in its model, and checks its settings.

use super::Locomotion;
use crate::animation::{Clip, ClipLibrary, ClipRef};
use crate::constraint::{Field, SetupError};
use crate::query::Name;

/// The most clips that a locomotion may list.
const MAX_CLIPS: usize = 64;

/// The clips that a [`Locomotion`] names, as indices.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ResolvedClips {
    pub clips: Vec<usize>,
    /// The jump, the fall and the landing.
    pub air: [Option<usize>; 3],
    pub speeds: Vec<f32>,
}

impl ResolvedClips {
    pub fn new(settings: &Locomotion, library: &ClipLibrary) -> Result<Self, SetupError> {
        let Locomotion { clips, jump, fall, land, speeds, .. } = settings;
        if !(1..=MAX_CLIPS).contains(&clips.len()) {
            let example = r#"["Idle", "Walk", "Run"]"#;
            return Err(invalid(
                "clips",
                format!("must list from 1 to {MAX_CLIPS}, as in {example}"),
            ));
        }
        let is_valid = |speed: &f32| (0.0..1e9).contains(speed);
        if !speeds.is_empty() && (speeds.len() != clips.len() || !speeds.iter().all(is_valid)) {
            return Err(invalid(
                "speeds",
                "must be empty, or have a speed of 0 or more for each clip",
            ));
        }
        let find = |field: Field, clip: &ClipRef| {
            library.find_clip(clip).ok_or_else(|| {
                let names = library.clips.iter().map(Clip::name);
                let (clip, count) = (clip.to_string(), library.clips.len());
                let near = Name::suggest(&clip, names);
                let hint = Name::did_you_mean(&near);
                invalid(
                    field,
                    format!("names {clip:?}, which is not among the model's {count} clips{hint}"),
                )
            })
        };
        let optional =
            |field, clip: &ClipRef| (*clip != ClipRef::None).then(|| find(field, clip)).transpose();
        Ok(Self {
            clips: clips.iter().map(|clip| find("clips", clip)).collect::<Result<_, _>>()?,
            air: [optional("jump", jump)?, optional("fall", fall)?, optional("land", land)?],
            speeds: speeds.clone(),
        })
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.clips.iter().copied().chain(self.air.into_iter().flatten())
    }
}

pub(super) fn invalid(field: Field, message: impl Into<String>) -> SetupError {
    SetupError::invalid(Some(field), message)
}
