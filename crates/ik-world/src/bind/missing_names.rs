//! Diagnoses the clips and bones that an `AnimationPlayer` names and its model lacks.

use ik_core::{AnimationPlayer, ClipRef, Model, Name};

use crate::diagnostics::{Diagnostic, Problem};

/// Cached while the player's names stay the same, so that a lasting mistake is diagnosed only once.
#[derive(Debug)]
pub(crate) struct MissingNames {
    player: AnimationPlayer,
    pub diagnostics: Vec<Diagnostic>,
}

impl MissingNames {
    pub fn new(
        player: &AnimationPlayer,
        model: &Model,
        locate: impl Fn(Problem) -> Diagnostic,
    ) -> Self {
        let mut problems = Vec::from_iter(no_such_clip(model, &player.clip, None));
        for (index, layer) in player.layers.iter().enumerate() {
            problems.extend(no_such_clip(model, &layer.clip, Some(index)));
            problems.extend(layer.mask.iter().filter_map(|bone| no_such_bone(model, bone, index)));
        }
        Self { player: player.clone(), diagnostics: problems.into_iter().map(locate).collect() }
    }

    /// Whether `player` names the same clips and bones as the one that this was made for.
    pub fn is_valid_for(&self, player: &AnimationPlayer) -> bool {
        let (old, new) = (&self.player.layers, &player.layers);
        self.player.clip == player.clip
            && old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| old.clip == new.clip && old.mask == new.mask)
    }
}

pub(crate) fn no_such_clip(model: &Model, clip: &ClipRef, layer: Option<usize>) -> Option<Problem> {
    if *clip == ClipRef::None || model.find_clip(clip).is_some() {
        return None;
    }
    let names = || model.clips().iter().map(|clip| clip.name()).filter(|name| !name.is_empty());
    let mut near = Name::suggest(&clip.to_string(), names());
    if near.is_empty() {
        near.extend(names().take(3).cloned());
    }
    Some(Problem::NoSuchClip { layer, clip: clip.clone(), near, count: model.clips().len() })
}

fn no_such_bone(model: &Model, bone: &Name, layer: usize) -> Option<Problem> {
    model.find_node(bone).is_none().then(|| {
        let near = Name::suggest(bone, model.skeleton().nodes().iter().map(|node| &node.name));
        Problem::NoSuchMaskBone { layer, bone: bone.clone(), near }
    })
}
