//! A deterministic order for a table's keys, independent of addresses and of Lua's hash seed.

use std::collections::HashMap;
use std::ffi::c_void;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use super::{Meter, cost};

/// How many tables deep to look for a difference between two keys that are tables.
const DIGEST_DEPTH: u32 = 3;

/// The sort key of a table key. An object is a table, function, coroutine or userdata.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Rank {
    Integer(i64),
    /// The float's bits, mapped to an integer that sorts in the same order.
    Float(i64),
    Text(Vec<u8>),
    Boolean(bool),
    /// An object, by its serial number.
    Numbered(u64),
    /// An object that has no serial number yet: the digests of the key and of its value.
    Unnumbered(u64, u64),
}

pub(super) fn count(lua: &Lua, meter: &Arc<Meter>, table: Table) -> mlua::Result<u64> {
    let size = count_entries(&table)?;
    meter.allow_for_table(size);
    meter.charge(lua, cost::CALL + size * cost::KEY / 4)?;
    Ok(size)
}

pub(super) fn count_entries(table: &Table) -> mlua::Result<u64> {
    let mut count = 0;
    table.for_each(|_: Value, _: Value| {
        count += 1;
        Ok(())
    })?;
    Ok(count)
}

/// Returns the keys of `table` that are not in `listed_keys` as a sorted sequence, and the count
/// of unnumbered objects, which come last.
pub(super) fn sorted(
    lua: &Lua,
    meter: &Arc<Meter>,
    (table, listed_keys): (Table, Option<Table>),
) -> mlua::Result<(Table, usize)> {
    // Keep the keys in a Lua table. As Rust handles they would grow mlua's reference stack, which
    // never shrinks.
    let unsorted = lua.create_table()?;
    let mut size = 0;
    table.for_each(|key: Value, _: Value| {
        size += 1;
        match &listed_keys {
            Some(listed_keys) if !listed_keys.raw_get::<Value>(&key)?.is_nil() => Ok(()),
            _ => unsorted.raw_push(key),
        }
    })?;
    meter.allow_for_table(size);

    let mut ranker = Ranker::new(meter);
    let mut ranks = Vec::new();
    for index in 1..=unsorted.raw_len() {
        ranks.push((ranker.rank_in(&table, &unsorted.raw_get(index)?)?, index));
    }
    meter.charge(lua, ranker.work)?;
    ranks.sort_unstable();

    let keys = lua.create_table_with_capacity(ranks.len(), 0)?;
    for (position, (_, index)) in (1..).zip(&ranks) {
        keys.raw_set(position, unsorted.raw_get::<Value>(*index)?)?;
    }
    Ok((keys, ranks.iter().filter(|(rank, _)| matches!(rank, Rank::Unnumbered(..))).count()))
}

/// The position of the last of the sorted `keys` that ranks before `key`, or 0. `keys` may have
/// holes.
pub(super) fn position_by_rank(
    lua: &Lua,
    meter: &Arc<Meter>,
    (keys, count, key): (Table, usize, Value),
) -> mlua::Result<usize> {
    let mut ranker = Ranker::new(meter);
    let rank = ranker.rank(&key)?;
    let mut position = 0;
    for at in 1..=count {
        match ranker.rank(&keys.raw_get(at)?)? {
            None => {}
            other if other < rank => position = at,
            _ => break,
        }
    }
    meter.charge(lua, ranker.work)?;
    Ok(position)
}

/// Ranks keys and counts the work. Over the work limit it skips digests, since the script is about
/// to be stopped.
struct Ranker<'a> {
    serials: &'a Table,
    /// Cached by object and depth, since many keys may refer to one large table.
    digests: HashMap<(*const c_void, u32), u64>,
    work: u64,
    work_limit: u64,
}

impl<'a> Ranker<'a> {
    fn new(meter: &'a Meter) -> Self {
        let serials = &meter.iteration_state.serials;
        let work_limit = meter.work_left();
        Self { serials, digests: HashMap::new(), work: cost::CALL, work_limit }
    }

    fn rank_in(&mut self, table: &Table, key: &Value) -> mlua::Result<Rank> {
        if let Some(rank) = self.rank(key)? {
            return Ok(rank);
        }
        let value = table.raw_get(key)?;
        Ok(Rank::Unnumbered(self.digest(key, DIGEST_DEPTH)?, self.digest(&value, DIGEST_DEPTH)?))
    }

    /// `None` for nil, and for an object with no serial number.
    fn rank(&mut self, value: &Value) -> mlua::Result<Option<Rank>> {
        self.work += cost::KEY;
        Ok(Some(match value {
            Value::Integer(integer) => Rank::Integer(*integer),
            Value::Number(float) => {
                let magnitude = float.abs().to_bits().cast_signed();
                Rank::Float(if *float < 0.0 { -magnitude } else { magnitude })
            }
            Value::String(text) => {
                let bytes = text.as_bytes().to_vec();
                self.work += bytes.len() as u64 / 8;
                Rank::Text(bytes)
            }
            Value::Boolean(boolean) => Rank::Boolean(*boolean),
            object => return Ok(self.serials.raw_get::<Option<u64>>(object)?.map(Rank::Numbered)),
        }))
    }

    /// Hashes a value's contents. A table's entry hashes are summed, so their order does not
    /// matter.
    fn digest(&mut self, value: &Value, depth: u32) -> mlua::Result<u64> {
        if self.work > self.work_limit {
            return Ok(0);
        }
        if let Some(rank) = self.rank(value)? {
            return Ok(hash(rank));
        }
        let identity = (value.to_pointer(), depth);
        if let Some(&digest) = self.digests.get(&identity) {
            return Ok(digest);
        }
        let mut digest = hash(value.type_name());
        match value {
            Value::Table(table) if depth > 0 => table.for_each(|key: Value, value: Value| {
                let entry = (self.digest(&key, depth - 1)?, self.digest(&value, depth - 1)?);
                digest = digest.wrapping_add(hash(entry));
                Ok(())
            })?,
            Value::Function(function) => {
                let strip_debug_info = true;
                let bytecode = function.dump(strip_debug_info);
                self.work += bytecode.len() as u64 / 8;
                digest = hash(bytecode);
            }
            _ => {}
        }
        self.digests.insert(identity, digest);
        Ok(digest)
    }
}

/// Deterministic, because `DefaultHasher::new` has fixed keys.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
