//! Converts any thrown value into a [`ScriptError`] with the line in the script.

use std::sync::Arc;

use hecs::Entity;
use mlua::debug::Debug as ActivationRecord;
use mlua::{Lua, Value};

use crate::log::to_display_text;
use crate::script::Source;
use crate::{Cause, ScriptError};

/// Stack levels to search for the script's code, past library and host functions.
const MAX_STACK_LEVELS: usize = 64;

/// What Lua throws when an allocation fails.
pub(super) const OUT_OF_MEMORY: &str = "not enough memory";

/// The script that errors are attributed to.
#[derive(Clone)]
pub(crate) struct ErrorContext {
    pub entity: Entity,
    pub source: Arc<Source>,
}

impl ErrorContext {
    pub fn at(&self, line: Option<usize>, cause: Cause) -> ScriptError {
        ScriptError { entity: Some(self.entity), file: self.source.name.clone(), line, cause }
    }

    pub fn here(&self, lua: &Lua, cause: Cause) -> ScriptError {
        self.at(self.current_line(lua), cause)
    }

    /// The innermost line of the script on the Lua stack.
    pub fn current_line(&self, lua: &Lua) -> Option<usize> {
        (0..MAX_STACK_LEVELS)
            .map_while(|level| lua.inspect_stack(level, |record| self.line_of(record)))
            .find_map(|line| line)
    }

    /// An error for Rust code to throw at the script, which may catch it.
    pub fn raise(&self, lua: &Lua, cause: Cause) -> mlua::Error {
        mlua::Error::external(self.here(lua, cause))
    }

    /// The current line of a stack level. `None` if that level is not the script's code.
    pub fn line_of(&self, record: &ActivationRecord) -> Option<usize> {
        let line = record.current_line()?;
        (record.source().source?.strip_prefix('=')? == self.source.label).then_some(line)
    }

    /// Converts a value while it is being thrown, when the stack still shows where it came from.
    pub fn for_thrown(&self, lua: &Lua, thrown: &Value) -> ScriptError {
        let error = match thrown {
            Value::Error(error) => self.for_error(error),
            Value::String(message) => self.for_message(&to_display_text(&message.as_bytes())),
            other => self.for_message(&format!("an error of type {}", other.type_name())),
        };
        // Prefer the message's line to the stack's: `error(text, 2)` reports the caller's line.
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
            line = inner;
            text = rest;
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

/// Strips the tracebacks that mlua wraps around an error.
fn innermost(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => innermost(cause),
        other => other,
    }
}
