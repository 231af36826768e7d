use crate::stage::{Stage, assert_same_as_lua, output};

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
fn corners_of_the_manual_hold() {
    assert_same_as_lua(
        "print(('smile :)'):find(':)')) print(('b'):find('a[')) print(('a\\0'):find('%z'))
        local function first(x, y) math.randomseed(x, y) return math.random(1 << 40) end
        print(first(1, 2), first(1, 3), math.randomseed(1, 2))
        print(pairs({}) == next, select('#', next({})), select('#', next({1}, 1)))
        print(pcall(next, {a = 1}, 'b'))
        print(xpcall(function()
            local x <close> = setmetatable({}, {__close = function(_, e) print('closed', e) end})
            error('raw', 0)
        end, function(e) print('handled', e) return 'cooked' end))
        local t = {}
        print(('%p'):format(t) == ('%p'):format(t), ('%p'):format(t) == ('%p'):format({}))
        print((pcall(string.rep, 'x', 1e10)), pcall(table.concat, {1}, '', 1, 1e15) == false)",
    );
}

#[test]
fn reading_through_long_data_is_not_taken_for_an_endless_loop() {
    assert_same_as_lua(
        "local packed, at, sum = ('<i4'):pack(7):rep(2000), 1, 0
        while at < #packed do local n n, at = ('<i4'):unpack(packed, at) sum = sum + n end
        local text = ('é'):rep(2000)
        at = 1 for _ = 1, 2000 do at = utf8.offset(text, 2, at) end
        print(sum, at, select(2, ('word '):rep(10000):gsub('%w+', '<%0>')))",
    );
    assert_same_as_lua(
        "local t = {} for i = 1, 10000 do t[i] = i * 7919 % 10007 end
        table.sort(t) print(t[1], t[5000], t[10000], (('a'):rep(1e6) .. 'b'):find('b'))",
    );
}

#[test]
fn a_seed_may_have_a_fraction() {
    let drawn = output(
        "for _, x in ipairs {0.5, 0.25, 0.5} do math.randomseed(x) print(math.random(0)) end",
    );
    assert!(drawn[0] != drawn[1] && drawn[0] == drawn[2], "{drawn:?}");
}

#[test]
fn sorting_keeps_equal_items_in_their_order() {
    let source = "local t = {} for i = 1, 200 do t[i] = i end
        table.sort(t, function(a, b) return a % 2 < b % 2 end) print(t[1], t[100], t[101], t[200])
        t = {1.0, 0.0, 1, -0.0, 0} table.sort(t) print(table.unpack(t))";
    assert_eq!(output(source), ["2\t200\t1\t199", "0.0\t-0.0\t0\t1.0\t1"]);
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
