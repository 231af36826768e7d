//! `CopyTransform`, with one source and with several.

use ik_core::{CopyTransform, EntityId, Status, Transform};

use crate::support::*;

const START: Vec3 = vec3(1.0, 0.0, 0.5);

/// A prop under a turned, scaled parent, and two hands outside.
fn prop(settings: CopyTransform) -> Puppet {
    let rig = skeleton(&[("Shelf", "", START), ("Prop", "Shelf", Vec3::ZERO)]);
    let rig = edited(&rig, |name, local| {
        let (scale, degrees) = if name == "Shelf" { (2.0, 50.0) } else { (1.0, -50.0) };
        *local = local.with_rotation(turn(Vec3::X, degrees)).with_scale(Vec3::splat(scale));
    });
    Puppet::new(&rig, "Prop", settings.source(EntityId(0), 1.0).source(EntityId(1), 0.0))
}

/// Each hand is a position, a heading in degrees and a weight.
#[track_caller]
fn assert_held(prop: &mut Puppet, hands: [(Vec3, f32, f32); 2], (position, heading): (Vec3, f32)) {
    for (hand, (at, degrees, weight)) in hands.into_iter().enumerate() {
        let transform =
            Transform::at(at).with_rotation(turn(Vec3::Y, degrees)).with_scale(Vec3::splat(0.1));
        prop.character.outside_places_mut()[hand] = transform.into();
        prop.settings::<CopyTransform>().sources[hand].weight = weight;
    }
    prop.step();
    assert_same_transform(
        prop.world("Prop"),
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(2.0),
            turn(Vec3::Y, heading),
            position,
        ),
        1e-5,
    );
}

#[test]
fn sources_are_blended_by_their_relative_weights() {
    let mut prop = prop(CopyTransform::new());
    assert_held(&mut prop, [(Vec3::ZERO, 0.0, 0.3), (Vec3::Y, 120.0, 0.1)], (Vec3::Y * 0.25, 30.0));
    assert_held(&mut prop, [(Vec3::ZERO, 0.0, 0.0), (Vec3::Y, 120.0, 0.0)], (START, 0.0));
    prop.settings::<CopyTransform>().rotation = false;
    assert_held(&mut prop, [(Vec3::ZERO, 0.0, -1.0), (Vec3::Y, 120.0, 1.0)], (Vec3::Y, 0.0));
}

#[test]
fn the_starting_offset_turns_with_each_source() {
    let mut prop = prop(CopyTransform::new().keep_offset(true));
    assert_held(&mut prop, [(Vec3::X, 0.0, 1.0), (Vec3::Z, 40.0, 0.0)], (START, 0.0));
    assert_held(
        &mut prop,
        [(Vec3::Y, 90.0, 1.0), (Vec3::Z, 40.0, 0.0)],
        (vec3(0.5, 1.0, 0.0), 90.0),
    );
    assert_held(&mut prop, [(Vec3::Y, 90.0, 0.0), (Vec3::ZERO, 40.0, 1.0)], (START - Vec3::Z, 0.0));
}

#[test]
fn with_regrip_a_prop_stays_put_as_it_changes_hands() {
    let mut prop = prop(CopyTransform::new().regrip(true));
    assert_held(&mut prop, [(Vec3::X, 0.0, 1.0), (Vec3::Z, 40.0, 0.0)], (START, 0.0));
    let carried = (vec3(0.5, 1.0, 0.0), 90.0);
    for weights in [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]] {
        assert_held(&mut prop, [(Vec3::Y, 90.0, weights[0]), (Vec3::Z, 40.0, weights[1])], carried);
    }
    assert_held(
        &mut prop,
        [(Vec3::X, 0.0, 0.0), (Vec3::ZERO, 40.0, 1.0)],
        (carried.0 - Vec3::Z, 90.0),
    );
}

#[test]
fn a_frame_of_bad_input_leaves_the_grip_as_it_was() {
    for settings in [CopyTransform::new().keep_offset(true), CopyTransform::new().regrip(true)] {
        let mut prop = prop(settings);
        assert_held(&mut prop, [(Vec3::X, 0.0, 1.0), (Vec3::Z, 40.0, 0.0)], (START, 0.0));
        prop.character.outside_places_mut()[0] = Transform::at(Vec3::NAN).into();
        prop.step();
        assert_eq!(prop.status(), Status::BadInput);

        prop.restore(&prop.saved());
        let carried = (vec3(0.5, 1.0, 0.0), 90.0);
        assert_held(&mut prop, [(Vec3::Y, 90.0, 1.0), (Vec3::Z, 40.0, 0.0)], carried);
    }
}
