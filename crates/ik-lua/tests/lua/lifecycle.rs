use ik_lua::{Cause, Script};

use crate::stage::{Stage, failure};

#[test]
fn an_update_runs_chunk_then_ready_then_events_then_on_update() {
    let mut stage = Stage::new();
    let hero = stage.spawn(
        "print 'chunk'
        function on_ready() print 'ready' end
        function on_jump() print 'jump' end
        function on_land() print 'land' end
        function on_update(dt) print(dt) end",
    );
    for event in ["land", "unheard_of", "jump"] {
        stage.scripts.send(hero, event);
    }
    assert_eq!(stage.frame(), ["chunk", "ready", "land", "jump", "0.25"]);
    assert_eq!(stage.frame(), ["0.25"]);
}

#[test]
fn scripts_run_by_entity_id_whatever_their_archetypes() {
    let mut stage = Stage::new();
    let [first, ..] = ["print(1)", "print(2)", "print(3)"].map(|source| stage.spawn(source));
    stage.world.insert_one(first, 0_u8).unwrap();
    assert_eq!(stage.frame(), ["1", "2", "3"]);
}

#[test]
fn a_clone_restarts_a_script_and_despawning_ends_it() {
    let mut stage = Stage::new();
    let hero = stage.spawn("n = 0 function on_update() n = n + 1 print(n) end");
    assert_eq!([stage.frame(), stage.frame()], [["1"], ["2"]]);
    let clone = Script::clone(&stage.world.get::<&Script>(hero).unwrap());
    stage.world.insert_one(hero, clone).unwrap();
    assert_eq!(stage.frame(), ["1"]);

    stage.scripts.send(hero, "jump");
    stage.world.despawn(hero).unwrap();
    stage.spawn("function on_jump() print 'meant for the last owner of this id' end");
    assert!(stage.frame().is_empty());
}

#[test]
fn syntax_errors_count_lines_as_the_enclosing_file_does() {
    let name = "a/long/path/".repeat(9) + "scene.ron";
    let error =
        Script::new(&*name, "x = 1\nx = = 2").with_first_line(40).check_syntax().unwrap_err();
    assert_eq!((&*error.file, error.line), (&*name, Some(41)));
    assert!(matches!(error.cause, Cause::Syntax(_)));
    assert_eq!(Script::new("a.lua", "\u{feff}error 'not run'").check_syntax(), Ok(()));
    assert!(failure("\x1bLuaT").contains("binary chunk"));
}

#[test]
fn errors_name_the_line_of_the_script() {
    for (source, message) in [
        ("\nerror 'boom'", "boom"),
        ("\nerror('boom', 0)", "boom"),
        ("\nerror(setmetatable({}, {__tostring = function() return 'boom' end}))", "boom"),
        ("local function f() error('boom', 2) end\nf()", "boom"),
        ("local f = coroutine.wrap(function()\nerror 'boom' end)\nf()", "boom"),
        ("\nstring.upper()", "bad argument #1 to 'upper' (string expected, got no value)"),
        ("\ntable.insert(nil, 1)", "bad argument #1 to 'insert' (table expected, got nil)"),
        ("\nstring.find('a', '[')", "malformed pattern (missing ']')"),
        ("\ntable.sort({1, 'a'})", "attempt to compare string with number"),
        ("\nmath.sin({})", "bad argument #1 to 'sin' (number expected, got table)"),
        ("\ncoroutine.yield()", "attempt to yield from outside a coroutine"),
        ("\nsetmetatable({}, {__gc = print})", "scripts cannot use __gc"),
    ] {
        assert_eq!(failure(source), format!("test.lua:2: {message}"));
    }
}
