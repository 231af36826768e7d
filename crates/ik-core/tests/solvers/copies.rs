//! Following another entity's rotation and position.

use fastrand::Rng;
use ik_core::glam::{BVec3, EulerRot};
use ik_core::integration::CharacterExt;
use ik_core::{CopyPosition, CopyRotation, Run, Status, Transform, TwoBoneIk};

use crate::support::*;

fn euler(degrees: Vec3) -> Quat {
    let radians = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}

#[test]
fn the_chosen_euler_angles_are_copied_through_the_full_circle() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..1000 {
        let [own, source] = [(); 2].map(|()| rng.vector(-180.0, 180.0) * vec3(0.47, 1.0, 1.0));
        let (picks, offset, parent) =
            (BVec3::new(rng.bool(), rng.bool(), rng.bool()), rng.rotation(), rng.rotation());
        let copy = CopyRotation::new().source(PROP).x(picks.x).y(picks.y).z(picks.z).offset(offset);
        let mut bone = Puppet::new(&head(), "Head", copy)
            .placed(Transform::IDENTITY.with_rotation(parent).with_scale(Vec3::splat(0.01)))
            .with_prop(
                Transform::IDENTITY.with_rotation(euler(source)).with_scale(vec3(2.0, 3.0, 4.0)),
            );
        bone.authored("Head").rotation = parent.inverse() * euler(own);
        assert_turned_like(
            bone.solved().rotation("Head"),
            offset * euler(Vec3::select(picks, source, own)),
        );
    }
}

#[test]
fn a_source_that_points_straight_up_still_has_a_heading() {
    let copy = CopyRotation::new().source(PROP).x(false).z(false);
    let source = Transform::IDENTITY.with_rotation(euler(vec3(-90.0, 130.0, 0.0)));
    assert_turned_like(
        Puppet::new(&head(), "Head", copy).with_prop(source).solved().rotation("Head"),
        turn(Vec3::Y, 130.0),
    );
}

#[test]
fn the_chosen_world_axes_are_copied_under_any_parent() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..500 {
        let (picks, offset, source) = (
            BVec3::new(rng.bool(), rng.bool(), rng.bool()),
            rng.vector(-1.0, 1.0),
            rng.vector(-5.0, 5.0),
        );
        let (weight, size) = (rng.between(0.1, 1.0), rng.between(0.5, 2.0));
        let copy = CopyPosition::new()
            .source(PROP)
            .x(picks.x)
            .y(picks.y)
            .z(picks.z)
            .offset(offset)
            .weight(weight);
        let parent = Transform::at(rng.vector(-5.0, 5.0))
            .with_rotation(rng.rotation())
            .with_scale(rng.vector(0.5, 2.0) * vec3(-1.0, 1.0, 1.0));
        let mut bone = Puppet::new(&bent_arm(), ["Chest", "Elbow"][rng.usize(..2)], copy)
            .placed(parent)
            .with_prop(Transform::at(source));
        bone.character.character_settings_mut().length_scale = size;
        let name = if bone.character.drives(0) { "Chest" } else { "Elbow" };
        let own = bone.animated().at(name);
        assert_near(
            bone.solved().at(name),
            own.lerp(Vec3::select(picks, source, own) + offset * size, weight),
            2e-5,
        );
    }
}

#[test]
fn in_a_mirrored_rig_a_copy_of_a_bone_takes_its_very_axes() {
    let rig = with_random_axes(&biped(), &mut Rng::with_seed(9));
    let person = Puppet::new(&rig, "Head", CopyRotation::new().source("Grip"))
        .placed(Transform::IDENTITY.with_scale(vec3(1.0, 1.0, -1.0)))
        .solved();
    Vec3::AXES
        .into_iter()
        .for_each(|axis| assert_along(person.axis("Head", axis), person.axis("Grip", axis)));
}

#[test]
fn a_copy_waits_for_the_copy_that_moves_its_source_and_a_late_one_for_the_hand() {
    let target = vec3(-0.2, 1.2, 0.3);
    let person = |run| {
        let constraints = [
            ("LeftFoot", CopyPosition::new().source("Head").run(run).into()),
            ("Head", CopyPosition::new().source("RightHand").run(run).into()),
            ("RightHand", TwoBoneIk::new().target_position(target).into()),
        ];
        Puppet::with_all(&biped(), constraints).solved()
    };
    assert_near(
        person(Run::InOrder).at("LeftFoot"),
        person(Run::InOrder).animated().at("RightHand"),
        1e-5,
    );
    assert_near(person(Run::Late).at("LeftFoot"), target, 1e-5);
}

#[test]
fn no_source_is_off_and_a_bad_one_is_reported() {
    assert_eq!(
        Puppet::new(&head(), "Head", CopyPosition::new().offset(Vec3::X)).solved().status(),
        Status::Off
    );
    for (copy, source) in [
        (CopyPosition::new().source(PROP).into(), Transform::at(Vec3::splat(3e30))),
        (CopyRotation::new().source(PROP).into(), Transform::IDENTITY.with_rotation(Quat::NAN)),
    ] {
        let bone = Puppet::with_all(&head(), [("Head", copy)]).with_prop(source).solved();
        assert_eq!((bone.status(), bone.local("Head")), (Status::BadInput, Transform::IDENTITY));
    }
}
