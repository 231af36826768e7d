//! A person with a constraint of every kind except a weapon rig.

use ik_core::{
    BoneCloth, ChainIk, Clip, CopyPosition, CopyRotation, CopyTransform, CustomStep, Effector,
    FootIk, FullBodyIk, Hinge, Interpolation, Locomotion, Model, NodeConstraint, NodeMode,
    PoseStep, PoseView, Ragdoll, ReverseFk, RotationLimit, SplineIk, SpringBones, SpringCollider,
    Stage, Track, TwistBones, Walker,
};

use super::*;

pub fn busiest_person() -> Puppet {
    let constraints = busy_constraints(1.0, |point| point).into_iter().chain([
        ("Spine", SpringBones::new().center("Hips").tip_length(0.1).into()),
        ("LeftArm", SpringBones::new().into()),
        ("LeftThigh", SpringCollider::new().radius(0.2).tail(Vec3::Y * 0.4).into()),
        ("Grip", SpringCollider::new().into()),
        ("RightKnee", SpringCollider::new().normal(Vec3::Y).into()),
        (
            "Hips",
            BoneCloth::new()
                .chains(["LeftThigh", "RightThigh", "RightArm"].map(Into::into).into())
                .closed(true)
                .ground(true)
                .weight(0.5)
                .into(),
        ),
        ("Neck", RotationLimit::new().swing_limit(5.0).into()),
        ("Neck", CopyRotation::new().source("RightElbow").into()),
        ("Grip", CopyPosition::new().source("Head").y(false).weight(0.1).into()),
        ("LeftHand", ChainIk::new().root("Spine").target("RightElbow").into()),
        ("LeftElbow", RotationLimit::new().hinge(Hinge::new().axis(Vec3::Y)).into()),
        (
            "Hips",
            ReverseFk::new().tip("Head").pivot("Neck").controls([("Spine", Vec3::X * 9.0)]).into(),
        ),
        (
            "Head",
            SplineIk::new().root("Spine").point("Grip").match_end_roll(true).weight(0.2).into(),
        ),
        ("RightHand", TwistBones::new().bones([("RightElbow", 0.5)]).into()),
        ("Grip", CopyTransform::new().source("Head", 1.0).keep_offset(true).into()),
        ("Grip", NodeConstraint::new().source("Head").mode(NodeMode::Aim).amount(0.7).into()),
        ("LeftHand", NodeConstraint::new().source("RightHand").mode(NodeMode::Roll).into()),
        ("Head", NodeConstraint::new().source("Spine").weight(0.3).into()),
        ("Root", Walker::new().body("Hips").leg("LeftFoot").leg("RightFoot").weight(0.5).into()),
        ("Hips", FootIk::new().lock(true).foot_length(0.2).into()),
        (
            "Root",
            FullBodyIk::new()
                .feet(vec!["LeftFoot".into(), "RightFoot".into()])
                .effector(
                    Effector::new()
                        .bone("RightHand")
                        .target_position(vec3(-0.4, 0.8, 0.4))
                        .pole_direction(Vec3::NEG_Y),
                )
                .effector(
                    Effector::new()
                        .bone("LeftHand")
                        .target("Head")
                        .keep_end_rotation(true)
                        .weight(0.6),
                )
                .into(),
        ),
        ("Root", Ragdoll::new().into()),
        ("Hips", CustomStep::after(Stage::Feet, Wobble).into()),
    ]);
    let locomotion = Locomotion::new().clips(["Stand", "Walk"]).fall("Stand").land("Stand");
    Puppet::on_model(&walking_biped(), constraints.chain([("Hips", locomotion.weight(0.6).into())]))
}

/// The biped, with a clip in which it stands and one in which it swings its legs.
fn walking_biped() -> Model {
    let mut model = Model::new(biped());
    let swing = |bone: &str, degrees: [f32; 5]| {
        let keys = degrees.map(|degrees| turn(Vec3::X, degrees));
        let times = vec![0.0, 0.25, 0.5, 0.75, 1.0];
        Track::rotation(biped().find(bone).unwrap(), Interpolation::Linear, times, &keys)
    };
    let walk = [
        swing("LeftThigh", [-15.0, 0.0, 15.0, -25.0, -15.0]),
        swing("LeftKnee", [0.0, 0.0, 0.0, 60.0, 0.0]),
        swing("RightThigh", [15.0, -25.0, -15.0, 0.0, 15.0]),
        swing("RightKnee", [0.0, 60.0, 0.0, 0.0, 0.0]),
    ];
    model
        .add_clip(Clip::new("Stand", &[swing("LeftKnee", [0.0, 1.0, 2.0, 1.0, 0.0])]).unwrap())
        .unwrap();
    model.add_clip(Clip::new("Walk", &walk).unwrap()).unwrap();
    model
}

/// A custom step that bobs a bone as a function of its running time.
struct Wobble;

impl PoseStep for Wobble {
    fn solve(&self, pose: &mut PoseView) {
        pose.state()[0] += pose.dt();
        let height = pose.state()[0] % 0.1;
        pose.shift(pose.joint(), Vec3::Y * height);
    }

    fn state_len(&self) -> usize {
        1
    }
}
