//! Gives back the room of a table that has lost most of its keys.
//!
//! Looking for a key takes as long as the table's room, which the meter cannot see, and Lua
//! resizes a table only when a new key collides and no unused slot is left.

use mlua::{Nil, Table};

/// Uses up the slots that a table of `former_size` keys had spare. Its contents stay the same.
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
