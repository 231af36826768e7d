//! How often, and how quickly, `ChainIk` puts a limited 7-joint arm on a target that it can reach.
//!
//! `cargo run --release -p ik-benches --bin arm`

use std::time::{Duration, Instant};

use ik_core::glam::{Affine3A, Quat, Vec3};
use ik_core::{
    ChainIk, ChainMethod, Character, Hinge, NoPhysics, Node, RotationLimit, Skeleton, Solver,
    Transform,
};

const TARGETS: usize = 10_000;

/// Each joint's height above the one before, its axis and its range in degrees. The arm stands
/// straight up at rest, and its elbow bends one way only.
const JOINTS: [(f32, Vec3, [f32; 2]); 7] = [
    (0.15, Vec3::Y, [-170.0, 170.0]),
    (0.20, Vec3::X, [-100.0, 100.0]),
    (0.20, Vec3::Y, [-120.0, 120.0]),
    (0.20, Vec3::X, [0.0, 140.0]),
    (0.20, Vec3::Y, [-120.0, 120.0]),
    (0.20, Vec3::X, [-90.0, 90.0]),
    (0.08, Vec3::Z, [-60.0, 60.0]),
];
const TOOL_LENGTH: f32 = 0.12;

#[derive(Default)]
struct Score {
    within_a_millimetre: usize,
    /// The largest angle past a joint's range or off its hinge axis, in degrees.
    worst_violation: f32,
    time: Duration,
}

/// The tool's position, by forward kinematics with glam.
fn tool_position(rotations: impl Iterator<Item = Quat>) -> Vec3 {
    let joint = |(rotation, (height, ..)): (Quat, (f32, _, _))| {
        Affine3A::from_rotation_translation(rotation, Vec3::Y * height)
    };
    rotations
        .zip(JOINTS)
        .map(joint)
        .fold(Affine3A::IDENTITY, |parent, joint| parent * joint)
        .transform_point3(Vec3::Y * TOOL_LENGTH)
}

fn violation(rotation: Quat, axis: Vec3, [min, max]: [f32; 2]) -> f32 {
    let rotation = rotation * rotation.w.signum();
    let angle = 2.0 * rotation.xyz().dot(axis).atan2(rotation.w).to_degrees();
    let off_axis = 2.0 * rotation.xyz().reject_from(axis).length().to_degrees();
    off_axis.max(min - angle).max(angle - max)
}

/// With `is_cold`, each solve starts from the straight rest pose; otherwise from the last solution.
fn score(method: ChainMethod, is_cold: bool) -> Score {
    let heights = JOINTS.iter().map(|joint| joint.0).chain([TOOL_LENGTH]);
    let node = |(index, height): (usize, f32)| {
        Node::new(format!("J{index}"), index.checked_sub(1), Transform::at(Vec3::Y * height))
    };
    let skeleton =
        Skeleton::new(heights.enumerate().map(node).collect()).expect("a chain is a tree");
    let mut builder = Character::builder(&skeleton);
    let chain =
        builder.add("J7", ChainIk::new().root("J0").method(method)).expect("the bones are there");
    let mut hinge = |(index, (_, axis, [min, max])): (usize, (f32, Vec3, [f32; 2]))| {
        let limit = RotationLimit::new().hinge(Hinge::new().axis(axis).min(min).max(max));
        builder.add(&format!("J{index}"), limit).expect("the bones are there")
    };
    JOINTS.into_iter().enumerate().for_each(|joint| _ = hinge(joint));
    let mut arm = builder.build();
    arm.keep_solved_local();

    let (mut score, mut solver, mut rng) =
        (Score::default(), Solver::new(), fastrand::Rng::with_seed(7));
    for _ in 0..TARGETS {
        let mut posed = |(_, axis, [min, max]): (f32, Vec3, [f32; 2])| {
            Quat::from_axis_angle(axis, (min + (max - min) * rng.f32()).to_radians())
        };
        let target = tool_position(JOINTS.map(&mut posed).into_iter());
        arm.settings_mut::<ChainIk>(chain).expect("it is of that kind").target_position = target;
        if is_cold {
            arm.reset();
        }
        let start = Instant::now();
        solver.solve([&mut arm], &NoPhysics, 1.0 / 60.0);
        score.time += start.elapsed();

        let rotations = || arm.solved_local().iter().map(|local| local.rotation);
        score.within_a_millimetre +=
            usize::from(tool_position(rotations()).distance(target) <= 1e-3);
        let violations = rotations()
            .zip(JOINTS)
            .map(|(rotation, (_, axis, range))| violation(rotation, axis, range));
        score.worst_violation = violations.fold(score.worst_violation, f32::max);
    }
    score
}

fn runs() -> impl Iterator<Item = (ChainMethod, bool)> {
    [ChainMethod::Fabrik, ChainMethod::Ccd]
        .into_iter()
        .flat_map(|method| [(method, true), (method, false)])
}

fn main() {
    println!("{TARGETS} targets, each made by posing the arm at random\n");
    println!("{:<32}{:>14}{:>16}{:>14}", "", "within 1 mm", "worst breach", "µs per solve");
    for (method, is_cold) in runs() {
        let Score { within_a_millimetre, worst_violation, time } = score(method, is_cold);
        let label =
            format!("{method:?}, from {}", if is_cold { "rest" } else { "the last target" });
        let (rate, time) = (within_a_millimetre as f64 * 100.0, time.as_secs_f64() * 1e6);
        println!(
            "{label:<32}{:>13.2}%{worst_violation:>15.5}°{:>14.1}",
            rate / TARGETS as f64,
            time / TARGETS as f64
        );
    }
}

#[test]
fn the_arm_reaches_99_in_100_targets_and_breaks_no_limit() {
    for (method, is_cold) in runs() {
        let Score { within_a_millimetre, worst_violation, .. } = score(method, is_cold);
        assert!(within_a_millimetre * 100 >= TARGETS * 99, "{method:?}: {within_a_millimetre}");
        assert!(worst_violation < 0.001, "{method:?}: {worst_violation}°");
    }
}
