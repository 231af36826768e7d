//! Relates the frames of the animation to the steps of the physics, which may have another rate.

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// How far the animation is ahead of the physics.
    lead: f32,
    /// The largest lead that has been left after a frame's steps. Results are shown this late, so
    /// that there is a step on either side of them.
    delay: f32,
    /// The length of the latest frame.
    frame: f32,
}

impl Clock {
    pub fn start_frame(&mut self, dt: f32) {
        self.frame = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        self.lead += self.frame;
    }

    pub fn frame(&self) -> f32 {
        self.frame
    }

    /// How long before the physics' own time the pose of the last frame is.
    pub fn head_start(&self) -> f32 {
        self.delay - (self.lead - self.frame)
    }

    /// Takes a step, and returns how long before the frame's end that step ends.
    pub fn step(&mut self, step: f32) -> f32 {
        self.lead -= step;
        self.lead.max(0.0)
    }

    /// Ends the frame, and returns how far between the last two steps it shows.
    pub fn end_frame(&mut self, step: f32) -> f32 {
        // A host that drops time, or steps ahead, must not build up a lead.
        self.lead = self.lead.min(step).max(0.0);
        self.delay = self.delay.max(self.lead).min(step);
        if step > 0.0 { 1.0 - (self.delay - self.lead) / step } else { 1.0 }
    }
}
