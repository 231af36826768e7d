//! `ChainIk` within hinges and cones.

use fastrand::Rng;
use ik_core::{ChainIk, ChainMethod, Constraint, Hinge, RotationLimit, Skeleton};

use crate::support::*;

const NAMES: [&str; 7] = ["B0", "B1", "B2", "B3", "B4", "B5", "B6"];

fn hinge(axis: Vec3, min: f32, max: f32) -> RotationLimit {
    RotationLimit::new().hinge(Hinge::new().axis(axis).min(min).max(max))
}

fn arm(rig: &Skeleton, limits: &[RotationLimit], method: ChainMethod) -> Puppet {
    let chain = (NAMES[limits.len()], ChainIk::new().root("B0").method(method).into());
    let limits = NAMES.into_iter().zip(limits.iter().cloned().map(Constraint::from));
    Puppet::with_all(rig, [chain].into_iter().chain(limits))
}

/// A turntable, a shoulder, an elbow that bends one way, and a wrist.
fn robot() -> Puppet {
    let limits = [
        hinge(Vec3::Y, -150.0, 150.0),
        hinge(Vec3::X, -90.0, 90.0),
        hinge(Vec3::X, 0.0, 150.0),
        hinge(Vec3::X, -80.0, 80.0),
    ];
    arm(&straight_chain(4, Vec3::Y * 0.3), &limits, ChainMethod::Ccd)
}

fn aim(arm: &mut Puppet, target: Vec3) -> Vec<Vec3> {
    arm.settings::<ChainIk>().target_position = target;
    arm.step();
    arm.joints()
}

/// The limits run after the chain, so a chain that broke one would be pulled off its target.
#[test]
fn hinges_and_cones_reach_what_they_can_be_posed_to() {
    let (mut rng, mut reached) = (Rng::with_seed(4), 0);
    for round in 0..1000 {
        let (rig, mut limits, mut poses) = (random_chain(&mut rng, 6), Vec::new(), Vec::new());
        for _ in 0..6 {
            let (axis, min, max) =
                (rng.direction(), rng.between(-120.0, 0.0), rng.between(10.0, 120.0));
            let (twist, swing) =
                (turn(axis, rng.between(min, max)), [0.0, 0.0, 45.0][rng.usize(..3)]);
            let cone = RotationLimit::new()
                .twist_axis(axis)
                .swing_limit(swing)
                .twist_min(min)
                .twist_max(max);
            limits.push(if swing == 0.0 { hinge(axis, min, max) } else { cone });
            poses.push(turn(axis.cross(rng.direction()), rng.between(0.0, swing)) * twist);
        }
        let method = [ChainMethod::Fabrik, ChainMethod::Ccd][round % 2];
        let mut arm = arm(&rig, &limits, method).placed(random_placement(&mut rng));
        let mut posed = arm.clone();
        NAMES.iter().zip(poses).for_each(|(bone, pose)| posed.authored(bone).rotation *= pose);
        let target = posed.animated().at("B6");

        let miss = aim(&mut arm, target)[6].distance(target);
        assert_close(arm.reach().miss, miss, 1e-5);
        reached += usize::from(miss < 1e-3);
        arm.assert_lengths_hold();
    }
    assert!(reached >= 990, "{reached}");
}

#[test]
fn a_target_that_limits_forbid_is_approached_and_reported_and_nothing_trembles() {
    let limits = [hinge(Vec3::Z, 0.0, 0.0), hinge(Vec3::Z, 0.0, 90.0)];
    let mut knee = arm(&straight_chain(2, Vec3::Y), &limits, ChainMethod::Fabrik);
    let first = aim(&mut knee, Vec3::NEG_X);
    assert_near(first[2], vec3(-1.0, 1.0, 0.0), 1e-4);
    assert_close(knee.reach().miss, 1.0, 1e-4);

    for target in [vec3(0.0, -0.6, -0.1), vec3(0.3, 0.5, 0.4), vec3(4.0, 0.0, 1.0)] {
        let mut robot = robot();
        let first = aim(&mut robot, target);
        (0..100).for_each(|_| assert_eq!(greatest_move(&first, &aim(&mut robot, target)), 0.0));
    }
}

#[test]
fn a_robot_follows_smoothly_and_changes_over_where_its_turntable_ends() {
    for (radius, is_in_reach) in [(0.6, true), (1.5, false)] {
        let circle = |frame: usize| turn(Vec3::Y, frame as f32 * 0.6) * vec3(0.0, 0.6, radius);
        let mut robot = robot();
        let mut last = aim(&mut robot, circle(0));
        for frame in 1..1200 {
            let now = aim(&mut robot, circle(frame));
            let jump = greatest_move(&last, &now);
            assert!(jump < 0.3, "radius {radius}, frame {frame}: {jump}");
            assert!(frame > 200 || jump < 0.02, "radius {radius}, frame {frame}: {jump}");
            let is_in_sector = degrees_between(circle(frame).with_y(0.0), Vec3::Z) < 149.0;
            assert!(!is_in_sector || robot.reach().reached == is_in_reach, "frame {frame}");
            last = now;
        }
    }
}

#[test]
fn a_limit_of_no_weight_does_not_bind_the_chain() {
    let mut knee = arm(
        &straight_chain(1, Vec3::Y),
        &[hinge(Vec3::Z, 0.0, 10.0).weight(0.0)],
        ChainMethod::Ccd,
    );
    assert_near(aim(&mut knee, Vec3::Z)[1], Vec3::Z, 1e-3);
}

#[test]
fn a_hinge_keeps_only_the_rotation_about_its_axis_within_its_range() {
    for (posed, kept) in [(40.0, 40.0), (170.0, 150.0), (-30.0, 0.0), (-170.0, 150.0)] {
        let mut knee = Puppet::new(&straight_chain(1, Vec3::Y), "B0", hinge(Vec3::X, 0.0, 150.0));
        knee.authored("B0").rotation = turn(Vec3::Z, 25.0) * turn(Vec3::X, posed);
        assert_turned_like(knee.solved().rotation("B0"), turn(Vec3::X, kept));
    }
}

#[test]
fn no_joint_of_a_redundant_arm_outruns_a_slow_target() {
    let limits = [
        hinge(Vec3::Y, -150.0, 150.0),
        hinge(Vec3::X, -30.0, 80.0),
        hinge(Vec3::X, 10.0, 140.0),
        hinge(Vec3::Y, -90.0, 90.0),
        hinge(Vec3::X, 20.0, 110.0),
    ];
    for method in [ChainMethod::Fabrik, ChainMethod::Ccd] {
        let mut arm = arm(&straight_chain(5, Vec3::Y * 0.3), &limits, method);
        let mut last = None;
        // Half a degree a frame about the turntable, which could do it all.
        for frame in 0..120 {
            let height = 0.7 + 0.002 * frame as f32;
            let target = turn(Vec3::Y, 0.5 * frame as f32) * vec3(0.0, height, 0.8);
            assert_near(aim(&mut arm, target)[5], target, 1e-3);
            let now = [0, 1, 2, 3, 4].map(|joint| arm.local(NAMES[joint]).rotation);
            for (was, is) in last.replace(now).into_iter().flatten().zip(now) {
                let degrees = degrees_apart(was, is);
                assert!(degrees < 1.0, "{method:?}, frame {frame}: {degrees}°");
            }
        }
    }
}
