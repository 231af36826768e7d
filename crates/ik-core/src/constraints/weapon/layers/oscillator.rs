//! A damped harmonic oscillator in closed form, so that one long step gives the same result as many
//! short ones.

/// The matrix that advances a spring's offset and velocity by one time step.
#[derive(Clone, Copy)]
pub(super) struct SpringStep {
    rows: [[f32; 2]; 2],
}

impl SpringStep {
    /// `omega` is the natural frequency in radians per second. `damping` is the damping ratio: 1
    /// for no overshoot, and less for some.
    pub fn new(omega: f32, damping: f32, seconds: f32) -> Self {
        let omega = omega.clamp(0.01, 1e4);
        let damping = damping.clamp(0.01, 1.0);
        let decay = omega * damping;
        let damped_omega = omega * (1.0 - damping * damping).sqrt();
        let (sin, cos) = libm::sincosf(damped_omega * seconds);
        let fade = libm::expf(-decay * seconds);
        let sin = fade * if damped_omega > 0.0 { sin / damped_omega } else { seconds };
        let cos = fade * cos;
        Self { rows: [[cos + decay * sin, sin], [-omega * omega * sin, cos - decay * sin]] }
    }

    /// Advances a spring's value and velocity toward a constant `target`.
    pub fn advance(self, spring: &mut [f32; 2], target: f32) {
        let [value, velocity] = *spring;
        let [offset, velocity] = self
            .rows
            .map(|[by_offset, by_velocity]| by_offset * (value - target) + by_velocity * velocity);
        // Snap to rest before reaching denormal numbers, which are slow.
        *spring = if offset.abs() + velocity.abs() < 1e-9 {
            [target, 0.0]
        } else {
            [target + offset, velocity]
        };
    }
}
