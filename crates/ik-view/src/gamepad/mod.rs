//! The first gamepad that is plugged in, read on a thread of its own.

// gilrs needs libudev's headers on Linux, which a fresh machine lacks.
#[cfg_attr(target_os = "linux", path = "evdev.rs")]
#[cfg_attr(not(target_os = "linux"), path = "gilrs.rs")]
mod backend;

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use glam::Vec2;

use crate::session::Controls;

const POLL_PERIOD: Duration = Duration::from_millis(8);
/// A stick that is tilted less than this is at rest.
const DEAD_ZONE: f32 = 0.2;

/// Sticks are from -1 to 1, with Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct State {
    left_stick: Vec2,
    right_stick: Vec2,
    /// The bottom face button.
    jump: bool,
    /// The right face button, the right bumper, or a click of the left stick.
    run: bool,
}

pub struct Gamepad {
    changes: Receiver<State>,
    state: State,
}

impl Gamepad {
    /// `on_change` is called from another thread whenever there is something to [`read`](Self::read).
    pub fn start(on_change: impl Fn() + Send + 'static) -> Self {
        let (sender, changes) = mpsc::channel();
        thread::spawn(move || {
            let mut backend = backend::Backend::default();
            let mut last = State::default();
            loop {
                let state = backend.read().unwrap_or_default();
                if std::mem::replace(&mut last, state) != state {
                    if sender.send(state).is_err() {
                        return;
                    }
                    on_change();
                }
                thread::sleep(POLL_PERIOD);
            }
        });
        Self { changes, state: State::default() }
    }

    /// The controls of the mover, and the stick that turns the camera.
    pub fn read(&mut self) -> (Controls, Vec2) {
        let mut jump = false;
        for state in self.changes.try_iter() {
            jump |= state.jump && !self.state.jump;
            self.state = state;
        }
        let State { left_stick, right_stick, run, .. } = self.state;
        (Controls { stick: past_dead_zone(left_stick), run, jump }, past_dead_zone(right_stick))
    }
}

/// Rescales a stick so that it grows from 0 at the edge of the dead zone.
fn past_dead_zone(stick: Vec2) -> Vec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_ignored_and_a_tap_between_two_frames_jumps_once() {
        let (sender, changes) = mpsc::channel();
        let mut gamepad = Gamepad { changes, state: State::default() };
        let drifting = State { left_stick: Vec2::new(0.1, -0.1), ..State::default() };
        sender.send(State { jump: true, ..drifting }).unwrap();
        sender.send(drifting).unwrap();
        assert_eq!(gamepad.read().0, Controls { jump: true, ..Controls::default() });
        assert_eq!(gamepad.read().0, Controls::default());

        sender
            .send(State { left_stick: Vec2::ONE, right_stick: Vec2::X * 0.6, ..drifting })
            .unwrap();
        let (controls, look) = gamepad.read();
        assert!((controls.stick.length() - 1.0).abs() < 1e-6 && (look.x - 0.5).abs() < 1e-6);
    }
}
