//! Levels of detail by distance.

use super::Lod;
use crate::reflect::serde_settings;

/// A character loses detail this much further out than it regains it, so that it does not flicker.
const HYSTERESIS: f32 = 1.1;

serde_settings! {
    /// On a camera's entity: how near a character with a [`Lod`] must be to keep each detail.
    pub struct LodViewpoint {
        /// Within this many metres it is solved in every frame. Each doubling of the distance doubles
        /// the frames between solves.
        every_frame: f32 = 20.0,
        /// The most frames from one solve to the next.
        max_every: u32 = 8,
        /// Its fingers play within this many metres.
        fingers: f32 = 15.0,
        /// Its feet lock within this many metres.
        planted_feet: f32 = 20.0,
        /// Its springs and cloth swing within this many metres.
        springs: f32 = 30.0,
        /// Its feet find the ground within this many metres.
        rays: f32 = 60.0,
    }
}

impl Lod {
    /// Gives it the most detail that any of these viewpoints asks for, each from its distance in metres.
    /// `phase`, `asleep` and `fade` stay as they are.
    #[inline]
    pub fn set_by_distance<'a>(
        &mut self,
        viewpoints: impl IntoIterator<Item = (&'a LodViewpoint, f32)>,
    ) {
        let before = self.clone();
        for (index, (viewpoint, distance)) in viewpoints.into_iter().enumerate() {
            let is_within =
                |range: f32, was: bool| distance < range * if was { HYSTERESIS } else { 1.0 };
            let mut every = 1;
            while every < viewpoint.max_every
                && !is_within(viewpoint.every_frame * every as f32, before.every <= every)
            {
                every = every.saturating_mul(2).min(viewpoint.max_every);
            }
            let is_later = index > 0;
            self.every = if is_later { self.every.min(every) } else { every };
            self.fingers =
                (is_later && self.fingers) || is_within(viewpoint.fingers, before.fingers);
            self.planted_feet = (is_later && self.planted_feet)
                || is_within(viewpoint.planted_feet, before.planted_feet);
            self.springs =
                (is_later && self.springs) || is_within(viewpoint.springs, before.springs);
            self.rays = (is_later && self.rays) || is_within(viewpoint.rays, before.rays);
        }
    }
}
