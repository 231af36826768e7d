//! A player as bytes, in this release's form and in earlier ones.

use super::transition::MAX_FADES;
use super::{AnimationPlayer, Fade, OutgoingClip};
use crate::animation::playback::Playback;
use crate::animation::{AnimationLayer, BoneMask, ClipRef, LayerBlend, RootMotion};
use crate::reflect::{BadState, Record, read_versioned, record, take, write_versioned};

/// The version of a saved player. Raise it with any change to what is recorded, and have
/// [`AnimationPlayer::restore`] read the older form too.
const STATE_VERSION: u8 = 2;

record!(AnimationPlayer {
    clip, speed, time, looping, root_motion, layers, root_height, spaces, clock, fade_in, outgoing,
    overridden
} where |player| player.outgoing.len() <= MAX_FADES);

impl AnimationPlayer {
    /// Appends the player's whole state to `out`, as bytes that later releases can read.
    pub fn save(&self, out: &mut Vec<u8>) {
        write_versioned(STATE_VERSION, out, |out| Record::save(self, out));
    }

    /// Restores what [`save`](Self::save) wrote. If the bytes are invalid, the player is reset to
    /// its default.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), BadState> {
        let read = |version, from: &mut &[u8]| match version {
            1 => take::<PlayerV1>(from).map(|old| old.migrate(self)),
            _ => self.load(from),
        };
        read_versioned(STATE_VERSION, saved, read).inspect_err(|_| *self = Self::default())
    }
}

#[derive(Default)]
struct PlayerV1 {
    clip: ClipRef,
    speed: f32,
    time: f32,
    looping: bool,
    root_motion: RootMotion,
    layers: Vec<LayerV1>,
    index_hint: usize,
    fade_in: [f32; 2],
    outgoing: Vec<OutgoingV1>,
}

#[derive(Default)]
struct LayerV1 {
    clip: ClipRef,
    weight: f32,
    speed: f32,
    time: f32,
    looping: bool,
    mask: BoneMask,
    blend: LayerBlend,
}

#[derive(Default)]
struct OutgoingV1 {
    clip: ClipRef,
    index_hint: usize,
    time: f32,
    speed: f32,
    looping: bool,
    fade_in: [f32; 2],
}

record!(PlayerV1 {
    clip, speed, time, looping, root_motion, layers, index_hint, fade_in, outgoing
} where |player| player.outgoing.len() <= MAX_FADES);
record!(LayerV1 { clip, weight, speed, time, looping, mask, blend });
record!(OutgoingV1 { clip, index_hint, time, speed, looping, fade_in });

impl PlayerV1 {
    /// Overwrites `player`, but for the settings that this version did not have.
    fn migrate(self, player: &mut AnimationPlayer) {
        let fade = |[elapsed, duration]: [f32; 2], number| Fade {
            elapsed,
            duration,
            number,
            ..Fade::default()
        };
        let layer = |LayerV1 { clip, weight, speed, time, looping, mask, blend }| {
            let layer = AnimationLayer::new().clip(clip).weight(weight).speed(speed).time(time);
            layer.looping(looping).mask(mask).blend(blend)
        };
        let outgoing = |(OutgoingV1 { clip, time, speed, looping, fade_in, .. }, number)| {
            let playback = Playback { time, speed, looping, ..Playback::default() };
            OutgoingClip { clip, playback, fade_in: fade(fade_in, number) }
        };
        let Self { clip, speed, time, looping, root_motion, .. } = self;
        (player.clip, player.root_motion, player.overridden) = (clip, root_motion, None);
        player.set_playback(Playback { time, speed, looping, ..Playback::default() });
        player.layers = self.layers.into_iter().map(layer).collect();
        player.fade_in = fade(self.fade_in, self.outgoing.len() as u8);
        player.outgoing = self.outgoing.into_iter().zip(0..).map(outgoing).collect();
    }
}
