use hecs::{Entity, World};
use ik_lua::mlua::Lua;
use ik_lua::{Script, ScriptError, Scripts};
use ik_world::{IkRuntime, Transform};

/// A world with scripts in it.
pub struct Stage {
    pub world: World,
    pub scripts: Scripts,
    ik: IkRuntime,
}

impl Stage {
    pub fn new() -> Self {
        Self::with(Scripts::new().unwrap())
    }

    pub fn in_state(lua: &Lua) -> Self {
        Self::with(Scripts::in_state(lua).unwrap())
    }

    /// One stage with private Lua states, and one in a host's state.
    pub fn of_each_kind() -> [Self; 2] {
        [Self::new(), Self::in_state(&Lua::new())]
    }

    fn with(scripts: Scripts) -> Self {
        Self { world: World::new(), scripts, ik: IkRuntime::new() }
    }

    pub fn spawn(&mut self, source: &str) -> Entity {
        self.world.spawn((Transform::IDENTITY, Script::new("test.lua", source)))
    }

    /// Runs a frame, and returns what was printed and what went wrong.
    pub fn try_frame(&mut self) -> (Vec<String>, Vec<ScriptError>) {
        self.scripts.update(&mut self.ik, &mut self.world, 0.25);
        let printed = self.scripts.drain_log().map(|line| line.text).collect();
        (printed, self.scripts.drain_errors().collect())
    }

    #[track_caller]
    pub fn frame(&mut self) -> Vec<String> {
        let (printed, errors) = self.try_frame();
        assert_eq!(errors, []);
        printed
    }
}

/// What a script prints in its first frame.
#[track_caller]
pub fn output(source: &str) -> Vec<String> {
    let mut stage = Stage::new();
    stage.spawn(source);
    stage.frame()
}

/// What a script prints in a stock Lua state.
#[track_caller]
pub fn stock_output(source: &str) -> Vec<String> {
    let lua = Lua::new();
    let print = "lines = {} function print(...) local words = table.pack(...)
        for i = 1, words.n do words[i] = tostring(words[i]) end
        lines[#lines + 1] = table.concat(words, '\\t') end";
    lua.load(print).exec().unwrap();
    lua.load(source).set_name("=test.lua").exec().unwrap();
    lua.globals().get("lines").unwrap()
}

#[track_caller]
pub fn assert_same_as_lua(source: &str) {
    assert_eq!(output(source), stock_output(source), "{source}");
}

/// The message that a script is stopped with in its first frame.
#[track_caller]
pub fn failure(source: &str) -> String {
    let mut stage = Stage::new();
    stage.spawn(source);
    stage.try_frame().1.first().expect(source).to_string()
}
