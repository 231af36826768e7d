//! Reads a gamepad through Linux's event devices.

use std::thread;
use std::time::Duration;

use evdev::{AbsoluteAxisCode as Axis, Device, KeyCode};
use glam::Vec2;

use super::State;

/// The pause after a search that finds no gamepad.
const SEARCH_PERIOD: Duration = Duration::from_secs(2);
const RUN_BUTTONS: [KeyCode; 3] = [KeyCode::BTN_EAST, KeyCode::BTN_TR, KeyCode::BTN_THUMBL];

#[derive(Default)]
pub(super) struct Backend {
    device: Option<Device>,
}

impl Backend {
    pub fn read(&mut self) -> Option<State> {
        let Some(device) = self.device.take().or_else(find) else {
            thread::sleep(SEARCH_PERIOD);
            return None;
        };
        // A device that fails has been unplugged, and is dropped.
        let (buttons, axes) = (device.get_key_state().ok()?, device.get_abs_state().ok()?);
        self.device = Some(device);
        let tilt = |axis: Axis| {
            let axis = axes[usize::from(axis.0)];
            let (value, min, max) = (axis.value as f32, axis.minimum as f32, axis.maximum as f32);
            if max > min { 2.0 * (value - min) / (max - min) - 1.0 } else { 0.0 }
        };
        Some(State {
            left_stick: Vec2::new(tilt(Axis::ABS_X), -tilt(Axis::ABS_Y)),
            right_stick: Vec2::new(tilt(Axis::ABS_RX), -tilt(Axis::ABS_RY)),
            jump: buttons.contains(KeyCode::BTN_SOUTH),
            run: RUN_BUTTONS.into_iter().any(|button| buttons.contains(button)),
        })
    }
}

fn find() -> Option<Device> {
    let mut devices = evdev::enumerate().map(|(_, device)| device);
    devices.find(|it| it.supported_keys().is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH)))
}
