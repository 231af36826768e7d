use ik_core::Value;

use crate::diagnostics::Place;
use crate::format::{Ease, Track};

/// A track that has been tried. It has no state: the time alone gives the value.
pub(super) struct Curve {
    pub track: Track,
    pub place: Place,
    /// Whether the field takes only whole numbers.
    pub is_count: bool,
}

impl Curve {
    pub fn at(&self, time: f64) -> Option<Value> {
        let Track { keys, looping, ease, .. } = &self.track;
        let end = keys.last()?.time;
        let time = if *looping && end > 0.0 { time % end } else { time };
        let (past, coming) = keys.split_at(keys.partition_point(|key| key.time <= time));
        let (Some(from), Some(to)) = (past.last(), coming.first()) else {
            return past.last().or(coming.first()).map(|key| key.value.clone());
        };
        let share = (time - from.time) / (to.time - from.time);
        let share = match ease {
            Ease::Linear => share,
            Ease::Smooth => share * share * (3.0 - 2.0 * share),
            Ease::Step => 0.0,
        };
        Some(match (&from.value, &to.value) {
            (&Value::Number(from), &Value::Number(to)) => {
                let number = f64::from(from) + (f64::from(to) - f64::from(from)) * share;
                Value::Number(if self.is_count { number.round() } else { number } as f32)
            }
            (Value::Vector(from), Value::Vector(to)) => {
                let (from, to) = (from.as_dvec3(), to.as_dvec3());
                Value::Vector((from + (to - from) * share).as_vec3())
            }
            (held, _) => held.clone(),
        })
    }
}
