//! What plays over it, its events, and the ways in which a host may run it.

use super::*;

/// An event for each heel strike, named after its side.
fn footsteps() -> ClipEvents {
    let step = |(name, clip, time)| ClipEvent::new().name(name).clip(clip).time(time);
    ClipEvents::new().list(
        [("L", "Walk", 0.0), ("R", "Walk", 0.5), ("L", "Run", 0.0), ("R", "Run", 0.367)].map(step),
    )
}

fn events(app: &TestApp) -> String {
    let mut names = String::new();
    app.ik.clip_events(&app.world, |_, event, _| names += &event.name);
    names
}

#[test]
fn a_layer_and_a_clip_that_plays_once_go_over_it() {
    let usual = Hero::new(three_clips()).go(5.0, Vec3::Z * 2.0);
    for inertial in [false, true] {
        let mut hero = Hero::new(three_clips());
        let hold = AnimationLayer::new().clip("RifleHold").mask(["Spine"]);
        hero.app.put(hero.root, AnimationPlayer::new().layers([hold]));
        let held = hero.go(1.0, Vec3::Z * 2.0);
        assert!(
            held.iter()
                .zip(&usual)
                .all(|(a, b)| a.at("LeftFoot").distance(b.at("LeftFoot")) < 1e-5)
        );
        assert!(held[59].at("LeftHand").distance(usual[59].at("LeftHand")) > 0.2);

        hero.app.edit::<AnimationPlayer>(hero.root).layers.clear();
        let mut frames = hero.go(1.0, Vec3::Z * 2.0);
        let once = Transition::new().once(true).inertial(inertial);
        hero.app.edit::<AnimationPlayer>(hero.root).play_with("Land", &once);
        frames.extend(hero.go(3.0, Vec3::Z * 2.0));
        assert!(
            frames[75].at("Hips").y < 0.85 && largest_turn(&frames) < 20.0,
            "{}°",
            largest_turn(&frames)
        );
        assert_near(frames[239].at("RightHand"), usual[299].at("RightHand"));
    }
}

#[test]
fn footsteps_alternate_through_every_change_of_gait_in_a_locomotion_and_in_a_blend_space() {
    let space = BlendSpace::new().name("Go").with("Walk", 1.4, 0.0).with("Run", 3.6, 0.0);
    for seed in 0..12 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut hero = Hero::new(three_clips().weight(f32::from(seed % 2 == 0)));
        let player =
            AnimationPlayer::new().clip(["", "Go"][seed as usize % 2]).spaces([space.clone()]);
        hero.app.put_all(hero.root, (footsteps(), player, Lod::new().every(1 + seed as u32 % 3)));
        let (mut heard, mut frames) = (String::new(), Vec::new());
        for _ in 0..40 {
            let speed = 1.2 + 3.0 * rng.f32();
            hero.app.edit::<AnimationPlayer>(hero.root).spaces[0].x = speed;
            for _ in 0..rng.u32(1..30) {
                frames.extend(hero.go(DT, Vec3::Z * speed));
                heard += &events(&hero.app);
            }
        }
        assert!(!heard.contains("LL") && !heard.contains("RR"), "seed {seed}: {heard}");
        let steps = 2.0 * frames.len() as f32 * DT;
        assert!(
            (0.95 * steps..1.45 * steps).contains(&(heard.len() as f32)),
            "seed {seed}: {heard}"
        );
    }
}

#[test]
fn a_blend_space_aligns_its_clips_on_their_feet() {
    // The two strafes start on opposite feet, so at equal phase each foot would be half up throughout.
    let space =
        BlendSpace::new().name("Mark").with("StrafeLeft", 1.0, 0.0).with("StrafeRight", -1.0, 0.0);
    let mut hero = Hero::new(three_clips().weight(0.0));
    hero.app.put(hero.root, AnimationPlayer::new().clip("Mark").spaces([space]));
    let frames = hero.go(2.0, Vec3::ZERO);
    let lead = |frame: &Frame| frame.at("LeftFoot").y - frame.at("RightFoot").y;
    assert!(frames.iter().any(|it| lead(it) > 0.04) && frames.iter().any(|it| lead(it) < -0.04));
}

#[test]
fn a_rollback_replays_the_same_poses_and_events() {
    let mut hero = Hero::new(three_clips());
    hero.app.put_all(hero.root, (footsteps(), AnimationPlayer::new()));
    let play = |hero: &mut Hero, frame: u32| {
        if frame % 45 == 10 {
            let transition =
                Transition::new().inertial(frame.is_multiple_of(2)).once(true).fade(0.3);
            hero.app.edit::<AnimationPlayer>(hero.root).play_with("Run", &transition);
        }
        hero.go(DT, toward(frame as f32, 0.03 * frame as f32));
        (hero.app.bits(), events(&hero.app))
    };
    let mut history = Vec::new();
    for frame in 0..120 {
        let (outcome, mut saved) = (play(&mut hero, frame), Snapshot::new());
        hero.app.ik.save(&hero.app.world, &mut saved);
        history.push((outcome, saved.to_bytes(), *hero.app.edit::<Transform>(hero.root)));
    }
    assert!(history.iter().map(|((_, events), ..)| events.len()).sum::<usize>() > 5);
    for (start, ((_, last_events), saved, root)) in history[..112].iter().enumerate() {
        *hero.app.edit(hero.root) = *root;
        hero.app.ik.restore(&mut hero.app.world, &Snapshot::from_bytes(saved).unwrap()).unwrap();
        assert_eq!(events(&hero.app), *last_events);
        for (frame, (outcome, ..)) in history.iter().enumerate().skip(start + 1).take(8) {
            assert!(play(&mut hero, frame as u32) == *outcome, "frame {frame}, from {start}");
        }
    }
}

#[test]
fn it_is_animation_and_the_same_packed_or_with_no_world() {
    let (mut usual, mut muted, mut unconstrained) =
        (Hero::new(three_clips()), Hero::new(three_clips()), Hero::new(three_clips()));
    muted.app.put(muted.root, CharacterSettings::new().weight(0.0));
    unconstrained.app.ik.set_constraints_enabled(false);
    let mut packed = TestApp::default();
    let root = packed.top("Hero", Vec3::ZERO);
    packed.put_all(root, (PackedModel::new(&MANNEQUIN), BoneMatrices::default(), three_clips()));
    let mut builder = Character::builder_for(&MANNEQUIN);
    builder.add("Hips", three_clips()).unwrap();
    let mut plain = builder.build();
    let foot = MANNEQUIN.find_node("LeftFoot").unwrap();
    for _ in 0..90 {
        let [a, b, c] = [&mut usual, &mut muted, &mut unconstrained]
            .map(|hero| hero.go(DT, toward(50.0, 2.4)).remove(0));
        *packed.edit(root) = a.root;
        packed.update();
        plain.set_placement(a.root);
        Solver::new().solve([&mut plain], &NoPhysics, DT);
        assert!(a.nodes == b.nodes && a.nodes == c.nodes);
        assert_eq!(a.nodes[foot], packed.edit::<BoneMatrices>(root).get()[foot].into());
        assert_same_transform(a.nodes[foot], plain.world(foot));
    }
}

#[test]
fn steps_that_a_clip_hides_are_not_heard() {
    let mut hero = Hero::new(three_clips());
    hero.app.put_all(hero.root, (footsteps(), AnimationPlayer::new().clip("Fall")));
    let heard = |hero: &mut Hero| {
        (0..120).map(|_| (hero.go(DT, Vec3::Z * 1.4), events(&hero.app).len()).1).sum::<usize>()
    };
    assert_eq!(heard(&mut hero), 0);
    hero.app.edit::<AnimationPlayer>(hero.root).play("", 0.0);
    assert_eq!(heard(&mut hero), 4);
}

#[test]
fn other_clips_take_over_in_mid_stride() {
    let usual = Hero::new(three_clips()).go(2.0, Vec3::Z * 3.6);
    let mut hero = Hero::new(three_clips());
    hero.go(1.5, Vec3::Z * 3.6);
    *hero.app.edit(hero.root) = Locomotion::new().clips(["Run", "RifleHold"]);
    for (a, b) in hero.go(0.5, Vec3::Z * 3.6).iter().zip(&usual[90..]) {
        assert!(FEET.iter().all(|foot| a.at(foot).distance(b.at(foot)) < 0.02));
    }
}

#[test]
fn a_layer_on_the_upper_body_aims_ahead_in_a_strafe_and_through_a_clip_that_plays_once() {
    for (mask, degrees) in [("Spine", 90.0), ("Spine2", -60.0), ("Hips", 90.0)] {
        let aiming = |velocity: Vec3| {
            let mut hero = Hero::new(three_clips());
            hero.app.put(
                hero.root,
                AnimationPlayer::new()
                    .layers([AnimationLayer::new().clip("RifleHold").mask([mask])]),
            );
            let mut frames = hero.go(3.0, velocity).split_off(60);
            let once = Transition::new().once(true).inertial(true).fade(0.3);
            hero.app.edit::<AnimationPlayer>(hero.root).play_with("Land", &once);
            frames.extend(hero.go(2.0, velocity));
            Vec::from_iter(
                frames.iter().map(|it| (it.at("LeftArm") - it.at("RightArm")).normalize()),
            )
        };
        let mut chests = aiming(toward(degrees, 1.4)).into_iter().zip(aiming(Vec3::Z * 1.4));
        assert!(chests.all(|(aside, ahead)| aside.distance(ahead) < 0.15), "{mask}");
    }
}

#[test]
fn a_blend_space_reaches_its_idle_smoothly_and_its_steps_fade_with_their_weight() {
    let space = BlendSpace::new().name("Go").with("Idle", 0.0, 0.0).with("Walk", 1.0, 0.0);
    let mut hero = Hero::new(three_clips().weight(0.0));
    hero.app.put_all(hero.root, (footsteps(), AnimationPlayer::new().clip("Go").spaces([space])));
    let (mut frames, mut steps) = (Vec::new(), 0);
    for frame in 0..600 {
        let x = (0.01 * (frame as f32 * 0.03).sin()).max(0.0);
        hero.app.edit::<AnimationPlayer>(hero.root).spaces[0].x = x;
        frames.extend(hero.go(DT, Vec3::ZERO));
        hero.app.ik.clip_events(&hero.app.world, |_, _, weight| {
            steps += u32::from((weight - x).abs() < 1e-4)
        });
    }
    assert!(largest_turn(&frames) < 0.5 && steps > 5, "{}°, {steps} steps", largest_turn(&frames));
}
