//! A damped spring in closed form, so that one long step lands where many short ones do.

/// What a span of time does to any spring of one stiffness.
#[derive(Clone, Copy)]
pub(super) struct Span([[f32; 2]; 2]);

impl Span {
    /// `omega` is in radians a second. `damping` is 1 for no overshoot, and less for some.
    pub fn new(omega: f32, damping: f32, seconds: f32) -> Self {
        let (omega, damping) = (omega.clamp(0.01, 1e4), damping.clamp(0.01, 1.0));
        let (decay, ringing) = (omega * damping, omega * (1.0 - damping * damping).sqrt());
        let (sin, cos) = libm::sincosf(ringing * seconds);
        let fade = libm::expf(-decay * seconds);
        let (sin, cos) = (fade * if ringing > 0.0 { sin / ringing } else { seconds }, fade * cos);
        Self([[cos + decay * sin, sin], [-omega * omega * sin, cos - decay * sin]])
    }

    /// Moves a place and its speed on, toward a goal that holds still.
    pub fn advance(self, spring: &mut [f32; 2], goal: f32) {
        let [gap, speed] = self.0.map(|row| row[0] * (spring[0] - goal) + row[1] * spring[1]);
        // Rest comes before the denormal numbers, which are slow.
        *spring = if gap.abs() + speed.abs() < 1e-9 { [goal, 0.0] } else { [goal + gap, speed] };
    }
}
