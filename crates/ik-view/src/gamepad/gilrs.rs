//! Reads a gamepad through gilrs.

use gilrs::{Axis, Button, Gilrs};
use glam::Vec2;

use super::State;

const RUN_BUTTONS: [Button; 3] = [Button::East, Button::RightTrigger, Button::LeftThumb];

pub(super) struct Backend(Option<Gilrs>);

impl Default for Backend {
    fn default() -> Self {
        Self(Gilrs::new().ok())
    }
}

impl Backend {
    pub fn read(&mut self) -> Option<State> {
        let gilrs = self.0.as_mut()?;
        // Taking the events updates the gamepads' states.
        while gilrs.next_event().is_some() {}
        let (_, pad) = gilrs.gamepads().next()?;
        Some(State {
            left_stick: Vec2::new(pad.value(Axis::LeftStickX), pad.value(Axis::LeftStickY)),
            right_stick: Vec2::new(pad.value(Axis::RightStickX), pad.value(Axis::RightStickY)),
            jump: pad.is_pressed(Button::South),
            run: RUN_BUTTONS.into_iter().any(|button| pad.is_pressed(button)),
        })
    }
}
