//! Blends whose ends pass half a turn apart: on a whole body, on waking, and across saves.

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn a_partly_weighted_arm_does_not_pop() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..40 {
        let (bone, side) = [("RightHand", 1.0), ("LeftHand", -1.0)][case % 2];
        let weight = [0.5, 0.3, 0.7, 0.4, 0.6][case % 5];
        let mut near = |point: Vec3| {
            let noise = Vec3::from_array([(); 3].map(|()| rng.f32() - 0.5));
            (point + noise * 0.2 * f32::from(case > 0)) * vec3(side, 1.0, 1.0)
        };
        let [pole, start, end] =
            [vec3(-0.379, -0.758, -0.531), vec3(-0.55, 1.7, 0.1), vec3(0.1, 1.8, 0.1)]
                .map(&mut near);
        let mut app = TestApp::default();
        let (root, bones) = app.mannequin("Hero", Vec3::ZERO);
        let (hand, mut last) = (bones.find(bone).unwrap(), None);
        app.put(root, AnimationPlayer::new().clip("Idle"));
        app.put(hand, TwoBoneIk::new().pole_direction(pole).weight(weight));
        for frame in 0..330 {
            app.edit::<TwoBoneIk>(hand).target_position =
                start.lerp(end, f32::min(frame as f32 / 180.0, 1.0));
            app.update();
            let now = app.position(hand);
            let step = now.distance(last.replace(now).unwrap_or(now));
            assert!(step <= 0.05, "case {case}, frame {frame}: {step} m");
        }
    }
}

fn yawed(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

/// A head that copies half of a dial's turn, which has reached 200°.
fn past_half_a_turn() -> (TestApp, TestCharacter) {
    let mut app = TestApp::default();
    let (hero, dial) = (app.character("Hero", Vec3::ZERO), app.top("Dial", Vec3::X));
    app.put(hero.head, CopyRotation::new().source("Dial").weight(0.5));
    for frame in 0..=20 {
        app.edit::<Transform>(dial).rotation = yawed(10.0 * frame as f32);
        app.update();
    }
    assert_near(app.aim(hero.head), yawed(100.0) * Vec3::Z);
    (app, hero)
}

#[test]
fn a_replay_from_the_long_way_unwinds_with_the_same_bits() {
    let (mut app, hero) = past_half_a_turn();
    let run_on = |app: &mut TestApp, frames| {
        Vec::from_iter((0..frames).map(|_| (app.update(), app.global(hero.head)).1))
    };
    // Saved while it rests on the long way, and then while it unwinds.
    for frames in [10, 50] {
        run_on(&mut app, frames);
        let mut saved = Snapshot::new();
        app.ik.save(&app.world, &mut saved);
        let saved = Snapshot::from_bytes(&saved.to_bytes()).unwrap();
        let first = run_on(&mut app, 120);
        assert_near(app.aim(hero.head), yawed(-80.0) * Vec3::Z);
        assert!(first[0] != first[119]);

        app.ik = IkRuntime::new();
        app.ik.restore(&mut app.world, &saved).unwrap();
        assert!(run_on(&mut app, 120) == first);
        app.ik.restore(&mut app.world, &saved).unwrap();
    }
}

#[test]
fn a_rebind_keeps_the_long_way() {
    let (mut app, hero) = past_half_a_turn();
    let neck = app.child(hero.root, "Neck", Vec3::ZERO);
    app.put(hero.head, Parent(neck));
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    assert_near(app.aim(hero.head), yawed(100.0) * Vec3::Z);
}

#[test]
fn a_solve_off_schedule_leaves_the_history_as_it_was() {
    let [plain, forced] = [false, true].map(|is_forced| {
        let (mut app, hero) = past_half_a_turn();
        app.put(hero.root, Lod::new().every(4));
        let mut saved = Snapshot::new();
        for _ in 0..60 {
            app.update();
            app.ik.save(&app.world, &mut saved);
            if is_forced {
                // A restore makes it solve in the next frame, whatever its `Lod` says.
                app.ik.restore(&mut app.world, &saved).unwrap();
            }
        }
        saved
    });
    assert_eq!(plain, forced);
}

#[test]
fn a_bone_that_spins_as_it_wakes_does_not_flip_even_across_a_restore() {
    let mut app = TestApp::default();
    let (hero, dial) = (app.character("Hero", Vec3::ZERO), app.top("Dial", Vec3::X));
    app.put(hero.head, CopyRotation::new().source("Dial"));
    app.put(hero.root, Lod::new().asleep(true));
    app.update();
    app.put(hero.root, Lod::new().fade(1.0));
    let (mut last, mut saved) = (Vec3::Z, Snapshot::new());
    for frame in 0..70 {
        app.edit::<Transform>(dial).rotation = yawed(120.0 + 2.0 * frame as f32);
        app.update();
        let step = app.aim(hero.head).angle_between(last).to_degrees();
        assert!(step < 8.0, "frame {frame}: {step}°");
        last = app.aim(hero.head);
        app.ik.save(&app.world, &mut saved);
        app.ik = IkRuntime::new();
        app.ik.restore(&mut app.world, &saved).unwrap();
    }
    assert_near(last, yawed(258.0) * Vec3::Z);
}
