//! Counts what a script uses, and stops it in a way that it cannot catch.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::{Function, HookTriggers, Lua, Table, Thread, Value, VmState};

use super::allowance::Allowance;
use super::blame::Blame;
use super::heap::Heap;
use super::ledger::{Ledger, weak_keyed};
use crate::{Cause, Limits, ScriptError};

/// Instructions between two looks at a script. Few enough that a string which doubles in a loop
/// is seen, and its line noted, before an allocation fails.
const TICK: u32 = 64;

/// Prices, in Lua instructions that take about as long.
pub(crate) mod cost {
    /// Crossing into Rust and back.
    pub const CALL: u64 = 20;
    /// Making and catching an error.
    pub const ERROR: u64 = 400;
    /// A new coroutine. It covers the instructions of one that ends before its first tick.
    pub const COROUTINE: u64 = 200;
    /// Fetching and sorting one key of a table.
    pub const KEY: u64 = 20;
    /// A call of the control API.
    pub const CONTROL: u64 = 200;
    /// A line in the log: dear, so that a flood ends soon.
    pub const LOG_LINE: u64 = 500;
}

/// One script's budget, shared by its hooks and its library.
pub(crate) struct Meter {
    pub blame: Blame,
    /// A weak set of the metatables that the script has used.
    pub(super) metatables: Table,
    pub(super) ledger: Ledger,
    do_nothing: Function,
    // A `Cell` would not compile in a game that turns on mlua's `send` feature.
    account: Mutex<Account>,
}

struct Account {
    work_left: u64,
    allowance: Allowance,
    heap: Heap,
    last_line: Option<usize>,
    verdict: Option<ScriptError>,
}

impl Meter {
    #[allow(clippy::arc_with_non_send_sync, reason = "it is both with mlua's `send` feature")]
    pub(super) fn new(lua: &Lua, blame: Blame) -> mlua::Result<Arc<Self>> {
        let (metatables, ledger) = (weak_keyed(lua)?, Ledger::new(lua)?);
        let do_nothing = lua.create_function(|_, ()| Ok(()))?;
        let account = Account {
            work_left: 0,
            allowance: Allowance::default(),
            heap: Heap::shared(),
            last_line: None,
            verdict: None,
        };
        Ok(Arc::new(Self { blame, metatables, ledger, do_nothing, account: Mutex::new(account) }))
    }

    pub(super) fn set_heap(&self, heap: Heap) {
        self.account().heap = heap;
    }

    /// Renews the budget, and returns the size of the Lua state at which allocations must fail.
    pub(super) fn begin_turn(&self, lua: &Lua, limits: Limits) -> usize {
        let mut account = self.account();
        account.work_left = limits.work;
        account.allowance = Allowance::new(limits.work);
        account.heap.begin_turn(lua, limits.memory)
    }

    /// Counts the instructions of `thread`. Hooking each thread leaves a host's global hook alone.
    pub(super) fn watch(self: &Arc<Self>, thread: &Thread) -> mlua::Result<()> {
        let meter = self.clone();
        thread.set_hook(HookTriggers::new().every_nth_instruction(TICK), move |lua, frame| {
            if let Some(line) = meter.blame.line_of(frame) {
                meter.account().last_line = Some(line);
            }
            meter.charge(lua, TICK.into()).map(|()| VmState::Continue)
        })
    }

    /// Where the script was last seen, if that was since the last call of this.
    pub(super) fn take_last_line(&self) -> Option<usize> {
        self.account().last_line.take()
    }

    pub(super) fn work_left(&self) -> u64 {
        self.account().work_left
    }

    /// Adds to the budget what `claim` gets from the allowance. False if that is None.
    pub(super) fn allow(&self, claim: impl FnOnce(&mut Allowance) -> Option<u64>) -> bool {
        let mut account = self.account();
        let work = claim(&mut account.allowance);
        account.work_left = account.work_left.saturating_add(work.unwrap_or(0));
        work.is_some()
    }

    pub(super) fn allow_for_table(&self, size: u64) {
        self.allow(|allowance| Some(allowance.for_table(size)));
    }

    /// Takes `work` from the budget and looks at the memory. Once this fails, it always does.
    pub fn charge(&self, lua: &Lua, work: u64) -> mlua::Result<()> {
        let mut account = self.account();
        let work_left = account.work_left.checked_sub(work).filter(|_| account.verdict.is_none());
        account.work_left = work_left.unwrap_or(0);
        let (mut heap, largest_table) = (account.heap, account.allowance.largest_table);
        // A collection can run a host's finalizers, and those can come back here.
        drop(account);

        let collect = || self.ledger.collect_and_measure(lua, largest_table);
        let checked = work_left.ok_or(Cause::TooMuchWork).and_then(|_| heap.check(lua, collect));
        self.set_heap(heap);
        checked.map_err(|cause| self.stop(lua, self.blame.here(lua, cause)))
    }

    /// Records the first reason to stop, and returns the error that unwinds the script.
    pub(super) fn stop(&self, lua: &Lua, reason: ScriptError) -> mlua::Error {
        let verdict = self.account().verdict.get_or_insert(reason).clone();
        self.disarm_closers(lua).err().unwrap_or_else(|| mlua::Error::external(verdict))
    }

    pub(super) fn verdict(&self) -> Option<ScriptError> {
        self.account().verdict.clone()
    }

    /// An error from a hook closes the running function's `<close>` variables while hooks are
    /// still off, so nothing could end a loop in their `__close`.
    fn disarm_closers(&self, lua: &Lua) -> mlua::Result<()> {
        // This must not fail for want of memory. The end of the turn puts the limit back.
        lua.set_memory_limit(0)?;
        self.metatables.for_each(|metatable: Table, _: Value| {
            match metatable.raw_get("__close")? {
                Value::Nil => Ok(()),
                _ => metatable.raw_set("__close", &self.do_nothing),
            }
        })
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
