//! Cues that fire at given times: clip changes and script events.

use std::sync::Arc;

use hecs::World;
use ik_core::AnimationPlayer;

use crate::format::ClipCue;

/// Cues sorted by time, and how many have fired. Copies in a crowd share the list.
#[derive(Clone)]
pub(crate) struct Schedule<Cue> {
    cues: Arc<[(f64, Cue)]>,
    fired: usize,
}

impl<Cue> Schedule<Cue> {
    pub fn new(cues: Arc<[(f64, Cue)]>) -> Self {
        Self { cues, fired: 0 }
    }

    /// Returns the cues at or before `time` that have not fired yet, and marks them as fired.
    pub fn due(&mut self, time: f64) -> impl Iterator<Item = &Cue> {
        let coming = &self.cues[self.fired..];
        let due = &coming[..coming.partition_point(|&(at, _)| at <= time)];
        self.fired += due.len();
        due.iter().map(|(_, cue)| cue)
    }
}

pub(crate) fn play_due_clips(world: &mut World, time: f64) {
    for (player, clips) in world.query_mut::<(&mut AnimationPlayer, &mut Schedule<ClipCue>)>() {
        clips.due(time).for_each(|cue| player.play_with(cue.clip.clone(), &cue.transition()));
    }
}
