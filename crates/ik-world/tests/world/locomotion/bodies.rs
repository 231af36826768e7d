//! Other bodies and other clips, and mistakes in them.

use std::f32::consts::PI;

use super::*;

const HOOVES: [&str; 4] = ["Foot0", "Foot1", "Foot2", "Foot3"];

/// Adds a clip of `seconds` that has the given local poses, evenly spaced.
fn add_clip(model: &mut Model, name: &str, seconds: f32, poses: &[Vec<Transform>]) {
    let times =
        Vec::from_iter((0..poses.len()).map(|key| seconds * key as f32 / (poses.len() - 1) as f32));
    let tracks = (0..poses[0].len()).flat_map(|node| {
        let rotations = Vec::from_iter(poses.iter().map(|pose| pose[node].rotation));
        let places = Vec::from_iter(poses.iter().map(|pose| pose[node].translation));
        [
            Track::rotation(node, Interpolation::Linear, times.clone(), &rotations),
            Track::translation(node, Interpolation::Linear, times.clone(), &places),
        ]
    });
    model.add_clip(Clip::new(name, &Vec::from_iter(tracks)).unwrap()).unwrap();
}

/// A body with a neck, a tail and two legs.
fn bird() -> Model {
    let node = |name: &str, parent, [x, y, z]: [f32; 3]| {
        Node::new(name, parent, Transform::at(Vec3::new(x, y, z)))
    };
    let mut nodes = vec![
        node("Body", None, [0.0, 0.9, 0.0]),
        node("Neck", Some(0), [0.0, 0.1, 0.4]),
        node("Head", Some(1), [0.0, 0.2, 0.3]),
        node("Tail", Some(0), [0.0, 0.0, -0.6]),
    ];
    for (leg, x) in [0.2, -0.2].into_iter().enumerate() {
        nodes.push(node(&format!("Top{leg}"), Some(0), [x, 0.0, 0.0]));
        nodes.push(node(&format!("Joint{leg}"), Some(nodes.len() - 1), [0.0, -0.45, -0.25]));
        nodes.push(node(HOOVES[leg], Some(nodes.len() - 1), [0.0, -0.45, 0.25]));
    }
    Model::new(Skeleton::new(nodes).unwrap())
}

/// Gives a creature a walk at 0.5 m/s and a trot at 2.
fn with_gaits(mut model: Model, feet: &[&str]) -> Arc<Model> {
    let rest = model.skeleton().model_pose(&model.skeleton().rest_pose());
    let gaits = [
        ("Stand", 0.0, 1.0, 1.0, [0.0; 4]),
        ("Walk", 0.5, 1.2, 0.7, [0.0, 0.5, 0.75, 0.25]),
        ("Trot", 2.0, 0.6, 0.4, [0.0, 0.5, 0.5, 0.0]),
    ];
    for (name, speed, seconds, duty, offsets) in gaits {
        let pose = |key: u8| {
            let mut builder = Character::builder(model.skeleton());
            for (hoof, offset) in feet.iter().zip(offsets) {
                let phase = (f32::from(key % 40) / 40.0 + offset).fract();
                let swing = ((phase - duty) / (1.0 - duty)).max(0.0);
                let ahead =
                    if phase < duty { 0.5 - phase / duty } else { -0.5 * (PI * swing).cos() };
                let step =
                    Vec3::new(0.0, 0.15 * (PI * swing).sin(), ahead * speed * seconds * duty);
                let stands = Vec3::from(rest[model.find_node(hoof).unwrap()].translation);
                builder.add(hoof, TwoBoneIk::new().target_position(stands + step)).unwrap();
            }
            let mut character = builder.build();
            character.keep_solved_local();
            Solver::new().solve([&mut character], &NoPhysics, DT);
            character.solved_local().to_vec()
        };
        let poses = Vec::from_iter((0..=40).map(pose));
        add_clip(&mut model, name, seconds, &poses);
    }
    Arc::new(model)
}

#[test]
fn every_foot_of_a_quadruped_or_a_bird_keeps_pace_in_and_between_its_gaits() {
    for (model, feet) in [(ik_samples::mount(), &HOOVES[..]), (bird(), &HOOVES[..2])] {
        let model = with_gaits(model, feet);
        for speed in [0.3, 0.5, 0.8, 1.0, 1.4, 2.6, -0.5] {
            let frames = Hero::of(&model, Locomotion::new().clips(["Stand", "Walk", "Trot"]))
                .steady(Vec3::Z * speed);
            for foot in feet {
                let slides =
                    frames.array_windows().map(|[a, b]| a.at(foot).distance(b.at(foot)) / DT);
                let planted = slides.filter(|slide| *slide < 0.05 * speed.abs()).count();
                assert!(
                    4 * planted > frames.len(),
                    "{foot} at {speed} m/s: still in {planted} frames"
                );
            }
        }
    }
}

#[test]
fn a_retargeted_walk_is_measured_at_the_speed_at_which_its_feet_hold() {
    for mut model in [ik_samples::stocky(), ik_samples::lanky()] {
        let (walk, _) = model.adopt_clip("Walk", &MANNEQUIN, 1).unwrap();
        let velocity = model.gait(walk).unwrap().velocity;
        let mut played = Hero::of(&Arc::new(model), Locomotion::new().clips(["Walk"]).weight(0.0));
        played.app.put(played.root, AnimationPlayer::new().clip("Walk"));
        let slip = slip(&played.steady(velocity), &FEET);
        assert!(slip < 0.04, "{slip} at {velocity}");
    }
}

#[test]
fn a_clip_may_travel_hold_several_cycles_and_start_anywhere() {
    let mut model = (**MANNEQUIN).clone();
    let walk = &MANNEQUIN.clips()[1];
    let pose = |key: u8| {
        let (mut pose, time) = (model.skeleton().rest_pose(), f32::from(key) / 30.0);
        walk.sample((time + 0.4).fract(), &mut pose);
        pose[0].translation.z += ik_samples::WALK_SPEED * time;
        pose
    };
    let poses = Vec::from_iter((0..=90).map(pose));
    add_clip(&mut model, "Take", 3.0, &poses);
    let model = Arc::new(model);
    assert_eq!(model.gait(model.clips().len() - 1).unwrap().cycles, 3);
    for speed in [1.0, 2.2] {
        let usual = Hero::new(three_clips()).steady(Vec3::Z * speed);
        let frames = Hero::of(&model, Locomotion::new().clips(["Idle", "Take", "Run"]))
            .steady(Vec3::Z * speed);
        for (a, b) in frames.iter().zip(&usual) {
            assert!(
                FEET.iter().all(|foot| a.at(foot).distance(b.at(foot)) < 0.02),
                "at {speed} m/s"
            );
        }
    }
}

#[test]
fn feet_that_slide_in_their_own_clip_are_made_to_hold() {
    let mut model = (**MANNEQUIN).clone();
    let pose = |key: u8| {
        let (mut pose, time) = (model.skeleton().rest_pose(), f32::from(key) / 60.0);
        MANNEQUIN.clips()[1].sample(time + 0.05 * (4.0 * PI * time).sin(), &mut pose);
        pose
    };
    let poses = Vec::from_iter((0..=60).map(pose));
    add_clip(&mut model, "Uneven", 1.0, &poses);
    let model = Arc::new(model);
    let mut played = Hero::of(&model, three_clips().weight(0.0));
    played.app.put(played.root, AnimationPlayer::new().clip("Uneven"));
    assert!(slip(&played.steady(Vec3::Z * 1.4), &FEET) > 0.2);
    let frames =
        Hero::of(&model, Locomotion::new().clips(["Idle", "Uneven"])).steady(Vec3::Z * 1.4);
    assert!(slip(&frames, &FEET) < 0.08, "{}", slip(&frames, &FEET));
}

#[test]
fn with_no_idle_it_stands_on_both_feet_and_with_only_a_run_it_can_stroll() {
    let standing = Hero::new(Locomotion::new().clips(["Walk"])).steady(Vec3::ZERO);
    for foot in ["LeftFoot", "RightFoot"] {
        assert!(standing[0].at(foot).with_x(0.0).distance(Vec3::Y * 0.085) < 0.1, "{foot}");
    }
    assert!(standing[0].at("LeftHand").y < 1.0);
    let frames = Hero::new(Locomotion::new().clips(["Idle", "Run"])).steady(Vec3::Z * 0.6);
    assert!(slip(&frames, &FEET) < 0.15, "{}", slip(&frames, &FEET));
}

#[test]
fn a_body_with_no_legs_is_given_its_speeds() {
    let mut model =
        Model::new(Skeleton::new(vec![Node::new("Wheel", None, Transform::IDENTITY)]).unwrap());
    let turned = |quarters: u8| {
        vec![
            Transform::IDENTITY
                .with_rotation(Quat::from_rotation_x(0.5 * PI * f32::from(quarters))),
        ]
    };
    add_clip(&mut model, "Rest", 1.0, &[turned(0), turned(0)]);
    add_clip(&mut model, "Roll", 1.0, &Vec::from_iter((0..5).map(turned)));
    let locomotion = Locomotion::new().clips(["Rest", "Roll"]).speeds([0.0, 2.0]);
    let frames = Hero::of(&Arc::new(model), locomotion).steady(Vec3::Z * 3.0);
    assert!((largest_turn(&frames) - 1.5 * 360.0 * DT).abs() < 0.1, "{}°", largest_turn(&frames));
}

#[test]
fn a_mistake_is_named_and_mending_it_starts_the_clips() {
    for (locomotion, message) in [
        (Locomotion::new(), "clips must list from 1 to 64"),
        (
            Locomotion::new().clips(["Idle", "Wlak"]),
            r#"clips names "Wlak", which is not among the model's 11 clips"#,
        ),
        (three_clips().land("Lnd"), r#"land names "Lnd""#),
        (
            Locomotion::new().clips(["Idle", "RifleHold"]),
            r#"no steps or travel were found in "Idle" or in "RifleHold""#,
        ),
        (three_clips().speeds([0.0, f32::NAN, 1.0]), "speeds must be empty"),
    ] {
        let mut hero = Hero::new(locomotion);
        hero.go(0.1, Vec3::Z);
        assert!(
            hero.app.messages().concat().replace('`', "").contains(message),
            "{:?}",
            hero.app.messages()
        );
        assert_eq!(hero.app.ik.stats().binds, 1);
        *hero.app.edit(hero.root) = three_clips();
        assert!(slip(&hero.steady(Vec3::Z), &FEET) < 0.08);
    }
    let mut app = TestApp::default();
    let bare = app.top("Bare", Vec3::ZERO);
    app.put(bare, three_clips());
    app.update();
    assert!(app.messages().concat().contains("needs a model"), "{:?}", app.messages());
}
