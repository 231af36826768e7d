use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ik_lua::Scripts;
use ik_lua::mlua::{Function, HookTriggers, Lua, LuaOptions, StdLib, VmState};

use crate::stage::Stage;

#[test]
fn the_hosts_state_is_left_as_it_was() {
    let lua = Lua::new();
    let lines = Arc::new(AtomicU32::new(0));
    let counter = lines.clone();
    lua.set_global_hook(HookTriggers::EVERY_LINE, move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(VmState::Continue)
    })
    .unwrap();
    lua.set_memory_limit(1 << 30).unwrap();

    let mut stage = Stage::in_state(&lua);
    stage.spawn("leak = 1 string.upper = nil getmetatable('').__index = nil while true do end");
    assert_eq!(stage.try_frame().1.len(), 1);

    lines.store(0, Ordering::Relaxed);
    let check = "return leak == nil and reset == nil and ('a'):upper() == 'A' and io ~= nil";
    assert!(lua.load(check).eval::<bool>().unwrap());
    assert_eq!(lines.load(Ordering::Relaxed), 1);
    assert_eq!(lua.set_memory_limit(0).unwrap(), 1 << 30);
}

#[test]
fn scripts_call_what_the_host_offers() {
    let lua = Lua::new();
    let double: Function = lua.load("function(x) return 2 * x end").eval().unwrap();
    let mut stage = Stage::in_state(&lua);
    stage.scripts.offer("double", move |_, _| Ok(double.clone()));
    stage.scripts.offer("id", |_, entity| Ok(entity.id()));
    stage.spawn("print(id, double(21))\ndouble()");
    let (printed, errors) = stage.try_frame();
    assert_eq!((&*printed[0], errors[0].line), ("0\t42", Some(2)));
}

#[test]
fn a_hosts_function_may_yield_only_in_a_scripts_coroutine() {
    let lua = Lua::new();
    let wait: Function = lua.load("function() coroutine.yield(true) end").eval().unwrap();
    let mut stage = Stage::in_state(&lua);
    stage.scripts.offer("wait", move |_, _| Ok(wait.clone()));
    stage.spawn("print(coroutine.wrap(wait)(), (pcall(wait)))\nwait() print 'not reached'");
    let (printed, errors) = stage.try_frame();
    assert_eq!(printed, ["true\tfalse"]);
    assert_eq!(errors[0].to_string(), "test.lua:2: attempt to yield across a C-call boundary");
}

#[test]
fn despawning_gives_a_scripts_memory_back() {
    let lua = Lua::new();
    let mut stage = Stage::in_state(&lua);
    let hero = stage.spawn("kept = ('x'):rep(1e6)");
    stage.frame();
    stage.world.despawn(hero).unwrap();
    stage.frame();
    (0..3).for_each(|_| lua.gc_collect().unwrap());
    assert!(lua.used_memory() < 500_000, "{} bytes", lua.used_memory());
}

#[test]
fn a_state_without_a_library_is_refused() {
    let lua = Lua::new_with(StdLib::MATH, LuaOptions::default()).unwrap();
    assert!(Scripts::in_state(&lua).unwrap_err().to_string().contains("coroutine"));
}

#[test]
fn a_panic_in_an_offered_function_reaches_the_host() {
    for source in ["fail()", "pcall(pcall, fail)", "coroutine.resume(coroutine.create(fail))"] {
        let strict = Lua::new_with(StdLib::ALL_SAFE, LuaOptions::new().catch_rust_panics(false));
        for mut stage in
            Stage::of_each_kind().into_iter().chain([Stage::in_state(&strict.unwrap())])
        {
            stage.scripts.offer("fail", |lua, _| {
                lua.create_function::<_, (), ()>(|_, ()| resume_unwind(Box::new(7_u8)))
            });
            stage.spawn(source);
            let panic = catch_unwind(AssertUnwindSafe(|| stage.try_frame())).expect_err(source);
            assert_eq!(panic.downcast_ref(), Some(&7_u8), "{source}");
        }
    }
}

#[test]
fn a_clip_event_reaches_a_script_once_however_often_the_scripts_run() {
    use ik_world::*;
    let mut model =
        Model::new(Skeleton::new(vec![Node::new("Box", None, Transform::IDENTITY)]).unwrap());
    model.add_clip(Clip::new("Wait", &[]).unwrap().lasting(1.0)).unwrap();
    let (mut world, mut ik, mut scripts) =
        (hecs::World::new(), IkRuntime::new(), ik_lua::Scripts::new().unwrap());
    world.spawn((
        Transform::IDENTITY,
        PackedModel::new(&model.into()),
        AnimationPlayer::new().clip("Wait"),
        ClipEvents::new().list([ClipEvent::new().name("tick").clip("Wait").time(0.5)]),
        ik_lua::Script::new("test.lua", "function on_tick(clip) print(clip) end"),
    ));
    for (dt, crossings) in [(0.25, 0), (0.5, 1), (3.0, 3)] {
        ik.update(&mut world, &NoPhysics, dt);
        (0..2).for_each(|_| scripts.update(&mut ik, &mut world, dt));
        assert_eq!(
            Vec::from_iter(scripts.drain_log().map(|line| line.text)),
            vec!["Wait"; crossings]
        );
    }
}
