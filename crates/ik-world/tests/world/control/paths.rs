//! `get` and `set`.

use ik_world::glam::Vec3;
use ik_world::hecs::Component;
use ik_world::*;

use crate::support::*;

/// Reads all of one component, and writes it over the defaults on another entity.
#[track_caller]
fn assert_copies<C: Component + Clone + Default + PartialEq + std::fmt::Debug>(
    name: &str,
    from: C,
) {
    assert_ne!(from, C::default());
    let mut app = TestApp::default();
    let [source, copy] = [from.clone(), C::default()].map(|one| app.world.spawn((one,)));
    let value = app.on(source, |on| on.get("", name)).unwrap();
    app.call(copy, |on| on.set("", name, value));
    assert_eq!(app.read::<C>(copy), from);
}

#[test]
fn every_component_round_trips_through_get_and_set() {
    let guard = hecs::World::new().spawn(());
    let wave = AnimationLayer::new().clip(2).mask(["Spine"]).blend(LayerBlend::Additive);
    let player = AnimationPlayer::new().clip("Run").root_motion(RootMotion::Strip).layers([wave]);
    assert_copies("AnimationPlayer", player);
    assert_copies("CharacterSettings", CharacterSettings::new().length_scale(3.0));
    assert_copies("CopyPosition", CopyPosition::new().source(guard.as_target()).y(false));
    assert_copies("CopyRotation", CopyRotation::new().source("Guard/Head").run(Run::Late));
    assert_copies("FootIk", FootIk::new().left_foot("").hips("Pelvis"));
    assert_copies("LookAt", LookAt::new().target(guard.bone("Head")).aim_axis(Vec3::X));
    assert_copies("RotationLimit", RotationLimit::new().rest(glam::Quat::IDENTITY));
    assert_copies("SpringCollider", SpringCollider::new().tail(Vec3::Y));
    assert_copies("TwoBoneIk", TwoBoneIk::new().soft(Soft::Sine { start: 0.5, end: Some(1.1) }));
    let tip = SpringJoint::new().bone("Tip").gravity(Vec3::X);
    assert_copies("SpringBones", SpringBones::new().colliders(vec![]).joints(vec![tip]));
}

#[test]
fn a_field_that_is_set_shows_in_the_next_pose() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    app.put(hero.hand, TwoBoneIk::new().target_position(HANDLE));
    app.update();
    app.call(hero.root, |on| on.set("Hand", "TwoBoneIk.target_position.y", 1.1.into()));
    app.update();
    app.assert_at(hero.hand, HANDLE.with_y(1.1));
}

#[test]
fn with_no_bone_get_reads_the_nearest_and_set_writes_them_all() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    let eye = app.child(hero.root, "Eye", Vec3::Y);
    let angles = [(hero.hand, 10.0), (eye, 20.0), (hero.shoulder, 30.0)];
    angles.into_iter().for_each(|(bone, angle)| app.put(bone, LookAt::new().max_angle(angle)));
    assert_eq!(app.on(hero.root, |on| on.get("", "LookAt.max_angle")), Ok(30.0.into()));
    assert_eq!(app.on(hero.root, |on| on.get("Eye", "LookAt.max_angle")), Ok(20.0.into()));
    app.call(hero.root, |on| on.set("", "LookAt.max_angle", 5.0.into()));
    assert_eq!(angles.map(|(bone, _)| app.read::<LookAt>(bone).max_angle), [5.0; 3]);
}

#[test]
fn a_set_that_one_component_refuses_changes_none() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    let tuned = SpringBones::new().joints(vec![SpringJoint::new().bone("Head")]);
    app.put(hero.head, tuned.clone());
    app.put(hero.elbow, SpringBones::new());
    let stiffen = |on: &mut Controller| on.set("", "SpringBones.joints.0.stiffness", 9.0.into());
    let message = app.refusal(hero.root, stiffen);
    assert_eq!(message, "SpringBones.joints.0 is not in the list, which has 0, counted from 0");
    assert_eq!(app.read::<SpringBones>(hero.head), tuned);
    app.call(hero.head, stiffen);
    assert_eq!(app.read::<SpringBones>(hero.head).joints[0].stiffness, Some(9.0));
}

#[test]
fn errors_name_the_component_and_the_field() {
    let mut app = TestApp::default();
    let head = app.world.spawn((LookAt::new(),));
    for (path, message) in [
        ("Lookat.weight", r#""Lookat" is not a component; did you mean "LookAt"?"#),
        ("weight", r#""weight" is not a component; a path looks like "TwoBoneIk.weight""#),
        ("LookAt.wieght", r#"LookAt.wieght is not a field; did you mean "weight"?"#),
        ("LookAt.aim_axis", "LookAt.aim_axis takes a vector, not 1"),
        ("LookAt", "LookAt takes a record, not 1"),
    ] {
        assert_eq!(app.refusal(head, |on| on.set("", path, 1.0.into())), message);
    }
}
