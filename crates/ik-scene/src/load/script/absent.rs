//! Scripts in a build without Lua: loading one is an error.

use crate::diagnostics::{Cause, Location, Problems};
use crate::format::Script;
use crate::load::FileCache;

pub(crate) enum Program {}

impl Program {
    pub fn load(
        _: &Script,
        location: &Location,
        _: &mut FileCache,
        problems: &mut Problems,
    ) -> Option<Self> {
        problems
            .add(location, Cause::Needs { what: "`Script`", needs: "ik-scene's `lua` feature" });
        None
    }

    pub fn handles(&self, _: &str) -> bool {
        match *self {}
    }
}
