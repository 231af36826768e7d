//! What the user is shown while a scene plays: its problems, what its scripts print, and a bar.

use ik_scene::{Scene, printable};
use indicatif::ProgressBar;

use crate::output;

pub struct Playback {
    progress: ProgressBar,
    warnings_shown: usize,
    errors_shown: usize,
}

impl Playback {
    /// Shows the problems found while loading, so that a typo is seen before a long run.
    pub fn start(scene: &Scene, frames: u64) -> Self {
        output::problems(scene.warnings().iter().chain(scene.script_errors()));
        let playback = Self {
            progress: output::progress(frames),
            warnings_shown: scene.warnings().len(),
            errors_shown: scene.script_errors().len(),
        };
        playback.show_printed(scene);
        playback
    }

    /// Shows what scripts printed, and advances the bar. Call it after each step.
    pub fn advance(&self, scene: &Scene) {
        self.show_printed(scene);
        self.progress.inc(1);
    }

    /// Shows the problems that arose while the scene played.
    pub fn finish(self, scene: &Scene) {
        self.progress.finish_and_clear();
        let warnings = scene.warnings()[self.warnings_shown..].iter();
        output::problems(warnings.chain(&scene.script_errors()[self.errors_shown..]));
    }

    fn show_printed(&self, scene: &Scene) {
        for line in scene.printed() {
            // `print` puts tabs between its arguments.
            let escaped = Vec::from_iter(line.split('\t').map(printable)).join("\t");
            self.progress.suspend(|| output::message(&escaped));
        }
    }
}
