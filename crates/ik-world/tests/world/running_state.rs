//! What a constraint remembers across edits, and what it must forget.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::{Stage, *};

#[test]
fn a_turning_head_keeps_its_pace_through_every_kind_of_edit() {
    let edits: [fn(&mut Stage, Figure); 9] = [
        |stage, hero| stage.put(hero.root, Name::from("Renamed")),
        |stage, hero| stage.put(hero.hand, TwoBoneIk::new()),
        |stage, hero| stage.despawn(hero.hand),
        |stage, hero| stage.put(hero.head, Parent(hero.shoulder)),
        |stage, hero| {
            let level = stage.top("Level", Vec3::ZERO);
            stage.put(hero.root, Parent(level));
        },
        |stage, hero| stage.put(hero.root, CharacterRoot),
        |stage, hero| stage.edit::<LookAt>(hero.head).run = Run::Late,
        |stage, hero| stage.edit::<LookAt>(hero.head).target = "Other".into(),
        |stage, hero| stage.put(hero.root, AnimationPlayer::new()),
    ];
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    // So far away that it is along +X from wherever the head hangs.
    stage.top("Star", Vec3::X * 1e6);
    stage.top("Other", Vec3::X * 2e6);
    stage.put(hero.head, watch("Star").turn_speed(5.0));
    stage.update_by(1.0);
    for (seconds, edit) in (2..).zip(edits) {
        edit(&mut stage, hero);
        stage.update_by(1.0);
        assert_eq!(stage.ik.stats().binds, seconds, "the edit should bind it again");
        let (sin, cos) = (5.0 * seconds as f32).to_radians().sin_cos();
        assert_near(stage.aim(hero.head), vec3(sin, 0.0, cos));
    }
}

/// An arm along +X whose elbow has shown that it points along +Z, and is now dead straight.
fn straightened_arm(stage: &mut Stage) -> Figure {
    let hero = stage.figure("Hero", Vec3::ZERO);
    stage.put(hero.elbow, Transform::at(vec3(0.3, 0.0, 0.1)));
    stage.put(hero.hand, Transform::at(vec3(0.3, 0.0, -0.1)));
    stage.put(hero.hand, TwoBoneIk::new().target_position(vec3(0.4, 1.0, 0.0)));
    stage.update();
    stage.put(hero.elbow, Transform::at(Vec3::X * 0.3));
    stage.put(hero.hand, Transform::at(Vec3::X * 0.3));
    hero
}

#[test]
fn a_straight_arm_keeps_its_hinge_when_it_is_bound_again() {
    let mut stage = Stage::default();
    let hero = straightened_arm(&mut stage);
    stage.put(hero.elbow, Name::from("Renamed"));
    stage.update();
    stage.assert_at(hero.elbow, vec3(0.2, 1.0, 0.05_f32.sqrt()));
}

#[test]
fn a_hand_put_on_another_arm_forgets_the_old_hinge() {
    let mut stage = Stage::default();
    let hero = straightened_arm(&mut stage);
    let shoulder = stage.child(hero.root, "", Vec3::Y);
    let elbow = stage.child(shoulder, "", Vec3::X * 0.3);
    stage.put(hero.hand, Parent(elbow));
    stage.update();
    // With nothing to go by, an elbow points back.
    stage.assert_at(elbow, vec3(0.2, 1.0, -0.05_f32.sqrt()));
}
