//! Creatures on many legs are found by their shape, and walk.

use glam::{Vec3, vec3};
use ik_core::{Clip, Interpolation, Model, Track};
use ik_samples::{mount, snake, spider};
use ik_scene::{Options, Scene};
use ik_tools::starter::{Note, Plan, Starter};

use super::rig::Rig;

/// Fails unless the body is `body`, and the legs run from each `Hip` to its `Foot`.
#[track_caller]
fn assert_legs(rig: &Rig, body: &str, count: usize) {
    let found = rig.recognise().many_legged.unwrap();
    let tag = |node: usize| rig.0[node].tag.clone();
    let mut legs = Vec::from_iter(found.legs.iter().map(|leg| [leg.root, leg.foot].map(tag)));
    legs.sort();
    let wanted = (0..count).map(|leg| [format!("Hip{leg}"), format!("Foot{leg}")]);
    assert_eq!((tag(found.body), legs), (body.into(), wanted.collect()));
}

#[test]
fn legs_are_found_whatever_their_names_axes_and_units() {
    for (model, count) in [(spider(), 8), (mount(), 4)] {
        let mut rig = Rig::of(&model);
        assert_legs(&rig, "Body", count);
        rig.0.iter_mut().for_each(|joint| joint.at = (joint.at - Vec3::Y) * 100.0);
        rig.scramble(&mut fastrand::Rng::with_seed(5));
        assert_legs(&rig, "Body", count);
    }
    for model in [snake(), ik_samples::mannequin()] {
        assert_eq!(Rig::of(&model).recognise().many_legged, None);
    }
}

#[test]
fn anchors_toes_and_palps_are_left_out_and_a_pelvis_rides_along() {
    let mut rig = Rig::of(&spider());
    for leg in 0..8 {
        let [hip, foot] = ["Hip", "Foot"].map(|name| rig.joint(&format!("{name}{leg}")).at);
        rig.add(&format!("Anchor{leg}"), Some("Body"), hip.with_x(hip.x / 2.0));
        rig.joint(&format!("Hip{leg}")).parent = Some(format!("Anchor{leg}"));
        rig.chain(&format!("Toe{leg}"), &format!("Foot{leg}"), foot * 1.05, foot * 0.05, 2);
    }
    for (palp, x) in [("LeftPalp", 0.05), ("RightPalp", -0.05)] {
        rig.chain(palp, "Head", vec3(x, 0.4, 0.3), vec3(0.0, -0.2, 0.05), 3);
    }
    rig.add("Root", None, Vec3::ZERO).deforms = false;
    rig.add("Pelvis", Some("Root"), vec3(0.0, 0.45, -0.1));
    rig.joint("Body").parent = Some("Pelvis".into());
    assert_legs(&rig, "Pelvis", 8);
}

/// Its straight legs swing back steadily for 70% of a cycle, and rise to come forward.
fn trotting_mount() -> Model {
    let mut model = mount();
    let times = Vec::from_iter((0..=40).map(|key| key as f32 / 40.0));
    let pose_at = |&time: &f32| {
        let mut pose = model.skeleton().rest_pose();
        for (leg, offset) in [0.0, 0.5, 0.5, 0.0].into_iter().enumerate() {
            let phase: f32 = (time + offset) % 1.0;
            let swing = ((phase - 0.7) / 0.3).max(0.0);
            let hip = model.find_node(&format!("Hip{leg}")).unwrap();
            pose[hip].rotation =
                glam::Quat::from_rotation_x(0.4 * (phase.min(0.7) / 0.7 - swing - 0.5));
            pose[hip].translation.y += 0.6 * swing * (1.0 - swing);
        }
        pose
    };
    let clip = crate::transfer::clip_of(&times, &Vec::from_iter(times.iter().map(pose_at)));
    model.add_clip(clip).unwrap();
    model
}

#[test]
fn only_a_four_legged_beast_keeps_a_walk_of_its_own() {
    let starter = |mut model: Model, clip: &str| {
        let track = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[Vec3::Y; 2]);
        model.add_clip(Clip::new(clip, &[track]).unwrap()).unwrap();
        let Starter { clip, text, .. } = Starter::new(&model, "m.glb");
        (clip, text.contains("Walker("))
    };
    // A clip that is only called a walk would leave it walking on the spot.
    assert_eq!(starter(mount(), "Walk"), (None, true));
    let trotter = Starter::new(&trotting_mount(), "m.glb");
    assert_eq!((trotter.clip, trotter.plan, &trotter.notes[..]), (Some(0), Plan::OwnWalk, &[][..]));
    assert_eq!(starter(mount(), "Idle"), (None, true));
    assert_eq!(starter(spider(), "Walk"), (None, true));
}

#[test]
fn feet_that_share_a_name_get_a_note_and_no_walker() {
    let mut rig = Rig::of(&mount());
    rig.joint("Foot3").name = "Foot2".into();
    let starter = Starter::new(&rig.model(), "m.glb");
    assert!(
        starter.plan != Plan::Walker
            && starter.notes.contains(&Note::AmbiguousName { bone: "Foot2".into() })
    );
}

#[test]
fn the_built_in_creatures_step_over_their_hills() {
    for (model, path, count) in [(spider(), "builtin:spider", 8), (mount(), "builtin:mount", 4)] {
        let starter = Starter::new(&model, path);
        assert_eq!(starter.notes, []);
        let mut scene = Scene::from_text(&starter.text, "s.ron", &Options::default()).unwrap();
        let feet = |scene: &Scene| {
            let feet = scene.entities().filter(|entity| entity.name.starts_with("Foot"));
            Vec::from_iter(feet.map(|foot| foot.pose().position))
        };
        let (start, mut planted) = (feet(&scene), vec![0; count]);
        for _ in 0..900 {
            let before = feet(&scene);
            scene.step();
            for (leg, now) in feet(&scene).into_iter().enumerate() {
                planted[leg] += u32::from(now.distance(before[leg]) < 1e-3);
            }
        }
        assert!(planted.iter().all(|&frames| frames > 450), "{path}: {planted:?}");
        assert!(feet(&scene).iter().zip(start).all(|(now, was)| now.z > was.z + 8.0), "{path}");
        assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
    }
}
