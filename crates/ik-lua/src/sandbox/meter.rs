//! Counts what a script uses, and stops it in a way that it cannot catch.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::{Function, HookTriggers, Lua, Table, Thread, Value, VmState};

use super::allowance::Allowance;
use super::error_context::ErrorContext;
use super::heap::Heap;
use super::iteration_state::{IterationState, weak_keyed};
use crate::{Cause, Limits, ScriptError};

/// Instructions between two calls of the hook. Few enough that a string which doubles in a loop is
/// noticed, and its line recorded, before an allocation fails.
const HOOK_INTERVAL: u32 = 64;

/// One script's budget, shared by its hooks and its library.
pub(crate) struct Meter {
    pub error_context: ErrorContext,
    /// A weak set of the metatables that the script has used.
    pub(super) metatables: Table,
    pub(super) iteration_state: IterationState,
    do_nothing: Function,
    // A `Cell` would not compile in a game that turns on mlua's `send` feature.
    state: Mutex<MeterState>,
}

struct MeterState {
    work_left: u64,
    allowance: Allowance,
    heap: Heap,
    last_line: Option<usize>,
    stop_reason: Option<ScriptError>,
}

impl Meter {
    #[allow(clippy::arc_with_non_send_sync, reason = "it is both with mlua's `send` feature")]
    pub(super) fn new(lua: &Lua, error_context: ErrorContext) -> mlua::Result<Arc<Self>> {
        let metatables = weak_keyed(lua)?;
        let iteration_state = IterationState::new(lua)?;
        let do_nothing = lua.create_function(|_, ()| Ok(()))?;
        let state = MeterState {
            work_left: 0,
            allowance: Allowance::default(),
            heap: Heap::shared(),
            last_line: None,
            stop_reason: None,
        };
        Ok(Arc::new(Self {
            error_context,
            metatables,
            iteration_state,
            do_nothing,
            state: Mutex::new(state),
        }))
    }

    pub(super) fn set_heap(&self, heap: Heap) {
        self.state().heap = heap;
    }

    /// Resets the budget, and returns the size of the Lua state at which allocations must fail.
    pub(super) fn begin_update(&self, lua: &Lua, limits: Limits) -> usize {
        let mut state = self.state();
        state.work_left = limits.work;
        state.allowance = Allowance::new(limits.work);
        state.heap.begin_update(lua, limits.memory)
    }

    /// Counts the instructions of `thread`. Hooking each thread leaves a host's global hook alone.
    pub(super) fn watch(self: &Arc<Self>, thread: &Thread) -> mlua::Result<()> {
        let meter = self.clone();
        thread.set_hook(
            HookTriggers::new().every_nth_instruction(HOOK_INTERVAL),
            move |lua, record| {
                if let Some(line) = meter.error_context.line_of(record) {
                    meter.state().last_line = Some(line);
                }
                meter.charge(lua, HOOK_INTERVAL.into()).map(|()| VmState::Continue)
            },
        )
    }

    /// Takes the line at which the hook last saw the script, if it has since the previous call.
    pub(super) fn take_last_line(&self) -> Option<usize> {
        self.state().last_line.take()
    }

    pub(super) fn work_left(&self) -> u64 {
        self.state().work_left
    }

    /// Adds to the budget the work that `claim` gets from the allowance. Returns false if it gets
    /// `None`.
    pub(super) fn allow(&self, claim: impl FnOnce(&mut Allowance) -> Option<u64>) -> bool {
        let mut state = self.state();
        let work = claim(&mut state.allowance);
        state.work_left = state.work_left.saturating_add(work.unwrap_or(0));
        work.is_some()
    }

    pub(super) fn allow_for_table(&self, size: u64) {
        self.allow(|allowance| Some(allowance.for_table(size)));
    }

    /// Subtracts `work` from the budget and checks the memory limit. After one failure, every call
    /// fails.
    pub fn charge(&self, lua: &Lua, work: u64) -> mlua::Result<()> {
        let mut state = self.state();
        let work_left = state.work_left.checked_sub(work).filter(|_| state.stop_reason.is_none());
        state.work_left = work_left.unwrap_or(0);
        let mut heap = state.heap;
        let largest_table = state.allowance.largest_table;
        // Unlock first: a collection can run a host's finalizers, which can re-enter this function.
        drop(state);

        let collect = || self.iteration_state.collect_and_measure(lua, largest_table);
        let checked = work_left.ok_or(Cause::TooMuchWork).and_then(|_| heap.check(lua, collect));
        self.set_heap(heap);
        checked.map_err(|cause| self.stop(lua, self.error_context.here(lua, cause)))
    }

    /// Records the first reason to stop, and returns the error that unwinds the script.
    pub(super) fn stop(&self, lua: &Lua, reason: ScriptError) -> mlua::Error {
        let stop_reason = self.state().stop_reason.get_or_insert(reason).clone();
        self.disable_close_metamethods(lua)
            .err()
            .unwrap_or_else(|| mlua::Error::external(stop_reason))
    }

    pub(super) fn stop_reason(&self) -> Option<ScriptError> {
        self.state().stop_reason.clone()
    }

    /// Replaces each `__close` metamethod with a no-op. An error from a hook closes the running
    /// function's `<close>` variables while hooks are still off, so nothing could end a loop in
    /// their `__close`.
    fn disable_close_metamethods(&self, lua: &Lua) -> mlua::Result<()> {
        // This must not run out of memory. The end of the update restores the limit.
        lua.set_memory_limit(0)?;
        self.metatables.for_each(|metatable: Table, _: Value| {
            match metatable.raw_get("__close")? {
                Value::Nil => Ok(()),
                _ => metatable.raw_set("__close", &self.do_nothing),
            }
        })
    }

    fn state(&self) -> MutexGuard<'_, MeterState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
