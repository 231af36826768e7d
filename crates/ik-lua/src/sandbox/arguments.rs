//! Reads the numeric arguments of a library call, and rejects other values as Lua's own functions
//! do.

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Value};

use super::Meter;
use crate::Cause;

/// The arguments of one library call. Indices count from 0.
pub(super) struct Arguments<'a> {
    pub values: MultiValue,
    lua: &'a Lua,
    meter: &'a Meter,
    name: &'static str,
}

/// Wraps `body` as a library function. Its errors refer to it as `name`.
pub(super) fn function<R: IntoLuaMulti>(
    lua: &Lua,
    meter: &Arc<Meter>,
    name: &'static str,
    body: impl Fn(&Arguments) -> mlua::Result<R> + Send + 'static,
) -> mlua::Result<Function> {
    let meter = meter.clone();
    lua.create_function(move |lua, values| body(&Arguments { values, lua, meter: &meter, name }))
}

impl Arguments<'_> {
    pub fn is_given(&self, index: usize) -> bool {
        self.values.get(index).is_some_and(|value| !value.is_nil())
    }

    pub fn number(&self, index: usize) -> mlua::Result<f64> {
        let value = self.values.get(index);
        self.lua.coerce_number(value.cloned().unwrap_or_default())?.ok_or_else(|| {
            let found = value.map_or("no value", Value::type_name);
            self.argument_error(index, &format!("number expected, got {found}"))
        })
    }

    pub fn optional_number(&self, index: usize) -> mlua::Result<Option<f64>> {
        self.is_given(index).then(|| self.number(index)).transpose()
    }

    pub fn integer(&self, index: usize) -> mlua::Result<i64> {
        self.number(index)?;
        let integer = self.lua.coerce_integer(self.values[index].clone())?;
        integer.ok_or_else(|| self.argument_error(index, "number has no integer representation"))
    }

    pub fn argument_error(&self, index: usize, problem: &str) -> mlua::Error {
        self.fail(format!("bad argument #{} to '{}' ({problem})", index + 1, self.name))
    }

    pub fn fail(&self, message: String) -> mlua::Error {
        self.meter.error_context.raise(self.lua, Cause::Runtime(message))
    }
}
