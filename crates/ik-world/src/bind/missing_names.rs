//! Diagnoses the clips and bones that an `AnimationPlayer` names and its model lacks.

use ik_core::{AnimationPlayer, BlendSpace, ClipRef, Model, Name};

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
        let missing = |clip: &ClipRef, layer| match BlendSpace::find(&player.spaces, clip) {
            Some(space) if !space.is_valid() => vec![Problem::BadSpace(space.name.clone())],
            Some(space) => Vec::from_iter(
                space.points.iter().filter_map(|point| no_such_clip(model, &point.clip, layer)),
            ),
            None => Vec::from_iter(no_such_clip(model, clip, layer)),
        };
        let mut problems = missing(&player.clip, None);
        for (index, layer) in player.layers.iter().enumerate() {
            problems.extend(missing(&layer.clip, Some(index)));
            problems.extend(no_such_clip(model, &layer.reference, Some(index)));
            problems.extend(layer.mask.iter().filter_map(|bone| no_such_bone(model, bone, index)));
        }
        Self { player: player.clone(), diagnostics: problems.into_iter().map(locate).collect() }
    }

    /// Whether `player` names the same clips and bones as the one that this was made for.
    pub fn is_valid_for(&self, player: &AnimationPlayer) -> bool {
        fn names(player: &AnimationPlayer) -> impl Iterator<Item = impl PartialEq> {
            player.layers.iter().map(|layer| (&layer.clip, &layer.reference, &layer.mask))
        }
        fn clips(player: &AnimationPlayer) -> impl Iterator<Item = impl PartialEq> {
            player.spaces.iter().flat_map(|space| {
                let is_valid = space.is_valid();
                space.points.iter().map(move |point| (&space.name, is_valid, &point.clip))
            })
        }
        self.player.clip == player.clip
            && names(&self.player).eq(names(player))
            && clips(&self.player).eq(clips(player))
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
