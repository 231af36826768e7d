//! The Rust functions that the files in `lua/` are built on. Scripts cannot reach this table.

use std::sync::Arc;

use mlua::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, Table, Thread, Value};

use super::error_context::{OUT_OF_MEMORY, is_out_of_memory};
use super::shrink::shrink;
use super::{Meter, cost, keys, searches};
use crate::Cause;

pub(super) fn new(lua: &Lua, meter: &Arc<Meter>) -> mlua::Result<Table> {
    let kernel = lua.create_table()?;
    kernel.set("bridge", lua.create_table()?)?;
    kernel.set("metatables", &meter.metatables)?;
    kernel.set("orders", &meter.iteration_state.orders)?;
    kernel.set("serials", &meter.iteration_state.serials)?;
    kernel.set("OUT_OF_MEMORY", OUT_OF_MEMORY)?;
    kernel.set("charge", bind(lua, meter, charge)?)?;
    kernel.set("caught", bind(lua, meter, caught)?)?;
    kernel.set("uncaught", bind(lua, meter, uncaught)?)?;
    kernel.set("new_coroutine", bind(lua, meter, new_coroutine)?)?;
    kernel.set("charge_find", bind(lua, meter, searches::charge_find)?)?;
    kernel.set("charge_match", bind(lua, meter, searches::charge_match)?)?;
    kernel.set("charge_gmatch", bind(lua, meter, searches::charge_gmatch)?)?;
    kernel.set("charge_gsub", bind(lua, meter, searches::charge_gsub)?)?;
    kernel.set("shrink", lua.create_function(|_, (table, size)| shrink(&table, size))?)?;
    kernel.set("allow_for_table", bind(lua, meter, allow_for_table)?)?;
    kernel.set("restart_walk", bind(lua, meter, restart_walk)?)?;
    kernel.set("position_by_rank", bind(lua, meter, keys::position_by_rank)?)?;
    kernel.set("count_keys", bind(lua, meter, keys::count)?)?;
    kernel.set("sorted_keys", bind(lua, meter, keys::sorted)?)?;
    Ok(kernel)
}

fn bind<A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
    lua: &Lua,
    meter: &Arc<Meter>,
    function: fn(&Lua, &Arc<Meter>, A) -> mlua::Result<R>,
) -> mlua::Result<Function> {
    let meter = meter.clone();
    lua.create_function(move |lua, arguments| function(lua, &meter, arguments))
}

/// `work` is a float, so that the sizes a script asks for cannot overflow.
fn charge(lua: &Lua, meter: &Arc<Meter>, work: f64) -> mlua::Result<()> {
    meter.charge(lua, cost::CALL.saturating_add(work as u64))
}

/// Handles an error that the script has caught. Running out of work or memory is rethrown, and an
/// error from Rust becomes a string like Lua's own.
fn caught(lua: &Lua, meter: &Arc<Meter>, thrown: Value) -> mlua::Result<Value> {
    if is_out_of_memory(&thrown) {
        return Err(meter.stop(lua, meter.error_context.here(lua, Cause::TooMuchMemory)));
    }
    meter.charge(lua, cost::ERROR)?;
    match thrown {
        Value::Error(_) => meter.error_context.for_thrown(lua, &thrown).to_string().into_lua(lua),
        other => Ok(other),
    }
}

/// Stops the script for an uncaught error, while the stack still shows its line.
fn uncaught(lua: &Lua, meter: &Arc<Meter>, thrown: Value) -> mlua::Result<()> {
    meter.stop(lua, meter.error_context.for_thrown(lua, &thrown));
    Ok(())
}

fn new_coroutine(lua: &Lua, meter: &Arc<Meter>, body: Function) -> mlua::Result<Thread> {
    meter.charge(lua, cost::COROUTINE)?;
    let thread = lua.create_thread(body)?;
    meter.watch(&thread)?;
    Ok(thread)
}

/// Claims the allowance for a table that had `size` keys.
fn allow_for_table(_: &Lua, meter: &Arc<Meter>, size: u64) -> mlua::Result<()> {
    meter.allow_for_table(size);
    Ok(())
}

/// Called when a walk starts before the previous walk of its table has ended. The table had `size`
/// keys, and at most `left` remain. Returns whether the allowance covers a scan of the remaining
/// keys.
fn restart_walk(
    _: &Lua,
    meter: &Arc<Meter>,
    (size, left, is_draining): (u64, u64, bool),
) -> mlua::Result<bool> {
    meter.allow_for_table(size);
    meter.allow(|allowance| is_draining.then(|| allowance.for_drained_key()));
    Ok(meter.allow(|allowance| allowance.for_scan(left)))
}
