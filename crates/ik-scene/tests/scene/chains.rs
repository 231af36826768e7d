//! Long chains in a scene: pivots that move, and components that are saved and steered.

use glam::Vec3;
use ik_scene::{Options, Scene};
use ik_world::{IkRuntime, Value};

use crate::support::*;

fn bent_snake(driver: &str) -> Scene {
    let bends =
        (0..24).map(|bone| format!("\"Spine{bone}\": ({}, {}, 5)", 9 - bone, bone * 7 % 31));
    let controls = Vec::from_iter(bends).join(", ");
    load(&format!(
        r#"(model: "builtin:snake", position: (1, 0, 2), rotation: (0, 30, 0), components: [{driver}],
            bones: {{"Spine0": [ReverseFk(controls: {{{controls}}})]}})"#
    ))
}

fn joints(scene: &Scene) -> Vec<Vec3> {
    scene.entities().map(|entity| entity.pose().position).collect()
}

/// `driver` moves the pivot to Spine20, Spine3 and Spine12 within 0.4 s, and bends Spine5 at 0.5 s.
fn assert_pivots_move_nothing(driver: &str) {
    let mut scene = bent_snake(driver);
    let (start, head, tail) = (joints(&scene), at(&scene, "Head"), at(&scene, "Tail"));
    for _ in 0..27 {
        scene.step();
        joints(&scene).into_iter().zip(&start).for_each(|(now, &was)| assert_near(now, was, 1e-5));
    }
    play(&mut scene, 9);
    assert!(at(&scene, "Head").distance(head) > 0.1, "the bend must act from the new pivot");
    assert_near(at(&scene, "Tail"), tail, 1e-5);
    assert!(scene.warnings().is_empty() && scene.script_errors().is_empty());
}

#[test]
fn a_keyed_pivot_moves_no_joint() {
    assert_pivots_move_nothing(
        r#"Tracks(list: [
            (path: "ReverseFk.pivot", keys: [(value: "Spine0"), (time: 0.1, value: "Spine20"),
                (time: 0.2, value: "Spine3"), (time: 0.3, value: "Spine12")]),
            (path: "ReverseFk.controls.Spine5.x", ease: Step, keys: [(value: 4), (time: 0.5, value: 50)]),
        ])"#,
    );
}

#[test]
#[cfg(feature = "lua")]
fn a_scripted_pivot_moves_no_joint() {
    assert_pivots_move_nothing(
        r##"Script(source: r#"
            local frame, pivots = 0, {[6] = "Spine20", [12] = "Spine3", [18] = "Spine12"}
            function on_update(dt)
              frame = frame + 1
              if pivots[frame] then reverse_fk_set_pivot("", pivots[frame]) end
              if frame == 32 then reverse_fk_set_control("Spine0", "Spine5", 50, 4, 5) end
            end
        "#)"##,
    );
}

/// One of each chain component, set up so that each changes the pose.
const ALL_CHAIN_COMPONENTS: &str = r#"
    (name: "Ball", position: (0.6, 0.8, -1), components: [Motion(velocity: (0.2, 0, 0), spin: (0, 0, 60))]),
    (name: "Post", position: (0, 1, -2)),
    (name: "Zoo", children: [
        (model: "builtin:snake", bones: {
            "Spine0": [ReverseFk(tip: "Spine6", pivot: "Spine3", controls: {"Spine1": (10, 20, 0)}, settle: 2)],
            "Spine8": [RotationLimit(hinge: (axis: (0, 1, 0), min: -20, max: 35))],
            "Spine14": [ChainIk(root: "Spine7", target: "Ball", method: Ccd, target_rotation: (0, 30, 0))],
            "Tail": [SplineIk(root: "Spine16", points: ["Post", "Ball"], twist: 40)],
        }),
        (name: "Hero", model: "builtin:mannequin", bones: {
            "LeftHand": [CopyRotation(source: "Ball"), TwistBones(bones: {"LeftForeArm": 0.5})],
        }),
        (name: "Prop", components: [CopyTransform(sources: [(source: "Ball"), (source: "Post", weight: 3)])]),
    ]),"#;

#[test]
fn every_chain_component_plays_the_same_when_saved() {
    let scene = load(ALL_CHAIN_COMPONENTS);
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    let again = Scene::from_text(&scene.to_ron().unwrap(), "s.ron", &Options::default()).unwrap();
    assert_eq!(hash_after(again, 20), hash_after(scene, 20));
}

#[test]
fn every_chain_component_is_read_written_and_kept() {
    let untouched = hash_after(load(ALL_CHAIN_COMPONENTS), 20);
    for (path, written, new) in [
        ("ReverseFk.controls.Spine1.y", 20.0.into(), Value::from(-15.0)),
        ("RotationLimit.hinge.min", (-20.0).into(), 34.0.into()),
        ("ChainIk.root", "Spine7".into(), "Spine9".into()),
        ("SplineIk.points.0", "Post".into(), "Ball".into()),
        ("TwistBones.bones.LeftForeArm", 0.5.into(), 0.9.into()),
        ("CopyTransform.sources.1.weight", 3.0.into(), 1.0.into()),
    ] {
        let (mut scene, mut runtime) = (load(ALL_CHAIN_COMPONENTS), IkRuntime::new());
        let zoo = entity(&scene, "Zoo");
        let mut control = runtime.control(scene.world_mut());
        assert_eq!(control.on(zoo).get("", path), Ok(written));
        control.on(zoo).set("", path, new.clone()).unwrap();
        scene.keep_settings().unwrap();

        let text = scene.to_ron().unwrap();
        let mut saved = Scene::from_text(&text, "s.ron", &Options::default()).unwrap();
        assert_eq!(IkRuntime::new().control(saved.world_mut()).on(zoo).get("", path), Ok(new));
        assert_ne!(hash_after(saved, 20), untouched, "{path} changes nothing");
    }
}

#[test]
fn the_ik_and_copy_calls_reach_chains_splines_and_blends() {
    let (mut scene, mut runtime) = (load(ALL_CHAIN_COMPONENTS), IkRuntime::new());
    let (zoo, goal) = (entity(&scene, "Zoo"), at(&scene, "Spine7") + Vec3::new(0.2, 0.3, -0.3));
    let mut control = runtime.control(scene.world_mut());
    let mut calls = control.on(zoo);
    calls.ik_set_target("Spine14", goal).unwrap();
    calls.ik_set_pole("Spine14", Vec3::Y).unwrap();
    calls.ik_set_weight("Tail", 0.0).unwrap();
    calls.copy_constraint_set_weight("Prop", 0.0).unwrap();
    assert_eq!(calls.get("", "ChainIk.pole_direction"), Ok(Vec3::Y.into()));
    assert!(calls.reverse_fk_set_control("", "Spine1", Vec3::NAN).is_err());
    assert!(calls.reverse_fk_set_pivot("Tail", "Spine2").is_err());

    play(&mut scene, 40);
    assert_near(at(&scene, "Spine14"), goal, 1e-3);
    assert_near(at(&scene, "Prop"), Vec3::ZERO, 0.0);
    let straight = at(&scene, "Tail").distance(at(&scene, "Spine16"));
    assert!((straight - 0.8).abs() < 1e-4, "the spline still bends the tail: {straight} m");
}
