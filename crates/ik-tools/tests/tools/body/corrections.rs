//! `Model::correct_body`.

use glam::{Quat, Vec3};
use ik_core::HumanBone::{self, *};
use ik_core::{BodyCorrections, Model, SoleCorrection};

use super::{assert_near, name_of, stranger};
use crate::init::rig::Rig;

fn with(edit: impl FnOnce(&mut BodyCorrections)) -> BodyCorrections {
    let mut corrections = BodyCorrections::default();
    edit(&mut corrections);
    corrections
}

fn roles(pairs: &[(&str, &str)]) -> BodyCorrections {
    with(|all| all.roles = pairs.iter().map(|&(role, bone)| (role, Some(bone.into()))).collect())
}

fn sole(foot: &str, edit: impl FnOnce(&mut SoleCorrection)) -> BodyCorrections {
    let mut sole = SoleCorrection::default();
    edit(&mut sole);
    with(|all| all.soles.insert(foot, sole))
}

fn corrected(rig: &Rig, corrections: &BodyCorrections) -> Model {
    let mut model = rig.model();
    model.correct_body(corrections).unwrap();
    model
}

fn tags<const N: usize>(rig: &Rig, model: &Model, roles: [HumanBone; N]) -> [String; N] {
    roles.map(|role| model.body().bone(role).map_or(String::new(), |node| rig.0[node].tag.clone()))
}

#[test]
fn one_joint_of_each_limb_is_enough_where_the_shape_shows_no_humanoid() {
    let mut rig = stranger();
    for thigh in ["LeftUpLeg", "RightUpLeg"] {
        rig.rotate(thigh, Quat::from_rotation_x(-1.5));
    }
    assert_eq!(rig.model().body().bone(LeftFoot), None, "a sitting rig should be a riddle");
    let given =
        ["LeftFoot", "RightLeg", "LeftArm", "RightHand"].map(|tag| (tag, name_of(&rig, tag)));
    let model = corrected(&rig, &with(|all| (*all, all.up) = (roles(&given), Some(Vec3::Y))));
    rig.assert_matches_tags(model.body());
    assert_near(model.body().facing.forward, Vec3::Z, 1e-5);
    assert_eq!(tags(&rig, &model, [LeftToes, RightShoulder]), ["LeftToeBase", "RightShoulder"]);
}

#[test]
fn a_corrected_side_is_final_and_the_rest_follows_it() {
    let rig = Rig::mannequin();
    let swap = roles(&[("LeftFoot", "RightFoot")]);
    let asked = [LeftFoot, LeftUpperLeg, RightFoot, LeftHand];
    let model = corrected(&rig, &swap);
    assert_eq!(tags(&rig, &model, asked), ["RightFoot", "RightUpLeg", "LeftFoot", "RightHand"]);
    assert_eq!(model.body().facing.forward, Vec3::NEG_Z);

    let model = corrected(&rig, &swap.or(&with(|all| all.forward = Some(Vec3::Z))));
    assert_eq!(tags(&rig, &model, asked), ["RightFoot", "RightUpLeg", "LeftFoot", "LeftHand"]);
}

#[test]
fn sides_and_straight_knees_follow_a_corrected_facing() {
    let rig = super::awkward();
    let knee = |model: &Model| model.body().humanoid.as_ref().unwrap().left_leg.unwrap().hinge_axis;
    assert_near(knee(&rig.model()), Vec3::NEG_X, 0.05);
    let model = corrected(&rig, &with(|all| all.forward = Some(Vec3::new(0.0, 1.0, 2.0))));
    assert_near(model.body().facing.forward, Vec3::Z, 1e-6);
    assert_eq!(tags(&rig, &model, [LeftFoot, RightHand]), ["RightFoot", "LeftHand"]);
    assert_near(knee(&model), Vec3::X, 0.05);
}

#[test]
fn bending_about_a_corrected_hinge_points_the_joint_that_way() {
    let rig = Rig::mannequin();
    let model = corrected(&rig, &with(|all| all.hinges.insert("LeftLeg", Vec3::X)));
    let leg = model.body().humanoid.as_ref().unwrap().left_leg.unwrap();
    let [hip, knee, ankle] = leg.joints().map(|joint| rig.0[joint].at);
    let ankle = knee + Quat::from_axis_angle(leg.hinge_axis, 1.0) * (ankle - knee);
    assert_near((knee - hip).reject_from(ankle - hip).with_y(0.0).normalize(), Vec3::X, 0.3);
}

#[test]
fn roles_can_be_moved_or_taken_away() {
    let rig = Rig::mannequin();
    let given = [
        ("Neck", "Spine2"),
        ("LeftToes", ""),
        ("RightHand", ""),
        ("LeftHandIndex1", "LeftHandRing1"),
    ];
    let model = corrected(&rig, &roles(&given));
    assert_eq!(
        tags(
            &rig,
            &model,
            [Neck, Chest, UpperChest, LeftToes, RightHand, LeftIndexDistal, LeftRingProximal]
        ),
        ["Spine2", "Spine1", "", "", "", "LeftHandRing3", ""]
    );
    let body = model.body();
    assert_eq!((body.soles[0].toe, body.humanoid.as_ref().unwrap().right_arm), (None, None));
}

#[test]
fn a_correction_outranks_the_humanoid_map() {
    let mut rig = Rig::mannequin();
    rig.twist_above("Hand");
    let mut model = rig.model();
    let map =
        [(LeftUpperArm, "LeftArm"), (LeftLowerArm, "LeftForeArm"), (LeftHand, "LeftForeArmTwist")];
    map.iter().for_each(|&(role, tag)| model.set_human_bone(role, rig.index(tag)).unwrap());
    assert_eq!(tags(&rig, &model, [LeftHand]), ["LeftForeArmTwist"]);
    model.correct_body(&roles(&[("LeftHand", "LeftHand")])).unwrap();
    assert_eq!(tags(&rig, &model, [LeftLowerArm, LeftHand]), ["LeftForeArm", "LeftHand"]);
}

#[test]
fn soles_and_scale_change_only_what_is_given_and_can_be_undone() {
    let rig = stranger();
    let plain = rig.model().body().clone();
    let tip = name_of(&rig, "LeftToe_End");
    let left = sole("LeftFoot", |sole| (sole.height, sole.toe) = (Some(0.2), Some(tip.into())));
    let more = sole("leftfoot", |sole| (sole.height, sole.foot_length) = (Some(9.0), Some(0.3)));
    let mut model = corrected(&rig, &left.or(&more).or(&with(|all| all.scale = Some(0.5))));
    let body = model.body();
    assert_eq!((body.soles[0].height, body.soles[0].lengths.unwrap().0), (0.2, 0.3));
    assert_eq!((body.soles[1], body.scale), (plain.soles[1], 0.5));
    assert_eq!(tags(&rig, &model, [LeftToes]), ["LeftToe_End"]);
    model.correct_body(&BodyCorrections::default()).unwrap();
    assert_eq!(*model.body(), plain);
}

#[test]
fn a_mistake_names_its_field_and_changes_nothing() {
    let hinge = |key: &'static str, toward| with(|all| all.hinges.insert(key, toward));
    let mut rig = Rig::mannequin();
    let thigh = rig.joint("LeftLeg").at - rig.joint("LeftUpLeg").at;
    let cases = [
        (
            roles(&[("LeftFot", "Head")]),
            r#""LeftFot" in `roles`: there is no such role; did you mean "LeftFoot""#,
        ),
        (roles(&[("Head", "Haed")]), r#""Haed" matches no bone; did you mean "Head""#),
        (
            roles(&[("Head", "Neck"), ("Neck", "Neck")]),
            r#""Neck" in `roles`: "Neck" is already Head"#,
        ),
        (roles(&[("LeftLeg", "LeftLeg"), ("LeftLowerLeg", "")]), "LeftLowerLeg is given twice"),
        (
            roles(&[("LeftFoot", "LeftFoot"), ("LeftLeg", "RightLeg")]),
            r#""RightLeg" does not carry "LeftFoot""#,
        ),
        (roles(&[("LeftToes", "RightToeBase")]), r#"does not hang on "LeftUpLeg""#),
        (roles(&[("Hips", "Spine")]), r#""Spine" does not carry "LeftUpLeg""#),
        (roles(&[("LeftFoot", "Spine")]), "is not on a left leg of two bones"),
        (with(|all| all.up = Some(Vec3::NAN)), "`up` must be a finite direction"),
        (with(|all| all.forward = Some(Vec3::ZERO)), "`forward` must be a finite direction"),
        (with(|all| all.forward = Some(Vec3::NEG_Y)), "`forward` is parallel to `up`"),
        (with(|all| all.scale = Some(0.0)), "`scale` must be"),
        (hinge("Head", Vec3::X), "only a lower leg or a lower arm"),
        (hinge("LeftLeg", thigh), "is parallel to the left leg"),
        (hinge("LeftLeg", Vec3::INFINITY), r#""LeftLeg" in `hinges`: must be a finite"#),
        (sole("Head", |_| {}), r#""Head" in `soles`: is not the foot"#),
        (sole("LeftFoot", |sole| sole.height = Some(f32::NAN)), "`height` must be"),
        (sole("LeftFoot", |sole| sole.toe = Some("Head".into())), r#"`toe` "Head" does not hang"#),
    ];
    let good = with(|all| all.scale = Some(2.0));
    let mut model = corrected(&rig, &good);
    let before = model.body().clone();
    for (corrections, expected) in cases {
        let message = model.correct_body(&corrections).expect_err(expected).to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!((model.body(), model.body_corrections()), (&before, &good));
    }
}

#[test]
fn random_roles_are_kept_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let rig = Rig::mannequin();
    let mut model = rig.model();
    let mut kept = 0;
    for _ in 0..600 {
        let pick = |_| (HumanBone::ALL[random.usize(..28)], random.usize(..rig.0.len()));
        let given = Vec::from_iter((0..1 + kept % 2).map(pick));
        let names =
            Vec::from_iter(given.iter().map(|&(role, node)| (role.name(), &*rig.0[node].name)));
        if given.len() > 1 && given[0].0 == given[1].0
            || model.correct_body(&roles(&names)).is_err()
        {
            continue;
        }
        kept += 1;
        let body = model.body();
        assert!(given.iter().all(|&(role, node)| body.bone(role) == Some(node)), "{names:?}");
        assert!(body.roles().all(|(role, node)| body.role_of(node) == Some(role)), "{names:?}");
    }
    assert!(kept > 10, "only {kept} were kept");
}
