use ik_lua::Limits;
use ik_lua::mlua::Lua;

use crate::stage::{Stage, output, stock_output};

/// Polls a table until the frame has no scans left, after which new keys may come last.
const USE_UP_SCANS: &str = "do local t = {} for i = 1, 1000 do t[i] = i end
    for _ = 1, looks // 1000 do next(t) end t = {1} for _ = 1, 1000 do next(t) end end";

#[test]
fn keys_come_in_sorted_order_and_may_be_removed_on_the_way() {
    let source = "local t = {'one', z = 0, a = 0, m = 0, [10] = 0, [-1.5] = 0, [true] = 0}
        for k in pairs(t) do print(k) t.m = nil end
        for k in next, t do print(k) t[k] = nil next(t) end";
    assert_eq!(output(source), ["1", "10", "-1.5", "a", "z", "true"].repeat(2));
}

#[test]
fn a_new_key_is_sorted_in_after_a_walk_was_abandoned() {
    let source = "local t = {} for i = 200, 1, -1 do t[i * 3] = true assert(next(t) == i * 3) end
        local last = 0 for k in pairs(t) do assert(k == last + 3) last = k end print(last)";
    assert_eq!(output(source), ["600"]);
}

#[test]
fn next_visits_each_object_once_while_the_objects_change() {
    let source = "local enemies, visits = {}, 0
        for id = 1, 10 do enemies[{id = id, health = 100}] = true end
        for a in next, enemies do
            visits = visits + 1
            for b in next, enemies do if a ~= b then b.health = b.health - 1 end end
        end
        print(visits)";
    assert_eq!(output(source), ["10"]);
}

#[test]
fn interleaved_walks_each_visit_every_key_once_and_replay_alike() {
    const WORK: u64 = 20_000_000;
    for seed in 0..12 {
        let size = [3, 20, 150][seed % 3];
        let looks = if seed % 4 == 0 { 0 } else { WORK / 20 };
        let check = format!("{} print(check_walks({seed}, {size}))", include_str!("walks.lua"));
        stock_output(&check);
        let [private, shared] = Stage::of_each_kind().map(|mut stage| {
            stage.scripts.set_limits(Limits::default().with_work(WORK));
            stage.spawn(&format!("local looks = {looks} {USE_UP_SCANS} {check}"));
            stage.frame()
        });
        assert_eq!(private, shared, "seed {seed}");
        assert!(!private[0].starts_with("0\t"), "seed {seed}: no walk came to its end");
    }
}

#[test]
fn objects_that_look_alike_replay_in_one_order() {
    for object in ["setmetatable({}, Class)", "coroutine.create(print)", "coroutine.wrap(print)"] {
        let source = format!(
            "local Class, set, numbers = {{}}, {{}}, {{}}
            for i = 1, 50 do local object = {object} set[object], numbers[object] = true, i end
            for object in pairs(set) do print(numbers[object]) end"
        );
        assert_eq!(output(&source), (1..=50).map(|i| i.to_string()).collect::<Vec<_>>());
    }
}

#[test]
fn an_abandoned_walk_keeps_no_weak_key_alive() {
    let source = "local weak = setmetatable({}, {__mode = 'k'})
        for i = 1, 50 do weak[{i}] = true end next(weak)
        for _ = 1, 20 do local _ = ('x'):rep(1e5) end
        local left = 0 for _ in pairs(weak) do left = left + 1 end print(left < 5)";
    assert_eq!(output(source), ["true"]);
}

/// Each idiom counts to 100,000 in one frame, within the default limits.
#[test]
fn common_idioms_get_through_large_tables() {
    let fill = "for i = 1, N do t[key(i)] = i end";
    let drain = "while next(t) ~= nil do local k = next(t) t[k] = nil n = n + 1 end";
    let queue = |first: u32, growth: u32| {
        format!(
            "local made = {first} for i = 1, made do t[key(i)] = i end
            for k in function() return next(t) end do
                t[k], n = nil, n + 1
                for _ = 1, math.min({growth}, N - made) do made = made + 1 t[key(made)] = made end
            end"
        )
    };
    let idioms = [
        format!("{fill} for _ in pairs(t) do n = n + 1 end"),
        format!("{fill} {drain}"),
        format!("t.first = 0 next(t) t.first = nil {fill} {drain}"),
        format!("{fill} for _ = 1, N do for k in pairs(t) do t[k] = nil n = n + 1 break end end"),
        format!("{fill} for k in next, t do t[k] = nil if next(t) ~= k then n = n + 1 end end"),
        format!("{fill} for k in pairs(t) do if next(t, k) ~= k then n = n + 1 end end"),
        format!("{fill} for _ in pairs(t) do for _ in pairs(t) do n = n + 1 break end end"),
        "for i = 1, N do t[key(i)] = i if next(t) ~= nil then n = n + 1 end end".to_owned(),
        queue(1, 1),
        queue(1, 2),
        queue(10, 1),
        queue(1000, 1),
        queue(50_000, 1),
    ];
    let with_integers = idioms.iter().map(|idiom| ("i", idiom));
    let with_strings = [1, 7, 12].map(|index| ("'k' .. i", &idioms[index]));
    for (key, idiom) in with_integers.chain(with_strings) {
        let source = format!(
            "local N, t, n = 100000, {{}}, 0 local function key(i) return {key} end
            {idiom} print(n)"
        );
        let mut stage = Stage::new();
        stage.spawn(&source);
        assert_eq!(stage.try_frame(), (vec!["100000".to_owned()], vec![]), "{source}");
    }
}

#[test]
fn a_drained_table_frees_its_capacity() {
    let lua = Lua::new();
    let mut stage = Stage::in_state(&lua);
    stage.spawn(
        "t = {[0.5] = 'kept'} for i = 1, 70000 do t[-i] = i end
        for k in pairs(t) do if k < 0 then t[k] = nil end end
        for k, v in pairs(t) do print(k, v) end",
    );
    assert_eq!(stage.frame(), ["0.5\tkept"]);
    (0..3).for_each(|_| lua.gc_collect().unwrap());
    assert!(lua.used_memory() < 500_000, "{} bytes", lua.used_memory());
}

#[test]
fn a_table_cleared_in_a_later_frame_is_seen_to_be_empty() {
    let mut stage = Stage::new();
    stage.spawn(
        "local t, is_later = {}, false
        for i = 1, 100000 do t[i] = i end
        function on_update()
            if is_later then for i = 1, 100000 do t[i] = nil end end
            print(next(t)) is_later = true
        end",
    );
    assert_eq!([stage.frame(), stage.frame()], [["1\t1"], ["nil"]]);
}

#[test]
fn keys_that_lead_to_one_large_table_are_ranked_in_linear_work() {
    let source = "local world, set, n = {}, {}, 0
        for id = 1, 10000 do world[id] = {id = id, world = world} set[world[id]] = true end
        while next(set) do set[next(set)], n = nil, n + 1 end print(n)";
    assert_eq!(output(source), ["10000"]);
}
