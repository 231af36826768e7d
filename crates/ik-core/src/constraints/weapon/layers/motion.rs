use glam::Vec3;

use super::count_since;
use crate::constraints::weapon::{WeaponLayer, WeaponView};
use crate::math::smoothstep;
use crate::query::Name;
use crate::reflect::serde_settings;

layer! {
    /// Plays keyed offsets once each, on top of one another.
    pub struct Motion {
        /// What it can play. To start with, `Equip` and `Land`.
        list: Vec<KeyedMotion> as impl Into<Vec<KeyedMotion>> = vec![equip(), land()],
    }
    elbow_weight = 0.7
}

serde_settings! {
    /// One of the offsets that [`Motion`] plays.
    pub struct KeyedMotion {
        /// What a script calls it.
        name: Name as impl Into<Name> = Name::default(),
        /// In order of time, and eased from each to the next. It starts from no offset, and the
        /// last should have none.
        keys: Vec<MotionKey> as impl Into<Vec<MotionKey>> = Vec::new(),
        /// Add 1 to play it from the start.
        plays: u32 = 0,
        /// It also plays when the weapon is swapped.
        on_equip: bool = false,
    }
}

serde_settings! {
    /// The weapon's offset at one time, in the camera's axes.
    pub struct MotionKey {
        /// In seconds.
        time: f32 = 0.0,
        /// In metres.
        position: Vec3 = Vec3::ZERO,
        /// In Euler degrees.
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
    /// The position and the rotation, until it is over.
    fn at(&self, time: f32) -> Option<(Vec3, Vec3)> {
        let (next, start) = (self.keys.iter().position(|key| key.time > time)?, MotionKey::new());
        let (from, to) = (self.keys[..next].last().unwrap_or(&start), &self.keys[next]);
        let share = smoothstep((time - from.time) / (to.time - from.time));
        let between = |from: Vec3, to: Vec3| from + (to - from) * share;
        Some((between(from.position, to.position), between(from.rotation, to.rotation)))
    }
}

impl WeaponLayer for Motion {
    /// For each, its count, whether it is playing, and its time.
    fn state_len(&self) -> usize {
        3 * self.list.len()
    }

    fn update(&self, rig: &mut WeaponView) {
        let (dt, is_first_frame, is_swapped) = (rig.dt(), rig.is_first_frame(), rig.is_swapped());
        let (mut metres, mut degrees) = (Vec3::ZERO, Vec3::ZERO);
        for (motion, [counted, playing, time]) in
            self.list.iter().zip(rig.state().as_chunks_mut().0)
        {
            if count_since(counted, motion.plays, is_first_frame) > 0
                || (motion.on_equip && is_swapped)
            {
                (*playing, *time) = (1.0, 0.0);
            }
            *time += dt * *playing;
            match motion.at(*time).filter(|_| *playing > 0.0) {
                Some((position, rotation)) => {
                    (metres, degrees) = (metres + position, degrees + rotation)
                }
                None => *playing = 0.0,
            }
        }
        rig.offset_master(metres, degrees);
    }
}
