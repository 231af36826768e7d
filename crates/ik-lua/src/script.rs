use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, StdLib, Table};

use crate::{Cause, ScriptError};

/// Lua truncates a chunk's name at 59 bytes.
const MAX_LABEL_BYTES: usize = 56;
/// The first line number is set by prepending blank lines, which take memory.
const MAX_FIRST_LINE: usize = 1 << 24;

/// A component: Lua source that steers the character at or under its entity.
///
/// Clones share their source and compile it once. Replacing a `Script` with another, even its own
/// clone, restarts the script.
pub struct Script {
    pub(crate) source: Arc<Source>,
    /// Unique to each `Script` value, so that a replacement is noticed.
    pub(crate) serial: u64,
}

impl Script {
    /// Creates a script from Lua source. `name` is the file name that errors show.
    pub fn new(name: impl Into<Arc<str>>, source: impl Into<Arc<str>>) -> Self {
        Self::from_source(Arc::new(Source::new(name.into(), source.into(), 1)))
    }

    /// Counts lines from `line` instead of 1, for source that is embedded in a larger file.
    #[must_use]
    pub fn with_first_line(self, line: usize) -> Self {
        let Source { name, text, .. } = &*self.source;
        Self::from_source(Arc::new(Source::new(name.clone(), text.clone(), line)))
    }

    /// The file name that errors show.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The Lua text.
    pub fn source(&self) -> &str {
        &self.source.text
    }

    /// Compiles the script without running it. The error has no entity.
    pub fn check_syntax(&self) -> Result<(), ScriptError> {
        self.source.bytecode().map(drop)
    }

    fn from_source(source: Arc<Source>) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self { source, serial: SERIALS.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Clone for Script {
    fn clone(&self) -> Self {
        Self::from_source(self.source.clone())
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Script").field(&self.name()).finish()
    }
}

/// What the clones of a script share.
pub(crate) struct Source {
    pub name: Arc<str>,
    /// The tail of the name, short enough that Lua does not truncate it in messages.
    pub label: String,
    text: Arc<str>,
    first_line: usize,
    bytecode: OnceLock<Result<Vec<u8>, ScriptError>>,
}

impl Source {
    fn new(name: Arc<str>, text: Arc<str>, first_line: usize) -> Self {
        let start = name.ceil_char_boundary(name.len().saturating_sub(MAX_LABEL_BYTES));
        let label = name[start..].replace('\0', " ");
        let first_line = first_line.clamp(1, MAX_FIRST_LINE);
        Self { name, label, text, first_line, bytecode: OnceLock::new() }
    }

    /// Loads the script's main chunk, with `globals` as its environment.
    pub fn load(&self, lua: &Lua, globals: Table) -> mlua::Result<Function> {
        let bytecode = self.bytecode().map_err(mlua::Error::external)?;
        lua.load(bytecode).set_mode(ChunkMode::Binary).set_environment(globals).into_function()
    }

    /// Splits `hero.lua:7: text` into 7 and `text`. Any other message comes back whole.
    pub fn split_line<'a>(&self, message: &'a str) -> (Option<usize>, &'a str) {
        let split = || {
            let (line, text) =
                message.strip_prefix(&self.label)?.strip_prefix(':')?.split_once(": ")?;
            Some((Some(line.parse().ok()?), text))
        };
        split().unwrap_or((None, message))
    }

    fn bytecode(&self) -> Result<&[u8], ScriptError> {
        let compiled =
            self.bytecode.get_or_init(|| self.compile().map_err(|e| self.to_syntax_error(e)));
        compiled.as_deref().map_err(Clone::clone)
    }

    fn compile(&self) -> mlua::Result<Vec<u8>> {
        let text = "\n".repeat(self.first_line - 1) + self.text.trim_start_matches('\u{feff}');
        let lua = Lua::new_with(StdLib::NONE, LuaOptions::default())?;
        let chunk = lua.load(text).set_name(format!("={}", self.label)).set_mode(ChunkMode::Text);
        // Errors need the line numbers.
        let strip_debug_info = false;
        Ok(chunk.into_function()?.dump(strip_debug_info))
    }

    fn to_syntax_error(&self, error: mlua::Error) -> ScriptError {
        let message = match error {
            mlua::Error::SyntaxError { message, .. } => message,
            other => other.to_string(),
        };
        let (line, text) = self.split_line(&message);
        let cause = Cause::Syntax(text.to_owned());
        ScriptError { entity: None, file: self.name.clone(), line, cause }
    }
}
