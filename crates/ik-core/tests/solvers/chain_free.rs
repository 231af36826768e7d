//! `ChainIk` with no limits.

use fastrand::Rng;
use ik_core::{ChainIk, ChainMethod, Character, SetupError, Soft, Transform};

use crate::support::*;

const METHODS: [ChainMethod; 2] = [ChainMethod::Fabrik, ChainMethod::Ccd];

/// Eight bones, 1.2 m straight up.
fn tentacle(settings: ChainIk) -> Puppet {
    Puppet::new(&straight_chain(8, Vec3::Y * 0.15), "B8", settings.root("B0"))
}

fn aim(chain: &mut Puppet, target: Vec3) -> Vec<Vec3> {
    chain.settings::<ChainIk>().target_position = target;
    chain.step();
    chain.joints()
}

#[test]
fn any_chain_reaches_and_keeps_its_lengths_its_root_and_its_end_rotation() {
    let mut rng = Rng::with_seed(1);
    for round in 0..600 {
        let bones = rng.usize(2..24);
        let (end, settings) =
            (format!("B{bones}"), ChainIk::new().root("B0").method(METHODS[round % 2]));
        let mut chain = Puppet::new(&random_chain(&mut rng, bones), &end, settings)
            .placed(random_placement(&mut rng));
        let animated = chain.animated();
        let lengths = animated.bone_lengths();
        let (sum, longest) =
            (lengths.iter().sum::<f32>(), lengths.iter().fold(0.0f32, |a, &b| a.max(b)));
        let target = animated.at("B0")
            + rng.direction() * rng.between((2.0 * longest - sum).max(0.0) + 0.05 * sum, sum);
        aim(&mut chain, target);
        assert!(chain.at(&end).distance(target) < 1e-3, "round {round}: {:?}", chain.reach());
        assert!(chain.reach().reached);
        assert_eq!(chain.at("B0"), animated.at("B0"));
        assert_along(chain.axis(&end, Vec3::Z), animated.axis(&end, Vec3::Z));
        chain.assert_lengths_hold();
    }
}

#[test]
fn a_dead_straight_chain_bows_evenly_to_a_target_on_its_line() {
    for (method, height) in METHODS
        .into_iter()
        .flat_map(|method| [1.199, 1.1, 0.6, 0.0, -0.8].map(|height| (method, height)))
    {
        let joints = aim(&mut tentacle(ChainIk::new().method(method)), Vec3::Y * height);
        assert_near(joints[8], Vec3::Y * height, 1e-3);
        let bends = joints.windows(3).map(|at| degrees_between(at[1] - at[0], at[2] - at[1]));
        // A full circle of eight bones bends by 45° at each.
        assert!(
            height < 0.0 || bends.fold(0.0, f32::max) < 65.0,
            "{method:?} to {height}: {joints:?}"
        );
    }
}

#[test]
fn a_target_out_of_reach_gets_a_straight_chain_and_its_miss() {
    for method in METHODS {
        let mut chain = tentacle(ChainIk::new().method(method));
        let joints = aim(&mut chain, vec3(3.0, -4.0, 0.0));
        assert_near(joints[8], vec3(0.72, -0.96, 0.0), 2e-4);
        assert_close(chain.reach().miss, 3.8, 2e-4);
        assert!(!chain.reach().reached);
    }
}

#[test]
fn a_still_target_moves_nothing() {
    for (method, target) in METHODS.into_iter().flat_map(|method| {
        [vec3(0.5, 0.6, 0.3), Vec3::Y * 0.7, Vec3::X * 9.0].map(|at| (method, at))
    }) {
        let mut chain = tentacle(ChainIk::new().method(method).weight(0.5));
        let first = aim(&mut chain, target);
        (0..200).for_each(|_| assert!(greatest_move(&first, &aim(&mut chain, target)) < 1e-5));
    }
}

#[test]
fn a_target_on_the_animated_end_leaves_the_animation() {
    let mut chain =
        Puppet::new(&random_chain(&mut Rng::with_seed(2), 6), "B6", ChainIk::new().root("B0"));
    let animated = chain.animated().joints();
    assert!(greatest_move(&animated, &aim(&mut chain, animated[6])) < 1e-4);
}

#[test]
fn a_roaming_target_makes_no_joint_jump() {
    let paths: [fn(f32) -> Vec3; 3] = [
        |t| vec3(0.7 * t.cos(), 0.5, 0.7 * t.sin()),
        // Through the chain's own line, and in and out of reach.
        |t| vec3(0.5 * t.sin(), 0.8, 0.0),
        |t| vec3(0.4, 0.9 + 0.5 * t.sin(), 0.2),
    ];
    for (index, path) in paths.into_iter().enumerate() {
        for (method, pole) in
            METHODS.into_iter().flat_map(|method| [(method, Vec3::ZERO), (method, Vec3::NEG_Z)])
        {
            let mut chain =
                tentacle(ChainIk::new().method(method).pole_direction(pole).soft(Soft::SINE));
            let mut last = aim(&mut chain, path(0.0));
            for frame in 1..700 {
                let now = aim(&mut chain, path(frame as f32 * 0.01));
                let jump = greatest_move(&last, &now);
                assert!(
                    jump < 0.06,
                    "path {index}, {method:?}, pole {pole}, frame {frame}: {jump}"
                );
                last = now;
            }
        }
    }
}

#[test]
fn the_middle_bows_toward_the_pole() {
    let mut rng = Rng::with_seed(3);
    for round in 0..40 {
        let (target, pole) = (rng.direction() * rng.between(0.5, 1.1), rng.direction());
        let joints = aim(
            &mut tentacle(ChainIk::new().method(METHODS[round % 2]).pole_direction(pole)),
            target,
        );
        assert_near(joints[8], target, 1e-3);
        assert!(degrees_between(joints[4].reject_from(target), pole.reject_from(target)) < 1.0);
    }
}

#[test]
fn the_end_takes_an_entitys_offset_and_rotation_and_a_soft_chain_falls_short() {
    let handle = Transform::at(vec3(0.5, 0.5, 0.0)).with_rotation(turn(Vec3::X, 90.0));
    let settings =
        ChainIk::new().target(PROP).target_offset(Vec3::Y * 0.2).match_target_rotation(true);
    let chain = tentacle(settings).with_prop(handle).solved();
    assert_near(chain.at("B8"), vec3(0.5, 0.5, 0.2), 1e-3);
    assert_turned_like(chain.rotation("B8"), handle.rotation);

    let joints = aim(&mut tentacle(ChainIk::new().soft(Soft::EXPONENTIAL)), Vec3::X * 1.2);
    assert_near(joints[8], Vec3::X * 1.2 * (0.8 + 0.2 * (1.0 - (-1.0f32).exp())), 1e-3);
}

#[test]
fn a_stretched_body_and_bones_of_no_length_still_reach() {
    let bones = [0.3, 0.0, 0.3, 0.3, 0.0].map(|length| Transform::at(Vec3::Y * length));
    let rig = edited(&chain_of(bones), |name, local| match name {
        "Base" => local.scale = vec3(1.0, 2.0, 0.5),
        "B2" => local.scale = vec3(0.8, 1.1, 1.0),
        _ => {}
    });
    for method in METHODS {
        let joints = aim(
            &mut Puppet::new(&rig, "B5", ChainIk::new().root("B0").method(method)),
            vec3(0.4, 0.6, 0.1),
        );
        assert_near(joints[5], vec3(0.4, 0.6, 0.1), 1e-3);
    }
}

#[test]
fn the_root_must_be_named_and_above_the_end() {
    let rig = straight_chain(3, Vec3::Y);
    let refusal = |root| Character::builder(&rig).add("B2", ChainIk::new().root(root)).unwrap_err();
    assert_eq!(refusal(""), SetupError::Unnamed("root"));
    for root in ["B2", "B3"] {
        assert!(matches!(refusal(root), SetupError::NotAbove { field: "root", .. }));
    }
}
