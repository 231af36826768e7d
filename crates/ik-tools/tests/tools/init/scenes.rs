//! Starter scenes load without a warning, and do what they say when played.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use ik_core::{
    Cast, Caster, Clip, FootIk, Interpolation, LookAt, Model, Track, Transform, TwoBoneIk,
};
use ik_scene::{Options, Scene, WorldPose};
use ik_tools::recognise::{Gap, Part};
use ik_tools::starter::{Fault, Note, Plan, Starter};
use serde_json::json;
use tempfile::TempDir;

use super::rig::Rig;
use crate::transfer::clip_of;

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

    /// Over two seconds it goes forward and up or down, on feet that land on the hills, with knees
    /// that point ahead.
    #[track_caller]
    fn assert_walks(&mut self) {
        let start = self.pose("Hips").position;
        let (mut planted, mut last) = (0, self.pose("LeftFoot").position);
        for _ in 0..120 {
            self.scene.step();
            let [hip, knee, ankle] =
                ["LeftUpLeg", "LeftLeg", "LeftFoot"].map(|tag| self.pose(tag).position);
            assert!((knee - hip).cross(ankle - knee).x > -0.01, "{hip} {knee} {ankle}");
            let (down, mut hits) = (Cast::ray(ankle + Vec3::Y, Vec3::NEG_Y, 3.0), [None]);
            self.scene.with_ground(|ground| ground.cast(&Caster::default(), &[down], &mut hits));
            let height = hits[0].unwrap().distance - 1.0;
            assert!(height > 0.02, "{height}");
            planted += usize::from(height < 0.11 && ankle.distance(last) < 0.003);
            last = ankle;
        }
        let gone = self.pose("Hips").position - start;
        assert!(planted > 25 && gone.z > 2.0 && gone.y.abs() > 0.02, "{planted} {gone}");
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
fn the_mannequins_feet_need_nothing_set() {
    let starter = Starter::new(&ik_samples::mannequin(), "builtin:mannequin");
    let scene = Scene::from_text(&starter.text, "s.ron", &Options::default()).unwrap();
    assert_eq!(scene.world().query::<&FootIk>().iter().next(), Some(&FootIk::new()));
}

#[test]
fn a_nameless_rig_on_its_back_in_centimetres_is_stood_up() {
    let mut rig = Rig::mannequin();
    let turn = Quat::from_rotation_x(FRAC_PI_2) * Quat::from_rotation_y(FRAC_PI_2);
    // Its origin is at the hips, too.
    rig.0.iter_mut().for_each(|joint| joint.at = turn * (joint.at - Vec3::Y) * 100.0);
    rig.scramble(&mut fastrand::Rng::with_seed(3));
    let mut played = Played::new(rig);
    played.assert_walks();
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
    let mut played = Played::new(rig);
    played.assert_walks();
    played.assert_follows("Ball2");
}

#[test]
fn a_bone_with_a_duplicate_name_gets_no_constraint() {
    let mut rig = Rig::mannequin();
    rig.joint("Head").name = "Odd\nOne".into();
    rig.joint("Spine").name = "Odd\nOne".into();
    let mut played = Played::new(rig);
    assert_eq!(played.notes, [Note::AmbiguousName { bone: "Odd\nOne".into() }]);
    assert!(played.scene.world().query::<&LookAt>().iter().next().is_none());
    played.assert_walks();
}

#[test]
fn legs_with_twist_bones_are_planted_too() {
    let mut rig = Rig::mannequin();
    rig.twist_above("Foot");
    let mut played = Played::new(rig);
    assert_eq!(played.notes, []);
    played.assert_walks();
}

#[test]
fn a_knee_that_rests_a_little_inward_still_bends_forward() {
    let mut rig = Rig::mannequin();
    rig.joint("LeftLeg").at = Vec3::new(0.083, 0.51, -0.01);
    let mut played = Played::new(rig);
    for _ in 0..60 {
        played.scene.step();
        let [hip, knee, ankle] =
            ["LeftUpLeg", "LeftLeg", "LeftFoot"].map(|tag| played.pose(tag).position);
        let out = (knee - hip).reject_from(ankle - hip);
        assert!(out.x.abs() < 0.03 && out.z > 0.0, "{out}");
    }
}

#[test]
fn a_body_with_one_leg_stands_on_a_step() {
    let mut rig = Rig::mannequin();
    rig.cut("RightUpLeg");
    let played = Played::new(rig);
    let step = 2.0 * pose(&played.scene, "Step").position.y;
    let ankle = played.pose("LeftFoot").position.y;
    assert!(step > 0.15 && (0.03..0.1).contains(&(ankle - step)), "{ankle} {step}");
}

#[test]
fn feet_parented_elsewhere_follow_the_shins() {
    let mut rig = Rig::mannequin();
    for side in ["Left", "Right"] {
        let foot = rig.joint(&format!("{side}Foot"));
        let (shin, at) = (foot.parent.take(), foot.at);
        rig.add(&format!("{side}Leg_end"), shin.as_deref(), at).deforms = false;
    }
    let mut played = Played::new(rig);
    let loose = Note::Gap(Gap::LooseEnd { part: Part::LeftLeg, end: "LeftFoot".into() });
    assert_eq!(played.notes.first(), Some(&loose));
    played.assert_walks();
}

/// Clips in which nothing happens for a second.
fn with_clips(mut model: Model, names: &[&str]) -> Model {
    let hips = model.skeleton().nodes()[0].rest.translation;
    for &name in names {
        let track = Track::translation(0, Interpolation::Linear, vec![0.0, 1.0], &[hips; 2]);
        model.add_clip(Clip::new(name, &[track]).unwrap()).unwrap();
    }
    model
}

#[test]
fn a_body_that_cannot_walk_plays_an_idle_before_the_rest() {
    let names = ["Death", "Wave", "fight_idle", "Rig|Idle", "WalkBack"];
    let mut rig = Rig::mannequin();
    ["LeftUpLeg", "RightUpLeg"].into_iter().for_each(|leg| rig.cut(leg));
    let chosen = |count: usize| {
        let starter = Starter::new(&with_clips(rig.model(), &names[..count]), "m.glb");
        assert_eq!((starter.plan, starter.speed), (Plan::Stand, None));
        starter.clip.map(|clip| names[clip])
    };
    assert_eq!([1, 2, 5].map(chosen), [None, Some("Wave"), Some("Rig|Idle")]);
}

#[test]
fn the_plainest_walk_is_chosen() {
    let (mannequin, mut model) = (ik_samples::mannequin(), Rig::mannequin().model());
    for name in ["Idle", "WalkBack", "Walk_Injured", "Walking"] {
        model.adopt_clip(name, &mannequin, 1).unwrap();
    }
    assert_eq!(Starter::new(&model, "m.glb").clip, Some(3));
}

#[test]
fn a_walk_that_goes_nowhere_gives_way_to_the_mannequins() {
    let starter = Starter::new(&with_clips(Rig::mannequin().model(), &["Walk"]), "m.glb");
    assert_eq!((starter.plan, starter.clip), (Plan::BorrowedWalk, None));
    assert_eq!(starter.notes, [Note::Rejected { plan: Plan::OwnWalk, fault: Fault::NoPace }]);
}

#[test]
fn a_walk_that_reverses_the_knees_gives_way_too() {
    let mut rig = Rig::mannequin();
    ["LeftLeg", "RightLeg"].into_iter().for_each(|knee| rig.joint(knee).at.z = 0.15);
    let model = walk_with(rig.model(), |_, pose| {
        // Only for a moment, or the clip would show that these knees bend backward.
        let knee = &mut pose[rig.index("LeftLeg")].rotation;
        if knee.x > 0.45 {
            *knee = Quat::from_rotation_x(-1.3);
        }
    });
    let starter = Starter::new(&model, "m.glb");
    let fault = Fault::ReversedKnee("LeftLeg".into());
    assert!(
        starter.notes.contains(&Note::Rejected { plan: Plan::OwnWalk, fault }),
        "{:?}",
        starter.notes
    );
    assert_eq!(starter.plan, Plan::BorrowedWalk);
}

#[test]
fn a_walk_that_is_turned_from_the_rest_pose_goes_forward() {
    for quarters in 1..4 {
        let turn = Quat::from_rotation_y(FRAC_PI_2 * quarters as f32);
        let model = walk_with(Rig::mannequin().model(), |_, pose| {
            (pose[0].rotation, pose[0].translation) =
                (turn * pose[0].rotation, turn * pose[0].translation);
        });
        let starter = Starter::new(&model, "m.glb");
        assert_eq!((starter.plan, &starter.notes[..]), (Plan::OwnWalk, &[][..]));
        let options = Options::default().model("m.glb", model.into());
        let scene = Scene::from_text(&starter.text, "s.ron", &options).unwrap();
        assert!(
            pose(&scene, "LeftUpLeg").position.x - pose(&scene, "RightUpLeg").position.x > 0.15
        );
    }
}

/// The model with the keys of the mannequin's walk, in which `change` edits each local pose.
fn walk_with(mut model: Model, change: impl Fn(f32, &mut [Transform])) -> Model {
    let walk = ik_samples::mannequin().clips()[1].clone();
    let times: Vec<_> = (0..=30).map(|key| key as f32 / 30.0).collect();
    let sample = |&time: &f32| {
        let mut pose = model.skeleton().rest_pose();
        walk.sample(time, &mut pose);
        change(time, &mut pose);
        pose
    };
    let poses: Vec<_> = times.iter().map(sample).collect();
    model.add_clip(clip_of(&times, &poses)).unwrap();
    model
}

#[test]
fn root_motion_is_replaced_by_a_steady_speed() {
    let model = walk_with(Rig::mannequin().model(), |time, pose| {
        pose[0].translation.z += ik_samples::WALK_SPEED * time
    });
    let Starter { speed, text, .. } = Starter::new(&model, "m.glb");
    assert!((speed.unwrap() - ik_samples::WALK_SPEED).abs() < 0.03, "{speed:?}");
    assert!(text.contains(r##"AnimationPlayer(clip: "#0", root_motion: Strip)"##), "{text}");
}
