//! `solve_full_body`.

use fastrand::Rng;
use ik_core::Transform;
use ik_core::solvers::{
    FullBodyGoal, FullBodyJoint, FullBodyState, SolveError, SwingTwistLimit, solve_full_body,
};

use crate::support::*;

/// A trunk of two joints, with three limbs of four.
const PARENTS: [u32; 14] = [0, 0, 1, 2, 3, 4, 1, 6, 7, 8, 0, 10, 11, 12];
const ENDS: [usize; 3] = [5, 9, 13];

fn joints() -> [FullBodyJoint; 14] {
    PARENTS.map(|parent| FullBodyJoint::new().parent(parent).slides(true))
}

/// Bones of any direction, each with a uniform scale that may be a mirror.
fn random_pose(rng: &mut Rng) -> [Transform; 14] {
    PARENTS.map(|_| {
        let mirror = vec3(if rng.u8(..4) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let scale = mirror * rng.between(0.9, 1.1);
        Transform::at(rng.direction() * rng.between(0.2, 0.4))
            .with_rotation(rng.rotation())
            .with_scale(scale)
    })
}

fn placed(pose: &[Transform], joint: usize) -> Affine3A {
    let own = pose[joint].to_affine();
    if joint == 0 { own } else { placed(pose, PARENTS[joint] as usize) * own }
}

fn goal_at(pose: &[Transform], joint: usize) -> FullBodyGoal {
    FullBodyGoal::new().joint(joint as u32).target(placed(pose, joint).translation.into())
}

#[test]
fn ends_of_any_tree_reach_the_ends_of_another_pose() {
    let mut rng = Rng::with_seed(1);
    for case in 0..200 {
        let animated = random_pose(&mut rng);
        let other =
            animated.map(|joint| joint.with_rotation(joint.rotation * turn(rng.direction(), 25.0)));
        let (goals, mut pose) = (ENDS.map(|end| goal_at(&other, end)), animated);
        let solution =
            solve_full_body(&mut FullBodyState::new(), &mut pose, &joints(), &goals, DT).unwrap();
        assert!(solution.miss < 1e-3, "{case}: {solution:?}");
        for (end, goal) in ENDS.into_iter().zip(&goals) {
            assert_near(placed(&pose, end).translation.into(), goal.target, 1e-3);
        }
        for (solved, animated) in pose.into_iter().zip(animated).skip(1) {
            assert_eq!(solved.with_rotation(animated.rotation), animated);
        }
    }
}

#[test]
fn ends_are_exact_under_bones_that_are_stretched_along_one_axis() {
    let mut rng = Rng::with_seed(5);
    for case in 0..100 {
        let animated = random_pose(&mut rng)
            .map(|it| it.with_scale(it.scale * vec3(1.0, rng.between(0.8, 1.25), 1.0)));
        for degrees in [0.0, 15.0] {
            let other =
                animated.map(|it| it.with_rotation(it.rotation * turn(rng.direction(), degrees)));
            let (goals, mut pose) = (ENDS.map(|end| goal_at(&other, end)), animated);
            let solution =
                solve_full_body(&mut FullBodyState::new(), &mut pose, &joints(), &goals, DT)
                    .unwrap();
            assert!(solution.miss < 1e-3, "{case}: {solution:?}");
            assert!(
                degrees > 0.0 || degrees_apart(pose[3].rotation, animated[3].rotation) < 0.1,
                "{case}"
            );
        }
    }
}

#[test]
fn pins_limits_and_locks_hold_against_a_distant_target() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let animated = random_pose(&mut rng);
        let mut joints = joints();
        joints[1].stiffness = f32::INFINITY;
        joints[3].limit =
            Some(SwingTwistLimit::hinge(Vec3::X, -10.0, 10.0).rest(animated[3].rotation));
        let far = FullBodyGoal::new().joint(5).target(rng.direction() * 9.0);
        let (goals, mut pose) = ([far.clone(), FullBodyGoal::pin(13)], animated);
        let solution =
            solve_full_body(&mut FullBodyState::new(), &mut pose, &joints, &goals, DT).unwrap();
        assert_close(solution.miss, far.target.distance(placed(&pose, 5).translation.into()), 1e-4);
        assert_same_transform(placed(&pose, 13), placed(&animated, 13), 1e-3);
        assert_eq!([pose[1], pose[7]], [animated[1], animated[7]], "locked, and with no goal");
        let turned = animated[3].rotation.inverse() * pose[3].rotation;
        assert!(
            degrees_apart(turned, Quat::IDENTITY) < 10.01
                && degrees_between(turned * Vec3::X, Vec3::X) < 0.05
        );
    }
}

#[test]
fn bad_input_is_refused_and_leaves_the_pose() {
    let animated = random_pose(&mut Rng::with_seed(3));
    let refusal = |count: usize, joints: &[FullBodyJoint], goal: FullBodyGoal| {
        let mut pose = animated;
        let result =
            solve_full_body(&mut FullBodyState::new(), &mut pose[..count], joints, &[goal], DT);
        assert_eq!(pose, animated);
        result.unwrap_err()
    };
    let (goal, mut cyclic) = (FullBodyGoal::new().joint(5), joints());
    cyclic[4].parent = 4;
    assert_eq!(refusal(13, &joints(), goal.clone()), SolveError::LengthMismatch);
    assert_eq!(refusal(1, &joints()[..1], goal.clone()), SolveError::TooFewJoints);
    assert_eq!(refusal(14, &cyclic, goal.clone()), SolveError::BadIndex);
    assert_eq!(refusal(14, &joints(), goal.clone().joint(14)), SolveError::BadIndex);
    for bad in
        [goal.clone().target(Vec3::NAN), goal.clone().pole(Vec3::INFINITY), goal.weight(f32::NAN)]
    {
        assert_eq!(refusal(14, &joints(), bad), SolveError::NotFinite);
    }
}

#[test]
fn only_the_first_solve_allocates() {
    let mut rng = Rng::with_seed(4);
    let (animated, joints, mut state) = (random_pose(&mut rng), joints(), FullBodyState::new());
    let mut goals = ENDS.map(|end| goal_at(&animated, end));
    goals[0].pull = 0.5;
    solve_full_body(&mut state, &mut animated.clone(), &joints, &goals, DT).unwrap();
    let allocations = allocation_counter::measure(|| {
        for frame in 0..600 {
            let step = if frame % 100 == 99 { 1.0 } else { 0.03 };
            goals.iter_mut().for_each(|goal| goal.target += rng.direction() * step);
            solve_full_body(&mut state, &mut animated.clone(), &joints, &goals, DT).unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
}
