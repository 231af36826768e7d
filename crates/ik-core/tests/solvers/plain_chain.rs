//! `solve_chain`.

use fastrand::Rng;
use ik_core::solvers::{
    ChainGoal, ChainMethod, ChainState, Soft, SolveError, SwingTwistLimit, solve_chain,
};
use ik_core::{ChainIk, RotationLimit, Transform};

use crate::support::*;

const METHODS: [ChainMethod; 2] = [ChainMethod::Fabrik, ChainMethod::Ccd];

/// One metre long, along +Y from the origin.
fn straight() -> [Transform; 5] {
    [0.0, 0.25, 0.25, 0.25, 0.25].map(|length| Transform::at(Vec3::Y * length))
}

#[test]
fn end_arrives_at_a_reachable_target_and_only_rotations_change() {
    let mut rng = Rng::with_seed(1);
    for case in 0..200 {
        let animated = random_joints::<6>(&mut rng);
        let other_pose = animated.map(|joint| joint.with_rotation(rng.rotation()));
        let goal = ChainGoal::new().target(positions_of(&other_pose)[5]).method(METHODS[case % 2]);
        let mut joints = animated;
        let solution = solve_chain(&mut ChainState::new(), &mut joints, &[], &goal, DT).unwrap();
        assert!(solution.converged && solution.miss <= goal.tolerance, "{case}: {solution:?}");
        assert_near(positions_of(&joints)[5], goal.target, 1.1e-4);
        assert_turned_like(end_orientation(&joints), end_orientation(&animated));
        for (solved, animated) in joints.into_iter().zip(animated) {
            assert_eq!(solved.with_rotation(animated.rotation), animated);
        }
    }
}

#[test]
fn chain_stretches_toward_a_distant_target_and_reports_the_miss() {
    let (mut joints, goal) = (straight(), ChainGoal::new().target(Vec3::X * 3.0));
    let solution = solve_chain(&mut ChainState::new(), &mut joints, &[], &goal, DT).unwrap();
    assert_near(positions_of(&joints)[4], Vec3::X, 1e-4);
    assert_close(solution.miss, 2.0, 1e-4);
    assert!(solution.converged);
}

#[test]
fn limits_hold_and_a_target_that_they_forbid_does_not_converge() {
    let mut rng = Rng::with_seed(2);
    let limits = vec![Some(SwingTwistLimit::hinge(Vec3::Z, -40.0, 40.0)); 5];
    for case in 0..100 {
        let bent = straight()
            .map(|joint| joint.with_rotation(Quat::from_rotation_z(rng.between(-0.6, 0.6))));
        // Hinges about Z cannot leave the XY plane.
        let off_plane = [0.0, 0.2][case % 2];
        let goal = ChainGoal::new().target(positions_of(&bent)[4] + Vec3::Z * off_plane);
        let mut joints = straight();
        let solution =
            solve_chain(&mut ChainState::new(), &mut joints, &limits, &goal, DT).unwrap();
        assert_close(solution.miss, positions_of(&joints)[4].distance(goal.target), 1e-5);
        assert!(if off_plane == 0.0 { solution.miss < 1e-3 } else { !solution.converged });
        for joint in &joints[..4] {
            assert_along(joint.rotation * Vec3::Z, Vec3::Z);
            assert!(degrees_apart(joint.rotation, Quat::IDENTITY) < 40.01);
        }
    }
}

#[test]
fn gives_the_same_bits_as_the_constraint_in_every_frame() {
    let mut rng = Rng::with_seed(3);
    let bones = ["B0", "B1", "B2", "B3", "B4"];
    for case in 0..24 {
        let animated = random_joints::<5>(&mut rng);
        let mut goal = ChainGoal::new()
            .target(rng.vector(-0.8, 0.8))
            .method(METHODS[case % 2])
            .soft([Soft::Off, Soft::EXPONENTIAL, Soft::SINE][case % 3])
            .pole_direction(if rng.bool() { rng.direction() } else { Vec3::ZERO })
            .keep_end_rotation(rng.bool())
            .end_rotation(rng.bool().then(|| rng.rotation()));
        let ik = ChainIk::new()
            .root("B0")
            .method(goal.method)
            .soft(goal.soft)
            .pole_direction(goal.pole_direction)
            .keep_end_rotation(goal.keep_end_rotation)
            .match_target_rotation(goal.end_rotation.is_some())
            .target_rotation(goal.end_rotation.unwrap_or_default());
        let (mut constraints, mut limits) = (vec![("B4", ik.into())], vec![None; 5]);
        let limited = (case >= 12).then_some(1 + case % 3);
        if let Some(joint) = limited {
            let rest = animated[joint].rotation;
            let limit = SwingTwistLimit::new().rest(rest).swing_limit(20.0);
            limits[joint] = Some(limit.twist_min(-30.0).twist_max(30.0));
            constraints
                .push((bones[joint], RotationLimit::new().rest(rest).swing_limit(20.0).into()));
        }
        let (mut puppet, mut state) =
            (Puppet::with_all(&skeleton_of(&animated), constraints), ChainState::new());
        for _ in 0..30 {
            goal.target += rng.vector(-0.05, 0.05);
            puppet.settings::<ChainIk>().target_position = goal.target;
            puppet.step();
            let mut joints = animated;
            solve_chain(&mut state, &mut joints, &limits, &goal, DT).unwrap();
            for (index, (joint, bone)) in joints.iter().zip(bones).enumerate() {
                if limited == Some(index) {
                    // The `RotationLimit` runs after the chain, and clamps its rounding again.
                    assert_turned_like(joint.rotation, puppet.local(bone).rotation);
                } else {
                    assert_same_bits(joint.rotation, puppet.local(bone).rotation);
                }
            }
        }
    }
}

#[test]
fn bad_input_is_an_error_that_leaves_the_joints_and_resets_the_state() {
    let limits = vec![Some(SwingTwistLimit::new().swing_limit(50.0)); 5];
    let goal = || ChainGoal::new().target(vec3(0.4, 0.6, 0.1));
    let mut from_scratch = straight();
    solve_chain(&mut ChainState::new(), &mut from_scratch, &limits, &goal(), DT).unwrap();

    let check = |joints: &[Transform], bad_limits: &[_], bad_goal, error| {
        let (mut state, elsewhere) = (ChainState::new(), goal().target(vec3(-0.3, 0.6, 0.3)));
        solve_chain(&mut state, &mut straight(), &limits, &elsewhere, DT).unwrap();
        let mut after = joints.to_vec();
        assert_eq!(solve_chain(&mut state, &mut after, bad_limits, &bad_goal, DT), Err(error));
        assert_eq!(format!("{after:?}"), format!("{joints:?}"));
        let mut next = straight();
        solve_chain(&mut state, &mut next, &limits, &goal(), f32::NAN).unwrap();
        assert_eq!(next, from_scratch);
    };
    check(&[], &[], goal(), SolveError::TooFewJoints);
    check(&straight()[..1], &[], goal(), SolveError::TooFewJoints);
    check(&straight(), &limits[..3], goal(), SolveError::LengthMismatch);
    for number in NOT_FINITE {
        let (vector, rotation) = (Vec3::splat(number), Quat::from_xyzw(number, 0.0, 0.0, 1.0));
        for bad in
            [goal().target(vector), goal().pole_direction(vector), goal().end_rotation(rotation)]
        {
            check(&straight(), &limits, bad, SolveError::NotFinite);
        }
        check(&[Transform::at(vector); 3], &[], goal(), SolveError::NotFinite);
        let bad_limits = vec![Some(SwingTwistLimit::new().twist_axis(vector)); 5];
        check(&straight(), &bad_limits, goal(), SolveError::NotFinite);
    }
}

#[test]
fn one_state_serves_chains_of_changing_length() {
    let (mut state, goal) = (ChainState::new(), ChainGoal::new().target(vec3(0.2, 0.4, 0.0)));
    let limits = vec![Some(SwingTwistLimit::new().swing_limit(80.0)); 5];
    for count in [3, 5, 2, 4] {
        let (mut reused, mut fresh) = (straight(), straight());
        let limits = &limits[..count];
        solve_chain(&mut state, &mut reused[..count], limits, &goal, DT).unwrap();
        solve_chain(&mut ChainState::new(), &mut fresh[..count], limits, &goal, DT).unwrap();
        assert_eq!(reused, fresh);
    }
}

#[test]
fn a_limited_chain_does_not_jump_as_a_target_drifts_out_of_its_reach() {
    for (seed, method) in (0..60).zip(METHODS.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let limit = rng.between(20.0, 100.0);
        let mut limits = vec![Some(SwingTwistLimit::hinge(Vec3::X, -limit, limit)); 5];
        limits[0] = Some(SwingTwistLimit::hinge(Vec3::Y, -92.0, 92.0));
        // It crosses the line of the turntable, where every heading misses by as much.
        let start = vec3(-0.005, rng.between(-1.0, 0.4), 0.0);
        let (mut state, mut last) = (ChainState::new(), Vec::new());
        for frame in 0..480 {
            let goal = ChainGoal::new()
                .target(start + Vec3::X * 0.01 * frame as f32 / 240.0)
                .method(method);
            let mut joints = straight();
            solve_chain(&mut state, &mut joints, &limits, &goal, 1.0 / 240.0).unwrap();
            let now = positions_of(&joints);
            // Going over to another pose takes half a second.
            assert!(frame == 0 || greatest_move(&last, &now) < 0.03, "seed {seed}, frame {frame}");
            last = now;
        }
    }
}
