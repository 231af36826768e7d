//! Units, mirrors, stretch and distance from the origin.

use ik_core::{FlatGround, FootIk, FootMode, LookAt, Skeleton, Transform, TwoBoneIk};

use crate::support::*;

fn in_metres() -> Puppet {
    busy_person(&biped(), 1.0, |point| point).solved_on(&hillside())
}

fn scaled(rig: &Skeleton, scales: &[(&str, Vec3)]) -> Skeleton {
    edited(rig, |bone, rest| {
        rest.scale = scales.iter().find(|row| row.0 == bone).map_or(Vec3::ONE, |row| row.1);
    })
}

#[track_caller]
fn assert_pose(got: &Puppet, want: &Puppet, convert: impl Fn(Affine3A) -> Affine3A) {
    for bone in want.skeleton.nodes().iter().map(|node| node.name.as_str()) {
        assert_same_transform(convert(got.world(bone)), want.world(bone), 2e-5);
    }
}

#[test]
fn rig_in_other_units_gets_the_same_world_pose() {
    for unit in [0.01, 0.001, 100.0] {
        let rig = edited(&biped(), |_, rest| rest.translation /= unit);
        let rig = scaled(&rig, &[("Root", Vec3::splat(unit))]);
        let person = busy_person(&rig, 1.0, |point| point).solved_on(&hillside());
        assert_pose(&person, &in_metres(), |frame| frame * Affine3A::from_scale(Vec3::ONE / unit));
    }
}

#[test]
fn mirrored_root_gets_the_mirrored_solution() {
    let mirror = vec3(-1.0, 1.0, 1.0);
    for weight in [0.5, 1.0] {
        let person = busy_person(&scaled(&biped(), &[("Root", mirror)]), weight, |at| at * mirror);
        let person = person.solved_on(&Slope(hillside().0 * mirror));
        let plain = busy_person(&biped(), weight, |point| point).solved_on(&hillside());
        assert_pose(&person, &plain, |frame| Affine3A::from_scale(mirror) * frame);
    }
}

#[test]
fn mirror_inside_a_limb_is_exact() {
    let (target, rotation) = (vec3(0.2, 0.4, 0.4), turn(Vec3::ONE, 80.0));
    for bone in ["Shoulder", "Elbow", "Hand"] {
        for mirror in [vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, -1.0), Vec3::NEG_ONE] {
            let rig = with_random_axes(&bent_arm(), &mut fastrand::Rng::with_seed(5));
            let ik = TwoBoneIk::new().target_position(target).target_rotation(rotation);
            let mut arm = Puppet::new(&scaled(&rig, &[(bone, mirror)]), "Hand", ik).solved();
            let animated = arm.animated().world("Hand");
            let kept = Affine3A { translation: target.into(), ..animated };
            assert_same_transform(arm.world("Hand"), kept, 1e-5);

            arm.settings::<TwoBoneIk>().match_target_rotation = true;
            arm.step();
            for axis in [Vec3::Y, Vec3::Z] {
                assert_along(arm.axis("Hand", axis), rotation * axis);
            }
        }
    }
}

#[test]
fn stretched_ancestors_still_reach_aim_and_stand() {
    let rig = scaled(&biped(), &[("Root", vec3(1.3, 0.9, 0.7))]);
    let person = busy_person(&rig, 1.0, |point| point).solved_on(&hillside());
    assert_near(person.at("RightHand"), vec3(-0.1, 1.2, 0.25), 1e-5);
    assert_along(person.axis("Head", Vec3::Z), vec3(1.0, 2.0, 2.0) - person.at("Head"));
    for foot in ["LeftFoot", "RightFoot"] {
        let ankle = person.at(foot);
        assert_close(ankle.y - hillside().height_under(ankle), ANKLE_HEIGHT * 0.9, 1e-5);
        assert_along(person.axis(foot, Vec3::Z).cross(person.axis(foot, Vec3::X)), hillside().0);
    }
}

#[test]
fn stretch_inside_a_limb_misses_by_little_and_reports_it() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let scales = ["Shoulder", "Elbow"].map(|bone| (bone, rng.vector(0.9, 1.1)));
        let rig = scaled(&with_random_axes(&bent_arm(), &mut rng), &scales);
        let mut arm = Puppet::new(&rig, "Hand", TwoBoneIk::new());
        let target = rng.direction() * rng.between(0.4, 0.75);
        arm.reach_for(target);
        assert_near(arm.at("Hand"), target, 2e-3);
        assert_close(arm.reach().miss, arm.at("Hand").distance(target), 1e-6);
    }
}

#[test]
fn squashed_or_stretched_upper_bone_reaches_all_the_way_to_straight() {
    for stretch in [0.7, 1.1, 1.35] {
        let rig = scaled(&straight_arm(0.4, 0.4), &[("Shoulder", vec3(stretch, 1.0, 1.0))]);
        let mut arm = Puppet::new(&rig, "Hand", TwoBoneIk::new());
        for bend in [0.0, 30.0, 100.0] {
            arm.authored("Elbow").rotation = turn(Vec3::Z, bend);
            for percent in 30..120 {
                let [asked, given] = [percent, percent.min(100)].map(|part| part as f32 * 0.008);
                arm.reach_for(Vec3::Y * asked * stretch);
                assert_near(arm.at("Hand"), Vec3::Y * given * stretch, 2e-3);
            }
        }
    }
}

#[test]
fn stretch_inside_the_legs_keeps_the_feet_on_the_ground() {
    let stretch = vec3(0.9, 1.0, 1.15);
    let rig = scaled(&biped(), &[("LeftThigh", stretch), ("LeftKnee", stretch.recip())]);
    let person = Puppet::new(&rig, "Root", FootIk::new().mode(FootMode::Simple))
        .solved_on(&FlatGround::at(0.25));
    assert_near(person.at("LeftFoot"), person.animated().at("LeftFoot") + Vec3::Y * 0.25, 2e-3);
}

#[test]
fn ten_kilometres_out_targets_on_the_character_give_the_same_local_pose() {
    let solve = |position| {
        let reach = TwoBoneIk::new().target("Neck").target_offset(Vec3::Z * 0.3);
        let both = [("LeftHand", reach.into()), ("Head", LookAt::new().target("LeftHand").into())];
        let placement = Transform::at(position).with_rotation(turn(Vec3::Y, 33.0));
        Puppet::with_all(&biped(), both).placed(placement).solved()
    };
    let (near, far) = (solve(Vec3::ZERO), solve(vec3(1e4, 50.0, -1e4)));
    assert_eq!(far.character.solved_local(), near.character.solved_local());
}

#[test]
fn ten_kilometres_out_targets_in_the_world_are_met_to_a_millimetre() {
    let solve = |position: Vec3| {
        let person =
            busy_person(&biped(), 1.0, |point| point + position).placed(Transform::at(position));
        person.solved_on(&FlatGround::at(position.y - 0.125))
    };
    let (near, far) = (solve(Vec3::ZERO), solve(vec3(1e4, 50.0, -1e4)));
    for (far, near) in far.character.relative().iter().zip(near.character.relative()) {
        assert_near(far.translation.into(), near.translation.into(), 1e-3);
    }
}
