//! Scripts in a build without Lua: none can be loaded, so there is never anything to do.

use std::path::Path;

use hecs::{Entity, World};
use ik_world::IkRuntime;

use crate::diagnostics::Problem;
use crate::load::Program;

#[derive(Default)]
pub(crate) struct Scripting {}

impl Scripting {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        std::iter::empty()
    }

    pub fn add(&mut self, _: &mut World, _: Entity, program: &Program) {
        match *program {}
    }

    #[cfg(feature = "rapier")]
    pub fn send(&mut self, _: Entity, _: &str) {}

    pub fn update(&mut self, _: &mut World, _: &mut IkRuntime, _: f64, _: f32) {}

    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn printed(&self) -> &[String] {
        &[]
    }

    pub fn errors(&self) -> &[Problem] {
        &[]
    }

    pub fn into_errors(self) -> Vec<Problem> {
        Vec::new()
    }
}
