//! Turns whatever was thrown into a [`ScriptError`] with the script's own line.

use std::sync::Arc;

use hecs::Entity;
use mlua::debug::Debug as Frame;
use mlua::{Lua, Value};

use crate::log::readable;
use crate::script::Source;
use crate::{Cause, ScriptError};

/// How far up the stack to look for the script, past library and host functions.
const DEEPEST_FRAME: usize = 64;

/// What Lua throws when an allocation fails.
pub(super) const OUT_OF_MEMORY: &str = "not enough memory";

/// The script that errors are put down to.
#[derive(Clone)]
pub(crate) struct Blame {
    pub entity: Entity,
    pub source: Arc<Source>,
}

impl Blame {
    pub fn at(&self, line: Option<usize>, cause: Cause) -> ScriptError {
        ScriptError { entity: Some(self.entity), file: self.source.name.clone(), line, cause }
    }

    pub fn here(&self, lua: &Lua, cause: Cause) -> ScriptError {
        self.at(self.current_line(lua), cause)
    }

    /// The line that the script is running, or that called what is running.
    pub fn current_line(&self, lua: &Lua) -> Option<usize> {
        (0..DEEPEST_FRAME)
            .map_while(|level| lua.inspect_stack(level, |frame| self.line_of(frame)))
            .find_map(|line| line)
    }

    /// An error for Rust code to throw at the script, which may catch it.
    pub fn raise(&self, lua: &Lua, cause: Cause) -> mlua::Error {
        mlua::Error::external(self.here(lua, cause))
    }

    /// None if the frame is not the script's.
    pub fn line_of(&self, frame: &Frame) -> Option<usize> {
        let line = frame.current_line()?;
        (frame.source().source?.strip_prefix('=')? == self.source.label).then_some(line)
    }

    /// For what is being thrown right now.
    pub fn for_thrown(&self, lua: &Lua, thrown: &Value) -> ScriptError {
        let error = match thrown {
            Value::Error(error) => self.for_error(error),
            Value::String(message) => self.for_message(&readable(&message.as_bytes())),
            other => self.for_message(&format!("an error of type {}", other.type_name())),
        };
        // A line in the message beats the stack's: `error(text, 2)` blames the caller.
        ScriptError { line: error.line.or_else(|| self.current_line(lua)), ..error }
    }

    pub fn for_error(&self, error: &mlua::Error) -> ScriptError {
        match innermost(error) {
            mlua::Error::MemoryError(_) => self.at(None, Cause::TooMuchMemory),
            mlua::Error::RuntimeError(message) => self.for_message(message),
            other => match other.downcast_ref::<ScriptError>() {
                Some(located) => self.at(located.line, located.cause.clone()),
                None => self.for_message(&other.to_string()),
            },
        }
    }

    fn for_message(&self, message: &str) -> ScriptError {
        let (mut line, mut text) = self.source.split_line(message);
        // `coroutine.wrap` puts its caller's line before the line at fault.
        while let (inner @ Some(_), rest) = self.source.split_line(text) {
            (line, text) = (inner, rest);
        }
        self.at(line, Cause::Runtime(text.to_owned()))
    }
}

/// Whether this is what a failed allocation throws.
pub(super) fn is_out_of_memory(thrown: &Value) -> bool {
    match thrown {
        Value::String(message) => *message == OUT_OF_MEMORY,
        Value::Error(error) => matches!(innermost(error), mlua::Error::MemoryError(_)),
        _ => false,
    }
}

/// Without the tracebacks that mlua wraps round an error.
fn innermost(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => innermost(cause),
        other => other,
    }
}
