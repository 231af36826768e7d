//! Where one script runs: its own globals, a library that is metered and deterministic, and a
//! Lua thread whose instructions are counted.

mod allowance;
mod arguments;
pub(crate) mod cost;
mod error_context;
mod heap;
mod iteration_state;
mod kernel;
mod keys;
mod library;
mod math;
mod meter;
mod random;
mod searches;
mod shrink;

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Thread, Value};

pub(crate) use error_context::ErrorContext;
use heap::Heap;
pub(crate) use meter::Meter;

use crate::{Cause, Limits};

/// Where sandboxes get their Lua state.
pub(crate) enum StateSource {
    /// A new state for each sandbox, which is the only way to know exactly what memory a script
    /// holds.
    Private,
    /// The host's state, with a copy of its standard library as it was when the host passed it in.
    Host { lua: Lua, standard: Table },
}

impl StateSource {
    /// Creates one state and drops it, so that a failure is reported early.
    pub fn private() -> mlua::Result<Self> {
        Self::Private.open().map(|_| Self::Private)
    }

    pub fn host(lua: &Lua) -> mlua::Result<Self> {
        // Each update sets the memory limit, so fail early if this state does not support one.
        lua.set_memory_limit(lua.set_memory_limit(0)?)?;
        Ok(Self::Host { lua: lua.clone(), standard: library::copy_standard(lua, &lua.globals())? })
    }

    /// Returns a state and its standard library.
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
    /// The table through which `lua/world.lua` calls the host. Each update fills it in.
    pub bridge: Table,
    string_metatable: Table,
    thread: Thread,
    /// Calls a function, and reports any error from it to the meter.
    enter: Function,
    pub lua: Lua,
}

impl Sandbox {
    /// Creates a sandbox. `add_globals` defines extra globals, whose memory does not count against
    /// the script.
    pub fn new(
        state_source: &StateSource,
        error_context: ErrorContext,
        add_globals: impl FnOnce(&Self) -> mlua::Result<()>,
    ) -> mlua::Result<Self> {
        let (lua, standard) = state_source.open()?;
        let phase = error_context.entity.id() as usize;
        let meter = Meter::new(&lua, error_context)?;
        let kernel = kernel::new(&lua, &meter)?;
        let globals = library::new_globals(&lua, &standard, &kernel)?;
        let math = globals.raw_get("math")?;
        math::define(&lua, &meter, &math)?;
        random::define(&lua, &meter, &math)?;
        let string_metatable = library::new_string_metatable(&lua, &globals)?;
        meter.metatables.raw_set(&string_metatable, true)?;
        let enter: Function = kernel.get("enter")?;
        let bridge = kernel.get("bridge")?;
        let thread = lua.create_thread(enter.clone())?;
        meter.watch(&thread)?;

        let sandbox = Self { globals, meter, bridge, string_metatable, thread, enter, lua };
        add_globals(&sandbox)?;
        if let StateSource::Private = state_source {
            sandbox.meter.set_heap(Heap::private(&sandbox.lua, phase)?);
        }
        Ok(sandbox)
    }

    /// Starts the script's update for this frame, with a new budget.
    pub fn begin_update(&self, limits: Limits) -> mlua::Result<UpdateGuard<'_>> {
        let ceiling = self.meter.begin_update(&self.lua, limits);
        let outer_memory_limit = self.lua.set_memory_limit(ceiling)?;
        // Keep the host's limit if it is lower. A limit of 0 means none.
        if (1..ceiling).contains(&outer_memory_limit) {
            self.lua.set_memory_limit(outer_memory_limit)?;
        }
        let outer_string_metatable = self.lua.type_metatable::<LuaString>();
        self.lua.set_type_metatable::<LuaString>(Some(self.string_metatable.clone()));
        Ok(UpdateGuard { sandbox: self, outer_memory_limit, outer_string_metatable })
    }
}

/// Applies the script's values of two state-wide settings, the memory limit and the string
/// metatable. Dropping it restores them.
pub(crate) struct UpdateGuard<'a> {
    sandbox: &'a Sandbox,
    outer_memory_limit: usize,
    outer_string_metatable: Option<Table>,
}

impl UpdateGuard<'_> {
    pub fn call(&self, function: &Function, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
        let Sandbox { meter, thread, enter, .. } = self.sandbox;
        thread.reset(enter.clone())?;
        // Converting the thrown value to a `Value` resumes a panic from a host function.
        let outcome = thread.resume::<(bool, Value)>((function, arguments)).map(|(ok, _)| ok);
        let last_line = meter.take_last_line();
        let mut error = match (meter.stop_reason(), outcome) {
            (Some(stop_reason), _) => stop_reason,
            (None, Ok(true)) => return Ok(()),
            // Lua calls no error handler for a failed allocation.
            (None, Ok(false)) => meter.error_context.at(None, Cause::TooMuchMemory),
            (None, Err(error)) => meter.error_context.for_error(&error),
        };
        // A failed allocation or a tail call leaves no line on the stack. A main chunk is defined
        // at line 0, hence the minimum of 1.
        error.line = error.line.or(last_line).or(function.info().line_defined.max(Some(1)));
        Err(mlua::Error::external(error))
    }
}

impl Drop for UpdateGuard<'_> {
    fn drop(&mut self) {
        let lua = &self.sandbox.lua;
        lua.set_type_metatable::<LuaString>(self.outer_string_metatable.take());
        // This cannot fail, since it worked when the update began.
        let _ = lua.set_memory_limit(self.outer_memory_limit);
    }
}
