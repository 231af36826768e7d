//! One entity's running script.

use hecs::Entity;
use ik_world::Controller;
use mlua::{Function, IntoLuaMulti, Lua, LuaString, MultiValue, Value};

use crate::log::Log;
use crate::sandbox::{ErrorContext, Sandbox, StateSource, UpdateGuard, cost};
use crate::value::{to_lua, widen};
use crate::{Cause, Limits, ScriptError, control};

/// A global that the host gives to each script.
pub(crate) struct HostGlobal {
    pub name: String,
    pub make: Box<MakeValue>,
}

type MakeValue = dyn Fn(&Lua, Entity) -> mlua::Result<Value>;

/// A handler call that is queued for a script's next update.
pub(crate) struct Event {
    pub to: Entity,
    pub handler: String,
    pub arguments: Vec<ik_world::Value>,
}

/// What a script borrows for one update.
pub(crate) struct UpdateContext<'a> {
    pub controller: Controller<'a>,
    pub log: &'a mut Log,
    pub events: &'a [Event],
    pub limits: Limits,
    pub dt: f32,
}

pub(crate) struct Instance {
    /// The main chunk. The first update takes it and runs it.
    chunk: Option<Function>,
    sandbox: Sandbox,
}

impl Instance {
    pub fn new(
        state_source: &StateSource,
        script: &ErrorContext,
        host_globals: &[HostGlobal],
    ) -> Result<Self, ScriptError> {
        let mut chunk = None;
        let sandbox = Sandbox::new(
            state_source,
            script.clone(),
            |Sandbox { lua, globals, bridge, .. }| {
                chunk = Some(script.source.load(lua, globals.clone())?);
                control::define(bridge)?;
                host_globals.iter().try_for_each(|HostGlobal { name, make }| {
                    globals.raw_set(name.as_str(), make(lua, script.entity)?)
                })
            },
        );
        Ok(Self { sandbox: sandbox.map_err(|error| script.for_error(&error))?, chunk })
    }

    pub fn run(&mut self, context: UpdateContext) -> Result<(), ScriptError> {
        let UpdateContext { mut controller, log, events, limits, dt } = context;
        let sandbox @ Sandbox { lua, meter, bridge, .. } = &self.sandbox;
        let call_control =
            |lua: &Lua, arguments| control::call(lua, sandbox, &mut controller, arguments);
        let print = |lua: &Lua, text: LuaString| {
            meter.charge(lua, cost::LOG_LINE)?;
            log.push(meter.error_context.entity, &text.as_bytes());
            Ok(())
        };
        let outcome = lua.scope(|scope| {
            bridge.raw_set("control", scope.create_function_mut(call_control)?)?;
            bridge.raw_set("print", scope.create_function_mut(print)?)?;
            let update = sandbox.begin_update(limits)?;
            if let Some(chunk) = self.chunk.take() {
                update.call(&chunk, ())?;
                call_handler(sandbox, &update, "on_ready", ())?;
            }
            for Event { handler, arguments, .. } in events {
                let arguments = arguments.iter().map(|value| to_lua(lua, bridge, value.clone()));
                call_handler(
                    sandbox,
                    &update,
                    handler,
                    arguments.collect::<mlua::Result<MultiValue>>()?,
                )?;
            }
            call_handler(sandbox, &update, "on_update", widen(dt))
        });
        outcome.map_err(|error| meter.error_context.for_error(&error))
    }
}

/// Calls the global function `name`. Does nothing if the script has no such global.
fn call_handler(
    sandbox: &Sandbox,
    update: &UpdateGuard,
    name: &str,
    arguments: impl IntoLuaMulti,
) -> mlua::Result<()> {
    // A raw read, because `__index` would run the script's code unmetered.
    match sandbox.globals.raw_get(name)? {
        Value::Nil => Ok(()),
        Value::Function(handler) => update.call(&handler, arguments),
        other => {
            let problem = format!("`{name}` must be a function, not {}", other.type_name());
            Err(sandbox.meter.error_context.raise(&sandbox.lua, Cause::Runtime(problem)))
        }
    }
}
