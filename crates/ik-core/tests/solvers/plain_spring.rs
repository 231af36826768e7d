//! `step_spring`.

use fastrand::Rng;
use ik_core::solvers::{SolveError, SpringCapsule, SpringParams, SpringState, step_spring};
use ik_core::{NoPhysics, Record, SpringBones, SpringCollider, Transform};

use crate::support::*;

/// A power of two, so that adding it to a position on a grid is exact.
const BONE: f32 = 0.125;

fn hanging(root: Vec3) -> [Vec3; 5] {
    [0.0, 1.0, 2.0, 3.0, 4.0].map(|bones| root - Vec3::Y * BONE * bones)
}

fn step(
    state: &mut SpringState,
    root: Vec3,
    params: &SpringParams,
    colliders: &[SpringCapsule],
    dt: f32,
) -> [Vec3; 5] {
    let mut out = [Vec3::NAN; 5];
    step_spring(state, &hanging(root), params, colliders, dt, &mut out).unwrap();
    out
}

#[test]
fn bones_keep_their_lengths_and_joints_stay_out_of_a_collider() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20 {
        let params =
            SpringParams::new().stiffness(rng.between(0.0, 500.0)).follow_parent(rng.bool());
        let ball = SpringCapsule::sphere(vec3(0.05, -0.35, 0.0) + rng.vector(-0.03, 0.03), 0.1);
        let mut state = SpringState::new();
        for _ in 0..100 {
            let root = rng.vector(-0.05, 0.05);
            let out = step(&mut state, root, &params, &[ball], rng.between(0.002, 0.05));
            assert_eq!(out[0], root);
            for bone in out.windows(2) {
                assert_close(bone[0].distance(bone[1]), BONE, 1e-5);
                assert!(bone[1].distance(ball.head) > ball.radius + params.radius - 1e-4);
            }
        }
    }
}

#[test]
fn chain_settles_where_spring_and_wind_balance() {
    let (mut state, params) = (SpringState::new(), SpringParams::new().gravity(Vec3::X * 10.0));
    let out = (0..600).map(|_| step(&mut state, Vec3::ZERO, &params, &[], DT)).last().unwrap();
    for bone in out.windows(2) {
        assert_along(bone[1] - bone[0], Vec3::NEG_Y * BONE * params.stiffness + params.gravity);
    }
}

#[test]
fn teleport_and_reset_put_the_chain_in_the_animated_pose() {
    let (mut state, params) = (SpringState::new(), SpringParams::new());
    for (x, resets, swings) in [
        (0.0, false, false),
        (0.0, false, false),
        (0.1, false, true),
        (5.0, false, false),
        (5.1, true, false),
    ] {
        if resets {
            state.reset();
        }
        let gap =
            chain_gap(&step(&mut state, Vec3::X * x, &params, &[], DT), &hanging(Vec3::X * x));
        assert!(if swings { gap > 0.01 } else { gap < 1e-6 }, "at {x}: {gap} m off");
    }
}

/// The constraint outputs rotations, so its positions carry the rounding of forward kinematics.
#[test]
fn follows_the_same_path_as_the_constraint() {
    let mut rng = Rng::with_seed(2);
    for case in 0..12 {
        let params = SpringParams::new()
            .stiffness(rng.between(10.0, 400.0))
            .max_angle([180.0, 50.0, 20.0][case % 3])
            .follow_parent(case % 2 == 0);
        let spring = SpringBones::new()
            .stiffness(params.stiffness)
            .max_angle(params.max_angle)
            .follow_parent(params.follow_parent);
        let (head, tail) = (vec3(0.125, -0.375, -0.25), vec3(0.125, -0.25, 0.25));
        let collider = SpringCollider::new().offset(head).tail(tail).radius(0.08);
        let mut puppet = Puppet::with_all(
            &tail_skeleton(4, Vec3::NEG_Y * BONE),
            [("B0", spring.into()), ("P0", collider.into())],
        );
        let (mut state, mut root) = (SpringState::new(), Vec3::ZERO);
        for frame in 0..200 {
            // On a grid, so that both solvers get exactly the same positions relative to the root.
            root += rng.vector(-8.0, 8.0).round() / 256.0;
            let dt = rng.between(0.002, 0.04);
            puppet.character.set_placement(Transform::at(root));
            puppet.step_on(&NoPhysics, dt);
            let capsule = SpringCapsule { head: root + head, tail: root + tail, radius: 0.08 };
            let out = step(&mut state, root, &params, &[capsule], dt);
            let gap = chain_gap(&out.map(|joint| joint - root), &puppet.chain());
            assert!(gap < 1e-5, "case {case}, frame {frame}: {gap} m apart");
        }
    }
}

#[test]
fn bad_input_is_an_error_that_resets_the_state() {
    let (params, pose) = (SpringParams::new, hanging(Vec3::ZERO));
    let check = |animated: &[Vec3], bad: SpringParams, colliders: &[_], count, error| {
        let mut state = SpringState::new();
        step(&mut state, Vec3::X * 0.1, &params(), &[], DT);
        let mut out = vec![Vec3::ONE; count];
        assert_eq!(step_spring(&mut state, animated, &bad, colliders, DT, &mut out), Err(error));
        let want = if count == animated.len() { animated.to_vec() } else { vec![Vec3::ONE; count] };
        assert_eq!(format!("{out:?}"), format!("{want:?}"));
        assert!(chain_gap(&step(&mut state, Vec3::ZERO, &params(), &[], DT), &pose) < 1e-6);
    };
    check(&[], params(), &[], 0, SolveError::TooFewJoints);
    check(&pose[..1], params(), &[], 1, SolveError::TooFewJoints);
    check(&pose, params(), &[], 4, SolveError::LengthMismatch);
    for vector in NOT_FINITE.map(Vec3::splat) {
        check(&hanging(vector), params(), &[], 5, SolveError::NotFinite);
        check(&[Vec3::ZERO, vector], params(), &[], 2, SolveError::NotFinite);
        check(&pose, params().gravity(vector), &[], 5, SolveError::NotFinite);
        check(&pose, params(), &[SpringCapsule::sphere(vector, 0.1)], 5, SolveError::NotFinite);
    }
    for bad in [
        params().stiffness(f32::NAN),
        params().max_angle(f32::NAN),
        params().teleport_distance(f32::NAN),
    ] {
        check(&pose, bad, &[], 5, SolveError::NotFinite);
    }
}

#[test]
fn one_state_survives_any_dt_and_changing_numbers_of_joints_and_colliders() {
    let (mut rng, mut state) = (Rng::with_seed(3), SpringState::new());
    let balls =
        [Vec3::X, Vec3::Z].map(|side| SpringCapsule::sphere(side * 0.1 - Vec3::Y * 0.3, 0.05));
    for _ in 0..500 {
        let (joints, colliders) = (rng.usize(4..=5), &balls[..rng.usize(..=2)]);
        let dt = [DT, 0.0, -1.0, 1e9, f32::NAN, f32::INFINITY][rng.usize(..6)];
        let (animated, mut out) = (hanging(rng.vector(-0.05, 0.05)), [Vec3::NAN; 5]);
        let out = &mut out[..joints];
        step_spring(&mut state, &animated[..joints], &SpringParams::new(), colliders, dt, out)
            .unwrap();
        out.windows(2).for_each(|bone| assert_close(bone[0].distance(bone[1]), BONE, 1e-5));
    }
}

#[test]
fn state_of_version_1_goes_on_in_mid_swing() {
    let (mut state, params) = (SpringState::new(), SpringParams::new());
    for x in [0.0, 0.0, 0.1, 0.1] {
        step(&mut state, Vec3::X * x, &params, &[], DT);
    }
    let mut saved = Vec::new();
    state.save(&mut saved);
    // The first form had only the first 14 of the 31 numbers before the tables.
    let old = [&[1], &saved[1..1 + 14 * 4], &saved[1 + 31 * 4..]].concat();
    let mut restored = SpringState::new();
    restored.load(&mut &old[..]).unwrap();
    let [now, then] =
        [state, restored].map(|mut it| step(&mut it, Vec3::X * 0.1, &params, &[], DT));
    assert!(now == then && now[4].x < 0.05);
}
