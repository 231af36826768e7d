//! Numbers that are wrong, or very large.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, 3e30];

#[test]
fn a_bad_time_step_is_reported_and_passes_no_time() {
    let mut stage = Stage::default();
    let (root, model) = stage.mannequin("Hero", Vec3::ZERO);
    let head = model.find("Head").unwrap();
    stage.put(root, AnimationPlayer::new().clip("Walk"));
    stage.put(head, LookAt::new().target_position(Vec3::X * 9.0).turn_speed(30.0));
    stage.update();
    let before = stage.global(head);
    for dt in [-1.0, f32::NAN, f32::INFINITY] {
        stage.update_by(dt);
        assert_same_place(stage.global(head), before);
        assert!(matches!(stage.problems()[..], [Problem::BadTimeStep(_)]));
    }
    stage.update_by(0.0);
    stage.assert_no_problems();
}

#[test]
fn a_bad_target_leaves_the_pose_alone_and_the_next_good_frame_is_right() {
    let mut stage = Stage::default();
    let (hero, handle) = (stage.figure("Hero", Vec3::ZERO), stage.top("Handle", HANDLE));
    stage.put(hero.hand, reach("Handle"));
    stage.put(hero.head, watch("Handle"));
    for bad in BAD {
        stage.put(handle, Transform::at(vec3(bad, 0.0, 0.0)));
        stage.update();
        stage.assert_as_authored(hero.hand);
        stage.assert_as_authored(hero.head);
        assert_eq!(stage.problems(), [Problem::BadInput, Problem::BadInput], "at {bad}");

        stage.put(handle, Transform::at(HANDLE));
        stage.update();
        stage.assert_at(hero.hand, HANDLE);
        stage.assert_aims_at(hero.head, HANDLE);
        stage.assert_no_problems();
    }
}

#[test]
fn a_bad_root_spares_its_neighbours_and_is_right_when_it_comes_back() {
    let mut stage = Stage::default();
    stage.top("Ball", vec3(0.3, 1.3, 0.3));
    let [(root, _), (_, neighbour)] = [0, 1].map(|_| {
        let (root, model) = stage.mannequin("Hero", Vec3::ZERO);
        stage.put(root, FootIk::new().fallback_ground_height(0.1));
        stage.put(model.find("LeftHand").unwrap(), reach("Ball"));
        stage.put(model.find("Head").unwrap(), watch("Ball"));
        (root, model)
    });
    let neighbours = |stage: &Stage| -> Vec<_> {
        neighbour.nodes().iter().map(|&node| bits(stage.global(node))).collect()
    };
    stage.update();
    let (good, good_neighbour) = (stage.bits(), neighbours(&stage));
    for bad in BAD {
        stage.put(root, Transform::at(Vec3::splat(bad)));
        stage.update();
        assert!(stage.problems().contains(&Problem::BadInput));
        assert_eq!(neighbours(&stage), good_neighbour);
        stage.put(root, Transform::IDENTITY);
        stage.update();
        assert!(stage.bits() == good, "after {bad}");
        stage.assert_no_problems();
    }
}

#[test]
fn a_pose_ten_kilometres_away_is_as_precise_as_at_the_origin() {
    let solve = |far: Vec3, under_level: bool| {
        let mut stage = Stage::default();
        let (level, hero) = (stage.top("Level", Vec3::ZERO), stage.figure("Hero", far));
        if under_level {
            stage.put_all(hero.root, (Parent(level), CharacterRoot));
        }
        // Exact in an f32 at that distance.
        stage.top("Handle", far + vec3(0.25, 0.75, 0.375));
        stage.put(hero.hand, reach("Handle"));
        stage.update();
        assert!(stage.ik.reach(hero.hand).unwrap().miss < 1e-6);
        stage.global(hero.elbow).matrix3
    };
    for under_level in [false, true] {
        let far = solve(vec3(10_000.0, 0.0, -10_000.0), under_level);
        assert!(far.abs_diff_eq(solve(Vec3::ZERO, under_level), 1e-6));
    }
}
