//! Settings that apply to a whole character.

use crate::reflect::serde_settings;

serde_settings! {
    /// Multipliers for all of one character's constraints at once.
    pub struct CharacterSettings {
        /// Multiplies every constraint's weight, but a `Locomotion`'s or a `Ragdoll`'s.
        weight: f32 = 1.0,
        /// A further multiplier for the weight of every `SpringBones` and `BoneCloth`.
        spring_weight: f32 = 1.0,
        /// Multiplies every length in the constraints' settings, and gravity: 3 for a giant.
        length_scale: f32 = 1.0,
    }
}
