//! Finds the part of a jump or a landing that goes with a body which a controller lifts.

use super::keys::Key;
use crate::animation::Clip;
use crate::math::Vec3;

/// Feet within this fraction of a leg's length of their standing height are on the ground.
const GROUNDED_HEIGHT: f32 = 0.06;

/// Indices of the three kinds of clip.
pub(super) const JUMP: usize = 0;
pub(super) const FALL: usize = 1;
pub(super) const LAND: usize = 2;

/// A clip for the air, and the times between which it plays.
#[derive(Clone, Copy, Debug)]
pub(super) struct AirClip {
    /// Its index in the set.
    pub entry: u8,
    pub from: f32,
    pub until: f32,
    looping: bool,
}

impl AirClip {
    /// `standing` has where each ankle is when the body stands.
    pub fn new(
        kind: usize,
        entry: u8,
        clip: &Clip,
        keys: &[Key],
        standing: &[Vec3],
        leg_length: f32,
    ) -> Self {
        if kind == FALL {
            return Self { entry, from: clip.start(), until: clip.loop_end(), looping: true };
        }
        let heights = clearances(keys, standing, leg_length);
        let part = if kind == JUMP { flight(keys, &heights) } else { landing(&heights) };
        let step = clip.loop_length() / (keys.len() - 1) as f32;
        let [from, until] = part.map(|key| (clip.start() + key as f32 * step).min(clip.duration()));
        Self { entry, from, until, looping: false }
    }

    /// The clip time after it has played for some seconds, and its whole loops by then.
    pub fn time_after(self, seconds: f32) -> (f32, i32) {
        let length = self.until - self.from;
        match self.looping && length > 0.0 {
            true => (
                (self.from + seconds % length).min(self.until.next_down()),
                (seconds / length) as i32,
            ),
            false => ((self.from + seconds).min(self.until), 0),
        }
    }
}

/// How far the lowest foot is above where it stands, at each key, in leg lengths.
fn clearances(keys: &[Key], standing: &[Vec3], leg_length: f32) -> Vec<f32> {
    let clearance = |key: &Key| {
        let heights =
            key.feet.iter().zip(standing).map(|(foot, stands)| foot.position.y - stands.y);
        heights.reduce(f32::min).unwrap_or(0.0) / leg_length
    };
    keys.iter().map(clearance).collect()
}

/// The keys from take-off to the last pose in the air. The controller leaves the ground at once, so
/// the crouch before the take-off is left out.
fn flight(keys: &[Key], heights: &[f32]) -> [usize; 2] {
    let last = heights.len() - 1;
    let top = (0..=last).max_by(|&a, &b| heights[a].total_cmp(&heights[b])).unwrap_or(0);
    if heights[top] < GROUNDED_HEIGHT {
        // Its feet stay down, so the take-off is where its hips are highest.
        let top = (0..=last).max_by(|&a, &b| keys[a].hips.y.total_cmp(&keys[b].hips.y));
        return [top.unwrap_or(0); 2];
    }
    let take_off = heights[..top].iter().rposition(|&height| height < GROUNDED_HEIGHT);
    [take_off.unwrap_or(0), if heights[last] < GROUNDED_HEIGHT { top } else { last }]
}

/// The keys from touchdown to the end.
fn landing(heights: &[f32]) -> [usize; 2] {
    let last = heights.len() - 1;
    let in_air = heights.iter().rposition(|&height| height > heights[last] + GROUNDED_HEIGHT);
    [in_air.map_or(0, |key| key + 1), last]
}
