//! Inputs that are not finite, out of range or very large.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, 3e30];

#[test]
fn a_bad_time_step_is_reported_and_passes_no_time() {
    let mut app = TestApp::default();
    let (root, model) = app.mannequin("Hero", Vec3::ZERO);
    let head = model.find("Head").unwrap();
    app.put(root, AnimationPlayer::new().clip("Walk"));
    app.put(head, LookAt::new().target_position(Vec3::X * 9.0).turn_speed(30.0));
    app.update();
    let before = app.global(head);
    for dt in [-1.0, f32::NAN, f32::INFINITY] {
        app.update_by(dt);
        assert_same_transform(app.global(head), before);
        assert!(matches!(app.problems()[..], [Problem::BadTimeStep(_)]));
    }
    app.update_by(0.0);
    app.assert_no_problems();
}

#[test]
fn a_bad_target_leaves_the_pose_alone_and_the_next_good_frame_is_right() {
    let mut app = TestApp::default();
    let (hero, handle) = (app.character("Hero", Vec3::ZERO), app.top("Handle", HANDLE));
    app.put(hero.hand, reach("Handle"));
    app.put(hero.head, watch("Handle"));
    for bad in BAD {
        app.put(handle, Transform::at(vec3(bad, 0.0, 0.0)));
        app.update();
        app.assert_as_authored(hero.hand);
        app.assert_as_authored(hero.head);
        assert_eq!(app.problems(), [Problem::BadInput, Problem::BadInput], "at {bad}");

        app.put(handle, Transform::at(HANDLE));
        app.update();
        app.assert_at(hero.hand, HANDLE);
        app.assert_aims_at(hero.head, HANDLE);
        app.assert_no_problems();
    }
}

#[test]
fn a_bad_root_spares_its_neighbours_and_is_right_when_it_comes_back() {
    let mut app = TestApp::default();
    app.top("Ball", vec3(0.3, 1.3, 0.3));
    let [(root, _), (_, neighbour)] = [0, 1].map(|_| {
        let (root, model) = app.mannequin("Hero", Vec3::ZERO);
        app.put(root, FootIk::new().fallback_ground_height(0.1));
        app.put(model.find("LeftHand").unwrap(), reach("Ball"));
        app.put(model.find("Head").unwrap(), watch("Ball"));
        (root, model)
    });
    let neighbours = |app: &TestApp| -> Vec<_> {
        neighbour.nodes().iter().map(|&node| bits(app.global(node))).collect()
    };
    app.update();
    let (good, good_neighbour) = (app.bits(), neighbours(&app));
    for bad in BAD {
        app.put(root, Transform::at(Vec3::splat(bad)));
        app.update();
        assert!(app.problems().contains(&Problem::BadInput));
        assert_eq!(neighbours(&app), good_neighbour);
        app.put(root, Transform::IDENTITY);
        app.update();
        assert!(app.bits() == good, "after {bad}");
        app.assert_no_problems();
    }
}

#[test]
fn a_pose_ten_kilometres_away_is_as_precise_as_at_the_origin() {
    let solve = |far: Vec3, under_level: bool| {
        let mut app = TestApp::default();
        let (level, hero) = (app.top("Level", Vec3::ZERO), app.character("Hero", far));
        if under_level {
            app.put_all(hero.root, (Parent(level), CharacterRoot));
        }
        // Exact in an f32 at that distance.
        app.top("Handle", far + vec3(0.25, 0.75, 0.375));
        app.put(hero.hand, reach("Handle"));
        app.update();
        assert!(app.ik.reach(hero.hand).unwrap().miss < 1e-6);
        app.global(hero.elbow).matrix3
    };
    for under_level in [false, true] {
        let far = solve(vec3(10_000.0, 0.0, -10_000.0), under_level);
        assert!(far.abs_diff_eq(solve(Vec3::ZERO, under_level), 1e-6));
    }
}
