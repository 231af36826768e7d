//! The running state that lives in components, and so must be carried over a reload by hand.
//! The runtime keeps the rest.

use std::mem;

use ik_core::{AnimationLayer, AnimationPlayer, Target};

use crate::format::Component;

/// Gives `new` the running state of `live`, which was last set from `previous`, if from a profile.
pub(super) fn carry_over(new: &mut Component, mut live: Component, previous: Option<&Component>) {
    for (new, live) in new.targets_mut().into_iter().zip(live.targets_mut()) {
        if *new == Target::None && matches!(live, Target::Entity(_) | Target::Bone(..)) {
            *new = mem::take(live);
        }
    }
    match (new, live, previous) {
        (Component::AnimationPlayer(new), Component::AnimationPlayer(live), previous) => {
            let previous = match previous {
                Some(Component::AnimationPlayer(previous)) => previous,
                _ => &AnimationPlayer::new(),
            };
            *new = played_on(live, new, previous);
        }
        (new, mut live, previous) => {
            let was_written = previous
                .cloned()
                .is_some_and(|mut old| old.rest_mut().is_some_and(|rest| rest.is_some()));
            new.fill_rest(live.rest_mut().and_then(|rest| *rest).filter(|_| !was_written));
        }
    }
}

/// A game steers its player all the time, so only what was edited in the profile is taken from it.
fn played_on(
    mut live: AnimationPlayer,
    new: &AnimationPlayer,
    previous: &AnimationPlayer,
) -> AnimationPlayer {
    if new.clip != previous.clip && new.clip != live.clip {
        (live.clip, live.time) = (new.clip.clone(), new.time);
    }
    take_edit(&mut live.speed, &new.speed, &previous.speed);
    take_edit(&mut live.looping, &new.looping, &previous.looping);
    take_edit(&mut live.root_motion, &new.root_motion, &previous.root_motion);
    if new.layers != previous.layers {
        let mut playing = mem::take(&mut live.layers);
        live.layers.extend(new.layers.iter().map(|layer| {
            let same_clip = |old: &mut AnimationLayer| old.clip == layer.clip;
            let time = playing.extract_if(.., same_clip).next().map_or(layer.time, |old| old.time);
            layer.clone().time(time)
        }));
    }
    live
}

fn take_edit<T: Clone + PartialEq>(live: &mut T, new: &T, previous: &T) {
    if new != previous {
        live.clone_from(new);
    }
}
