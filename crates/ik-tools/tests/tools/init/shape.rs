//! What the skeleton's shape shows, with no help from names.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3, vec3};
use ik_core::{Model, Node, Skeleton, Transform};
use ik_tools::recognise::{Evidence, Gap, Part, recognise};
use ik_tools::starter::Starter;

use super::rig::{Rig, mirrored, sides};

fn scrambled(mut rig: Rig) -> Rig {
    rig.scramble(&mut fastrand::Rng::with_seed(1));
    rig
}

#[test]
fn a_humanoid_is_found_in_any_axes_units_and_arm_pose() {
    for seed in 0..60 {
        let (mut random, mut rig) = (fastrand::Rng::with_seed(seed), Rig::mannequin());
        let droop = [0.0, 0.8, 1.4][random.usize(..3)];
        rig.rotate("LeftArm", Quat::from_rotation_z(-droop));
        rig.rotate("RightArm", Quat::from_rotation_z(droop));
        let turn = Quat::from_rotation_x(FRAC_PI_2 * f32::from(random.u8(..4)))
            * Quat::from_rotation_y(TAU * f32::from(random.u8(..8)) / 8.0);
        let units = [1.0, 100.0, 1000.0][random.usize(..3)];
        rig.0.iter_mut().for_each(|joint| joint.at = turn * joint.at * units);
        rig.scramble(&mut random);

        let found = rig.recognise();
        rig.assert_matches_tags(&found);
        assert!((found.height * found.scale - 1.8).abs() < 0.05, "seed {seed}: {}", found.height);
        let (head, axes) = (found.head.unwrap(), rig.joint("Head").axes);
        assert!((axes * head.aim_axis).distance(turn * Vec3::Z) < 0.06, "seed {seed}");
        assert!((axes * head.up_axis).distance(turn * Vec3::Y) < 0.06, "seed {seed}");
        assert!(
            (found.facing.correction() * turn).dot(Quat::IDENTITY).abs() > 0.9999,
            "seed {seed}"
        );
        let body = found.humanoid.unwrap();
        let knee = rig.joint("Hips").axes * body.left_leg.unwrap().pole_direction;
        assert!(knee.distance(turn * Vec3::Z) < 1e-3, "seed {seed}");
        let elbow = rig.joint("RightShoulder").axes * body.right_arm.unwrap().pole_direction;
        assert!(
            (turn.inverse() * elbow).max_element() < 0.0,
            "seed {seed}: not out, down and back"
        );
        assert!(body.legs().chain(body.arms()).all(|limb| limb.evidence == Evidence::Shape));
    }
}

#[test]
fn a_skeleton_with_no_mesh_is_enough() {
    let rig = scrambled(Rig::mannequin());
    rig.assert_matches_tags(&recognise(&Model::new(Skeleton::new(rig.nodes()).unwrap())));
}

#[test]
fn twist_bones_controls_pigtails_and_a_sword_are_passed_over() {
    let mut rig = Rig::mannequin();
    ["ForeArm", "Hand", "Leg", "Foot"].into_iter().for_each(|tag| rig.twist_above(tag));
    for (side, out) in ["Left", "Right"].into_iter().zip(mirrored(Vec3::X)) {
        rig.chain(
            &format!("{side}Pigtail"),
            "Head",
            out * 0.1 + Vec3::Y * 1.75,
            Vec3::NEG_Y * 0.3,
            5,
        );
        // Longer than the real legs, and in their place.
        let (start, step) = (out * 0.09 + Vec3::Y, Vec3::NEG_Y * 0.5);
        rig.chain(&format!("{side}Control"), "Hips", start, step, 3);
    }
    rig.0.iter_mut().filter(|joint| joint.tag.contains("Control")).for_each(|j| j.deforms = false);
    rig.add("Sword", Some("RightHand"), vec3(-0.8, 1.44, 0.22));
    let rig = scrambled(rig);
    rig.assert_matches_tags(&rig.recognise());
}

#[test]
fn arms_alone_are_found_by_their_fingers() {
    let mut rig = Rig::mannequin();
    sides("Shoulder").iter().for_each(|tag| rig.joint(tag).parent = None);
    rig.cut("Hips");
    let rig = scrambled(rig);
    let found = rig.recognise();
    assert_eq!(found.humanoid.unwrap().left_arm.unwrap().end, rig.index("LeftHand"));
    assert_eq!(found.gaps, [Gap::NoLimb(Part::LeftLeg), Gap::NoLimb(Part::RightLeg), Gap::NoHead]);
}

#[test]
fn one_bone_limbs_are_named_and_the_rest_is_kept() {
    let mut rig = Rig::mannequin();
    for side in ["Left", "Right"] {
        rig.cut(&format!("{side}Leg"));
        let thigh = format!("{side}UpLeg");
        let sole = rig.joint(&thigh).at.with_y(0.0);
        rig.add(&format!("{side}Sole"), Some(&thigh), sole).deforms = false;
    }
    let found = rig.recognise();
    let one_bone = |part, bone: &str| Gap::OneBone { part, bone: bone.into() };
    assert_eq!(
        found.gaps,
        [one_bone(Part::LeftLeg, "LeftUpLeg"), one_bone(Part::RightLeg, "RightUpLeg")]
    );
    assert_eq!(found.humanoid.unwrap().arms().count(), 2);
}

#[test]
fn four_legs_make_no_humanoid_whatever_they_are_called() {
    let mut rig = Rig::mannequin();
    rig.rotate("LeftArm", Quat::from_rotation_y(-FRAC_PI_2));
    rig.rotate("RightArm", Quat::from_rotation_y(FRAC_PI_2));
    rig.rotate("Spine", Quat::from_rotation_x(FRAC_PI_2));
    let found = rig.recognise();
    assert_eq!(found.gaps, [Gap::NotHumanoid { limbs: 4 }]);
    assert_eq!((found.head.unwrap().bone, found.facing.forward), (rig.index("Head"), Vec3::Z));
}

#[test]
fn each_of_many_legs_is_a_limb_with_its_twin() {
    let mut rig = Rig(Vec::new());
    rig.add("Body", None, Vec3::Y * 0.3);
    for (side, out) in ["Left", "Right"].into_iter().zip(mirrored(Vec3::X)) {
        rig.add(side, Some("Body"), Vec3::Y * 0.3 + out * 0.05);
        for row in 0..4 {
            let step = out * (0.3 + 0.02 * row as f32) + vec3(0.0, -0.1, 0.1 * row as f32 - 0.15);
            rig.chain(&format!("{side}{row}_"), side, Vec3::Y * 0.3 + out * 0.1, step, 4);
        }
    }
    let found = rig.recognise();
    assert_eq!(found.gaps, [Gap::NotHumanoid { limbs: 8 }, Gap::NoHead]);
    for limb in &found.limbs {
        let twin = found.limbs.iter().find(|other| Some(other.joints[0]) == limb.twin).unwrap();
        assert_eq!(limb.joints.len(), 4);
        assert!(mirrored(limb.tip)[1].distance(twin.tip) < 1e-5);
    }
}

#[test]
fn any_tree_gives_a_scene_with_finite_numbers() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(..40);
        let nodes = (0..count).map(|index| {
            let mut part =
                || [0.0, 0.0, 0.3, -0.3, 1.0, 3e30][random.usize(..5 + seed as usize % 2)];
            let rest =
                Transform::at(vec3(part(), part(), part())).with_scale(Vec3::splat(1.0 - part()));
            let name =
                ["Head", "Hips", "LeftArm", "LeftForeArm", "LeftHand", ""][random.usize(..6)];
            Node::new(name, (index > 1).then(|| random.usize(..index)), rest)
        });
        let text = Starter::new(&Model::new(Skeleton::new(nodes.collect()).unwrap()), "m.glb").text;
        assert!(!text.contains("NaN") && !text.contains("inf"), "seed {seed}: {text}");
    }
}
