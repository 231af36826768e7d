//! Portable versions of the `math` functions whose last bit differs between C libraries.

use std::sync::Arc;

use mlua::{Lua, Table};

use super::Meter;
use super::arguments::{Arguments, function};

type Formula = fn(&Arguments) -> mlua::Result<f64>;

const FUNCTIONS: [(&str, Formula); 9] = [
    ("sin", |x| x.number(0).map(libm::sin)),
    ("cos", |x| x.number(0).map(libm::cos)),
    ("tan", |x| x.number(0).map(libm::tan)),
    ("asin", |x| x.number(0).map(libm::asin)),
    ("acos", |x| x.number(0).map(libm::acos)),
    ("exp", |x| x.number(0).map(libm::exp)),
    ("atan", |x| Ok(libm::atan2(x.number(0)?, x.optional_number(1)?.unwrap_or(1.0)))),
    ("log", |x| Ok(log(x.number(0)?, x.optional_number(1)?))),
    ("pow", |x| Ok(libm::pow(x.number(0)?, x.number(1)?))),
];

pub(super) fn define(lua: &Lua, meter: &Arc<Meter>, math: &Table) -> mlua::Result<()> {
    let define = |(name, formula)| math.raw_set(name, function(lua, meter, name, formula)?);
    FUNCTIONS.into_iter().try_for_each(define)
}

fn log(x: f64, base: Option<f64>) -> f64 {
    match base {
        None => libm::log(x),
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        Some(base) => libm::log(x) / libm::log(base),
    }
}
