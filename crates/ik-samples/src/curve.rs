//! Curves over a cycle, whose phase runs from 0 to 1.

use crate::trig::cos;

/// A cosine.
#[derive(Clone, Copy)]
pub struct Wave {
    mean: f32,
    amplitude: f32,
    peak: f32,
    repeats: f32,
}

impl Wave {
    /// Reaches `mean + amplitude` once in a cycle, at the phase `peak`.
    pub const fn once(mean: f32, amplitude: f32, peak: f32) -> Self {
        Self { mean, amplitude, peak, repeats: 1.0 }
    }

    /// Reaches `mean + amplitude` at `peak`, and again half a cycle later.
    pub const fn twice(mean: f32, amplitude: f32, peak: f32) -> Self {
        Self { mean, amplitude, peak, repeats: 2.0 }
    }

    pub fn at(self, phase: f32) -> f32 {
        self.mean + self.amplitude * cos(360.0 * self.repeats * (phase - self.peak))
    }
}

/// A phase, and the value there.
pub type Key = (f32, f32);

/// The cubic spline through two or more `keys`, with the given slopes at its ends.
///
/// Inner slopes are harmonic means (Fritsch and Butland), so a peak falls on its key and the
/// curve between equal keys is flat.
pub fn spline(keys: &[Key], end_slopes: [f32; 2], phase: f32) -> f32 {
    let last = keys.len() - 1;
    let chord = |key: usize| chord_slope(keys, key);
    let slope = |key: usize| match key {
        0 => end_slopes[0],
        _ if key == last => end_slopes[1],
        _ if chord(key - 1) * chord(key) <= 0.0 => 0.0,
        _ => 2.0 / (1.0 / chord(key - 1) + 1.0 / chord(key)),
    };
    let key = keys[1..last].partition_point(|&(start, _)| start <= phase);
    let (start, from) = keys[key];
    let (end, to) = keys[key + 1];
    let t = (phase - start) / (end - start);
    let tangents = (slope(key) * (1.0 - t) - slope(key + 1) * t) * (end - start) * t * (1.0 - t);
    from + (to - from) * smoothstep(t) + tangents
}

/// The slope of the straight line from the key at `index` to the next.
pub fn chord_slope(keys: &[Key], index: usize) -> f32 {
    let (start, from) = keys[index];
    let (end, to) = keys[index + 1];
    (to - from) / (end - start)
}

/// Eases from 0 to 1 as `t` does, and holds outside that.
pub fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
