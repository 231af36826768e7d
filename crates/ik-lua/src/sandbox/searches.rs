//! Charges for a call of `find`, `match`, `gmatch` or `gsub` before Lua makes it.
//!
//! Arguments arrive as the script gave them. Lua rejects any that cannot be read here, so such a
//! call costs nothing.

use std::sync::Arc;

use mlua::{Lua, Value};

use super::{Meter, cost};
use crate::pattern::{self, Pattern, Search};

pub(super) fn charge_find(
    lua: &Lua,
    meter: &Arc<Meter>,
    (subject, pattern, from, is_plain): (Value, Value, Value, bool),
) -> mlua::Result<()> {
    charge(lua, meter, subject, pattern, |subject, text, limit| {
        let from = offset(lua, from, subject)?;
        if is_plain || pattern::is_plain(text) {
            return Some(pattern::plain_search_steps(subject.get(from..)?, text, limit));
        }
        Some(steps(&Pattern::parse(text), subject, limit, |search| _ = search.find(from, None)))
    })
}

pub(super) fn charge_match(
    lua: &Lua,
    meter: &Arc<Meter>,
    (subject, pattern, from): (Value, Value, Value),
) -> mlua::Result<()> {
    charge(lua, meter, subject, pattern, |subject, text, limit| {
        let from = offset(lua, from, subject)?;
        Some(steps(&Pattern::parse(text), subject, limit, |search| _ = search.find(from, None)))
    })
}

/// Charges for one step of the iterator. Returns the end of the last match after that step.
pub(super) fn charge_gmatch(
    lua: &Lua,
    meter: &Arc<Meter>,
    (subject, pattern, from, mut last_end): (Value, Value, Value, Option<usize>),
) -> mlua::Result<Option<usize>> {
    charge(lua, meter, subject, pattern, |subject, text, limit| {
        let from = last_end.or_else(|| offset(lua, from, subject))?;
        Some(steps(&Pattern::parse_unanchored(text), subject, limit, |search| {
            last_end = search.find(from, last_end).or(last_end);
        }))
    })?;
    Ok(last_end)
}

pub(super) fn charge_gsub(
    lua: &Lua,
    meter: &Arc<Meter>,
    (subject, pattern, replacement, max_matches): (Value, Value, Value, Value),
) -> mlua::Result<()> {
    let per_match = 4 + replacement.as_string().map_or(0, |text| text.as_bytes().len() as u64 / 4);
    charge(lua, meter, subject, pattern, |subject, text, limit| {
        let pattern = Pattern::parse(text);
        let max_matches = integer(lua, max_matches, i64::MAX)?;
        let max_matches = if pattern.is_anchored { max_matches.min(1) } else { max_matches };
        let mut matches = 0;
        let mut last_end = None;
        let searching = steps(&pattern, subject, limit, |search| {
            while matches < max_matches
                && let Some(end) = search.find(last_end.unwrap_or(0), last_end)
            {
                matches += 1;
                last_end = Some(end);
            }
        });
        Some(searching + matches.cast_unsigned() * per_match)
    })
}

/// Charges the steps that `count` returns, given the subject, the pattern and the work left.
fn charge(
    lua: &Lua,
    meter: &Meter,
    subject: Value,
    pattern: Value,
    count: impl FnOnce(&[u8], &[u8], u64) -> Option<u64>,
) -> mlua::Result<()> {
    let Some((subject, pattern)) = lua.coerce_string(subject)?.zip(lua.coerce_string(pattern)?)
    else {
        return Ok(());
    };
    let subject = subject.as_bytes();
    let pattern = pattern.as_bytes();
    // Charge before parsing, since no limit counts the memory of a parsed pattern.
    meter.charge(lua, cost::CALL + 2 * pattern.len() as u64)?;
    meter.charge(lua, count(&subject, &pattern, meter.work_left()).unwrap_or(0))
}

fn steps(pattern: &Pattern, subject: &[u8], limit: u64, run: impl FnOnce(&mut Search)) -> u64 {
    let mut search = Search::new(pattern, subject, limit);
    run(&mut search);
    search.steps()
}

/// Converts a Lua string position, which counts from 1 or back from the end, to a byte offset.
fn offset(lua: &Lua, position: Value, subject: &[u8]) -> Option<usize> {
    let position = integer(lua, position, 1)?;
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    Some(if position < 0 { subject.len().saturating_sub(distance) } else { distance.max(1) - 1 })
}

fn integer(lua: &Lua, value: Value, default: i64) -> Option<i64> {
    if value.is_nil() { Some(default) } else { lua.coerce_integer(value).ok()? }
}
