//! What `lua/orders.lua` keeps about a script's tables. Stock Lua needs none of it, so its memory
//! is not counted against the script.

use mlua::{Lua, Table, Value};

use super::keys::count_entries;

// Bytes in Lua 5.4. A hashed entry takes 24, in a table that is at least half full.
const HASHED_ENTRY: usize = 48;
const LISTED_ENTRY: usize = 16;
const EMPTY_ORDER: usize = 304;

pub(super) struct Ledger {
    /// The order of each table that is being walked, and `false` for each that has been.
    pub orders: Table,
    /// The number that ranks each object as a key.
    pub serials: Table,
}

impl Ledger {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self { orders: weak_keyed(lua)?, serials: weak_keyed(lua)? })
    }

    /// Collects garbage, and returns roughly how many of the bytes left are the ledger's. An order
    /// for `largest_table` keys may be half made.
    pub fn collect_and_measure(&self, lua: &Lua, largest_table: u64) -> mlua::Result<usize> {
        // Counted first, because a collection empties entries but does not free them.
        let entries = count_entries(&self.orders)? + count_entries(&self.serials)?;
        let mut bytes = HASHED_ENTRY * entries as usize;
        bytes += (2 * LISTED_ENTRY + HASHED_ENTRY) * largest_table as usize;
        lua.gc_collect()?;
        self.orders.for_each(|_: Value, order: Value| {
            if let Value::Table(order) = order {
                let has_places = order.raw_get::<bool>("places")?;
                let per_key = LISTED_ENTRY + if has_places { HASHED_ENTRY } else { 0 };
                bytes += EMPTY_ORDER + per_key * order.raw_get::<usize>("count")?;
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
