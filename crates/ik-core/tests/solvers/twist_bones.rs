//! `TwistBones`.

use fastrand::Rng;
use ik_core::{Skeleton, TwistBones};

use crate::support::*;

/// An arm along +X, with twist bones both in it and beside it.
fn twisty_arm() -> Skeleton {
    let along = |metres| Vec3::X * metres;
    skeleton(&[
        ("Chest", "", Vec3::ZERO),
        ("Arm", "Chest", along(0.1)),
        ("Cap", "Arm", along(0.02)),
        ("Biceps", "Arm", along(0.15)),
        ("Elbow", "Biceps", along(0.15)),
        ("Sleeve", "Elbow", along(0.1)),
        ("Cuff", "Sleeve", along(0.05)),
        ("Wrist", "Elbow", along(0.2)),
        ("Hand", "Wrist", along(0.1)),
        ("Finger", "Hand", along(0.1)),
    ])
}

/// Rotates a bone in world axes, as a clip would.
fn pose(arm: &mut Puppet, bone: &str, rotation: Quat) {
    let own = arm.animated().rotation(bone);
    arm.authored(bone).rotation *= own.inverse() * rotation * own;
}

#[track_caller]
fn assert_rolls(arm: &Puppet, rest: &Puppet, swing: Quat, rolls: &[(&str, f32)]) {
    for &(bone, degrees) in rolls {
        assert_turned_like(
            arm.rotation(bone),
            swing * turn(Vec3::X, degrees) * rest.rotation(bone),
        );
    }
    let animated = arm.animated();
    for bone in ["Arm", "Elbow", "Hand", "Finger"] {
        assert_same_transform(arm.world(bone), animated.world(bone), 1e-5);
    }
    for node in arm.skeleton.nodes() {
        assert_near(arm.at(&node.name), animated.at(&node.name), 1e-5);
    }
}

#[test]
fn a_wrists_roll_is_shared_in_the_chain_and_beside_it() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..50 {
        let (roll, weight) = (rng.between(-170.0, 170.0), [1.0, 0.5][rng.usize(..2)]);
        let settings = TwistBones::new()
            .bones([("Cuff", 0.5), ("Sleeve", 0.25), ("Wrist", 0.75)])
            .weight(weight);
        let mut arm = Puppet::new(&with_random_axes(&twisty_arm(), &mut rng), "Hand", settings);
        let rest = arm.animated();
        pose(&mut arm, "Hand", turn(Vec3::Z, rng.between(-70.0, 70.0)) * turn(Vec3::X, roll));
        let rolls = [("Sleeve", 0.25), ("Cuff", 0.5), ("Wrist", 0.75)]
            .map(|(bone, fraction)| (bone, fraction * roll * weight));
        assert_rolls(&arm.solved(), &rest, Quat::IDENTITY, &rolls);
    }
}

#[test]
fn a_shoulders_twist_bones_hold_back_its_roll() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..50 {
        let (roll, swing) =
            (rng.between(-120.0, 120.0), turn(Vec3::X.cross(rng.direction()), 80.0));
        let settings = TwistBones::new().bones([("Cap", 0.0), ("Biceps", 0.5)]);
        let mut arm = Puppet::new(&with_random_axes(&twisty_arm(), &mut rng), "Arm", settings);
        let rest = arm.animated();
        pose(&mut arm, "Arm", swing * turn(Vec3::X, roll));
        assert_rolls(&arm.solved(), &rest, swing, &[("Cap", 0.0), ("Biceps", roll * 0.5)]);
    }
}

#[test]
fn a_roll_past_a_half_turn_does_not_flip() {
    let mut arm = Puppet::new(&twisty_arm(), "Hand", TwistBones::new().bones([("Sleeve", 0.5)]));
    for degrees in (0..260).step_by(10).map(|degrees| degrees as f32) {
        arm.authored("Hand").rotation = turn(Vec3::X, degrees);
        arm.step();
        assert_turned_like(arm.rotation("Sleeve"), turn(Vec3::X, degrees * 0.5));
    }
}
