//! Cuts a node's keys to the range of a take.

use ik_core::Interpolation::Linear;
use ik_core::{Track, Transform};
use ufbx::{AnimStack, BakedAnim, BakedNode, Node};

use crate::Cause;
use crate::convert::{rotation, transform, vector};
use crate::limits::Budget;

/// The rate at which curves are sampled between keys that are far apart.
pub(crate) const SAMPLES_PER_SECOND: f64 = 60.0;

/// The part of the file's timeline that a take plays, in seconds.
pub(crate) struct Span {
    start: f64,
    end: f64,
}

impl Span {
    /// The range that the take states, or else that of its keys.
    pub fn of(baked: &BakedAnim) -> Self {
        if baked.playback_duration > 0.0 {
            Self { start: baked.playback_time_begin, end: baked.playback_time_end }
        } else {
            Self { start: baked.key_time_min, end: baked.key_time_max }
        }
    }

    pub fn duration(&self) -> f64 {
        self.end - self.start
    }

    pub fn tracks(&self, node: usize, baked: &BakedNode) -> [Track; 3] {
        let vectors = |keys: &[ufbx::BakedVec3]| {
            let (times, values) = self.cut(keys.iter().map(|key| (key.time, key.value)), |time| {
                ufbx::evaluate_baked_vec3(keys, time)
            });
            (times, Vec::from_iter(values.into_iter().map(|value| vector(value).as_vec3())))
        };
        let (translation_times, translations) = vectors(&baked.translation_keys);
        let (scale_times, scales) = vectors(&baked.scale_keys);
        let keys = &baked.rotation_keys;
        let (times, rotations) = self.cut(keys.iter().map(|key| (key.time, key.value)), |time| {
            ufbx::evaluate_baked_quat(keys, time)
        });
        let rotations = Vec::from_iter(rotations.into_iter().map(rotation));
        [
            Track::translation(node, Linear, translation_times, &translations),
            Track::rotation(node, Linear, times, &rotations),
            Track::scale(node, Linear, scale_times, &scales),
        ]
    }

    /// Evaluates a node at even steps, in place of its baked keys.
    pub fn sampled_tracks(
        &self,
        index: usize,
        node: &Node,
        take: &AnimStack,
        budget: &mut Budget,
    ) -> Result<[Track; 3], Cause> {
        let duration = self.duration();
        let steps = (duration * SAMPLES_PER_SECOND).round().max(1.0);
        budget.spend(steps as usize, 2 * size_of::<Transform>())?;
        let times = (0..=steps as usize).map(|step| duration * step as f64 / steps);
        let local =
            |time| transform(&ufbx::evaluate_transform(&take.anim, node, self.start + time));
        let keys = Vec::from_iter(times.clone().map(local));
        let times = Vec::from_iter(times.map(|time| time as f32));
        let (translations, rotations, scales): (Vec<_>, Vec<_>, Vec<_>) =
            keys.iter().map(|key| (key.translation, key.rotation, key.scale)).collect();
        Ok([
            Track::translation(index, Linear, times.clone(), &translations),
            Track::rotation(index, Linear, times.clone(), &rotations),
            Track::scale(index, Linear, times, &scales),
        ])
    }

    /// The keys within the span, and one at each of its ends, with times from its start.
    fn cut<T>(
        &self,
        keys: impl Iterator<Item = (f64, T)>,
        value_at: impl Fn(f64) -> T,
    ) -> (Vec<f32>, Vec<T>) {
        let inner = keys.filter(|&(time, _)| self.start < time && time <= self.end);
        let [first, last] = [self.start, self.end].map(|time| (time, value_at(time)));
        let mut keys = Vec::from_iter([first].into_iter().chain(inner));
        if keys.last().is_some_and(|&(time, _)| time < self.end) {
            keys.push(last);
        }
        keys.into_iter().map(|(time, value)| ((time - self.start) as f32, value)).unzip()
    }
}
