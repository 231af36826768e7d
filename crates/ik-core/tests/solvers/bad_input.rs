//! A bad number leaves the pose unchanged, is reported, and has no lasting effect.

use ik_core::{
    Cast, Caster, ChainIk, CopyTransform, Effector, FootIk, FullBodyBone, FullBodyIk, Ground, Hit,
    LookAt, ReverseFk, Settings, Soft, SplineIk, Status, Transform, TwistBones, TwoBoneIk, Walker,
};

use crate::support::*;

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const EXTREME: [f32; 4] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e30];

type SetField<C> = fn(&mut C, f32);

#[track_caller]
fn assert_refused<C: Settings>(bone: &str, good: &C, values: &[f32], fields: &[SetField<C>]) {
    let baseline = Puppet::new(&biped(), bone, good.clone()).solved_on(&hillside());
    assert_eq!(baseline.status(), Status::Solved);
    for (index, set_field) in fields.iter().enumerate() {
        for &value in values {
            let mut puppet = baseline.clone();
            set_field(puppet.settings(), value);
            puppet.step_on(&hillside(), DT);
            assert_eq!(puppet.status(), Status::BadInput, "field {index} at {value}");
            assert_eq!(bits(&puppet.character), bits(&puppet.animated().character));
            *puppet.settings() = good.clone();
            assert_eq!(bits(&puppet.solved_on(&hillside()).character), bits(&baseline.character));
        }
    }
}

#[test]
fn limb_refuses_each_bad_field() {
    let good = TwoBoneIk::new().target_position(vec3(0.3, 1.2, 0.3)).match_target_rotation(true);
    let vectors: [SetField<TwoBoneIk>; 3] = [
        |ik, bad| ik.target_position.x = bad,
        |ik, bad| ik.pole_direction.y = bad,
        |ik, bad| ik.target_rotation = Quat::from_xyzw(bad, 0.0, 0.0, 1.0),
    ];
    assert_refused("LeftHand", &good, &EXTREME, &vectors);
    let curves: [SetField<TwoBoneIk>; 2] = [
        |ik, start| ik.soft = Soft::Exponential { start },
        |ik, bad| ik.soft = Soft::Sine { start: 0.5, end: Some(bad) },
    ];
    assert_refused("LeftHand", &good, &NOT_FINITE, &curves);
    assert_refused("LeftHand", &good, &[f32::NAN], &[|ik, bad| ik.weight = bad]);
    assert_refused(
        "LeftHand",
        &good.target("Neck"),
        &EXTREME,
        &[|ik, bad| ik.target_offset.z = bad],
    );
}

#[test]
fn full_body_refuses_each_bad_field() {
    let hand = Effector::new().bone("LeftHand").target_position(vec3(0.3, 1.2, 0.3));
    let good = FullBodyIk::new()
        .effector(hand.match_target_rotation(true))
        .bone(FullBodyBone::new().bone("Spine"));
    let vectors: [SetField<FullBodyIk>; 3] = [
        |ik, bad| ik.effectors[0].target_position.x = bad,
        |ik, bad| ik.effectors[0].pole_direction.y = bad,
        |ik, bad| ik.effectors[0].target_rotation = Quat::from_xyzw(bad, 0.0, 0.0, 1.0),
    ];
    assert_refused("Root", &good, &EXTREME, &vectors);
    let numbers: [SetField<FullBodyIk>; 3] = [
        |ik, bad| ik.effectors[0].weight = bad,
        |ik, bad| ik.effectors[0].pull = bad,
        |ik, bad| ik.bones[0].stiffness = bad,
    ];
    assert_refused("Root", &good, &[f32::NAN], &numbers);
}

#[test]
fn chains_refuse_each_bad_field() {
    let chain: [SetField<ChainIk>; 2] =
        [|ik, bad| ik.target_position.x = bad, |ik, bad| ik.pole_direction.y = bad];
    assert_refused("LeftHand", &ChainIk::new().root("Spine"), &EXTREME, &chain);
    let numbers: [SetField<ChainIk>; 2] = [|ik, bad| ik.tolerance = bad, |ik, bad| ik.weight = bad];
    assert_refused("LeftHand", &ChainIk::new().root("Spine"), &[f32::NAN], &numbers);
    let spline = SplineIk::new().root("Spine").point("Grip");
    assert_refused("LeftHand", &spline, &EXTREME, &[|spline, bad| spline.twist = bad]);
    let snake = ReverseFk::new().tip("Head").controls([("Neck", Vec3::X)]);
    assert_refused(
        "Spine",
        &snake,
        &EXTREME,
        &[|snake, bad| snake.controls.insert("Neck", Vec3::X * bad)],
    );
    let twist = TwistBones::new().bones([("LeftElbow", 0.5)]);
    assert_refused(
        "LeftHand",
        &twist,
        &NOT_FINITE,
        &[|twist, bad| twist.bones.insert("LeftElbow", bad), |twist, bad| twist.axis.x = bad],
    );
    let copy = CopyTransform::new().source("Head", 1.0);
    assert_refused("Grip", &copy, &EXTREME, &[|copy, bad| copy.sources[0].weight = bad]);
}

#[test]
fn walker_refuses_each_bad_field() {
    let good = Walker::new().body("Hips").leg("LeftFoot").leg("RightFoot");
    let fields: [SetField<Walker>; 5] = [
        |walker, bad| walker.stride = Some(bad),
        |walker, bad| walker.body_height = Some(bad),
        |walker, bad| walker.spread = bad,
        |walker, bad| walker.legs[1].neutral = Some(Vec3::X * bad),
        |walker, bad| walker.legs[0].pole_direction.y = bad,
    ];
    assert_refused("Root", &good, &EXTREME, &fields);
    assert_refused("Root", &good, &[f32::NAN], &[|walker, bad| walker.smoothing = bad]);
}

#[test]
fn look_at_refuses_each_bad_field() {
    let vectors: [SetField<LookAt>; 4] = [
        |look, bad| look.target_position.x = bad,
        |look, bad| look.aim_axis.y = bad,
        |look, bad| look.up_axis.z = bad,
        |look, bad| look.world_up.x = bad,
    ];
    let numbers: [SetField<LookAt>; 3] = [
        |look, bad| look.max_angle = bad,
        |look, bad| look.turn_speed = bad,
        |look, bad| look.weight = bad,
    ];
    for speed in [0.0, 90.0] {
        let good = LookAt::new().target_position(Vec3::ONE).turn_speed(speed);
        assert_refused("Head", &good, &EXTREME, &vectors);
        assert_refused("Head", &good, &[f32::NAN], &numbers);
    }
}

#[test]
fn feet_refuse_each_bad_field() {
    let heights: [SetField<FootIk>; 3] = [
        |feet, bad| feet.ray_height = bad,
        |feet, bad| feet.ray_depth = bad,
        |feet, bad| feet.fallback_ground_height = bad,
    ];
    assert_refused("Root", &FootIk::new(), &NOT_FINITE, &heights);
    let limits: [SetField<FootIk>; 5] = [
        |feet, bad| feet.max_hip_drop = bad,
        |feet, bad| feet.max_slope = bad,
        |feet, bad| feet.smoothing = bad,
        |feet, bad| feet.teleport_distance = bad,
        |feet, bad| feet.weight = bad,
    ];
    assert_refused("Root", &FootIk::new(), &[f32::NAN], &limits);
}

#[test]
fn planted_feet_refuse_each_bad_field() {
    let good = FootIk::new().lock(true).foot_length(0.2);
    let lengths: [SetField<FootIk>; 4] = [
        |feet, bad| feet.ray_height = bad,
        |feet, bad| feet.foot_length = bad,
        |feet, bad| feet.heel_length = Some(bad),
        |feet, bad| feet.up.x = bad,
    ];
    assert_refused("Root", &good, &EXTREME, &lengths);
    let limits: [SetField<FootIk>; 3] = [
        |feet, bad| feet.lock_distance = bad,
        |feet, bad| feet.lock_angle = bad,
        |feet, bad| feet.max_heel_lift = bad,
    ];
    assert_refused("Root", &good, &[f32::NAN], &limits);
}

#[test]
fn feet_refuse_a_bad_hit() {
    struct FixedHit(Hit);
    impl Ground for FixedHit {
        fn cast(&self, _: &Caster, _: &[Cast], hits: &mut [Option<Hit>]) {
            hits.fill(Some(self.0));
        }
    }
    for (mode, bad) in MODES.into_iter().flat_map(|mode| EXTREME.map(|bad| (mode, bad))) {
        let baseline =
            Puppet::new(&biped(), "Root", FootIk::new().mode(mode)).solved_on(&hillside());
        for (distance, normal) in [(bad, Vec3::Y), (0.5, Vec3::X * bad), (0.5, vec3(0., bad, 0.))] {
            // A long frame, since a locked foot casts its rays only now and then.
            let mut person = baseline.clone();
            person.step_on(&FixedHit(Hit::new(distance, Vec3::ZERO, normal)), 0.1);
            assert_eq!(person.status(), Status::BadInput, "{distance}, {normal}");
            assert_eq!(bits(&person.character), bits(&person.animated().character));
            assert_eq!(bits(&person.solved_on(&hillside()).character), bits(&baseline.character));
        }
    }
}

#[test]
fn root_that_goes_wild_and_comes_back_recovers_fully() {
    let baseline = busy_person(&biped(), 1.0, |point| point).solved_on(&hillside());
    for bad in EXTREME {
        let person =
            baseline.clone().placed(Transform::at(Vec3::splat(bad))).solved_on(&hillside());
        assert!(person.character.had_bad_input());
        let person = person.placed(Transform::IDENTITY).solved_on(&hillside());
        assert!(!person.character.had_bad_input());
        assert_eq!(bits(&person.character), bits(&baseline.character));
    }
}

#[test]
fn any_joint_that_goes_wild_and_comes_back_recovers_fully() {
    let baseline = busy_person(&biped(), 1.0, |point| point).solved_on(&hillside());
    let parts: [SetField<Transform>; 3] = [
        |local, bad| local.translation.y = bad,
        |local, bad| local.scale.x = bad,
        |local, bad| local.rotation = Quat::from_xyzw(0.0, bad, 0.0, 1.0),
    ];
    for node in biped().nodes() {
        for (set_field, bad) in
            parts.into_iter().flat_map(|set_field| EXTREME.map(|bad| (set_field, bad)))
        {
            let mut person = baseline.clone();
            set_field(person.authored(node.name.as_str()), bad);
            person.step_on(&hillside(), DT);
            let corrupted = std::mem::replace(person.authored(node.name.as_str()), node.rest);
            person.step_on(&hillside(), DT);
            assert!(
                bits(&person.character) == bits(&baseline.character),
                "{node:?} at {corrupted:?}"
            );
        }
    }
}
