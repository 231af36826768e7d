//! How much memory a script holds, and when to collect its garbage.

use mlua::Lua;

use crate::Cause;

/// Allocations fail at this multiple of the limit. The headroom is for garbage, and for the copy
/// that a growing table or string needs.
const HARD_LIMIT_FACTOR: usize = 3;
/// A frame may allocate this many times the limit. One instruction can copy megabytes, so a count
/// of instructions alone would let `text = text .. "x"` loop for seconds.
const FRAME_ALLOCATION_FACTOR: usize = 16;
/// The scripts of a crowd make garbage at the same rate, so their collections are staggered over
/// this many phases.
const PHASES: usize = 64;

/// Tracks one script's memory in its Lua state. All sizes are in bytes.
#[derive(Clone, Copy)]
pub(super) struct Heap {
    is_shared: bool,
    limit: usize,
    /// Memory in use that does not belong to the script.
    baseline: usize,
    last_seen: usize,
    allocated_this_update: usize,
    next_collection: usize,
}

impl Heap {
    /// A heap for a state that holds only this script. Lua's own collector is stopped, because its
    /// pace depends on addresses; [`check`](Self::check) collects at the same points in every run.
    pub fn private(lua: &Lua, phase: usize) -> mlua::Result<Self> {
        lua.gc_stop();
        lua.gc_collect()?;
        let baseline = lua.used_memory();
        let next_collection = baseline + baseline * (1 + phase % PHASES) / PHASES;
        Ok(Self {
            is_shared: false,
            baseline,
            last_seen: baseline,
            next_collection,
            ..Self::shared()
        })
    }

    /// A heap for the host's state, where only growth during an update can be attributed to the
    /// script.
    pub fn shared() -> Self {
        Self {
            is_shared: true,
            limit: 0,
            baseline: 0,
            last_seen: 0,
            allocated_this_update: 0,
            next_collection: 0,
        }
    }

    /// Starts an update, and returns the size of the state at which allocations must fail.
    pub fn begin_update(&mut self, lua: &Lua, limit: usize) -> usize {
        self.limit = limit;
        self.allocated_this_update = 0;
        if self.is_shared {
            self.baseline = lua.used_memory();
            self.last_seen = self.baseline;
            self.schedule_collection();
        }
        self.baseline.saturating_add(limit.saturating_mul(HARD_LIMIT_FACTOR))
    }

    /// Fails if the script is over its limit. Only a collection can show that, so garbage is
    /// collected here. If usage appears to exceed the limit, `collect_and_measure_exempt` does the
    /// collection and returns the bytes that do not count against the script.
    pub fn check(
        &mut self,
        lua: &Lua,
        collect_and_measure_exempt: impl FnOnce() -> mlua::Result<usize>,
    ) -> Result<(), Cause> {
        let used = lua.used_memory();
        self.allocated_this_update += used.saturating_sub(self.last_seen);
        self.last_seen = used;
        if self.allocated_this_update / FRAME_ALLOCATION_FACTOR > self.limit {
            return Err(Cause::TooMuchMemory);
        }
        if used > self.next_collection {
            let exempt = if used.saturating_sub(self.baseline) > self.limit {
                collect_and_measure_exempt()
            } else {
                lua.gc_collect().map(|()| 0)
            };
            let exempt = exempt.map_err(|_| Cause::TooMuchMemory)?;
            self.last_seen = lua.used_memory();
            if self.last_seen.saturating_sub(self.baseline + exempt) > self.limit {
                return Err(Cause::TooMuchMemory);
            }
            self.schedule_collection();
        }
        Ok(())
    }

    /// Schedules the next collection, after enough garbage to amortise its cost.
    fn schedule_collection(&mut self) {
        let live = self.last_seen;
        let headroom = if self.is_shared { self.limit } else { live.min(self.limit / 2) };
        self.next_collection = live.saturating_add(headroom);
    }
}
