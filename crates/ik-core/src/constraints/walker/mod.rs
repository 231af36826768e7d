//! Legs that find their own footing under a body that something else moves.
//!
//! Apart from the final bend of each leg, all of it works in world space, with +Y up.

mod bind;
mod body;
mod build;
mod foothold;
mod gait;
mod leg;
mod solve;
mod swing;
mod travel;

use glam::Vec3;

use crate::math::one_minus_exp;
use crate::query::{Name, Target};
use crate::reflect::serde_settings;

serde_settings! {
    /// Walks a creature of two legs or more, with no clips. It goes on the character's root, and
    /// only watches that move.
    ///
    /// Whatever is left empty is worked out from the pose that the legs have when it starts.
    pub struct Walker {
        /// The bone that rides above the feet, and tilts with them. Empty moves none.
        body: Name as impl Into<Name> = "Body".into(),
        /// At least two.
        legs: Vec<WalkerLeg> = Vec::new(),
        /// A foot steps once its next foothold is this many metres away. Empty is half a leg, or
        /// as much less as the legs' reach asks.
        stride: Option<f32> as impl Into<Option<f32>> = None,
        /// Metres that a foot rises above the highest ground on its way. Empty is 0.15 legs.
        step_height: Option<f32> as impl Into<Option<f32>> = None,
        /// Seconds that a foot is in the air. Empty follows from the speed.
        swing_time: Option<f32> as impl Into<Option<f32>> = None,
        /// Multiplies how far each foot's neutral place lies from the middle of them all.
        spread: f32 = 1.0,
        /// How many groups take turns at speed. Empty is two: diagonal pairs, or tripods.
        groups: Option<u32> as impl Into<Option<u32>> = None,
        /// Under this many leg lengths a second, it goes back to one foot at a time.
        slow_speed: f32 = 0.25,
        /// Over this many, it starts to move whole groups.
        fast_speed: f32 = 0.4,
        /// Metres from the feet up to `body`. Empty is as animated.
        body_height: Option<f32> as impl Into<Option<f32>> = None,
        /// The most degrees that the body pitches and rolls with the ground. On two legs it stays upright.
        max_tilt: f32 = 35.0,
        /// How much of each foot's arc the body follows, which makes it bob and sway.
        sway: f32 = 0.15,
        /// The body closes its gap by 1 − exp(−smoothing·dt). 0 is instant.
        smoothing: f32 = 10.0,
        /// Metres above the ground that it expects where each ray starts. Empty is 0.6 legs.
        ray_height: Option<f32> as impl Into<Option<f32>> = None,
        /// Metres below that where it ends. Empty is half a leg.
        ray_depth: Option<f32> as impl Into<Option<f32>> = None,
        /// Degrees that each ray leans from straight down, toward where the foot is going.
        ray_slant: f32 = 0.0,
        /// The world height of the flat ground that is used where there is no physics at all.
        fallback_ground_height: f32 = 0.0,
        /// A jump of the root by more metres than this in one frame puts every foot in its place.
        teleport_distance: f32 = 1.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// One leg of a [`Walker`]. The values that are left empty are the walker's.
    pub struct WalkerLeg {
        /// The joint that is put on the ground.
        foot: Name as impl Into<Name> = Name::default(),
        /// The first bone of a longer leg. Empty is the foot's grandparent.
        root: Name as impl Into<Name> = Name::default(),
        /// What the knee points toward. It beats `pole_direction`.
        pole_target: Target as impl Into<Target> = Target::None,
        /// Where the knee points, in the space of the first bone's parent. Zero is as at rest.
        pole_direction: Vec3 = Vec3::ZERO,
        /// Where the foot stands at rest, in the walker's own space.
        neutral: Option<Vec3> as impl Into<Option<Vec3>> = None,
        /// In metres.
        stride: Option<f32> as impl Into<Option<f32>> = None,
        /// In metres.
        step_height: Option<f32> as impl Into<Option<f32>> = None,
        /// In seconds.
        swing_time: Option<f32> as impl Into<Option<f32>> = None,
        /// Legs of the same number step together at speed.
        group: Option<u32> as impl Into<Option<u32>> = None,
    }
}

impl Walker {
    /// Adds to [`legs`](#structfield.legs). A name is the foot of a leg of two bones.
    #[must_use]
    pub fn leg(mut self, leg: impl Into<WalkerLeg>) -> Self {
        self.legs.push(leg.into());
        self
    }

    /// The share of its gap that the body closes in that time.
    fn closing(&self, seconds: f32) -> f32 {
        if self.smoothing > 0.0 { one_minus_exp(self.smoothing.min(1e9) * seconds) } else { 1.0 }
    }

    /// A sum that is finite if every number is usable.
    fn check(&self) -> f32 {
        let squares = |numbers: &[Option<f32>]| {
            numbers.iter().flatten().map(|number| number * number).sum::<f32>()
        };
        let of_leg = |leg: &WalkerLeg| {
            squares(&[leg.stride, leg.step_height, leg.swing_time])
                + leg.pole_direction.length_squared()
                + leg.neutral.map_or(0.0, Vec3::length_squared)
        };
        // An infinite limit is no limit.
        let limits = [
            self.slow_speed,
            self.fast_speed,
            self.max_tilt,
            self.smoothing,
            self.teleport_distance,
        ];
        squares(&[
            self.stride,
            self.step_height,
            self.swing_time,
            self.body_height,
            self.ray_height,
            self.ray_depth,
        ]) + squares(
            &[self.spread, self.sway, self.ray_slant, self.fallback_ground_height].map(Some),
        ) + limits.iter().map(|limit| limit.clamp(0.0, 1.0)).sum::<f32>()
            + self.legs.iter().map(of_leg).sum::<f32>()
    }
}

impl From<&str> for WalkerLeg {
    fn from(foot: &str) -> Self {
        Self::new().foot(foot)
    }
}
