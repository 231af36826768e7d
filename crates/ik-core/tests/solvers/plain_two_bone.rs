//! `solve_two_bone` and `soft_reach`.

use fastrand::Rng;
use ik_core::solvers::{Soft, SolveError, TwoBoneGoal, soft_reach, solve_two_bone};
use ik_core::{Transform, TwoBoneIk};

use crate::support::*;

const CURVES: [Soft; 3] = [Soft::Off, Soft::EXPONENTIAL, Soft::SINE];

fn solved(limb: [Transform; 3], goal: &TwoBoneGoal) -> [Transform; 3] {
    let rotations = solve_two_bone(&limb, goal).unwrap().rotations;
    [0, 1, 2].map(|joint| limb[joint].with_rotation(rotations[joint]))
}

#[test]
fn end_stops_at_the_closest_reachable_point_and_reports_the_miss() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let limb = random_joints(&mut rng);
        let at = positions_of(&limb);
        let (upper, lower) = (at[0].distance(at[1]), at[1].distance(at[2]));
        let (direction, distance) = (rng.direction(), rng.between(0.02, 1.3));
        let goal = TwoBoneGoal::new().target(at[0] + direction * distance);
        let closest = distance.clamp((upper - lower).abs(), upper + lower);
        assert_near(positions_of(&solved(limb, &goal))[2], at[0] + direction * closest, 1e-4);

        let solution = solve_two_bone(&limb, &goal).unwrap();
        assert_close(solution.miss, (distance - closest).abs(), 1e-4);
        assert_eq!(solution.reached, solution.miss <= 1e-3);
    }
}

#[test]
fn middle_joint_points_toward_the_pole() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let limb = random_joints(&mut rng);
        let at = positions_of(&limb);
        let (line, pole) = (rng.direction(), rng.direction());
        let target = at[0] + line * at[0].distance(at[1]).max(at[1].distance(at[2]));
        let at =
            positions_of(&solved(limb, &TwoBoneGoal::new().target(target).pole_direction(pole)));
        assert_along((at[1] - at[0]).reject_from(line), pole.reject_from(line));
    }
}

#[test]
fn straight_leg_bends_forward_and_straight_arm_back() {
    for (along, forward) in [(Vec3::NEG_Y, 1.0), (Vec3::X, -1.0)] {
        let limb = [Vec3::ZERO, along * 0.5, along * 0.5].map(Transform::at);
        let mid = positions_of(&solved(limb, &TwoBoneGoal::new().target(along * 0.8)))[1];
        assert_near(mid, along * 0.4 + Vec3::Z * 0.3 * forward, 1e-5);
    }
}

#[test]
fn end_keeps_its_orientation_or_its_local_rotation_or_takes_the_given_one() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let (limb, wanted) = (random_joints(&mut rng), rng.rotation());
        let goal = TwoBoneGoal::new().target(rng.vector(-0.6, 0.6));
        assert_turned_like(end_orientation(&solved(limb, &goal)), end_orientation(&limb));
        let goal = goal.keep_end_rotation(false);
        assert_turned_like(solved(limb, &goal)[2].rotation, limb[2].rotation);
        assert_turned_like(end_orientation(&solved(limb, &goal.end_rotation(wanted))), wanted);
    }
}

#[test]
fn soft_reach_is_bounded_and_is_where_a_soft_limb_ends() {
    let mut rng = Rng::with_seed(4);
    let limb = [Vec3::ZERO, Vec3::X, Vec3::X].map(Transform::at);
    for soft in CURVES {
        for _ in 0..100 {
            let distance = rng.between(0.1, 3.0);
            let reach = soft_reach(distance, 2.0, soft);
            assert!(reach <= distance.min(2.0) && reach >= distance.min(1.6) - 1e-6);
            let goal = TwoBoneGoal::new().target(Vec3::Y * distance).soft(soft);
            assert_near(positions_of(&solved(limb, &goal))[2], Vec3::Y * reach, 1e-5);
        }
        assert_close(soft_reach(f32::INFINITY, 2.0, soft), 2.0, 1e-6);
        assert_eq!([soft_reach(1.0, 0.0, soft), soft_reach(-1.0, 2.0, soft)], [0.0; 2]);
        assert!(
            soft_reach(f32::NAN, 2.0, soft).is_nan() && soft_reach(1.0, f32::NAN, soft).is_nan()
        );
    }
    assert_close(soft_reach(2.0, 2.0, Soft::EXPONENTIAL), 2.0 - 0.4 * (-1.0_f32).exp(), 1e-5);
    assert!(soft_reach(1.0, 2.0, Soft::Exponential { start: f32::NAN }).is_nan());
}

#[test]
fn gives_the_same_bits_as_the_constraint() {
    let mut rng = Rng::with_seed(5);
    for case in 0..200 {
        let mut limb = random_joints(&mut rng);
        if case % 5 == 0 {
            limb[case % 3].scale = rng.vector(0.8, 1.25);
        }
        let goal = TwoBoneGoal::new()
            .target(rng.vector(-0.8, 0.8))
            .pole_direction(if rng.bool() { rng.direction() } else { Vec3::ZERO })
            .soft(CURVES[case % 3])
            .keep_end_rotation(rng.bool())
            .end_rotation(rng.bool().then(|| rng.rotation()));
        let ik = TwoBoneIk::new()
            .target_position(goal.target)
            .pole_direction(goal.pole_direction)
            .soft(goal.soft)
            .keep_end_rotation(goal.keep_end_rotation)
            .match_target_rotation(goal.end_rotation.is_some())
            .target_rotation(goal.end_rotation.unwrap_or_default());
        let puppet = Puppet::new(&skeleton_of(&limb), "B2", ik).solved();
        let solution = solve_two_bone(&limb, &goal).unwrap();
        for (rotation, bone) in solution.rotations.into_iter().zip(["B0", "B1", "B2"]) {
            assert_same_bits(rotation, puppet.local(bone).rotation);
        }
        assert_close(solution.miss, puppet.reach().miss, 1e-5);
    }
}

#[test]
fn input_that_is_not_finite_is_an_error() {
    let (limb, goal) = (random_joints(&mut Rng::with_seed(6)), TwoBoneGoal::new().target(Vec3::X));
    for number in NOT_FINITE {
        let (vector, rotation) = (Vec3::X.with_y(number), Quat::from_xyzw(number, 0.0, 0.0, 1.0));
        let with = || goal.clone();
        for goal in
            [with().target(vector), with().pole_direction(vector), with().end_rotation(rotation)]
        {
            assert_eq!(solve_two_bone(&limb, &goal), Err(SolveError::NotFinite), "{goal:?}");
        }
        for joint in 0..3 {
            let good = limb[joint];
            for bad in
                [Transform::at(vector), good.with_rotation(rotation), good.with_scale(vector)]
            {
                let mut limb = limb;
                limb[joint] = bad;
                assert_eq!(solve_two_bone(&limb, &goal), Err(SolveError::NotFinite), "{limb:?}");
            }
        }
    }
}
