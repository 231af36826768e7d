//! How springs, limits and a character's settings are bound, and the switch for edit mode.

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::*;

/// The end of a horizontal bone of 0.1 m once it has sagged.
const SAGGED: Vec3 = vec3(0.098_058, -0.019_612, 0.0);

/// Spawns a horizontal chain of two bones at the origin. Returns its root and its three joints.
fn antenna(app: &mut TestApp) -> (Entity, [Entity; 3]) {
    let root = app.top("Hero", Vec3::ZERO);
    let first = app.child(root, "A", Vec3::ZERO);
    let second = app.child(first, "B", Vec3::X * 0.1);
    app.put(first, SpringBones::new());
    (root, [first, second, app.child(second, "C", Vec3::X * 0.1)])
}

fn settle(app: &mut TestApp) {
    (0..30).for_each(|_| app.update_by(0.2));
}

#[test]
fn a_chain_follows_first_children_and_grows_and_shrinks_with_them() {
    let mut app = TestApp::default();
    let (_, [_, second, third]) = antenna(&mut app);
    let branch = app.child(second, "A branch", Vec3::Z * 0.1);
    settle(&mut app);
    app.assert_at(third, SAGGED * 2.0);
    app.assert_at(branch, SAGGED + Vec3::Z * 0.1);

    let fourth = app.child(third, "D", Vec3::X * 0.1);
    settle(&mut app);
    app.assert_at(fourth, SAGGED * 3.0);

    [fourth, third].into_iter().for_each(|joint| app.despawn(joint));
    settle(&mut app);
    app.assert_at(branch, SAGGED + vec3(0.0, SAGGED.y, SAGGED.x));
    app.assert_no_problems();
}

#[test]
fn a_prop_on_a_models_leaf_does_not_lengthen_its_chain() {
    let mut app = TestApp::default();
    let (_, bones) = app.mannequin("Hero", Vec3::ZERO);
    let tip = bones.find("LeftHandIndex4").unwrap();
    app.put_all(tip, (SolvedTransform::default(),));
    app.put(bones.find("LeftHandIndex1").unwrap(), SpringBones::new());
    app.child(tip, "Ring", Vec3::X * 0.05);
    settle(&mut app);
    assert!(app.position(tip).y < app.authored(tip).translation.y - 0.01);
    assert_eq!(app.edit::<SolvedTransform>(tip).0.rotation, Quat::IDENTITY);
}

#[test]
fn colliders_come_and_go_in_mid_swing_without_a_restart_and_only_its_own_push() {
    let (mut app, mut undisturbed) = (TestApp::default(), TestApp::default());
    let (root, [first, _, end]) = antenna(&mut app);
    antenna(&mut undisturbed);
    let ball = app.top("Ball", vec3(0.2, -0.1, 0.0));
    let far = app.child(root, "Far", Vec3::Y * 5.0);
    app.put(ball, SpringCollider::new());
    for frame in 0..20 {
        match frame {
            5 => app.put(far, SpringCollider::new()),
            10 => _ = app.take::<SpringCollider>(far),
            _ => {}
        }
        app.update();
        undisturbed.update();
        assert_eq!(app.global(end), undisturbed.global(end));
    }
    app.put(ball, Parent(root));
    app.edit::<SpringBones>(first).joints_only = true;
    settle(&mut app);
    assert!((app.position(end).distance(app.position(ball)) - 0.12).abs() < 1e-4);
}

#[test]
fn a_named_collider_that_is_missing_switches_the_chain_off_until_it_is_there() {
    let mut app = TestApp::default();
    let (root, [first, _, end]) = antenna(&mut app);
    app.put(first, SpringBones::new().colliders(vec!["Zone".into()]));
    let zone = app.child(root, "Zone", Vec3::Y * 5.0);
    settle(&mut app);
    app.assert_as_authored(end);
    assert!(app.messages()[0].contains(r#"colliders "Zone" has no SpringCollider"#));
    app.put(zone, SpringCollider::new());
    settle(&mut app);
    app.assert_at(end, SAGGED * 2.0);
    app.assert_no_problems();
}

#[test]
fn a_limit_takes_its_rest_at_the_first_bind_and_keeps_it() {
    let mut app = TestApp::default();
    let hero = app.character("Hero", Vec3::ZERO);
    let pitched = |degrees: f32| Quat::from_rotation_x(degrees.to_radians());
    app.edit::<Transform>(hero.head).rotation = pitched(20.0);
    app.put(hero.head, RotationLimit::new());
    app.update();
    assert_eq!(app.edit::<RotationLimit>(hero.head).rest, Some(pitched(20.0)));
    app.edit::<Transform>(hero.head).rotation = pitched(120.0);
    app.put(hero.root, Name::from("Renamed"));
    app.update();
    assert_near(app.aim(hero.head), pitched(80.0) * Vec3::Z);
}

#[test]
fn a_characters_settings_act_on_it_alone_for_as_long_as_they_are_there() {
    let mut app = TestApp::default();
    let [hero, other] = [0.0, 0.1].map(|x| app.character("Hero", Vec3::X * x));
    [hero, other]
        .iter()
        .for_each(|character| app.put(character.hand, TwoBoneIk::new().target_position(HANDLE)));
    app.put(hero.root, CharacterSettings::new().weight(0.0));
    app.put(hero.head, CharacterSettings::new());
    app.update();
    app.assert_at(hero.hand, RESTING_HAND);
    app.assert_at(other.hand, HANDLE);
    app.take::<CharacterSettings>(hero.root);
    app.take::<CharacterSettings>(hero.head);
    app.update();
    app.assert_at(hero.hand, HANDLE);
}

#[test]
fn disabling_shows_the_authored_pose_and_enabling_resets() {
    let mut app = TestApp::default();
    let (_, [.., end]) = antenna(&mut app);
    let (walker, bones) = app.mannequin("Walker", Vec3::X);
    app.put(walker, AnimationPlayer::new().clip("Walk"));
    settle(&mut app);
    let (runner, _) = app.mannequin("Runner", Vec3::NEG_X);
    app.put(runner, AnimationPlayer::new().clip("Run").time(0.2));
    app.edit::<AnimationPlayer>(walker).play("", 9.0);

    app.ik.set_enabled(false);
    app.edit::<Transform>(walker).translation.z = 3.0;
    app.update();
    bones.nodes().iter().chain([&end]).for_each(|&bone| app.assert_as_authored(bone));
    assert_eq!(app.edit::<AnimationPlayer>(runner).time, 0.2);

    app.ik.set_enabled(true);
    app.update();
    // The walk is no longer fading out.
    bones.nodes().iter().chain([&end]).for_each(|&bone| app.assert_as_authored(bone));
    settle(&mut app);
    app.assert_at(end, SAGGED * 2.0);
}
