//! Starter scenes load without a warning, and do what they say when played.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use ik_core::{Clip, FootIk, Interpolation, Model, Track, TwoBoneIk};
use ik_scene::{Options, Scene, WorldPose};
use ik_tools::recognise::{Gap, Part};
use ik_tools::starter::{Note, Starter};
use serde_json::json;
use tempfile::TempDir;

use super::rig::{Rig, sides};

struct Played {
    rig: Rig,
    notes: Vec<Note>,
    scene: Scene,
}

impl Played {
    /// Loads the rig through a glTF file. That has no mesh, so the notes come from the rig's own
    /// model.
    fn new(rig: Rig) -> Self {
        let nodes = rig.nodes();
        let written = nodes.iter().enumerate().map(|(index, node)| {
            let children: Vec<_> = (0..nodes.len()).filter(|&c| nodes[c].parent == Some(index)).collect();
            let (at, turn) = (node.rest.translation.to_array(), node.rest.rotation.to_array());
            json!({"name": node.name.as_str(), "children": children, "translation": at, "rotation": turn})
        });
        let file = json!({"asset": {"version": "2.0"}, "nodes": Vec::from_iter(written)});
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("m.gltf"), file.to_string()).unwrap();
        let Starter { text, notes, .. } = Starter::new(&rig.model(), "m.gltf");
        let scene = Scene::from_text(&text, folder.path().join("s.ron"), &Options::default());
        let mut scene = scene.unwrap_or_else(|error| panic!("{error}\n{text}"));
        (0..50).for_each(|_| scene.step());
        assert!(scene.warnings().is_empty(), "{:?}\n{text}", scene.warnings());
        Self { rig, notes, scene }
    }

    fn pose(&self, tag: &str) -> WorldPose {
        pose(&self.scene, &self.rig.0[self.rig.index(tag)].name)
    }

    #[track_caller]
    fn assert_left_foot_is_on_the_step(&self) {
        let [left, right] = sides("Foot").map(|foot| self.pose(&foot).position);
        let step = 2.0 * pose(&self.scene, "Step").position.y;
        assert!(step > 0.15 && (left.y - right.y - step).abs() < 0.01, "{left} {right} {step}");
        assert!((0.03..0.1).contains(&right.y), "{right}");
    }

    #[track_caller]
    fn assert_follows(&self, ball: &str) {
        let (ball, head) = (pose(&self.scene, ball).position, self.pose("Head"));
        assert!(self.pose("RightHand").position.distance(ball + wrist_offset(&self.scene)) < 0.01);
        assert!(
            self.pose("RightForeArm").position.y < self.pose("RightArm").position.y.max(ball.y)
        );
        let rest = &self.rig.0;
        let (left, crown) = (self.rig.index("LeftArm"), self.rig.index("HeadTop_End"));
        let (right, neck) = (self.rig.index("RightArm"), self.rig.index("Head"));
        let face = (rest[left].at - rest[right].at).cross(rest[crown].at - rest[neck].at);
        let gaze = head.rotation * rest[neck].axes.inverse() * face.normalize();
        assert!(gaze.distance((ball - head.position).normalize()) < 0.07, "{gaze}");
    }
}

/// The target offset of the only limb that has one.
fn wrist_offset(scene: &Scene) -> Vec3 {
    scene.world().query::<&TwoBoneIk>().iter().map(|limb| limb.target_offset).sum()
}

fn pose(scene: &Scene, name: &str) -> WorldPose {
    scene.entities().find(|entity| entity.name == name).expect(name).pose()
}

#[test]
fn the_mannequin_walks_at_its_clips_speed_with_its_hand_on_the_ball() {
    let starter = Starter::new(&ik_samples::mannequin(), "builtin:mannequin");
    assert!((starter.speed.unwrap() - ik_samples::WALK_SPEED).abs() < 0.03, "{:?}", starter.speed);
    let mut scene = Scene::from_text(&starter.text, "s.ron", &Options::default()).unwrap();
    let mut heights = Vec::new();
    while scene.time() < 19.0 {
        scene.step();
        let [hand, ball, hero] =
            ["RightHand", "Ball", "Hero"].map(|name| pose(&scene, name).position);
        assert!(
            hand.distance(ball + wrist_offset(&scene)) < 0.05,
            "at {} s: {hand} {ball}",
            scene.time()
        );
        heights.push(hero.y);
    }
    heights.sort_by(f32::total_cmp);
    assert!(heights[heights.len() - 1] - heights[0] > 0.2, "the ground is flat");
    assert!(scene.warnings().is_empty());
}

#[test]
fn the_mannequins_feet_are_locked_and_their_soles_measured() {
    let starter = Starter::new(&ik_samples::mannequin(), "builtin:mannequin");
    let scene = Scene::from_text(&starter.text, "s.ron", &Options::default()).unwrap();
    let feet = scene.world().query::<&FootIk>().iter().next().unwrap().clone();
    assert!(feet.lock && feet.left_toe == *"LeftToeBase" && feet.right_toe == *"RightToeBase");
    let at = |bone| pose(&scene.without_constraints().unwrap(), bone).position;
    let to_toe = at("LeftFoot").distance(at("LeftToeBase"));
    assert!((to_toe..0.23).contains(&feet.foot_length), "{}", feet.foot_length);
    assert!(feet.heel_length.is_some_and(|heel| (0.04..0.08).contains(&heel)));
}

#[test]
fn a_nameless_rig_on_its_back_in_centimetres_is_stood_up() {
    let mut rig = Rig::mannequin();
    let turn = Quat::from_rotation_x(FRAC_PI_2) * Quat::from_rotation_y(FRAC_PI_2);
    // Its origin is at the hips, too.
    rig.0.iter_mut().for_each(|joint| joint.at = turn * (joint.at - Vec3::Y) * 100.0);
    rig.scramble(&mut fastrand::Rng::with_seed(3));
    let played = Played::new(rig);
    played.assert_left_foot_is_on_the_step();
    played.assert_follows("Ball");
    assert!(played.pose("LeftToe_End").position.z > played.pose("LeftFoot").position.z + 0.15);
    assert!(matches!(played.notes[..], [Note::Rescaled { scale: 0.01, .. }]), "{:?}", played.notes);
}

#[test]
fn odd_names_stay_text() {
    let mut rig = Rig::mannequin();
    rig.twist_above("Hand");
    rig.0.iter_mut().for_each(|joint| joint.name += "\")],\n// \\ \u{1b}[2J\0\u{202e}手'");
    rig.joint("Spine").name = "ball".into();
    let played = Played::new(rig);
    played.assert_left_foot_is_on_the_step();
    played.assert_follows("Ball2");
}

#[test]
fn a_bone_with_a_duplicate_name_gets_no_constraint() {
    let mut rig = Rig::mannequin();
    rig.joint("Head").name = "Odd\nOne".into();
    rig.joint("Spine").name = "Odd\nOne".into();
    let played = Played::new(rig);
    assert_eq!(played.notes, [Note::AmbiguousName { bone: "Odd\nOne".into() }]);
    assert!(played.pose("Neck").rotation.abs_diff_eq(Quat::IDENTITY, 1e-6));
    played.assert_left_foot_is_on_the_step();
}

#[test]
fn legs_with_twist_bones_are_planted_too() {
    let mut rig = Rig::mannequin();
    rig.twist_above("Foot");
    let played = Played::new(rig);
    assert_eq!(played.notes, []);
    played.assert_left_foot_is_on_the_step();
}

#[test]
fn a_knee_that_rests_a_little_inward_still_bends_forward() {
    let mut rig = Rig::mannequin();
    rig.joint("LeftLeg").at = Vec3::new(0.083, 0.51, -0.01);
    let played = Played::new(rig);
    played.assert_left_foot_is_on_the_step();
    let out = played.pose("LeftLeg").position - played.pose("LeftUpLeg").position;
    assert!(out.x.abs() < 0.02 && out.z > 0.2, "{out}");
}

#[test]
fn feet_parented_elsewhere_follow_the_shins() {
    let mut rig = Rig::mannequin();
    for side in ["Left", "Right"] {
        let foot = rig.joint(&format!("{side}Foot"));
        let (shin, at) = (foot.parent.take(), foot.at);
        rig.add(&format!("{side}Leg_end"), shin.as_deref(), at).deforms = false;
    }
    let played = Played::new(rig);
    let loose = Note::Gap(Gap::LooseEnd { part: Part::LeftLeg, end: "LeftFoot".into() });
    assert_eq!(played.notes.first(), Some(&loose));
    played.assert_left_foot_is_on_the_step();
}

/// Clips in which nothing happens for a second.
fn with_clips(names: &[&str]) -> Model {
    let mut model = Rig::mannequin().model();
    let hips = model.skeleton().nodes()[0].rest.translation;
    for &name in names {
        let track = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[hips; 2]);
        model.add_clip(Clip::new(name, &[track]).unwrap()).unwrap();
    }
    model
}

#[test]
fn a_plain_walk_is_chosen_before_an_idle_and_that_before_the_rest() {
    let names = ["Death", "Wave", "fight_idle", "Rig|Idle", "WalkBack", "Walk_Injured", "Walking"];
    let chosen = |count: usize| {
        let starter = Starter::new(&with_clips(&names[..count]), "m.glb");
        assert_eq!(starter.speed, None);
        starter.clip.map(|clip| names[clip])
    };
    assert_eq!([1, 2, 5, 7].map(chosen), [None, Some("Wave"), Some("Rig|Idle"), Some("Walking")]);
}

#[test]
fn root_motion_is_replaced_by_a_steady_speed() {
    let walk = ik_samples::mannequin().clips()[1].clone();
    let mut model = Rig::mannequin().model();
    let times: Vec<_> = (0..=30).map(|key| key as f32 / 30.0).collect();
    let sample = |&time: &f32| {
        let mut pose = model.skeleton().rest_pose();
        walk.sample(time, &mut pose);
        pose[0].translation.z += ik_samples::WALK_SPEED * time;
        pose
    };
    let poses: Vec<_> = times.iter().map(sample).collect();
    let turns = |node: usize| {
        let keys: Vec<_> = poses.iter().map(|pose| pose[node].rotation).collect();
        Track::rotation(node, Interpolation::Linear, times.clone(), &keys)
    };
    let way: Vec<_> = poses.iter().map(|pose| pose[0].translation).collect();
    let mut tracks: Vec<_> = (0..poses[0].len()).map(turns).collect();
    tracks.push(Track::translation(0, Interpolation::Linear, times.clone(), &way));
    model.add_clip(Clip::new("", &tracks).unwrap()).unwrap();

    let Starter { speed, text, .. } = Starter::new(&model, "m.glb");
    assert!((speed.unwrap() - ik_samples::WALK_SPEED).abs() < 0.03, "{speed:?}");
    assert!(text.contains(r##"AnimationPlayer(clip: "#0", root_motion: Strip)"##), "{text}");
}
