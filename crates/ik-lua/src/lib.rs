//! Lua 5.4 scripts that steer the characters of an [`ik_world`].
//!
//! Put a [`Script`] on an entity, and call [`Scripts::update`] before the runtime's own update. A
//! script has the control API as global functions, and no access to files, the clock or other
//! scripts. A script that fails or exceeds its [`Limits`] is stopped, and the others carry on. The
//! same world, events and time steps give the same run.
//!
//! ```
//! use ik_lua::{Script, Scripts};
//! use ik_world::{IkRuntime, LookAt, Name, NoPhysics, Parent, Transform};
//!
//! let script = Script::new("hero.lua", r#"function on_jump() look_at_set_weight("Head", 0) end"#);
//! let mut world = hecs::World::new();
//! let hero = world.spawn((Transform::IDENTITY, script));
//! let head = world.spawn((Name::from("Head"), Transform::IDENTITY, Parent(hero), LookAt::new()));
//!
//! let (mut ik, mut scripts) = (IkRuntime::new(), Scripts::new()?);
//! scripts.send(hero, "jump");
//! scripts.update(&mut ik, &mut world, 1.0 / 60.0);
//! ik.update(&mut world, &NoPhysics, 1.0 / 60.0);
//!
//! assert_eq!(scripts.drain_errors().next(), None);
//! assert_eq!(world.get::<&LookAt>(head)?.weight, 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod control;
mod error;
mod instance;
mod limits;
mod log;
mod pattern;
mod sandbox;
mod script;
mod scripts;
mod value;

pub use error::{Cause, ScriptError};
pub use limits::Limits;
pub use log::LogLine;
pub use mlua;
pub use script::Script;
pub use scripts::Scripts;
