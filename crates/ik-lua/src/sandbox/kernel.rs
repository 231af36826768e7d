//! The Rust functions that the files in `lua/` are built on. Scripts cannot reach this table.

use std::sync::Arc;

use mlua::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, LuaString, MultiValue};
use mlua::{Table, Thread, Value};

use super::blame::is_out_of_memory;
use super::{Meter, cost, keys, math};
use crate::Cause;
use crate::pattern::{Capture, Pattern, PatternError, Search, Syntax};

pub(super) fn new(lua: &Lua, meter: &Arc<Meter>) -> mlua::Result<Table> {
    let kernel = lua.create_table()?;
    kernel.set("link", lua.create_table()?)?;
    kernel.set("metatables", &meter.metatables)?;
    kernel.set("seed", meter.blame.entity.to_bits().get().cast_signed())?;
    kernel.set("libm", math::functions(lua)?)?;
    kernel.set("charge", bind(lua, meter, charge)?)?;
    kernel.set("caught", bind(lua, meter, caught)?)?;
    kernel.set("uncaught", bind(lua, meter, uncaught)?)?;
    kernel.set("new_coroutine", bind(lua, meter, new_coroutine)?)?;
    kernel.set("search", bind(lua, meter, search)?)?;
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

/// `work` is a float, so that the sizes a script asks for cannot wrap round.
fn charge(lua: &Lua, meter: &Arc<Meter>, work: f64) -> mlua::Result<()> {
    meter.charge(lua, cost::CALL.saturating_add(work as u64))
}

/// Vets an error that the script has caught. Running out of work or memory is thrown on, and an
/// error from Rust becomes a string like Lua's own.
fn caught(lua: &Lua, meter: &Arc<Meter>, thrown: Value) -> mlua::Result<Value> {
    if is_out_of_memory(&thrown) {
        return Err(meter.stop(lua, meter.blame.here(lua, Cause::TooMuchMemory)));
    }
    meter.charge(lua, cost::ERROR)?;
    match thrown {
        Value::Error(_) => meter.blame.for_thrown(lua, &thrown).to_string().into_lua(lua),
        other => Ok(other),
    }
}

/// Stops the script for an error, while the stack still shows its line.
fn uncaught(lua: &Lua, meter: &Arc<Meter>, thrown: Value) -> mlua::Result<()> {
    meter.stop(lua, meter.blame.for_thrown(lua, &thrown));
    Ok(())
}

fn new_coroutine(lua: &Lua, meter: &Arc<Meter>, body: Function) -> mlua::Result<Thread> {
    meter.charge(lua, cost::COROUTINE)?;
    let thread = lua.create_thread(body)?;
    meter.watch(&thread)?;
    Ok(thread)
}

/// Finds the first match at or after the position `from`, passing over one that ends at
/// `last_end`. Returns nothing, or the match's first and last positions and then its captures.
fn search(
    lua: &Lua,
    meter: &Arc<Meter>,
    (subject, pattern, syntax, from, last_end): (
        LuaString,
        LuaString,
        LuaString,
        usize,
        Option<usize>,
    ),
) -> mlua::Result<MultiValue> {
    let (subject, pattern) = (subject.as_bytes(), pattern.as_bytes());
    let syntax = match &*syntax.as_bytes() {
        b"plain" => Syntax::Plain,
        b"unanchored" => Syntax::Unanchored,
        _ => Syntax::Full,
    };
    let refuse = |error: PatternError| meter.blame.raise(lua, Cause::Runtime(error.to_string()));
    meter.charge(lua, cost::CALL + 2 * pattern.len() as u64)?;
    let pattern = Pattern::parse(&pattern, syntax).map_err(refuse)?;

    let mut search = Search::new(&pattern, &subject, meter.work_left());
    let found = search.find(from.saturating_sub(1), last_end);
    meter.charge(lua, search.steps())?;
    let Some(found) = found else { return Ok(MultiValue::new()) };

    let captures = search.captures().iter().map(|capture| match capture {
        Capture::Text(range) => lua.create_string(&subject[range.clone()]).map(Value::String),
        Capture::Position(offset) => (offset + 1).into_lua(lua),
    });
    [(found.start + 1).into_lua(lua), found.end.into_lua(lua)].into_iter().chain(captures).collect()
}
