use std::sync::Arc;

use glam::Vec3;
use ik_core::{Transform, euler_degrees};

use crate::format::{Key, Keyframes};

/// [`Keyframes`], split into channels. It has no state: the time alone gives the pose.
#[derive(Clone)]
pub(crate) struct KeyedPath {
    positions: Channel,
    /// Euler degrees, which are interpolated as written: 0 to 720 is two turns.
    rotations: Channel,
    period: Option<f64>,
    offset: Vec3,
}

/// The times and values of the keys that have one channel. Copies in a crowd share them.
#[derive(Clone)]
struct Channel(Arc<[(f64, Vec3)]>);

impl KeyedPath {
    pub fn new(Keyframes { keys, looping }: &Keyframes) -> Self {
        let channel = |value: fn(&Key) -> Option<Vec3>| {
            Channel(keys.iter().filter_map(|key| Some((key.time, value(key)?))).collect())
        };
        Self {
            positions: channel(|key| key.position),
            rotations: channel(|key| key.rotation),
            period: keys.last().map(|key| key.time).filter(|&end| *looping && end > 0.0),
            offset: Vec3::ZERO,
        }
    }

    /// The same path with `offset` added to its positions, for a copy in a crowd.
    pub fn shifted(&self, offset: Vec3) -> Self {
        Self { offset: self.offset + offset, ..self.clone() }
    }

    pub fn apply(&self, transform: &mut Transform, time: f64) {
        let time = self.period.map_or(time, |period| time % period);
        if let Some(position) = self.positions.at(time) {
            transform.translation = position + self.offset;
        }
        if let Some(angles) = self.rotations.at(time) {
            transform.rotation = euler_degrees(angles);
        }
    }
}

impl Channel {
    fn at(&self, time: f64) -> Option<Vec3> {
        let (past, coming) = self.0.split_at(self.0.partition_point(|&(at, _)| at <= time));
        match (past.last(), coming.first()) {
            (Some(&(start, from)), Some(&(end, to))) => {
                let fraction = (time - start) / (end - start);
                Some(from.as_dvec3().lerp(to.as_dvec3(), fraction).as_vec3())
            }
            (last, first) => last.or(first).map(|&(_, value)| value),
        }
    }
}
