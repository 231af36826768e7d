//! The air that a character's springs and cloth move in.

use crate::reflect::serde_settings;
use crate::solvers::WindParams;

serde_settings! {
    /// Moving air. It blows chains and cloth through their `drag`, as travel at its speed would.
    pub struct Wind {
        /// The mean, in metres per second, in world space.
        velocity: glam::Vec3 = glam::Vec3::new(5.0, 0.0, 0.0),
        /// How far the speed strays from the mean, as a share of it. The direction strays too.
        gusts: f32 = 0.5,
        /// The mean number of gusts per second.
        frequency: f32 = 0.5,
        /// Chooses the pattern of gusts.
        seed: u32 = 0,
    }
}

impl From<&Wind> for WindParams {
    #[inline]
    fn from(&Wind { velocity, gusts, frequency, seed }: &Wind) -> Self {
        // Multiples of the golden ratio spread consecutive seeds evenly.
        let seed = (seed.wrapping_add(1).wrapping_mul(0x9E37_79B9) >> 8) as f32 / (1 << 24) as f32;
        Self { velocity: velocity.into(), gusts, frequency, seed }
    }
}
