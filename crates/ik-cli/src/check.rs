//! `ik check`: loads and binds a scene without playing it.

use std::path::PathBuf;

use clap::Args;
use ik_scene::{Scene, printable};
use ik_tools::report::{Recorder, Violation};

use crate::failure::Failure;
use crate::flags::Loading;
use crate::output::{self, counted};
use crate::report;

#[derive(Args)]
pub struct Check {
    /// A RON scene file
    scene: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

impl Check {
    pub fn execute(&self) -> Result<(), Failure> {
        let scene = Scene::load(&self.scene, &self.loading.options())?;
        let unplayed = Recorder::for_limits(&scene).report();
        let unmatched = report::failures(&unplayed, |violation| {
            matches!(violation, Violation::Unmatched { .. })
        });
        let problems: Vec<_> =
            scene.warnings().iter().chain(scene.script_errors()).chain(&unmatched).collect();
        if !problems.is_empty() {
            output::problems_with_totals(&problems);
            return Err(Failure::AlreadyReported);
        }
        let file = printable(&self.scene.to_string_lossy());
        let stats = scene.runtime().stats();
        let characters = counted(stats.characters, "character");
        let joints = counted(stats.joints, "joint");
        Ok(output::lines([format!("{file}: no problems in {characters}, {joints}")])?)
    }
}
