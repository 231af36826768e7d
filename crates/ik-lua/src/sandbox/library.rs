//! The part of Lua's standard library that scripts get.
//!
//! Each script has its own copy of the tables. The files in `lua/` then wrap or replace each
//! function that could hide work from the meter, catch the error that stops a script, or differ
//! from run to run. They are given the script's globals as `env`; their own globals are the
//! untouched standard library.

use std::sync::OnceLock;

use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaString, Table, Value};

const BASE: &str = "_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget \
    rawlen rawset select setmetatable tonumber tostring type xpcall";

const LIBRARIES: [(&str, &str); 5] = [
    ("coroutine", "close isyieldable resume running status yield"),
    (
        "math",
        "abs ceil deg floor fmod huge max maxinteger min mininteger modf pi rad sqrt tointeger \
        type ult",
    ),
    (
        "string",
        "byte char find format gmatch gsub len lower match pack packsize rep reverse sub unpack \
        upper",
    ),
    ("table", "concat insert move pack remove sort unpack"),
    ("utf8", "char charpattern codepoint codes len offset"),
];

/// Run in this order: each file may use what earlier files add to `kernel`.
const REPLACEMENTS: [&str; 11] = [
    include_str!("lua/arguments.lua"),
    include_str!("lua/orders.lua"),
    include_str!("lua/iteration.lua"),
    include_str!("lua/errors.lua"),
    include_str!("lua/coroutines.lua"),
    include_str!("lua/patterns.lua"),
    include_str!("lua/strings.lua"),
    include_str!("lua/text.lua"),
    include_str!("lua/tables.lua"),
    include_str!("lua/sort.lua"),
    include_str!("lua/world.lua"),
];

/// Copies the allowed part of `globals` into new tables. Fails if any of it is missing.
pub(super) fn copy_standard(lua: &Lua, globals: &Table) -> mlua::Result<Table> {
    let fetch = |from: &Table, name: &str| match from.get(name)? {
        Value::Nil => Err(mlua::Error::runtime(format!("the standard library lacks `{name}`"))),
        value => Ok(value),
    };
    let copy = |from: &Table, names: &str| {
        let copy = lua.create_table()?;
        names.split(' ').try_for_each(|name| copy.raw_set(name, fetch(from, name)?))?;
        mlua::Result::Ok(copy)
    };
    let standard = copy(globals, BASE)?;
    for (library, names) in LIBRARIES {
        standard.raw_set(library, copy(&lua.unpack(fetch(globals, library)?)?, names)?)?;
    }
    Ok(standard)
}

pub(super) fn new_globals(lua: &Lua, standard: &Table, kernel: &Table) -> mlua::Result<Table> {
    let globals = copy_standard(lua, standard)?;
    globals.raw_set("_G", &globals)?;
    for bytecode in compiled_replacements(lua)? {
        let chunk = lua.load(bytecode).set_mode(ChunkMode::Binary);
        chunk.set_environment(standard.clone()).call::<()>((&globals, kernel))?;
    }
    Ok(globals)
}

/// A string metatable with which `text:find(..)` calls the `string.find` of these globals.
pub(super) fn new_string_metatable(lua: &Lua, globals: &Table) -> mlua::Result<Table> {
    let metatable = lua.create_table()?;
    if let Some(standard) = lua.type_metatable::<LuaString>() {
        standard.for_each(|event: Value, handler: Value| metatable.raw_set(event, handler))?;
    }
    metatable.raw_set("__index", globals.raw_get::<Table>("string")?)?;
    Ok(metatable)
}

/// The replacements as bytecode, stripped of line numbers so that no error points into them.
fn compiled_replacements(lua: &Lua) -> mlua::Result<&'static [Vec<u8>]> {
    static COMPILED: OnceLock<Vec<Vec<u8>>> = OnceLock::new();
    if let Some(compiled) = COMPILED.get() {
        return Ok(compiled);
    }
    let strip_debug_info = true;
    let compile = |text| Ok(lua.load(text).into_function()?.dump(strip_debug_info));
    let compiled = REPLACEMENTS.into_iter().map(compile).collect::<mlua::Result<_>>()?;
    Ok(COMPILED.get_or_init(|| compiled))
}
