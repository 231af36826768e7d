//! Speeds, headings, starts, turns and slopes.

use fastrand::Rng;

use super::*;

#[test]
fn the_mannequins_gaits_measure_as_they_were_made() {
    let gait = |clip: &str| MANNEQUIN.gait(MANNEQUIN.find_clip(&clip.into()).unwrap()).unwrap();
    for (clip, velocity, left_middle) in [
        ("Walk", toward(0.0, ik_samples::WALK_SPEED), 0.283),
        ("Run", toward(0.0, ik_samples::RUN_SPEED), 0.136),
        ("WalkBack", toward(180.0, 1.0), 0.3),
        ("StrafeRight", toward(-90.0, 0.9), 0.8),
    ] {
        let Gait { velocity: measured, cycles, contacts, .. } = gait(clip);
        assert!(measured.distance(velocity) < 0.02 && *cycles == 1, "{clip}: {measured}");
        assert!((contacts[0].middle - left_middle).abs() < 0.03, "{clip}: {contacts:?}");
        assert!(((contacts[0].middle - contacts[1].middle).abs() - 0.5).abs() < 0.01, "{clip}");
    }
    for clip in ["Idle", "RifleReload", "Jump", "Fall", "Land"] {
        assert_eq!((gait(clip).velocity, gait(clip).contacts.len()), (Vec3::ZERO, 0), "{clip}");
    }
}

#[test]
fn feet_keep_pace_at_any_speed_and_heading_and_the_chest_keeps_its_facing() {
    let all =
        Locomotion::new().clips(["StrafeLeft", "Run", "WalkBack", "Idle", "StrafeRight", "Walk"]);
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let velocity = toward(360.0 * rng.f32(), 0.3 + 4.7 * rng.f32() * rng.f32());
        let locomotion = if seed % 2 == 0 { three_clips() } else { all.clone() };
        let frames = Hero::new(locomotion).steady(velocity);
        assert!(slip(&frames, &FEET) < 0.08, "{velocity}: slip {}", slip(&frames, &FEET));
        let shoulders: Vec3 = frames.iter().map(|it| it.at("LeftArm") - it.at("RightArm")).sum();
        assert!(shoulders.normalize().x > 0.99, "{velocity}: the shoulders are along {shoulders}");
        assert!(largest_turn(&frames) < 30.0, "{velocity}: {}°", largest_turn(&frames));
    }
}

#[test]
fn cadence_and_stride_both_grow_with_speed_and_a_clips_own_speed_has_its_own() {
    let cadences = [0.7, 1.4, 1.8, 3.6, 5.0]
        .map(|speed| (speed, cadence(&Hero::new(three_clips()).steady(Vec3::Z * speed))));
    for [(slow, slow_cadence), (fast, fast_cadence)] in cadences.array_windows() {
        assert!(
            fast_cadence > slow_cadence && fast / fast_cadence > slow / slow_cadence,
            "{cadences:?}"
        );
    }
    assert!((cadences[1].1 - 1.0).abs() < 0.02 && (cadences[3].1 - 30.0 / 22.0).abs() < 0.03);
}

#[test]
fn sideways_and_backward_clips_are_used_where_there_are_any() {
    let foot_heading = |locomotion| {
        let frames = Hero::new(locomotion).steady(Vec3::X);
        frames
            .iter()
            .map(|it| it.at("LeftToeBase") - it.at("LeftFoot"))
            .sum::<Vec3>()
            .with_y(0.0)
            .normalize()
    };
    assert!(foot_heading(three_clips()).x > 0.9);
    assert!(foot_heading(Locomotion::new().clips(["Idle", "Walk", "StrafeLeft"])).z > 0.9);
    let highest_heel = |locomotion| {
        let frames = Hero::new(locomotion).steady(Vec3::NEG_Z * 1.2);
        frames.iter().map(|it| it.at("LeftFoot").y).fold(0.0, f32::max)
    };
    let with_clip = highest_heel(Locomotion::new().clips(["Idle", "Walk", "WalkBack"]));
    assert!(
        (with_clip - highest_heel(Locomotion::new().clips(["Idle", "WalkBack"]))).abs() < 0.005
    );
    assert!((with_clip - highest_heel(three_clips())).abs() > 0.02);
}

#[test]
fn it_starts_on_the_foot_that_leads_or_is_behind() {
    // In the idle, the right foot is behind.
    for (velocity, first) in
        [(Vec3::X, "Left"), (Vec3::NEG_X, "Right"), (Vec3::Z, "Right"), (Vec3::NEG_Z, "Left")]
    {
        let mut hero = Hero::new(three_clips());
        let start = hero.go(1.0, Vec3::ZERO).pop().unwrap();
        let later = hero.go(0.3, velocity).pop().unwrap();
        let moved = |side: &str| {
            (later.at(&format!("{side}Foot")) - start.at(&format!("{side}Foot"))).dot(velocity)
        };
        assert!(2.0 * moved(first) > moved("Left") + moved("Right") + 0.15, "{velocity}");
    }
}

#[test]
fn no_input_makes_it_pop_and_two_seconds_of_standing_give_the_idle() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (mut hero, mut frames) = (Hero::new(three_clips()), Vec::new());
        // A pop is as large at any frame rate, and fast motion is not.
        hero.dt = DT / 4.0;
        for _ in 0..12 {
            let heading = 360.0 * rng.f32();
            let velocity = toward(heading, [0.0, 1.4, 3.6][rng.usize(..3)]);
            let facing = Quat::from_rotation_y(heading.to_radians() * f32::from(rng.bool()));
            frames.extend(hero.play(0.1 + rng.f32(), |root, dt| {
                root.translation += velocity * dt;
                root.rotation =
                    root.rotation.rotate_towards(facing, 540_f32.to_radians() * dt).normalize();
            }));
        }
        assert!(largest_turn(&frames) < 10.0, "seed {seed}: {}°", largest_turn(&frames));
        frames.extend(hero.go(2.0, Vec3::ZERO));
        let mut idler = Hero { dt: frames.len() as f32 * hero.dt, ..Hero::new(three_clips()) };
        let idle = idler.go(idler.dt, Vec3::ZERO);
        for bone in ["Head", "LeftFoot", "RightHand"] {
            assert_near(frames[frames.len() - 1].local(bone), idle[idle.len() - 1].local(bone));
        }
    }
}

#[test]
fn it_leans_into_a_turn_and_steps_in_a_turn_on_the_spot() {
    let circle = |lean: f32, speed: f32, yaw_rate: f32| {
        Hero::new(three_clips().lean(lean))
            .play(5.0, |root, dt| {
                root.rotation *= Quat::from_rotation_y(yaw_rate * dt);
                root.translation += root.rotation * Vec3::Z * speed * dt;
            })
            .split_off(60)
    };
    let head = |frames: &[Frame]| {
        frames.iter().map(|it| it.local("Head").x).sum::<f32>() / frames.len() as f32
    };
    let to_the_left = circle(1.0, 3.6, 1.0);
    assert!((0.1..0.3).contains(&head(&to_the_left)) && slip(&to_the_left, &FEET) < 0.12);
    assert!(head(&circle(1.0, 3.6, -1.0)) < -0.1 && head(&circle(0.0, 3.6, 1.0)).abs() < 0.01);

    let frames = circle(1.0, 0.0, 3.0);
    let slide: f32 = frames.array_windows().map(|[a, b]| stillest(a, b, &FEET)).sum();
    let speed = slide / (frames.len() as f32 * DT);
    // Feet that were fixed to the root would circle at 0.37 m/s.
    assert!(speed < 0.15, "the planted foot slides at {speed} m/s");
}

#[test]
fn a_turn_on_the_spot_does_not_cross_the_feet() {
    for degrees in [90.0, 170.0, -170.0, 540.0, -540.0f32] {
        let mut hero = Hero::new(three_clips());
        hero.go(0.5, Vec3::ZERO);
        let turn = Quat::from_rotation_y(degrees.to_radians() * DT);
        for frame in hero.play(3.0, |root, _| root.rotation *= turn) {
            // Across the feet, which trail the root in a spin.
            let side = Vec3::from(frame.of(FEET[0]).x_axis + frame.of(FEET[2]).x_axis);
            let side = side.with_y(0.0).normalize();
            for (left, right) in FEET[..2].iter().zip(&FEET[2..]) {
                // A foot is about 0.09 m wide.
                let gap = (frame.at(left) - frame.at(right)).dot(side);
                assert!(gap > 0.09, "at {degrees}°/s, {left} is {gap} m to the left of {right}");
            }
        }
    }
}

#[test]
fn legs_step_after_a_quick_turn_on_the_spot_and_the_chest_does_not_wait() {
    let across = |frame: &Frame| frame.local("LeftArm") - frame.local("RightArm");
    for (degrees, most) in [(90.0, 0.13), (-90.0, 0.13), (180.0, 0.27), (-180.0f32, 0.27)] {
        let mut hero = Hero::new(three_clips());
        hero.go(0.5, Vec3::ZERO);
        let turn = Quat::from_rotation_y(540f32.copysign(degrees).to_radians() * DT);
        let mut frames = hero.play(degrees.abs() / 540.0, |root, _| root.rotation *= turn);
        frames.extend(hero.go(2.5, Vec3::ZERO));
        let slide: f32 = frames.array_windows().map(|[a, b]| stillest(a, b, &FEET)).sum();
        assert!(slide < most, "{degrees}°: the planted foot slid {slide} m");
        for frame in &frames {
            assert!(across(frame).angle_between(Vec3::X).to_degrees() < 12.0, "{degrees}°");
        }
        let mut unturned = Hero::new(three_clips());
        let idle = unturned.go(0.5 + frames.len() as f32 * DT, Vec3::ZERO);
        for foot in FEET {
            assert_near(frames.last().unwrap().local(foot), idle.last().unwrap().local(foot));
        }
    }
}

#[test]
fn slopes_and_stairs_raise_the_cadence_up_and_down() {
    let on = |height: fn(f32) -> f32| {
        let frames = Hero::new(three_clips()).play(8.0, |root, dt| {
            root.translation.z += 1.4 * dt;
            root.translation.y = height(root.translation.z);
        });
        cadence(&frames[120..])
    };
    let (up, down, stairs) = (on(|z| 0.3 * z), on(|z| -0.3 * z), on(|z| 0.17 * (z / 0.3).floor()));
    assert!(
        (1.15..1.35).contains(&up) && (up - down).abs() < 0.02 && (up..1.6).contains(&stairs),
        "{up} {down} {stairs}"
    );
}

#[test]
fn size_frame_rate_and_a_mirror_change_nothing_but_those() {
    let feet = |scale: Vec3, fps: f32| {
        let mut hero = Hero::new(three_clips());
        hero.app.edit::<Transform>(hero.root).scale = scale;
        hero.dt = fps.recip();
        hero.go(0.5, Vec3::ZERO);
        let last = hero.go(1.5, toward(30.0, 2.3) * scale).pop().unwrap();
        FEET.map(|foot| last.local(foot))
    };
    let usual = feet(Vec3::ONE, 60.0);
    for (scale, fps, within) in [
        (Vec3::splat(0.03), 60.0, 1e-3),
        (Vec3::splat(20.0), 60.0, 1e-3),
        (Vec3::new(-1.0, 1.0, 1.0), 60.0, 1e-3),
        (Vec3::ONE, 30.0, 0.05),
        (Vec3::ONE, 240.0, 0.05),
    ] {
        let gaps = feet(scale, fps).into_iter().zip(usual).map(|(a, b)| a.distance(b));
        assert!(
            gaps.clone().all(|gap| gap < within),
            "{scale} at {fps}: {:?}",
            Vec::from_iter(gaps)
        );
    }
}

/// A floor that is one body, at this transform.
struct Platform(Transform);

impl Ground for Platform {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        FlatGround::at(self.0.translation.y).cast(caster, casts, hits);
        hits.iter_mut().flatten().for_each(|hit| *hit = hit.on(Some(BodyId(1))));
    }

    fn place_of(&self, _: BodyId) -> Option<Transform> {
        Some(self.0)
    }
}

#[test]
fn riding_a_platform_and_being_teleported_are_no_travel() {
    let (mut rider, mut jumper) = (Hero::new(three_clips().fall("Fall")), Hero::new(three_clips()));
    for (frame, still) in Hero::new(three_clips()).go(3.0, Vec3::ZERO).into_iter().enumerate() {
        let time = frame as f32 * DT;
        let deck = Transform::at(Vec3::new(2.0, -3.0 * time, 0.0) * time)
            .with_rotation(Quat::from_rotation_y(time));
        let riding =
            rider.step_on(&Platform(deck), |root, _| *root = deck.stepped(&Transform::at(Vec3::X)));
        let jumping =
            jumper.step_on(&NoPhysics, |root, _| root.translation.x = 5.0 * (frame / 20) as f32);
        for foot in FEET {
            assert_near(riding.local(foot), still.local(foot));
            assert_near(jumping.local(foot), still.local(foot));
        }
    }
}

#[test]
fn feet_hold_on_a_curve_and_under_a_body_that_turns_as_it_goes_straight() {
    for (speed, degrees, follows) in
        [(1.4, 45.0, true), (1.4, -120.0, true), (3.6, 90.0, true), (1.4, 20.0, false)]
    {
        let frames = Hero::new(three_clips()).play(4.0, |root, dt| {
            root.rotation *= Quat::from_rotation_y(f32::to_radians(degrees) * dt);
            root.translation +=
                if follows { root.rotation } else { Quat::IDENTITY } * Vec3::Z * speed * dt;
        });
        let slip = slip(&frames[60..], &FEET);
        assert!(slip < 0.08, "{slip} at {speed} m/s and {degrees}°/s");
    }
}

#[test]
fn a_crowd_that_starts_together_falls_out_of_step_with_no_slide() {
    let [first, second] = [0.0, 0.5].map(|phase| {
        let mut hero = Hero::new(three_clips().phase(phase));
        hero.go(1.0, Vec3::ZERO);
        hero.go(8.0, Vec3::Z * 1.4).split_off(30)
    });
    let lead = |frame: &Frame| frame.at("LeftFoot").z - frame.at("RightFoot").z;
    let agreement: f32 =
        first[330..].iter().zip(&second[330..]).map(|(a, b)| lead(a) * lead(b)).sum();
    assert!(agreement < 0.0 && slip(&second, &FEET) < 0.05, "{agreement}");
}
