use hecs::Entity;
use ik_lua::Cause;
use ik_world::glam::Vec3;
use ik_world::{ControlError, LookAt, Name, Parent, Transform, TwoBoneIk};

use crate::stage::Stage;

/// A scripted character, and its one bone: `Hand`.
fn character(source: &str) -> (Stage, Entity) {
    let mut stage = Stage::new();
    let parent = Parent(stage.spawn(source));
    let hand = (Name::from("Hand"), Transform::IDENTITY, parent, TwoBoneIk::new(), LookAt::new());
    let hand = stage.world.spawn(hand);
    (stage, hand)
}

#[test]
fn calls_edit_the_components() {
    let (mut stage, hand) = character(
        "ik_set_target('Hand', 1, 2, 3) ik_set_pole('', {0, 0, -1})
        ik_set_weight('', get('TwoBoneIk.weight') - 0.25) look_at_set_target_entity('Hand', 'Sun')
        set('Hand', 'LookAt.world_up', {x = 0, y = 1, z = 0}) set('LookAt.weight', 0.3)
        print(get('LookAt.target'), get('Hand', 'LookAt.weight'))",
    );
    assert_eq!(stage.frame(), ["Sun\t0.3"]);
    let ik = stage.world.get::<&TwoBoneIk>(hand).unwrap();
    assert_eq!(ik.target_position, Vec3::new(1.0, 2.0, 3.0));
    assert_eq!((ik.pole_direction, ik.weight), (Vec3::NEG_Z, 0.75));
    assert_eq!(stage.world.get::<&LookAt>(hand).unwrap().world_up, Vec3::Y);
}

#[test]
fn a_vector_is_indexed_by_name_or_by_number() {
    let (mut stage, hand) = character(
        "local v = get('LookAt.aim_axis') v[1] = 4 v.y = v[3] + v.x
        print(v, table.unpack(v)) set('LookAt.aim_axis', v)",
    );
    assert_eq!(stage.frame(), ["(4, 5.0, 1.0)\t4\t5.0\t1.0"]);
    assert_eq!(stage.world.get::<&LookAt>(hand).unwrap().aim_axis, Vec3::new(4.0, 5.0, 1.0));
}

#[test]
fn a_failed_call_is_a_string_if_caught_and_typed_if_not() {
    let (mut stage, _) =
        character("print('' .. select(2, pcall(play, 3)))\nik_set_weight('Hnad', 1)");
    let (printed, errors) = stage.try_frame();
    assert_eq!(printed, ["test.lua:1: bad argument #1 to 'play' (string expected)"]);
    assert_eq!(errors[0].line, Some(2));
    let Cause::Control(cause) = &errors[0].cause else { panic!("{errors:?}") };
    assert!(matches!(**cause, ControlError::NoSuchBone { .. }));
}

#[test]
fn a_table_that_contains_itself_is_refused() {
    let (mut stage, _) = character("local t = {} t[1] = t set('LookAt.aim_axis', t)");
    assert!(stage.try_frame().1[0].to_string().contains("nested too deeply"));
}
