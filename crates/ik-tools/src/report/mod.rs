//! Measures the quality of a scene's motion, and judges it by the scene's limits.
//!
//! Every figure comes from world transforms and ground casts. None is a solver's own account of
//! how it did.
//!
//! ```
//! use ik_scene::{Options, Scene};
//! use ik_tools::report::Recorder;
//!
//! let mut scene = Scene::load("../../scenes/first.ron", &Options::default())?;
//! let mut recorder = Recorder::new(&scene);
//! recorder.record(&scene)?;
//! while scene.time() < 1.0 {
//!     scene.step();
//!     recorder.record(&scene)?;
//! }
//! assert!(recorder.report().passes());
//! # Ok::<(), ik_scene::LoadError>(())
//! ```
//!
//! `docs/report.md` in the repository defines each measure.

mod census;
mod figure;
mod frame;
mod gauges;
mod recorder;
mod section;
mod verdict;
mod watch;

pub use figure::{Amount, Figure, Moment};
pub use ik_scene::{Limit, Measure, Unit};
pub use recorder::Recorder;
pub use section::Section;
pub use verdict::{Breach, Statistic, Verdict};

/// What a [`Recorder`] has seen so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The seconds at the start that are left out.
    pub warm_up: f64,
    /// How many frames were measured.
    pub frames: u64,
    /// Each character and then its constraints, in the order of the scene's entities.
    pub sections: Vec<Section>,
    /// One for each of the scene's limits.
    pub verdicts: Vec<Verdict>,
}

impl Report {
    /// Whether every limit holds.
    pub fn passes(&self) -> bool {
        self.verdicts.iter().all(Verdict::passes)
    }
}
