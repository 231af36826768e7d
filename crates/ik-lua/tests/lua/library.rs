use ik_lua::mlua::Lua;

use crate::stage::{Stage, output};

/// Runs `source` as a script and in plain Lua.
#[track_caller]
fn assert_same_as_lua(source: &str) {
    let lua = Lua::new();
    let print = "lines = {} function print(...) local words = table.pack(...)
        for i = 1, words.n do words[i] = tostring(words[i]) end
        lines[#lines + 1] = table.concat(words, '\\t') end";
    lua.load(format!("{print} {source}")).exec().unwrap();
    assert_eq!(output(source), lua.globals().get::<Vec<String>>("lines").unwrap(), "{source}");
}

#[test]
fn patterns_match_as_luas_own_do() {
    let patterns = "a %a+ %W* ^a ^%s* b$ $ .- a.-b (a)(b?) ()b() ((a)%a) (.)%1 %b() %f[%w]%w+ \
        [a-c]+ [^%s,]* []] [a-] [%]x] %. %d+%.?%d* %p %u%l %x+ %c %g+ a^ $a (%w+)=(%w+) x*";
    for pattern in patterns.split(' ').chain([""]) {
        assert_same_as_lua(&format!(
            "local p = [=[{pattern}]=] .. ''
            for _, s in ipairs {{'', 'aab', ' Ab (c(a)b) x=1, y=2.5]\\t', 'a^$a-b'}} do
                print(s:find(p)) print(s:find(p, -2)) print(s:find(p, 2, true)) print(s:match(p, 4))
                print(s:gsub(p, '<%0%1%%>')) print(s:gsub(p, {{a = 1}}, 2)) print(s:gsub(p, print))
                for a, b in s:gmatch(p) do print(a, b) end
            end"
        ));
    }
}

#[test]
fn everyday_lua_behaves_as_it_does_outside() {
    assert_same_as_lua(
        "local t = {5, 3, 9, 1, 7}
        table.insert(t, 4) table.insert(t, 2, 8) print(table.remove(t, 1), table.remove(t))
        table.sort(t) print(table.concat(t, ','), table.remove({}), table.unpack(t, 2, 3))
        table.sort(t, function(a, b) return a > b end) print(table.unpack(t))
        print(('%5.2f %s %-3d%% %q'):format(1.5, nil, 7, 'a'), ('ab'):rep(2, '-'), '2' * 3)
        function string.shout(s) return s:upper() end print(('hey'):shout(), ('a'):byte())
        print(select(2, pcall(error, {code = 1})).code, pcall(math.max, 1, 2))
        print(xpcall(error, function(e) return e .. '!' end, 'oh', 0))
        local count = coroutine.wrap(function(a) pcall(coroutine.yield, a) return 2 end)
        print(count(1), count(), (pcall(count)), coroutine.isyieldable())
        do local x <close> = setmetatable({}, {__close = function() print 'closed' end}) end
        for k, v in pairs(setmetatable({}, {__pairs = function() return ipairs {'a'} end})) do print(k, v) end
        print(math.log(8, 2), math.atan(0), math.sin(0), tonumber('ff', 16), utf8.len 'é', next {})",
    );
}

#[test]
fn keys_come_in_sorted_order_and_may_be_removed_on_the_way() {
    let source = "local t = {'one', z = 0, a = 0, m = 0, [10] = 0, [-1.5] = 0, [true] = 0}
        for k in pairs(t) do print(k) t.m = nil end
        for k in next, t do print(k) t[k] = nil next(t) end";
    assert_eq!(output(source), ["1", "10", "-1.5", "a", "z", "true"].repeat(2));
}

#[test]
fn a_replay_prints_the_same() {
    let source = "local set = {} for i = 1, 30 do set[{id = i}] = true end
        for object in pairs(set) do print(object.id, object, math.random(100)) end
        print(('%s'):format(print), coroutine.create(print))";
    let first = output(source);
    assert_eq!(first[30], "function: #31\tthread: #32");
    assert_eq!(first, output(source));
}

#[test]
fn each_entity_has_its_own_random_numbers() {
    let mut stage = Stage::new();
    for _ in 0..2 {
        stage.spawn("print(math.random())");
    }
    let drawn: Vec<f64> = stage.frame().iter().map(|text| text.parse().unwrap()).collect();
    assert!(drawn[0] != drawn[1] && drawn.iter().all(|x| (0.0..1.0).contains(x)), "{drawn:?}");
}

#[test]
fn scripts_reach_neither_the_system_nor_each_other() {
    for mut stage in Stage::of_each_kind() {
        stage.spawn("secret = 1 string.upper = nil math.pi = 3 getmetatable('').__index = {}");
        stage.spawn(
            "print(secret, ('a'):upper(), math.pi > 3)
            print(io or os or load or loadfile or dofile or require or package or debug or string.dump)",
        );
        assert_eq!(stage.frame(), ["nil\tA\ttrue", "nil"]);
    }
}
