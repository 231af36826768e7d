//! The functions of `math` whose last bit differs between C libraries.

use mlua::{Lua, Table};

pub(super) fn functions(lua: &Lua) -> mlua::Result<Table> {
    let functions = lua.create_table()?;
    let add = |name: &str, function: fn(f64) -> f64| {
        functions.set(name, lua.create_function(move |_, x| Ok(function(x)))?)
    };
    add("sin", libm::sin)?;
    add("cos", libm::cos)?;
    add("tan", libm::tan)?;
    add("asin", libm::asin)?;
    add("acos", libm::acos)?;
    add("exp", libm::exp)?;
    functions.set("atan", lua.create_function(|_, (y, x)| Ok(atan(y, x)))?)?;
    functions.set("log", lua.create_function(|_, (x, base)| Ok(log(x, base)))?)?;
    functions.set("pow", lua.create_function(|_, (x, y)| Ok(libm::pow(x, y)))?)?;
    Ok(functions)
}

fn atan(y: f64, x: Option<f64>) -> f64 {
    libm::atan2(y, x.unwrap_or(1.0))
}

fn log(x: f64, base: Option<f64>) -> f64 {
    match base {
        None => libm::log(x),
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        Some(base) => libm::log(x) / libm::log(base),
    }
}
