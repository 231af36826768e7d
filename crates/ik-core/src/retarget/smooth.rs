//! Smooths a value over the time of a clip.
//!
//! What the legs ask of the hips changes abruptly as a foot lands, and the hips would jolt.

const SAMPLES_PER_SECOND: f32 = 30.0;
/// The weights of neighbouring samples. They span a fifth of a second, well under one step.
const KERNEL: [f32; 7] = [1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0];
/// A clip loops if its ends differ by less than this fraction of the value's range.
const LOOP_TOLERANCE: f32 = 0.05;

pub(super) struct SmoothCurve {
    values: Vec<f32>,
    steps_per_second: f32,
}

impl SmoothCurve {
    /// Samples `value_at` in at most `max_steps` steps.
    pub fn sample(duration: f32, max_steps: usize, value_at: impl FnMut(f32) -> f32) -> Self {
        let steps = ((duration * SAMPLES_PER_SECOND).round() as usize).min(max_steps).max(1);
        let raw = Vec::from_iter(
            (0..=steps).map(|step| duration * step as f32 / steps as f32).map(value_at),
        );
        let (low, high) = raw
            .iter()
            .fold((raw[0], raw[0]), |(low, high), &value| (value.min(low), value.max(high)));
        let is_loop = (raw[0] - raw[steps]).abs() <= LOOP_TOLERANCE * (high - low);
        let last = steps as isize;
        let at = |step: isize| {
            raw[if is_loop { step.rem_euclid(last) } else { step.clamp(0, last) } as usize]
        };
        let blurred = |step: isize| {
            let around = (step - KERNEL.len() as isize / 2..).map(at);
            KERNEL.iter().zip(around).map(|(weight, value)| weight * value).sum::<f32>()
                / KERNEL.iter().sum::<f32>()
        };
        let steps_per_second = if duration > 0.0 { steps as f32 / duration } else { 0.0 };
        Self { values: (0..=last).map(blurred).collect(), steps_per_second }
    }

    pub fn at(&self, time: f32) -> f32 {
        let place = time * self.steps_per_second;
        let step = (place as usize).min(self.values.len() - 2);
        let (from, to) = (self.values[step], self.values[step + 1]);
        from + (to - from) * (place - step as f32)
    }
}
