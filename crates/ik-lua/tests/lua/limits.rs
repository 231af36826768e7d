use ik_lua::{Cause, Limits};

use crate::stage::Stage;

/// Each source is stopped on its own line, once, and its neighbour carries on.
fn assert_stopped(sources: &[&str], causes: &[Cause]) {
    for source in sources {
        for mut stage in Stage::of_each_kind() {
            let forever = "local function forever() while true do end end";
            let culprit = stage.spawn(&format!("function on_update()\n{forever} {source}\nend"));
            stage.spawn("function on_update() print 'fine' end");
            let (_, errors) = stage.try_frame();
            let [error] = &errors[..] else { panic!("{source}: {errors:?}") };
            assert!(causes.contains(&error.cause), "{source}: {error}");
            assert_eq!((error.entity, error.line), (Some(culprit), Some(2)), "{source}");
            assert_eq!(stage.frame(), ["fine"], "{source}");
        }
    }
}

#[test]
fn endless_loops_are_stopped_wherever_they_run() {
    let sources = [
        "forever()",
        "while true do pcall(forever) end",
        "while true do xpcall(forever, forever) end",
        "xpcall(error, forever)",
        "while true do coroutine.resume(coroutine.create(forever)) end",
        "local function f() for _ = 1, 2 do pcall(coroutine.wrap(f)) end end f()",
        "local x <close> = setmetatable({}, {__close = forever}) while true do end",
        "local m = {} setmetatable(m, m) m.__close = forever local x <close> = m while true do end",
        "coroutine.wrap(function() local x <close> = setmetatable({}, {__close = forever}) forever() end)()",
        "error(setmetatable({}, {__tostring = forever}))",
        "table.sort({1, 2}, forever)",
        "string.gsub('a', 'a', forever)",
        "local t = {1} while true do next(t) end",
        "while true do for _ in pairs {1, 2} do end end",
        "local t = {0} while true do local k = next(t) t[k], t[k + 1] = nil, 0 end",
        "local function f() xpcall(f, forever) end f()",
        "while true do print 'flood' end",
        "while true do pcall(reset) end",
    ];
    assert_stopped(&sources, &[Cause::TooMuchWork]);
}

#[test]
fn library_calls_are_charged_by_their_size() {
    let sources = [
        "string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')",
        "string.find(('a'):rep(1e6), ('a'):rep(1e4) .. 'b', 1, true)",
        "string.match(('a'):rep(40), ('a*'):rep(40) .. 'b[')",
        "string.gsub('b' .. ('a'):rep(40), ('a*'):rep(40) .. 'b', '')",
        "for _ in string.gmatch('b' .. ('a'):rep(40), ('a*'):rep(40) .. 'b') do end",
        "string.find(('a'):rep(1e5), '[' .. ('b'):rep(1e5) .. ']')",
        "string.gsub(('a'):rep(1e5), '(b?)', ('%1'):rep(1e5))",
        "while true do string.rep('', math.maxinteger) end",
        "local s = ('1'):rep(1e5) while true do tonumber(s) end",
        "local s = ('a'):rep(1e5) while true do utf8.offset(s, 1e6) end",
        "table.remove(setmetatable({}, {__len = function() return 1e15 end}), 1)",
        "table.insert(setmetatable({}, {__len = function() return math.maxinteger end}), 1, 0) forever()",
        "table.sort(setmetatable({}, {__len = function() return 1e9 end}))",
        "table.move({}, 1, 1e15, 2)",
        "table.concat(setmetatable({}, {__index = type}), '', 1, 1e15)",
        "table.insert(setmetatable({}, {__len = function() return 1e15 end}), 1, 0)",
        "while true do pcall(table.unpack, {}, 1, 2e4) end",
    ];
    assert_stopped(&sources, &[Cause::TooMuchWork]);
}

#[test]
fn memory_eaters_are_stopped() {
    let sources = [
        "local s = 'x' while true do s = s .. s end",
        "while true do pcall(function() local s = 'x' while true do s = s .. s end end) end",
        "local s = '' while true do s = s .. 'x' end",
        "local s, t = ('x'):rep(1e5), {} for i = 1, 1e9 do t[i] = s .. i end",
        "local function f() return 1 + f() end f()",
        "while true do pcall(string.rep, 'x', 1e9) end",
        "local s = ('x'):rep(1e6) while true do s:upper() end",
        "local t = {} for i = 1, 1e9 do t[setmetatable({}, t)] = next(t) or true end",
    ];
    assert_stopped(&sources, &[Cause::TooMuchMemory, Cause::TooMuchWork]);
}

#[test]
fn a_slow_hoarder_is_stopped_and_a_maker_of_garbage_is_not() {
    let mut stage = Stage::new();
    stage.scripts.set_limits(Limits::default().with_memory(100_000));
    let hoarder = stage.spawn("t = {} function on_update() t[#t + 1] = ('x'):rep(1000) end");
    // Within the limit even while it holds the copy, at whatever point the meter checks.
    for padding in 0..8 {
        let update = format!("local _ = kept .. 'x' for _ = 1, {padding} do end");
        stage.spawn(&format!("kept = ('x'):rep(45000) function on_update() {update} end"));
    }
    let errors: Vec<_> = (0..300).flat_map(|_| stage.try_frame().1).collect();
    let stopped: Vec<_> = errors.into_iter().map(|error| (error.entity, error.cause)).collect();
    assert_eq!(stopped, [(Some(hoarder), Cause::TooMuchMemory)]);
}

#[test]
fn the_budget_is_renewed_each_frame() {
    let mut stage = Stage::new();
    stage.spawn("function on_update() for _ = 1, 6000 do end print 'done' end");
    stage.scripts.set_limits(Limits::default().with_work(10_000));
    assert_eq!([stage.frame(), stage.frame()], [["done"], ["done"]]);
    stage.scripts.set_limits(Limits::default().with_work(5000));
    assert_eq!(stage.try_frame().1[0].cause, Cause::TooMuchWork);
}

#[test]
fn the_metatable_of_strings_is_metered_like_any_other() {
    let sources = [
        "getmetatable('').__close = long local x <close> = '' while true do end",
        "getmetatable('').__tostring = long local m = {__close = long}
        local x <close> = setmetatable({}, m) m.__close = nil while true do end",
    ];
    for source in sources {
        for mut stage in Stage::of_each_kind() {
            stage.scripts.set_limits(Limits::default().with_work(10_000));
            let (sender, finished) = std::sync::mpsc::channel();
            stage.scripts.offer("finish", move |lua, _| {
                let sender = sender.clone();
                lua.create_function(move |_, ()| Ok(sender.send(()).is_ok()))
            });
            stage.spawn(&format!("function long() for _ = 1, 1e5 do end finish() end {source}"));
            assert_eq!(stage.try_frame().1[0].cause, Cause::TooMuchWork, "{source}");
            assert!(finished.try_recv().is_err(), "{source}");
        }
    }
}
