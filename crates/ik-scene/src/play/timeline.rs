//! Things that happen at given times.

use std::sync::Arc;

use hecs::World;
use ik_core::AnimationPlayer;

use crate::format::ClipCue;

/// Cues in the order of their times, and how many have been given. Copies in a crowd share the list.
#[derive(Clone)]
pub(crate) struct Schedule<Cue> {
    cues: Arc<[(f64, Cue)]>,
    given: usize,
}

impl<Cue> Schedule<Cue> {
    pub fn new(cues: Arc<[(f64, Cue)]>) -> Self {
        Self { cues, given: 0 }
    }

    /// Those at or before `time` that have not been given yet.
    pub fn due(&mut self, time: f64) -> impl Iterator<Item = &Cue> {
        let coming = &self.cues[self.given..];
        let due = &coming[..coming.partition_point(|&(at, _)| at <= time)];
        self.given += due.len();
        due.iter().map(|(_, cue)| cue)
    }
}

pub(crate) fn play_due_clips(world: &mut World, time: f64) {
    for (player, clips) in world.query_mut::<(&mut AnimationPlayer, &mut Schedule<ClipCue>)>() {
        clips.due(time).for_each(|cue| player.play(cue.clip.clone(), cue.fade));
    }
}
