//! The state that `lua/orders.lua` keeps to iterate over a script's tables deterministically. Stock
//! Lua needs none of it, so its memory is not counted against the script.

use mlua::{Lua, Table, Value};

use super::keys::count_entries;

// Sizes in bytes, for Lua 5.4. A hash entry takes 24, in a table that is at least half full.
const HASH_ENTRY_BYTES: usize = 48;
const ARRAY_ENTRY_BYTES: usize = 16;
const EMPTY_ORDER_BYTES: usize = 304;

pub(super) struct IterationState {
    /// Maps each table that is being walked to its key order, and to `false` once the walk has
    /// ended.
    pub orders: Table,
    /// Maps each object to the serial number that ranks it as a key.
    pub serials: Table,
}

impl IterationState {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self { orders: weak_keyed(lua)?, serials: weak_keyed(lua)? })
    }

    /// Collects garbage, and estimates the bytes that this state still holds. The estimate includes
    /// an order of `largest_table` keys that may be under construction.
    pub fn collect_and_measure(&self, lua: &Lua, largest_table: u64) -> mlua::Result<usize> {
        // Counted first, because a collection empties entries but does not free them.
        let entries = count_entries(&self.orders)? + count_entries(&self.serials)?;
        let mut bytes = HASH_ENTRY_BYTES * entries as usize;
        bytes += (2 * ARRAY_ENTRY_BYTES + HASH_ENTRY_BYTES) * largest_table as usize;
        lua.gc_collect()?;
        self.orders.for_each(|_: Value, order: Value| {
            if let Value::Table(order) = order {
                let has_positions = order.raw_get::<bool>("positions")?;
                let per_key = ARRAY_ENTRY_BYTES + if has_positions { HASH_ENTRY_BYTES } else { 0 };
                bytes += EMPTY_ORDER_BYTES + per_key * order.raw_get::<usize>("count")?;
            }
            Ok(())
        })?;
        Ok(bytes)
    }
}

/// A table that does not keep its keys alive.
pub(super) fn weak_keyed(lua: &Lua) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    Ok(table)
}
