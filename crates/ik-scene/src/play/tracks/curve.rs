use ik_core::Value;

use crate::diagnostics::Location;
use crate::format::{Ease, Track};

/// A validated track. It has no state: the time alone gives the value.
pub(super) struct Curve {
    pub track: Track,
    pub location: Location,
    /// Whether the field takes only whole numbers.
    pub is_count: bool,
}

impl Curve {
    /// Whether it must set its field at `time`, having last run at `before`. A fall changes a
    /// ragdoll's mode, so that field is set only as each key is passed.
    pub fn is_due(&self, before: Option<f64>, time: f64) -> bool {
        let key = |time: f64| {
            let (lap, time) = self.lap_and_time(time);
            (lap, self.track.keys.partition_point(|key| key.time <= time))
        };
        self.track.path != "Ragdoll.mode" || before.is_none_or(|before| key(before) != key(time))
    }

    /// How often it has looped at a time of the scene, and its own time then.
    fn lap_and_time(&self, time: f64) -> (f64, f64) {
        let end = self.track.keys.last().map_or(0.0, |key| key.time);
        if self.track.looping && end > 0.0 {
            ((time / end).floor(), time % end)
        } else {
            (0.0, time)
        }
    }

    pub fn at(&self, time: f64) -> Option<Value> {
        let Track { keys, ease, .. } = &self.track;
        let (_, time) = self.lap_and_time(time);
        let (past, coming) = keys.split_at(keys.partition_point(|key| key.time <= time));
        let (Some(from), Some(to)) = (past.last(), coming.first()) else {
            return past.last().or(coming.first()).map(|key| key.value.clone());
        };
        let fraction = (time - from.time) / (to.time - from.time);
        let fraction = match ease {
            Ease::Linear => fraction,
            Ease::Smooth => fraction * fraction * (3.0 - 2.0 * fraction),
            Ease::Step => 0.0,
        };
        Some(match (&from.value, &to.value) {
            (&Value::Number(from), &Value::Number(to)) => {
                let number = f64::from(from) + (f64::from(to) - f64::from(from)) * fraction;
                Value::Number(if self.is_count { number.round() } else { number } as f32)
            }
            (Value::Vector(from), Value::Vector(to)) => {
                let (from, to) = (from.as_dvec3(), to.as_dvec3());
                Value::Vector((from + (to - from) * fraction).as_vec3())
            }
            (held, _) => held.clone(),
        })
    }
}
