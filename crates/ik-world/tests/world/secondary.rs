//! How springs, limits and a character's settings are bound, and the switch for edit mode.

use ik_world::glam::{Quat, Vec3, vec3};
use ik_world::hecs::Entity;
use ik_world::*;

use crate::support::{Stage, *};

/// Where a level bone of 0.1 m ends once it has sagged.
const SAGGED: Vec3 = vec3(0.098_058, -0.019_612, 0.0);

/// A level chain of two bones from the origin, and its three joints.
fn antenna(stage: &mut Stage) -> (Entity, [Entity; 3]) {
    let root = stage.top("Hero", Vec3::ZERO);
    let first = stage.child(root, "A", Vec3::ZERO);
    let second = stage.child(first, "B", Vec3::X * 0.1);
    stage.put(first, SpringBones::new());
    (root, [first, second, stage.child(second, "C", Vec3::X * 0.1)])
}

fn settle(stage: &mut Stage) {
    (0..30).for_each(|_| stage.update_by(0.2));
}

#[test]
fn a_chain_follows_first_children_and_grows_and_shrinks_with_them() {
    let mut stage = Stage::default();
    let (_, [_, second, third]) = antenna(&mut stage);
    let branch = stage.child(second, "A branch", Vec3::Z * 0.1);
    settle(&mut stage);
    stage.assert_at(third, SAGGED * 2.0);
    stage.assert_at(branch, SAGGED + Vec3::Z * 0.1);

    let fourth = stage.child(third, "D", Vec3::X * 0.1);
    settle(&mut stage);
    stage.assert_at(fourth, SAGGED * 3.0);

    [fourth, third].into_iter().for_each(|joint| stage.despawn(joint));
    settle(&mut stage);
    stage.assert_at(branch, SAGGED + vec3(0.0, SAGGED.y, SAGGED.x));
    stage.assert_no_problems();
}

#[test]
fn a_prop_on_a_models_leaf_does_not_lengthen_its_chain() {
    let mut stage = Stage::default();
    let (_, bones) = stage.mannequin("Hero", Vec3::ZERO);
    let tip = bones.find("LeftHandIndex4").unwrap();
    stage.put_all(tip, (SolvedTransform::default(),));
    stage.put(bones.find("LeftHandIndex1").unwrap(), SpringBones::new());
    stage.child(tip, "Ring", Vec3::X * 0.05);
    settle(&mut stage);
    assert!(stage.position(tip).y < stage.authored(tip).translation.y - 0.01);
    assert_eq!(stage.edit::<SolvedTransform>(tip).0.rotation, Quat::IDENTITY);
}

#[test]
fn colliders_come_and_go_in_mid_swing_without_a_restart_and_only_its_own_push() {
    let (mut stage, mut undisturbed) = (Stage::default(), Stage::default());
    let (root, [.., end]) = antenna(&mut stage);
    antenna(&mut undisturbed);
    let ball = stage.top("Ball", vec3(0.2, -0.1, 0.0));
    let far = stage.child(root, "Far", Vec3::Y * 5.0);
    stage.put(ball, SpringCollider::new());
    for frame in 0..20 {
        match frame {
            5 => stage.put(far, SpringCollider::new()),
            10 => _ = stage.take::<SpringCollider>(far),
            _ => {}
        }
        stage.update();
        undisturbed.update();
        assert_eq!(stage.global(end), undisturbed.global(end));
    }
    stage.put(ball, Parent(root));
    settle(&mut stage);
    assert!((stage.position(end).distance(stage.position(ball)) - 0.12).abs() < 1e-4);
}

#[test]
fn a_named_collider_that_is_missing_switches_the_chain_off_until_it_is_there() {
    let mut stage = Stage::default();
    let (root, [first, _, end]) = antenna(&mut stage);
    stage.put(first, SpringBones::new().colliders(vec!["Zone".into()]));
    let zone = stage.child(root, "Zone", Vec3::Y * 5.0);
    settle(&mut stage);
    stage.assert_as_authored(end);
    assert!(stage.messages()[0].contains(r#"colliders "Zone" has no SpringCollider"#));
    stage.put(zone, SpringCollider::new());
    settle(&mut stage);
    stage.assert_at(end, SAGGED * 2.0);
    stage.assert_no_problems();
}

#[test]
fn a_limit_takes_its_rest_at_the_first_bind_and_keeps_it() {
    let mut stage = Stage::default();
    let hero = stage.figure("Hero", Vec3::ZERO);
    let pitched = |degrees: f32| Quat::from_rotation_x(degrees.to_radians());
    stage.edit::<Transform>(hero.head).rotation = pitched(20.0);
    stage.put(hero.head, RotationLimit::new());
    stage.update();
    assert_eq!(stage.edit::<RotationLimit>(hero.head).rest, Some(pitched(20.0)));
    stage.edit::<Transform>(hero.head).rotation = pitched(120.0);
    stage.put(hero.root, Name::from("Renamed"));
    stage.update();
    assert_near(stage.aim(hero.head), pitched(80.0) * Vec3::Z);
}

#[test]
fn a_characters_settings_act_on_it_alone_for_as_long_as_they_are_there() {
    let mut stage = Stage::default();
    let [hero, other] = [0.0, 0.1].map(|x| stage.figure("Hero", Vec3::X * x));
    [hero, other]
        .iter()
        .for_each(|figure| stage.put(figure.hand, TwoBoneIk::new().target_position(HANDLE)));
    stage.put(hero.root, CharacterSettings::new().weight(0.0));
    stage.put(hero.head, CharacterSettings::new());
    stage.update();
    stage.assert_at(hero.hand, RESTING_HAND);
    stage.assert_at(other.hand, HANDLE);
    stage.take::<CharacterSettings>(hero.root);
    stage.take::<CharacterSettings>(hero.head);
    stage.update();
    stage.assert_at(hero.hand, HANDLE);
}

#[test]
fn switched_off_it_shows_the_authored_pose_and_switched_on_it_starts_afresh() {
    let mut stage = Stage::default();
    let (_, [.., end]) = antenna(&mut stage);
    let (walker, bones) = stage.mannequin("Walker", Vec3::X);
    stage.put(walker, AnimationPlayer::new().clip("Walk"));
    settle(&mut stage);
    let (runner, _) = stage.mannequin("Runner", Vec3::NEG_X);
    stage.put(runner, AnimationPlayer::new().clip("Run").time(0.2));
    stage.edit::<AnimationPlayer>(walker).play("", 9.0);

    stage.ik.set_enabled(false);
    stage.edit::<Transform>(walker).translation.z = 3.0;
    stage.update();
    bones.nodes().iter().chain([&end]).for_each(|&bone| stage.assert_as_authored(bone));
    assert_eq!(stage.edit::<AnimationPlayer>(runner).time, 0.2);

    stage.ik.set_enabled(true);
    stage.update();
    // The walk is no longer fading out.
    bones.nodes().iter().chain([&end]).for_each(|&bone| stage.assert_as_authored(bone));
    settle(&mut stage);
    stage.assert_at(end, SAGGED * 2.0);
}
