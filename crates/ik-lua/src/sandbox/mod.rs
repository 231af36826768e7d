//! Where one script runs: its own globals, a library that is metered and deterministic, and a
//! Lua thread whose instructions are counted.

mod allowance;
mod arguments;
mod blame;
mod heap;
mod kernel;
mod keys;
mod ledger;
mod library;
mod math;
mod meter;
mod random;
mod searches;
mod shrink;

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Thread, Value};

pub(crate) use blame::Blame;
use heap::Heap;
pub(crate) use meter::{Meter, cost};

use crate::{Cause, Limits};

/// The Lua state that sandboxes are made in.
pub(crate) enum Home {
    /// A new state for each, which is the only way to know exactly what memory a script holds.
    Private,
    /// The host's, with its standard library as it was when the host lent it.
    Host { lua: Lua, standard: Table },
}

impl Home {
    /// Opens one state, to find out now whether that works.
    pub fn private() -> mlua::Result<Self> {
        Self::Private.open().map(|_| Self::Private)
    }

    pub fn host(lua: &Lua) -> mlua::Result<Self> {
        // Turns set the limit, so find out now whether this state has one to set.
        lua.set_memory_limit(lua.set_memory_limit(0)?)?;
        Ok(Self::Host { lua: lua.clone(), standard: library::copy_standard(lua, &lua.globals())? })
    }

    /// A state, and its standard library.
    fn open(&self) -> mlua::Result<(Lua, Table)> {
        match self {
            Self::Host { lua, standard } => Ok((lua.clone(), standard.clone())),
            Self::Private => {
                let libraries = StdLib::COROUTINE
                    | StdLib::MATH
                    | StdLib::STRING
                    | StdLib::TABLE
                    | StdLib::UTF8;
                let lua = Lua::new_with(libraries, LuaOptions::default())?;
                let standard = lua.globals();
                Ok((lua, standard))
            }
        }
    }
}

pub(crate) struct Sandbox {
    pub globals: Table,
    pub meter: Arc<Meter>,
    /// The line to the world: `lua/world.lua` calls what a turn puts in here.
    pub link: Table,
    string_metatable: Table,
    thread: Thread,
    /// Calls a function, and gives the meter any error that comes out of it.
    enter: Function,
    pub lua: Lua,
}

impl Sandbox {
    /// `furnish` adds globals, whose memory does not count against the script.
    pub fn new(
        home: &Home,
        blame: Blame,
        furnish: impl FnOnce(&Self) -> mlua::Result<()>,
    ) -> mlua::Result<Self> {
        let (lua, standard) = home.open()?;
        let phase = blame.entity.id() as usize;
        let meter = Meter::new(&lua, blame)?;
        let kernel = kernel::new(&lua, &meter)?;
        let globals = library::new_globals(&lua, &standard, &kernel)?;
        let math = globals.raw_get("math")?;
        math::define(&lua, &meter, &math)?;
        random::define(&lua, &meter, &math)?;
        let string_metatable = library::new_string_metatable(&lua, &globals)?;
        meter.metatables.raw_set(&string_metatable, true)?;
        let (enter, link): (Function, _) = (kernel.get("enter")?, kernel.get("link")?);
        let thread = lua.create_thread(enter.clone())?;
        meter.watch(&thread)?;

        let sandbox = Self { globals, meter, link, string_metatable, thread, enter, lua };
        furnish(&sandbox)?;
        if let Home::Private = home {
            sandbox.meter.set_heap(Heap::private(&sandbox.lua, phase)?);
        }
        Ok(sandbox)
    }

    /// Starts the script's share of a frame.
    pub fn begin_turn(&self, limits: Limits) -> mlua::Result<Turn<'_>> {
        let ceiling = self.meter.begin_turn(&self.lua, limits);
        let outer_memory_limit = self.lua.set_memory_limit(ceiling)?;
        if (1..ceiling).contains(&outer_memory_limit) {
            self.lua.set_memory_limit(outer_memory_limit)?;
        }
        let outer_string_metatable = self.lua.type_metatable::<LuaString>();
        self.lua.set_type_metatable::<LuaString>(Some(self.string_metatable.clone()));
        Ok(Turn { sandbox: self, outer_memory_limit, outer_string_metatable })
    }
}

/// While this lives, what is one to a Lua state is the script's: the memory limit and the
/// metatable of strings.
pub(crate) struct Turn<'a> {
    sandbox: &'a Sandbox,
    outer_memory_limit: usize,
    outer_string_metatable: Option<Table>,
}

impl Turn<'_> {
    pub fn call(&self, function: &Function, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
        let Sandbox { meter, thread, enter, .. } = self.sandbox;
        thread.reset(enter.clone())?;
        // Reading what was thrown resumes a panic of the host's.
        let outcome = thread.resume::<(bool, Value)>((function, arguments)).map(|(ok, _)| ok);
        let last_line = meter.take_last_line();
        let mut error = match (meter.verdict(), outcome) {
            (Some(verdict), _) => verdict,
            (None, Ok(true)) => return Ok(()),
            // Lua calls no error handler for a failed allocation.
            (None, Ok(false)) => meter.blame.at(None, Cause::TooMuchMemory),
            (None, Err(error)) => meter.blame.for_error(&error),
        };
        // Neither that nor a tail call leaves a line on the stack. A chunk is defined at line 0.
        error.line = error.line.or(last_line).or(function.info().line_defined.max(Some(1)));
        Err(mlua::Error::external(error))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let lua = &self.sandbox.lua;
        lua.set_type_metatable::<LuaString>(self.outer_string_metatable.take());
        // It cannot fail, having worked when the turn began.
        let _ = lua.set_memory_limit(self.outer_memory_limit);
    }
}
