//! Merges a profile's components with a game's changes to them. State that is not in a component is
//! kept by the runtime.

use std::mem;

use ik_core::{AnimationLayer, AnimationPlayer, Fields, Target};

use crate::format::Component;

/// The profile's component as a replacement for the game's own. It keeps the game's entity targets,
/// `rest` rotation and playback progress.
pub(super) fn replacement_for(mut live: Component, mut new: Component) -> Component {
    if let Component::AnimationPlayer(_) = new {
        return edited(live, &Component::AnimationPlayer(AnimationPlayer::new()), &new);
    }
    for (new, live) in new.targets_mut().into_iter().zip(live.targets_mut()) {
        if *new == Target::None && matches!(live, Target::Entity(_) | Target::Bone(..)) {
            *new = mem::take(live);
        }
    }
    new.fill_rest(live.rest());
    new
}

/// The live component, with only the fields that differ from `before` to `after` changed.
pub(super) fn edited(mut live: Component, before: &Component, after: &Component) -> Component {
    use Component::AnimationPlayer as Player;
    match (&mut live, before, after) {
        (Player(live), Player(before), Player(after)) => merge_player(live, before, after),
        (live, ..) => live.take_edits(before, after),
    }
    live
}

/// Merges a player's edits. A written `time` is a start time, so it applies only to a clip that was
/// not already playing.
fn merge_player(live: &mut AnimationPlayer, before: &AnimationPlayer, after: &AnimationPlayer) {
    let clip = live.clip.clone();
    let time = live.time;
    let mut playing = live.layers.clone();
    live.take_edits(before, after);
    live.time = if live.clip == clip { time } else { after.time };
    for layer in &mut live.layers {
        let same_clip = |other: &AnimationLayer| other.clip == layer.clip;
        let old = playing.extract_if(.., |old| same_clip(old)).next();
        let start = after.layers.iter().find(|written| same_clip(written));
        layer.time = old.as_ref().or(start).map_or(layer.time, |source| source.time);
    }
}
