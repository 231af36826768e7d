//! How much memory a script holds, and when to collect its garbage.

use mlua::Lua;

use crate::Cause;

/// Allocations fail at this many times the limit. The room above the limit is for garbage, and
/// for the copy that a growing table or string needs.
const CEILING_IN_LIMITS: usize = 3;
/// A frame may allocate this many times the limit. One instruction can copy megabytes, so a count
/// of instructions alone would let `text = text .. "x"` loop for seconds.
const TURNOVER_IN_LIMITS: usize = 16;
/// The scripts of a crowd make garbage in step. This many phases spread their collections.
const PHASES: usize = 64;

/// One script's account of the memory in its Lua state. All sizes are bytes.
#[derive(Clone, Copy)]
pub(super) struct Heap {
    is_shared: bool,
    limit: usize,
    /// What is in use, but not by the script.
    floor: usize,
    last_seen: usize,
    allocated_this_turn: usize,
    next_collection: usize,
}

impl Heap {
    /// For a state that holds this script alone. Lua's own collector is stopped, because its pace
    /// depends on addresses; [`check`](Self::check) collects at the same points in every run.
    pub fn private(lua: &Lua, phase: usize) -> mlua::Result<Self> {
        lua.gc_stop();
        lua.gc_collect()?;
        let floor = lua.used_memory();
        let next_collection = floor + floor * (1 + phase % PHASES) / PHASES;
        Ok(Self { is_shared: false, floor, last_seen: floor, next_collection, ..Self::shared() })
    }

    /// For the host's state, in which only growth during a turn can be put down to the script.
    pub fn shared() -> Self {
        Self {
            is_shared: true,
            limit: 0,
            floor: 0,
            last_seen: 0,
            allocated_this_turn: 0,
            next_collection: 0,
        }
    }

    /// Returns the size at which allocations must fail.
    pub fn begin_turn(&mut self, lua: &Lua, limit: usize) -> usize {
        self.limit = limit;
        self.allocated_this_turn = 0;
        if self.is_shared {
            self.floor = lua.used_memory();
            self.last_seen = self.floor;
            self.plan_collection();
        }
        self.floor.saturating_add(limit.saturating_mul(CEILING_IN_LIMITS))
    }

    /// Fails if the script is over its limit. Only a collection can show that, so this is where
    /// garbage is collected. `collect_and_excuse` does it when the limit is in doubt, and returns
    /// how many bytes not to count.
    pub fn check(
        &mut self,
        lua: &Lua,
        collect_and_excuse: impl FnOnce() -> mlua::Result<usize>,
    ) -> Result<(), Cause> {
        let used = lua.used_memory();
        self.allocated_this_turn += used.saturating_sub(self.last_seen);
        self.last_seen = used;
        if self.allocated_this_turn / TURNOVER_IN_LIMITS > self.limit {
            return Err(Cause::TooMuchMemory);
        }
        if used > self.next_collection {
            let excused = if used.saturating_sub(self.floor) > self.limit {
                collect_and_excuse()
            } else {
                lua.gc_collect().map(|()| 0)
            };
            let excused = excused.map_err(|_| Cause::TooMuchMemory)?;
            self.last_seen = lua.used_memory();
            if self.last_seen.saturating_sub(self.floor + excused) > self.limit {
                return Err(Cause::TooMuchMemory);
            }
            self.plan_collection();
        }
        Ok(())
    }

    /// Leaves room for enough garbage to pay for the next collection.
    fn plan_collection(&mut self) {
        let live = self.last_seen;
        let room = if self.is_shared { self.limit } else { live.min(self.limit / 2) };
        self.next_collection = live.saturating_add(room);
    }
}
