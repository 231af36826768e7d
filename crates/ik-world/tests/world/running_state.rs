//! What a constraint remembers across edits, and what it must forget.

use ik_world::glam::{Vec3, vec3};
use ik_world::*;

use crate::support::*;

#[test]
fn a_turning_head_keeps_its_pace_through_every_kind_of_edit() {
    let edits: [fn(&mut TestApp, TestCharacter); 9] = [
        |app, hero| app.put(hero.root, Name::from("Renamed")),
        |app, hero| app.put(hero.hand, TwoBoneIk::new()),
        |app, hero| app.despawn(hero.hand),
        |app, hero| app.put(hero.head, Parent(hero.shoulder)),
        |app, hero| {
            let level = app.top("Level", Vec3::ZERO);
            app.put(hero.root, Parent(level));
        },
        |app, hero| app.put(hero.root, CharacterRoot),
        |app, hero| app.edit::<LookAt>(hero.head).run = Run::Late,
        |app, hero| app.edit::<LookAt>(hero.head).target = "Other".into(),
        |app, hero| app.put(hero.root, AnimationPlayer::new()),
    ];
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    // So far away that it is along +X wherever the head is attached.
    app.top("Star", Vec3::X * 1e6);
    app.top("Other", Vec3::X * 2e6);
    app.put(hero.head, watch("Star").turn_speed(5.0));
    app.update_by(1.0);
    for (seconds, edit) in (2..).zip(edits) {
        edit(&mut app, hero);
        app.update_by(1.0);
        assert_eq!(app.ik.stats().binds, seconds, "the edit should bind it again");
        let (sin, cos) = (5.0 * seconds as f32).to_radians().sin_cos();
        assert_near(app.aim(hero.head), vec3(sin, 0.0, cos));
    }
}

/// An arm along +X that was solved once with its elbow toward +Z, and is then made exactly
/// straight.
fn straightened_arm(app: &mut TestApp) -> TestCharacter {
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.elbow, Transform::at(vec3(0.3, 0.0, 0.1)));
    app.put(hero.hand, Transform::at(vec3(0.3, 0.0, -0.1)));
    app.put(hero.hand, TwoBoneIk::new().target_position(vec3(0.4, 1.0, 0.0)));
    app.update();
    app.put(hero.elbow, Transform::at(Vec3::X * 0.3));
    app.put(hero.hand, Transform::at(Vec3::X * 0.3));
    hero
}

#[test]
fn a_straight_arm_keeps_its_hinge_when_it_is_bound_again() {
    let mut app = TestApp::default();
    let hero = straightened_arm(&mut app);
    app.put(hero.elbow, Name::from("Renamed"));
    app.update();
    app.assert_at(hero.elbow, vec3(0.2, 1.0, 0.05_f32.sqrt()));
}

#[test]
fn a_hand_put_on_another_arm_forgets_the_old_hinge() {
    let mut app = TestApp::default();
    let hero = straightened_arm(&mut app);
    let shoulder = app.child(hero.root, "", Vec3::Y);
    let elbow = app.child(shoulder, "", Vec3::X * 0.3);
    app.put(hero.hand, Parent(elbow));
    app.update();
    // With no remembered hinge, an elbow points backward.
    app.assert_at(elbow, vec3(0.2, 1.0, -0.05_f32.sqrt()));
}
