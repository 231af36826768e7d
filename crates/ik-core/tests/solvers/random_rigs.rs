//! Random rigs, checked by glam's forward kinematics on the solved local transforms.

use fastrand::Rng;
use ik_core::{FootIk, FootMode, LookAt, Skeleton, Transform, TwoBoneIk};

use crate::support::*;

fn forward_kinematics(puppet: &Puppet, bone: &str) -> Affine3A {
    let joint = puppet.skeleton.find(bone).unwrap();
    let path = [joint].into_iter().chain(puppet.skeleton.ancestors(joint));
    path.fold(Affine3A::IDENTITY, |below, joint| {
        let Transform { scale, rotation, translation } = puppet.character.solved_local()[joint];
        Affine3A::from_scale_rotation_translation(scale, rotation, translation) * below
    })
}

fn position(puppet: &Puppet, bone: &str) -> Vec3 {
    forward_kinematics(puppet, bone).translation.into()
}

/// An arm with random axes, lengths and mirrors, under a chest that may be stretched too.
fn random_arm(rng: &mut Rng) -> Skeleton {
    edited(&bent_arm(), |bone, rest| {
        let size =
            if bone == "Chest" { rng.vector(0.6, 1.6) } else { Vec3::splat(rng.between(0.7, 1.4)) };
        *rest = Transform::at(rng.direction() * rng.between(0.1, 0.6))
            .with_rotation(rng.rotation())
            .with_scale(size * rng.vector(-0.2, 1.0).signum());
    })
}

#[test]
fn hand_on_bones_with_arbitrary_axes_arrives_and_reached_tells_the_truth() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..3000 {
        let pole = if rng.bool() { rng.direction() } else { Vec3::ZERO };
        let ik = TwoBoneIk::new().pole_direction(pole);
        let mut arm = Puppet::new(&random_arm(&mut rng), "Hand", ik);
        let animated = arm.animated();
        let chest = forward_kinematics(&animated, "Chest");
        let joints = |arm: &Puppet| {
            ["Shoulder", "Elbow", "Hand"]
                .map(|bone| chest.inverse().transform_point3(position(arm, bone)))
        };
        let [shoulder, elbow, hand] = joints(&animated);
        let (upper, lower) = (shoulder.distance(elbow), elbow.distance(hand));
        let (along, asked) = (rng.direction(), rng.between(0.02, 1.3) * (upper + lower));
        let given = asked.clamp((upper - lower).abs(), upper + lower);
        let [target, closest] =
            [asked, given].map(|far| chest.transform_point3(shoulder + along * far));

        arm.reach_for(target);
        let kept =
            Affine3A { translation: closest.into(), ..forward_kinematics(&animated, "Hand") };
        assert_same_transform(forward_kinematics(&arm, "Hand"), kept, 5e-5);
        assert_close(arm.reach().miss, closest.distance(target), 5e-5);
        assert_eq!(arm.reach().reached, closest.distance(target) <= 1e-3);
        let side = (joints(&arm)[1] - shoulder).reject_from(along);
        if pole != Vec3::ZERO && side.length() > 0.02 {
            assert_along(side, pole.reject_from(along));
        }
    }
}

#[test]
fn any_axis_of_any_bone_aims_as_near_the_target_as_its_cone_allows() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..3000 {
        let (axis, target, cone) =
            (rng.direction(), rng.direction() * 5.0, rng.between(5.0, 200.0));
        let world_up = if rng.bool() { rng.direction() } else { Vec3::ZERO };
        let look = LookAt::new().aim_axis(axis).up_axis(rng.direction()).world_up(world_up);
        let mut arm = Puppet::new(
            &random_arm(&mut rng),
            "Hand",
            look.target_position(target).max_angle(cone),
        );
        arm.authored("Hand").scale *= rng.vector(0.5, 2.0);
        let aim = |arm: &Puppet| forward_kinematics(arm, "Hand").transform_vector3(axis);
        let (was, sight) = (aim(&arm.animated()), target - position(&arm.animated(), "Hand"));
        let want = turn(was.cross(sight), degrees_between(was, sight).min(cone)) * was;
        assert_along(aim(&arm.solved()), want);
    }
}

#[test]
fn feet_on_bones_with_arbitrary_axes_meet_any_slope() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..500 {
        let (uphill, degrees) = (rng.direction().with_y(0.0), rng.between(0.0, 35.0));
        let slope = Slope::rising(uphill, degrees);
        let mut person = Puppet::new(
            &with_random_axes(&biped(), &mut rng),
            "Root",
            FootIk::new().mode(FootMode::Simple),
        );
        for bone in ["LeftThigh", "LeftKnee", "RightThigh", "RightKnee"] {
            person.authored(bone).rotation *= turn(rng.direction(), rng.between(0.0, 15.0));
        }
        let (animated, person) = (person.animated(), person.solved_on(&slope));
        for foot in ["LeftFoot", "RightFoot"] {
            let was = forward_kinematics(&animated, foot);
            let mut want = Affine3A::from_quat(turn(uphill.cross(Vec3::Y), degrees)) * was;
            want.translation = was.translation;
            want.translation.y += slope.height_under(was.translation.into());
            assert_same_transform(forward_kinematics(&person, foot), want, 2e-5);
        }
    }
}
