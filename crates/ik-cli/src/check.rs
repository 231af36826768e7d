//! `ik check`: loads and binds a scene without playing it.

use std::path::PathBuf;

use clap::Args;
use ik_scene::{Options, Scene, printable};

use crate::failure::Failure;
use crate::output::{self, counted};

#[derive(Args)]
pub struct Check {
    /// A RON scene file
    scene: PathBuf,
}

impl Check {
    pub fn execute(&self) -> Result<(), Failure> {
        let scene = Scene::load(&self.scene, &Options::default())?;
        let problems: Vec<_> = scene.warnings().iter().chain(scene.script_errors()).collect();
        if !problems.is_empty() {
            output::problems_with_tally(&problems);
            return Err(Failure::Shown);
        }
        let (file, stats) = (printable(&self.scene.to_string_lossy()), scene.runtime().stats());
        let (characters, joints) =
            (counted(stats.characters, "character"), counted(stats.joints, "joint"));
        Ok(output::lines([format!("{file}: no problems in {characters}, {joints}")])?)
    }
}
