//! An order for a table's keys that depends on neither addresses nor Lua's hash seed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use super::{Meter, cost};

/// How many tables deep to look for a difference between two keys that are tables.
const DIGEST_DEPTH: u32 = 3;

/// A key's place in the order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Rank {
    Integer(i64),
    /// Its bits, arranged to sort as the numbers do.
    Float(i64),
    Text(Vec<u8>),
    Boolean(bool),
    /// A table, function, coroutine or userdata: digests of it and of its value.
    Object(u64, u64),
}

/// The keys of `table` as a sequence. `removed` is a key to list although it is gone.
pub(super) fn sorted(
    lua: &Lua,
    meter: &Arc<Meter>,
    (table, removed): (Table, Value),
) -> mlua::Result<Table> {
    let mut ranker = Ranker { work: cost::CALL, work_limit: meter.work_left() };
    let mut keys = Vec::new();
    if !removed.is_nil() {
        keys.push((ranker.rank(&removed, &Value::Nil)?, removed));
    }
    table.for_each(|key: Value, value: Value| {
        if !ranker.is_spent() {
            keys.push((ranker.rank(&key, &value)?, key));
        }
        Ok(())
    })?;
    meter.charge(lua, ranker.work)?;
    keys.sort_by(|(a, _), (b, _)| a.cmp(b));
    lua.create_sequence_from(keys.into_iter().map(|(_, key)| key))
}

/// Counts its work, and cuts corners once there is too much for the result to be used.
struct Ranker {
    work: u64,
    work_limit: u64,
}

impl Ranker {
    fn rank(&mut self, key: &Value, value: &Value) -> mlua::Result<Rank> {
        Ok(match self.rank_plain(key) {
            Some(rank) => rank,
            None => {
                Rank::Object(self.digest(key, DIGEST_DEPTH)?, self.digest(value, DIGEST_DEPTH)?)
            }
        })
    }

    /// None for an object.
    fn rank_plain(&mut self, value: &Value) -> Option<Rank> {
        self.work += cost::KEY;
        Some(match value {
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
            _ => return None,
        })
    }

    /// A hash of contents. A table's entries are summed, so their order does not matter.
    fn digest(&mut self, value: &Value, depth: u32) -> mlua::Result<u64> {
        let mut digest = hash((value.type_name(), self.rank_plain(value)));
        match value {
            Value::Table(table) if depth > 0 => table.for_each(|key: Value, value: Value| {
                if !self.is_spent() {
                    let entry = (self.digest(&key, depth - 1)?, self.digest(&value, depth - 1)?);
                    digest = digest.wrapping_add(hash(entry));
                }
                Ok(())
            })?,
            Value::Function(function) => digest = hash(function.info().line_defined),
            _ => {}
        }
        Ok(digest)
    }

    fn is_spent(&self) -> bool {
        self.work > self.work_limit
    }
}

/// `DefaultHasher::new` has fixed keys.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
