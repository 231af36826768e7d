//! `solve_aim`.

use fastrand::Rng;
use ik_core::solvers::{AimGoal, SolveError, solve_aim};
use ik_core::{LookAt, Transform};

use crate::support::*;

#[test]
fn aim_moves_along_the_shortest_arc_as_far_as_the_cone_allows() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let [bone] = random_joints(&mut rng);
        let (axis, wanted, limit) = (rng.direction(), rng.direction(), rng.between(0.0, 200.0));
        let goal = AimGoal::new().target(bone.translation + wanted).aim_axis(axis).max_angle(limit);
        let rotation = solve_aim(&bone, &goal).unwrap();
        let needed = degrees_between(bone.rotation * axis, wanted);
        assert_close(degrees_between(rotation * axis, wanted), (needed - limit).max(0.0), 0.01);
        assert_close(degrees_apart(bone.rotation, rotation), needed.min(limit), 0.01);
    }
}

#[test]
fn up_axis_rolls_toward_the_up_vector() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let ([bone], wanted, up) = (random_joints(&mut rng), rng.direction(), rng.direction());
        let goal = AimGoal::new().target(bone.translation + wanted).up(up);
        let rotation = solve_aim(&bone, &goal).unwrap();
        assert_along(rotation * Vec3::Z, wanted);
        assert_along(rotation * Vec3::Y, up.reject_from(wanted));
    }
}

#[test]
fn target_on_the_bone_changes_nothing_and_one_behind_rotates_it_about_its_up_axis() {
    let aim_at = |target| solve_aim(&Transform::IDENTITY, &AimGoal::new().target(target)).unwrap();
    assert_turned_like(aim_at(Vec3::ZERO), Quat::IDENTITY);
    assert_turned_like(aim_at(Vec3::NEG_Z), Quat::from_rotation_y(std::f32::consts::PI));
}

#[test]
fn gives_the_same_bits_as_the_constraint() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let bone = random_joints::<1>(&mut rng)[0].with_scale(rng.vector(0.5, 2.0));
        let goal = AimGoal::new()
            .target(rng.vector(-2.0, 2.0))
            .aim_axis(rng.direction())
            .up_axis(rng.direction())
            .up(if rng.bool() { rng.direction() } else { Vec3::ZERO })
            .max_angle(rng.between(0.0, 200.0));
        let look = LookAt::new()
            .target_position(goal.target)
            .aim_axis(goal.aim_axis)
            .up_axis(goal.up_axis)
            .world_up(goal.up)
            .max_angle(goal.max_angle);
        let puppet = Puppet::new(&skeleton_of(&[bone]), "B0", look).solved();
        assert_same_bits(solve_aim(&bone, &goal).unwrap(), puppet.local("B0").rotation);
    }
}

#[test]
fn input_that_is_not_finite_is_an_error() {
    let goal = || AimGoal::new().target(Vec3::X);
    let is_refused = |bone, goal| solve_aim(&bone, &goal) == Err(SolveError::NotFinite);
    for vector in NOT_FINITE.map(|number| Vec3::X.with_y(number)) {
        for bad in [
            goal().target(vector),
            goal().aim_axis(vector),
            goal().up_axis(vector),
            goal().up(vector),
        ] {
            assert!(is_refused(Transform::IDENTITY, bad));
        }
        assert!(is_refused(Transform::at(vector), goal()));
    }
    assert!(is_refused(Transform::IDENTITY, goal().aim_axis(Vec3::ZERO)));
    assert!(is_refused(Transform::IDENTITY, goal().max_angle(f32::NAN)));
    assert!(!is_refused(Transform::IDENTITY, goal().max_angle(f32::INFINITY)));
}
