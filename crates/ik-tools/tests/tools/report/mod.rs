//! Checks each measure against a value worked out from the scene's own numbers.

mod feet;
mod legs;
mod limits;
mod planted;
mod ragdolls;
mod springs;
mod targets;

use ik_scene::{Options, Scene};
use ik_tools::report::{Measure, Recorder, Report, Stats};

const CROWD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes/crowd.ron");

/// An arm that reaches 0.6 m from its character's origin, for a `Ball`.
fn arm(fields: &str, limb: &str) -> String {
    format!(
        r#"(name: "Arm", {fields} children: [(name: "Elbow", position: (0.18, 0, 0.24), children: [
            (name: "Hand", position: (0.18, 0, -0.24), components: [TwoBoneIk(target: "Ball", {limb})])])]),"#
    )
}

/// `rest` is the scene's other fields.
fn load(entities: &str, rest: &str, fps: f64) -> Scene {
    let text = format!("Scene({rest}\nentities: [{entities}])");
    Scene::from_text(&text, "s.ron", &Options::default().fps(fps)).unwrap()
}

fn record(scene: &mut Scene, recorder: &mut Recorder, until: f64) -> Report {
    recorder.record(scene).unwrap();
    while scene.time() < until {
        scene.step();
        recorder.record(scene).unwrap();
    }
    recorder.report()
}

fn measured(mut scene: Scene, seconds: f64) -> Report {
    let mut recorder = Recorder::new(&scene);
    record(&mut scene, &mut recorder, seconds)
}

fn report(entities: &str, seconds: f64) -> Report {
    measured(load(entities, "", 60.0), seconds)
}

/// The statistics of the first section that has the measure.
#[track_caller]
fn stats(report: &Report, measure: Measure) -> Stats {
    let found = report.sections.iter().find_map(|section| section.stats_of(measure));
    found.unwrap_or_else(|| panic!("no {measure} in {report:#?}")).clone()
}

#[track_caller]
fn assert_worst(report: &Report, measure: Measure, want: f32, within: f32) -> Stats {
    let stats = stats(report, measure);
    assert!((stats.worst - want).abs() <= within, "want {want} within {within}: {stats:?}");
    stats
}

#[test]
fn a_packed_crowd_is_measured_as_one_of_bone_entities_is() {
    let [packed, entities] = [true, false].map(|packing| {
        let options = Options::default().crowd_count(3).packing(packing);
        let scene = Scene::load(CROWD, &options).unwrap();
        assert_eq!(scene.world().len() < 89, packing);
        measured(scene, 2.0).sections
    });
    assert!(packed.len() >= 8);
    assert_eq!(packed, entities);
}
