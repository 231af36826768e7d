//! Takes the measures of each frame.

use std::collections::HashMap;

use hecs::Entity;
use ik_core::BodyId;
use ik_scene::ik_world::Activity;
use ik_scene::{Limit, LoadError, Place, Scene};

use super::census::{Census, Subject, bodies_in};
use super::figure::Moment;
use super::frame::{Frame, Poses};
use super::gauges::{self, Readings};
use super::{Report, verdict};
use crate::entities::name;

/// Measures a scene as it plays. Its memory does not grow with the length of the run.
///
/// To measure feet or springs it plays a [twin](Scene::without_constraints) of the scene beside it.
pub struct Recorder {
    census: Census,
    bodies: HashMap<BodyId, Entity>,
    limits: Vec<(Limit, Place)>,
    measures_all: bool,
    warm_up: f64,
    twin: Option<Scene>,
    /// Of the last frame that was recorded.
    time: Option<f64>,
    measured_frames: u64,
}

impl Recorder {
    /// Takes every measure of every character and constraint.
    pub fn new(scene: &Scene) -> Self {
        Self::start(scene, true)
    }

    /// Takes only the measures that the scene's limits need, which is quicker.
    pub fn for_limits(scene: &Scene) -> Self {
        Self::start(scene, false)
    }

    /// Leaves out the frames before this many seconds, in place of the scene's own `warm_up`.
    #[must_use]
    pub fn warm_up(self, seconds: f64) -> Self {
        Self { warm_up: seconds, ..self }
    }

    fn start(scene: &Scene, measures_all: bool) -> Self {
        let mut recorder = Self {
            census: Census::new(scene),
            bodies: bodies_in(scene.world()),
            limits: scene.limits().map(|(limit, place)| (limit.clone(), place.clone())).collect(),
            measures_all,
            warm_up: scene.warm_up(),
            twin: None,
            time: None,
            measured_frames: 0,
        };
        recorder.take_census(scene);
        recorder
    }

    /// Measures the scene's latest frame. Call it for frame 0, and after each step.
    ///
    /// It fails on a scene with packed models, whose bones it cannot see, and if the twin cannot be
    /// loaded, because a file has changed since the scene was.
    pub fn record(&mut self, scene: &Scene) -> Result<(), LoadError> {
        let time = scene.time();
        if self.time.is_none() && scene.has_packed_models() {
            let needs = "a scene that is loaded with `Options::packing(false)`";
            return Err(ik_scene::Problem::from(ik_scene::Cause::Needs {
                what: "a report",
                needs,
            })
            .into());
        }
        let dt = self.time.map(|last| time - last);
        if dt == Some(0.0) {
            return Ok(());
        }
        self.take_census(scene);
        self.advance_twin(scene)?;
        let moment =
            (time >= self.warm_up).then(|| Moment { frame: scene.frame(), time, copy: None });
        scene.with_ground(|ground| {
            let frame = Frame {
                solved: Poses::of(scene.world()),
                animated: self.twin.as_ref().map(|twin| Poses::of(twin.world())),
                ground,
                bodies: &self.bodies,
                time,
                dt: dt.unwrap_or_default() as f32,
            };
            let mut readings = Readings::default();
            for subject in self.census.subjects_mut().filter(|it| !it.ledger.wanted.is_empty()) {
                measure(subject, scene, &frame, moment, &mut readings);
            }
        });
        self.time = Some(time);
        self.measured_frames += u64::from(moment.is_some());
        Ok(())
    }

    /// The figures so far, and what the limits make of them.
    pub fn report(&self) -> Report {
        let subjects: Vec<_> = self.census.subjects().collect();
        let judge = |(limit, place): &(Limit, Place)| {
            let unmeasured = (self.measured_frames == 0).then_some(self.warm_up);
            verdict::judge(limit, place, &subjects, unmeasured)
        };
        let measured = subjects.iter().filter(|subject| !subject.ledger.wanted.is_empty());
        Report {
            warm_up: self.warm_up,
            frames: self.measured_frames,
            sections: measured.map(|subject| subject.ledger.section()).collect(),
            verdicts: self.limits.iter().map(judge).collect(),
        }
    }

    fn take_census(&mut self, scene: &Scene) {
        if !self.census.update(scene) {
            return;
        }
        for Subject { ledger, .. } in self.census.subjects_mut() {
            let is_wanted = |&measure: &_| {
                let mut limits = self.limits.iter().map(|(limit, _)| limit);
                self.measures_all
                    || limits.any(|it| it.measure == measure && verdict::covers(it, ledger))
            };
            ledger.wanted = ledger.heading.measures().filter(is_wanted).collect();
        }
    }

    fn advance_twin(&mut self, scene: &Scene) -> Result<(), LoadError> {
        let needs_twin = |Subject { ledger, .. }: &Subject| {
            let kind = ledger.heading.constraint.and_then(gauges::of);
            kind.is_some_and(|kind| kind.needs_animation && ledger.wants_any(kind.measures))
        };
        if self.twin.is_none() && self.census.subjects().any(needs_twin) {
            self.twin = Some(scene.without_constraints()?);
        }
        while let Some(twin) = self.twin.as_mut().filter(|twin| twin.frame() < scene.frame()) {
            twin.step();
        }
        Ok(())
    }
}

/// Gauges run in the warm-up too, when there is no `moment`: they need the frames before.
fn measure(
    Subject { ledger, watches }: &mut Subject,
    scene: &Scene,
    frame: &Frame,
    moment: Option<Moment>,
    readings: &mut Readings,
) {
    for (&copy, watch) in watches {
        let activity = watch.read(frame, scene.runtime(), ledger, readings);
        let readings = readings.drain();
        let Some(mut moment) = moment else { continue };
        moment.copy = (ledger.heading.copies > 1).then_some(copy);
        ledger.note(activity, moment);
        watch.has_been_active |= activity == Activity::Active;
        for reading in readings.filter(|reading| ledger.wanted.contains(&reading.measure)) {
            let tally = ledger.tallies.entry(reading.measure).or_default();
            tally.keep_if_worst(reading.value, moment, || name(scene.world(), reading.bone));
            if reading.is_final {
                tally.count(reading.value);
            }
        }
    }
}
