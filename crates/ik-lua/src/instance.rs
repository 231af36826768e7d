//! One entity's running script.

use hecs::Entity;
use ik_world::Controller;
use mlua::{Function, IntoLuaMulti, Lua, LuaString, MultiValue, Value};

use crate::log::Log;
use crate::sandbox::{Blame, Home, Sandbox, Turn, cost};
use crate::value::{to_lua, widen};
use crate::{Cause, Limits, ScriptError, control};

/// A global that the host gives to each script.
pub(crate) struct Offer {
    pub name: String,
    pub make: Box<MakeValue>,
}

type MakeValue = dyn Fn(&Lua, Entity) -> mlua::Result<Value>;

/// A call that waits for a script's next turn.
pub(crate) struct Event {
    pub to: Entity,
    pub handler: String,
    pub arguments: Vec<ik_world::Value>,
}

/// What a script is lent for its turn.
pub(crate) struct Frame<'a> {
    pub controller: Controller<'a>,
    pub log: &'a mut Log,
    pub events: &'a [Event],
    pub limits: Limits,
    pub dt: f32,
}

pub(crate) struct Instance {
    /// Until the first turn runs it.
    chunk: Option<Function>,
    sandbox: Sandbox,
}

impl Instance {
    pub fn new(home: &Home, script: &Blame, offers: &[Offer]) -> Result<Self, ScriptError> {
        let mut chunk = None;
        let sandbox =
            Sandbox::new(home, script.clone(), |Sandbox { lua, globals, link, .. }| {
                chunk = Some(script.source.load(lua, globals.clone())?);
                control::define(link)?;
                offers.iter().try_for_each(|Offer { name, make }| {
                    globals.raw_set(name.as_str(), make(lua, script.entity)?)
                })
            });
        Ok(Self { sandbox: sandbox.map_err(|error| script.for_error(&error))?, chunk })
    }

    pub fn run(&mut self, frame: Frame) -> Result<(), ScriptError> {
        let Frame { mut controller, log, events, limits, dt } = frame;
        let sandbox @ Sandbox { lua, meter, link, .. } = &self.sandbox;
        let call_control =
            |lua: &Lua, arguments| control::call(lua, sandbox, &mut controller, arguments);
        let print = |lua: &Lua, text: LuaString| {
            meter.charge(lua, cost::LOG_LINE)?;
            log.push(meter.blame.entity, &text.as_bytes());
            Ok(())
        };
        let outcome = lua.scope(|scope| {
            link.raw_set("control", scope.create_function_mut(call_control)?)?;
            link.raw_set("print", scope.create_function_mut(print)?)?;
            let turn = sandbox.begin_turn(limits)?;
            if let Some(chunk) = self.chunk.take() {
                turn.call(&chunk, ())?;
                call_handler(sandbox, &turn, "on_ready", ())?;
            }
            for Event { handler, arguments, .. } in events {
                let arguments = arguments.iter().map(|value| to_lua(lua, link, value.clone()));
                call_handler(
                    sandbox,
                    &turn,
                    handler,
                    arguments.collect::<mlua::Result<MultiValue>>()?,
                )?;
            }
            call_handler(sandbox, &turn, "on_update", widen(dt))
        });
        outcome.map_err(|error| meter.blame.for_error(&error))
    }
}

/// Does nothing if the script has no global of that name.
fn call_handler(
    sandbox: &Sandbox,
    turn: &Turn,
    name: &str,
    arguments: impl IntoLuaMulti,
) -> mlua::Result<()> {
    // A raw read, because `__index` would run the script's code off the meter.
    match sandbox.globals.raw_get(name)? {
        Value::Nil => Ok(()),
        Value::Function(handler) => turn.call(&handler, arguments),
        other => {
            let problem = format!("`{name}` must be a function, not {}", other.type_name());
            Err(sandbox.meter.blame.raise(&sandbox.lua, Cause::Runtime(problem)))
        }
    }
}
