//! The keyboard's shortcuts, and the controls of a mover.

use egui::{Context, Key, Modifiers};
use glam::Vec2;

use crate::gamepad::Gamepad;
use crate::session::{Controls, Mode, Next, Session};

/// How fast a gamepad's stick turns the camera, in degrees a second.
const TURN_SPEED: f32 = 140.0;

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// The command to save or to quit, if its keys are pressed. It is to run at the end of the frame,
/// when the field that has the keyboard has given its value.
pub fn file_command(context: &Context) -> Option<fn(&mut Session)> {
    let pressed = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
    let command: fn(&mut Session) = if pressed(COMMAND_SHIFT, Key::S) {
        |session| session.save_as(Next::Stay)
    } else if pressed(Modifiers::COMMAND, Key::S) {
        |session| session.save(Next::Stay)
    } else if pressed(Modifiers::COMMAND, Key::Q) {
        |session| session.leave(Next::Quit)
    } else {
        return None;
    };
    context.memory_mut(|memory| memory.stop_text_input());
    Some(command)
}

/// Acts on this frame's other keys and sticks. Returns whether a stick is turning the camera.
pub fn handle(
    context: &Context,
    session: &mut Session,
    gamepad: &mut Gamepad,
    seconds: f32,
) -> bool {
    let (mut controls, look) = gamepad.read();
    session.camera.turn(look * Vec2::new(1.0, -1.0) * TURN_SPEED * seconds.min(0.1));
    if !context.egui_wants_keyboard_input() {
        let pressed = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
        let plain = |key| pressed(Modifiers::NONE, key);
        if pressed(COMMAND_SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y) {
            session.redo();
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            session.undo();
        } else if plain(Key::P) {
            session.play_or_pause();
        } else if session.mode() != Mode::Editing && plain(Key::Escape) {
            session.stop();
        } else if plain(Key::Period) {
            session.seek(session.cursor() + 1);
        } else if plain(Key::Comma) {
            session.seek(session.cursor().saturating_sub(1));
        } else if plain(Key::F) {
            session.frame_selection();
        } else if plain(Key::G) {
            session.get_up();
        }
        let keyboard = keyboard(context);
        controls.stick += keyboard.stick;
        controls.run |= keyboard.run;
        controls.jump |= keyboard.jump;
    }
    session.drive(controls);
    look != Vec2::ZERO
}

fn keyboard(context: &Context) -> Controls {
    context.input(|input| {
        let held = |keys: [Key; 2]| {
            f32::from(!input.modifiers.command && keys.iter().any(|&it| input.key_down(it)))
        };
        let right = held([Key::D, Key::ArrowRight]) - held([Key::A, Key::ArrowLeft]);
        let ahead = held([Key::W, Key::ArrowUp]) - held([Key::S, Key::ArrowDown]);
        let stick = Vec2::new(right, ahead).normalize_or_zero();
        Controls { stick, run: input.modifiers.shift, jump: input.key_pressed(Key::Space) }
    })
}
