use std::fmt;
use std::sync::Arc;

use hecs::Entity;
use ik_world::ControlError;

/// Why a script was stopped, and where. It displays as `hero.lua:7: the cause`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptError {
    /// Whose script it was. None from [`Script::check_syntax`](crate::Script::check_syntax).
    pub entity: Option<Entity>,
    /// The script's name.
    pub file: Arc<str>,
    /// None if no line is at fault, as when the source is bytecode.
    pub line: Option<usize>,
    /// What went wrong.
    pub cause: Cause,
}

/// What stopped a script.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The source does not compile.
    #[error("{0}")]
    Syntax(String),
    /// An error that the script did not catch: its own, Lua's or a host function's.
    #[error("{0}")]
    Runtime(String),
    /// A call of the control API failed, and the script did not catch that.
    #[error(transparent)]
    Control(Box<ControlError>),
    /// It went over [`Limits::work`](crate::Limits::work).
    #[error("the script did too much work in one frame; is there an endless loop?")]
    TooMuchWork,
    /// It went over [`Limits::memory`](crate::Limits::memory).
    #[error("the script used too much memory; does a table, string or recursion grow without end?")]
    TooMuchMemory,
}

impl From<ControlError> for Cause {
    fn from(error: ControlError) -> Self {
        Self::Control(Box::new(error))
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for ScriptError {}
