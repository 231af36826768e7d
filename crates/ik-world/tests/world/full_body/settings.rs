//! What each field does, and what is refused.

use super::*;

fn with(effector: Effector) -> Actor {
    Actor::standing(FullBodyIk::new().effector(effector)).solved()
}

#[test]
fn pull_sets_how_far_the_body_goes() {
    let [none, half, full] =
        [0.0, 0.5, 1.0].map(|pull| with(effector("RightHand", LOW_LEVER).pull(pull)));
    assert!(none.shift("RightArm").length() < 1e-5 && none.shift("Head").length() < 1e-5);
    let shoulder = none.at("RightArm");
    assert!((none.at("RightHand") - shoulder).angle_between(LOW_LEVER - shoulder) < 0.02);
    let share = half.shift("RightArm").length() / full.shift("RightArm").length();
    assert!((0.35..0.65).contains(&share), "{share}");

    let near = vec3(-0.2, 1.3, 0.4);
    with(effector("RightHand", near).pull(0.0)).assert_reaches("RightHand", near);
}

#[test]
fn a_pole_turns_an_elbow_or_a_knee() {
    let cases = [
        (
            ["RightArm", "RightForeArm", "RightHand"],
            vec3(-0.25, 1.3, 0.35),
            [Vec3::NEG_X, Vec3::NEG_Y],
        ),
        (["LeftUpLeg", "LeftLeg", "LeftFoot"], vec3(0.1, 0.3, 0.1), [Vec3::Z, vec3(0.4, 0.0, 1.0)]),
    ];
    for (bones, target, poles) in cases {
        for pole in poles {
            let actor = with(effector(bones[2], target).pole_direction(pole));
            actor.assert_reaches(bones[2], target);
            let [upper, mid, end] = bones.map(|bone| actor.at(bone));
            let parent = actor.model.skeleton().nodes()[actor.joint(bones[0])].parent.unwrap();
            let pole = actor.character.world(parent).transform_vector3(pole);
            let off =
                (mid - upper).reject_from(end - upper).angle_between(pole.reject_from(end - upper));
            assert!(off.to_degrees() < 3.0, "{}: {}°", bones[1], off.to_degrees());
        }
    }
}

#[test]
fn an_end_can_keep_its_rotation() {
    let reach = effector("RightHand", vec3(-0.3, 0.7, 0.3));
    let turn =
        |actor: Actor| degrees(actor.rotation("RightHand"), actor.animated().rotation("RightHand"));
    assert!(turn(with(reach.clone())) > 10.0 && turn(with(reach.keep_end_rotation(true))) < 0.1);
}

#[test]
fn any_bone_can_be_an_effector() {
    let standing = with(effector("Head", Vec3::ZERO)).animated();
    for bone in ["Hips", "Spine2", "LeftForeArm", "RightUpLeg", "LeftHandIndex2", "HeadTop_End"] {
        let target = standing.at(bone) + vec3(0.0, -0.02, 0.1);
        let actor = with(effector(bone, target));
        actor.assert_reaches(bone, target);
        actor.assert_feet_stay();
    }
    let target = vec3(0.15, 0.4, 0.45);
    let kick = with(effector("LeftToeBase", target));
    kick.assert_reaches("LeftToeBase", target);
    assert!(kick.shift("RightFoot").length() < 1e-4);
}

#[test]
fn with_no_pinned_feet_the_body_hangs_under_its_hands_at_any_height() {
    for height in [2.6, 12.0] {
        let hands = [("LeftHand", vec3(0.2, height, 0.2)), ("RightHand", vec3(-0.2, height, 0.2))];
        let effectors = hands.map(|(bone, at)| effector(bone, at));
        let actor =
            Actor::standing(FullBodyIk::new().effectors(effectors.into()).pin_feet(false)).solved();
        hands.into_iter().for_each(|(bone, at)| actor.assert_reaches(bone, at));
        let feet = actor.at("LeftFoot").midpoint(actor.at("RightFoot"));
        assert!(feet.distance(vec3(0.0, height - 1.9, 0.2)) < 0.3, "{feet}");
    }
}

#[test]
fn a_bone_can_be_stiffened_locked_or_limited() {
    let turn = |bone: FullBodyBone| {
        let actor =
            Actor::standing(reaching("RightHand", LOW_LEVER).bone(bone.bone("Spine1"))).solved();
        actor.assert_reaches("RightHand", LOW_LEVER);
        degrees(actor.local("Spine1"), actor.animated().local("Spine1"))
    };
    let usual = turn(FullBodyBone::new());
    assert!(usual > 3.0);
    assert!(turn(FullBodyBone::new().stiffness(10.0)) < usual * 0.2);
    assert!(turn(FullBodyBone::new().stiffness(0.1)) > usual * 1.5);
    assert_eq!(turn(FullBodyBone::new().locked(true)), 0.0);

    let knee = RotationLimit::new().hinge(Hinge::new().min(0.0).max(40.0));
    let ik = reaching("RightHand", LOW_LEVER).bone(FullBodyBone::new().bone("LeftLeg").limit(knee));
    let actor = Actor::standing(ik).solved();
    assert!((degrees(actor.local("LeftLeg"), Quat::IDENTITY) - 40.0).abs() < 0.1);
    actor.assert_feet_stay();
}

#[test]
fn a_root_keeps_what_is_above_it_still() {
    let actor =
        Actor::standing(reaching("RightHand", vec3(-0.2, 1.2, 0.75)).root("Spine")).solved();
    actor.assert_reaches("RightHand", vec3(-0.2, 1.2, 0.75));
    assert_eq!([actor.shift("Spine"), actor.shift("LeftLeg")], [Vec3::ZERO; 2]);
}

#[test]
fn a_quadruped_lowers_its_head_on_four_planted_feet() {
    let model = Arc::new(ik_samples::mount());
    let rest = Actor::new(&model, reaching("Head", Vec3::ZERO)).animated();
    let target = rest.at("Head").with_y(0.45);
    let actor = Actor::new(&model, reaching("Head", target)).solved();
    actor.assert_reaches("Head", target);
    for leg in &model.body().many_legged.as_ref().unwrap().legs {
        assert!(
            gap(&[actor.character.world(leg.foot)], &[rest.character.world(leg.foot)]).0 < 1e-4
        );
    }
}

#[test]
fn bad_lists_are_refused_with_their_field_and_cause() {
    let hand = || reaching("LeftHand", Vec3::ZERO);
    let cases = [
        (hand().effector(Effector::new()), "effectors has an entry with no bone, at index 1"),
        (hand().effector(effector("LeftHand", Vec3::ZERO)), "effectors lists \"LeftHand\" twice"),
        (
            hand().effectors(vec![effector("Head", Vec3::ZERO); 65]),
            "effectors has 65 entries, and the limit is 64",
        ),
        (hand().bone(FullBodyBone::new()), "bones has an entry with no bone, at index 0"),
        (hand().root("RightArm"), "root \"RightArm\" is not above \"LeftHand\""),
        (hand().feet(vec!["LeftFot".into()]), "feet \"LeftFot\" matches nothing"),
    ];
    for (ik, expected) in cases {
        let message = Character::builder_for(&BODIES[0]).add("Hips", ik).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
