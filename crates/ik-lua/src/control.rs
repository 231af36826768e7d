//! The control API as Lua functions.

use ik_world::glam::Vec3;
use ik_world::{Controller, Driver, Fields, Name, Transition, Value};
use mlua::{Function, Lua, MultiValue, Table};

use crate::sandbox::{Sandbox, cost};
use crate::{Cause, value};

type Call = fn(&mut Controller, &mut Arguments) -> Result<Option<Value>, Cause>;

/// Builds the table of calls that return nothing. Each entry names a reader for each argument.
macro_rules! commands {
    ($($name:ident($($argument:ident),*),)*) => {
        &[$((stringify!($name), |controller, _arguments| {
            controller.$name($(argument!(_arguments, $argument)),*)?;
            Ok(None)
        })),*]
    };
}

macro_rules! argument {
    ($arguments:ident, name) => {
        &*$arguments.name()?
    };
    ($arguments:ident, transition) => {
        &$arguments.transition()?
    };
    ($arguments:ident, $reader:ident) => {
        $arguments.$reader()?
    };
}

const COMMANDS: &[(&str, Call)] = commands![
    ik_set_target(name, vector),
    ik_set_target_entity(name, name),
    ik_set_pole(name, vector),
    ik_set_weight(name, number),
    look_at_set_target(name, vector),
    look_at_set_target_entity(name, name),
    look_at_set_weight(name, number),
    reverse_fk_set_pivot(name, name),
    reverse_fk_set_control(name, name, vector),
    foot_ik_set_weight(number),
    copy_constraint_set_weight(name, number),
    rotation_limit_set_weight(name, number),
    spring_bones_set_weight(name, number),
    spring_bones_reset(name),
    weapon_look(vector),
    weapon_move(vector),
    weapon_aim(boolean),
    weapon_fire(boolean),
    weapon_shoot(),
    weapon_equip(index),
    weapon_play(name),
    mover_set_driver(driver),
    mover_set_velocity(vector),
    mover_set_facing(vector),
    mover_jump(),
    nav_set_target(vector),
    nav_set_target_entity(name),
    nav_stop(),
    ragdoll_hit(name, vector),
    ragdoll_set_strength(name, number),
    reset(),
    play(name, number_or_zero),
    play_once(name, number_or_zero),
    play_with(name, transition),
];

fn calls() -> impl Iterator<Item = &'static (&'static str, Call)> {
    const OTHERS: &[(&str, Call)] = &[
        ("get", get),
        ("set", set),
        ("nav_state", nav_state),
        ("body", body),
        ("is_playing_once", is_playing_once),
    ];
    OTHERS.iter().chain(COMMANDS)
}

/// Defines the control API's globals in a script. Each passes its index in [`calls`] to [`call`].
pub(crate) fn define(bridge: &Table) -> mlua::Result<()> {
    let define: Function = bridge.get("define")?;
    calls().enumerate().try_for_each(|(index, (name, _))| define.call((*name, index)))
}

pub(crate) fn call(
    lua: &Lua,
    Sandbox { meter, bridge, .. }: &Sandbox,
    controller: &mut Controller,
    (index, values): (usize, MultiValue),
) -> mlua::Result<mlua::Value> {
    let Some((function, call)) = calls().nth(index) else { return Ok(mlua::Nil) };
    let mut arguments = Arguments { function, values, position: 0, reader: value::Reader::new() };
    let outcome = call(controller, &mut arguments);
    meter.charge(lua, cost::CONTROL + cost::KEY * arguments.reader.values_read())?;
    match outcome {
        Ok(result) => value::to_lua(lua, bridge, result.unwrap_or_default()),
        Err(cause) => Err(meter.error_context.raise(lua, cause)),
    }
}

fn get(controller: &mut Controller, arguments: &mut Arguments) -> Result<Option<Value>, Cause> {
    // `get([bone,] path)`
    let bone = arguments.optional_bone(1)?;
    Ok(Some(controller.get(&bone, &arguments.name()?)?))
}

fn set(controller: &mut Controller, arguments: &mut Arguments) -> Result<Option<Value>, Cause> {
    // `set([bone,] path, value)`
    let bone = arguments.optional_bone(2)?;
    controller.set(&bone, &arguments.name()?, arguments.value()?)?;
    Ok(None)
}

fn nav_state(controller: &mut Controller, _: &mut Arguments) -> Result<Option<Value>, Cause> {
    Ok(Some(controller.get("", "MoverStatus.nav")?))
}

fn is_playing_once(controller: &mut Controller, _: &mut Arguments) -> Result<Option<Value>, Cause> {
    Ok(Some(controller.is_playing_once()?.into()))
}

fn body(controller: &mut Controller, _: &mut Arguments) -> Result<Option<Value>, Cause> {
    Ok(Some(controller.body()?))
}

/// The arguments of one call, read from left to right.
struct Arguments {
    function: &'static str,
    values: MultiValue,
    position: usize,
    reader: value::Reader,
}

impl Arguments {
    fn value(&mut self) -> Result<Value, Cause> {
        self.position += 1;
        let value = self.values.pop_front().unwrap_or_default();
        self.reader.read(&value).map_err(|problem| self.argument_error(&problem))
    }

    fn name(&mut self) -> Result<Name, Cause> {
        match self.value()? {
            Value::Text(name) => Ok(name),
            _ => Err(self.argument_error("string expected")),
        }
    }

    /// Reads an optional bone name, which is present if more than `others` arguments remain.
    fn optional_bone(&mut self, others: usize) -> Result<Name, Cause> {
        if self.values.len() > others { self.name() } else { Ok(Name::default()) }
    }

    fn driver(&mut self) -> Result<Driver, Cause> {
        match self.name()?.as_str() {
            "Player" => Ok(Driver::Player),
            "Ai" => Ok(Driver::Ai),
            _ => Err(self.argument_error(r#""Player" or "Ai" expected"#)),
        }
    }

    fn number(&mut self) -> Result<f32, Cause> {
        match self.value()? {
            Value::Number(number) => Ok(number),
            _ => Err(self.argument_error("number expected")),
        }
    }

    fn boolean(&mut self) -> Result<bool, Cause> {
        match self.value()? {
            Value::Bool(value) => Ok(value),
            _ => Err(self.argument_error("true or false expected")),
        }
    }

    fn index(&mut self) -> Result<u32, Cause> {
        let number = self.number()?;
        let index = Some(number as u32).filter(|&index| index as f32 == number);
        index.ok_or_else(|| self.argument_error("a whole number, 0 or more, expected"))
    }

    fn number_or_zero(&mut self) -> Result<f32, Cause> {
        if self.values.front().is_none_or(mlua::Value::is_nil) { Ok(0.0) } else { self.number() }
    }

    /// Reads a table with any of a transition's fields.
    fn transition(&mut self) -> Result<Transition, Cause> {
        let mut transition = Transition::new();
        let outcome = transition.set("", &self.value()?);
        outcome.map(|()| transition).map_err(|error| self.argument_error(&error.to_string()))
    }

    /// Reads three numbers, or one table of three numbers.
    fn vector(&mut self) -> Result<Vec3, Cause> {
        match self.value()? {
            Value::Vector(vector) => Ok(vector),
            Value::Number(x) => Ok(Vec3::new(x, self.number()?, self.number()?)),
            _ => Err(self.argument_error("three numbers or a vector expected")),
        }
    }

    fn argument_error(&self, problem: &str) -> Cause {
        let Self { position, function, .. } = self;
        Cause::Runtime(format!("bad argument #{position} to '{function}' ({problem})"))
    }
}
