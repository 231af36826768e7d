//! Frees the spare capacity of a table that has lost most of its keys.
//!
//! Finding the next key takes time in proportion to the table's capacity, which the meter cannot
//! see, and Lua resizes a table only when a new key collides and no unused slot is left.

use mlua::{Nil, Table};

/// Forces a rehash by using up the spare slots of a table that had `former_size` keys. Its contents
/// stay the same.
pub(super) fn shrink(table: &Table, former_size: u32) -> mlua::Result<()> {
    for index in 0..former_size {
        // Lua hashes only the first 31 bits of a float, so these two collide.
        let first = f64::from(index) + 0.5;
        let keys = [first, first.next_up()];
        if keys.iter().all(|&key| matches!(table.raw_get(key), Ok(Nil))) {
            keys.iter().try_for_each(|&key| table.raw_set(key, true))?;
            keys.iter().try_for_each(|&key| table.raw_set(key, Nil))?;
        }
    }
    Ok(())
}
