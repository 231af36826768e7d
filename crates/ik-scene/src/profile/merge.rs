//! Merges a profile's components with a game's changes to them. State that is not in a component is
//! kept by the runtime.

use std::mem;

use ik_core::{AnimationLayer, AnimationPlayer, Fields, Target};

use crate::format::Component;

/// The profile's component as a replacement for the game's own. It keeps the game's entity targets,
/// `rest` rotation and playback progress.
pub(super) fn replacement_for(mut live: Component, mut new: Component) -> Component {
    if let Component::AnimationPlayer(_) = new {
        return merge_edits(live, &Component::AnimationPlayer(AnimationPlayer::new()), &new);
    }
    for (new, live) in new.targets_mut().into_iter().zip(live.targets_mut()) {
        if *new == Target::None && matches!(live, Target::Entity(_) | Target::Bone(..)) {
            *new = mem::take(live);
        }
    }
    new.fill_rest(live.rest());
    new
}

/// Copies into `live` each field of `new` that differs from `old`, and leaves the others alone.
pub(super) fn merge_edits(mut live: Component, old: &Component, new: &Component) -> Component {
    use Component::AnimationPlayer as Player;
    match (&mut live, old, new) {
        (Player(live), Player(old), Player(new)) => merge_player(live, old, new),
        (live, ..) => live.take_edits(old, new),
    }
    live
}

/// Merges a player's edits. A written `time` is a start time, so it applies only to a clip that was
/// not already playing.
fn merge_player(live: &mut AnimationPlayer, old: &AnimationPlayer, new: &AnimationPlayer) {
    let playing_clip = live.clip.clone();
    let playing_time = live.time;
    let mut playing_layers = live.layers.clone();
    live.take_edits(old, new);
    live.time = if live.clip == playing_clip { playing_time } else { new.time };
    for layer in &mut live.layers {
        let same_clip = |other: &AnimationLayer| other.clip == layer.clip;
        let playing = playing_layers.extract_if(.., |other| same_clip(other)).next();
        let start = new.layers.iter().find(|other| same_clip(other));
        layer.time = playing.as_ref().or(start).map_or(layer.time, |source| source.time);
    }
}
