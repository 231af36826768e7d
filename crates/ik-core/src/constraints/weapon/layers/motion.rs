//! Keyframed one-shot motions of the weapon, such as equipping and landing.

use glam::Vec3;

use super::count_since;
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::smoothstep;
use crate::query::Name;
use crate::reflect::serde_settings;

layer! {
    /// Plays keyframed offsets of the weapon. Each plays once when triggered, and they add
    /// together.
    pub struct Motion {
        /// The motions that can be played. Defaults to `Equip` and `Land`.
        list: Vec<KeyedMotion> as impl Into<Vec<KeyedMotion>> = vec![equip(), land()],
    }
    elbow_weight = 0.7
}

serde_settings! {
    /// A keyframed offset that [`Motion`] plays.
    pub struct KeyedMotion {
        /// The name by which scripts refer to the motion.
        name: Name as impl Into<Name> = Name::default(),
        /// The keyframes in order of time, with easing between them. The motion starts from a zero
        /// offset, and the last key should be zero too.
        keys: Vec<MotionKey> as impl Into<Vec<MotionKey>> = Vec::new(),
        /// A counter: add 1 to play the motion from the start.
        plays: u32 = 0,
        /// Whether the motion also plays when the weapon is swapped.
        on_equip: bool = false,
    }
}

serde_settings! {
    /// The weapon's offset at one time, in the camera's axes.
    pub struct MotionKey {
        /// Time from the start of the motion, in seconds.
        time: f32 = 0.0,
        /// The translation, in metres.
        position: Vec3 = Vec3::ZERO,
        /// The rotation, as Euler angles in degrees.
        rotation: Vec3 = Vec3::ZERO,
    }
}

fn dip(time: f32, metres: f32, degrees: f32) -> MotionKey {
    MotionKey { time, position: Vec3::NEG_Y * metres, rotation: Vec3::X * degrees }
}

fn equip() -> KeyedMotion {
    KeyedMotion::new().name("Equip").on_equip(true).keys([dip(0.0, 0.08, 25.0), dip(0.4, 0.0, 0.0)])
}

fn land() -> KeyedMotion {
    KeyedMotion::new().name("Land").keys([
        dip(0.1, 0.035, 4.0),
        dip(0.3, -0.006, -1.0),
        dip(0.45, 0.0, 0.0),
    ])
}

impl KeyedMotion {
    /// The translation and rotation at `time`, or `None` after the last key.
    fn at(&self, time: f32) -> Option<(Vec3, Vec3)> {
        let next = self.keys.iter().position(|key| key.time > time)?;
        let start = MotionKey::new();
        let (from, to) = (self.keys[..next].last().unwrap_or(&start), &self.keys[next]);
        let fraction = smoothstep((time - from.time) / (to.time - from.time));
        let lerp = |from: Vec3, to: Vec3| from + (to - from) * fraction;
        Some((lerp(from.position, to.position), lerp(from.rotation, to.rotation)))
    }
}

impl WeaponLayer for Motion {
    /// For each motion, the state holds its last `plays` count, whether it is playing, and its
    /// time.
    fn state_len(&self) -> usize {
        3 * self.list.len()
    }

    fn update(&self, rig: &mut WeaponView) {
        let dt = rig.dt();
        let is_first_frame = rig.is_first_frame();
        let is_swapped = rig.is_swapped();
        let (mut metres, mut degrees) = (Vec3::ZERO, Vec3::ZERO);
        let (states, _) = rig.state().as_chunks_mut();
        for (motion, [last_count, playing, time]) in self.list.iter().zip(states) {
            let new_plays = count_since(last_count, motion.plays, is_first_frame);
            if new_plays > 0 || (motion.on_equip && is_swapped) {
                *playing = 1.0;
                *time = 0.0;
            }
            *time += dt * *playing;
            match motion.at(*time).filter(|_| *playing > 0.0) {
                Some((position, rotation)) => {
                    metres += position;
                    degrees += rotation;
                }
                None => *playing = 0.0,
            }
        }
        rig.offset_master(metres, degrees);
    }
}
