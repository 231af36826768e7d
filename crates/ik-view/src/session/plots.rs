//! The report's measures, frame by frame.

use std::collections::{BTreeMap, VecDeque};

use ik_scene::{Measure, Scene};
use ik_tools::report::Recorder;

/// The samples that each curve keeps: five minutes.
const MAX_SAMPLES: usize = 18_000;

pub struct Plots {
    recorder: Recorder,
    /// The report's sections, as of this many bindings.
    sections: (Vec<String>, Option<u64>),
    /// For each measure and subject, seconds and values.
    pub curves: BTreeMap<Measure, BTreeMap<String, VecDeque<[f64; 2]>>>,
    time: Option<f64>,
}

impl Plots {
    pub fn new(scene: &Scene) -> Self {
        let recorder = Recorder::new(scene).warm_up(0.0);
        Self { recorder, sections: (Vec::new(), None), curves: BTreeMap::new(), time: None }
    }

    pub fn record(&mut self, scene: &Scene, unconstrained: &Scene) {
        let is_new = self.time.replace(scene.time()) != Some(scene.time());
        if !is_new || self.recorder.record_beside(scene, unconstrained).is_err() {
            return;
        }
        let binds = Some(scene.runtime().stats().binds);
        if self.sections.1 != binds {
            self.sections =
                (self.recorder.report().sections.iter().map(ToString::to_string).collect(), binds);
        }
        for (section, measure, value) in self.recorder.latest().filter(|it| it.2.is_finite()) {
            let Some(subject) = self.sections.0.get(section) else { continue };
            let curve = self.curves.entry(measure).or_default().entry(subject.clone()).or_default();
            curve.drain(..curve.len().saturating_sub(MAX_SAMPLES));
            curve.push_back([scene.time(), value.into()]);
        }
    }
}
