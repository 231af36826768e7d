//! The mannequin with the built-in rifle.

use glam::Vec3;
use ik_scene::{Options, Scene};

use crate::support::*;

fn armed(components: &str) -> Scene {
    load(&format!(
        r#"(name: "Hero", model: "builtin:mannequin", components: [{components}], children: [
            (name: "Weapon", model: "builtin:rifle", socket: "RightHand", rotation: (0, -90, -90)),
            (name: "Camera", socket: "Head", position: (0, 0.075, 0.115)),
        ])"#
    ))
}

fn seen_from(scene: &Scene, space: &str, name: &str) -> Vec3 {
    pose(scene, space).rotation.inverse() * (at(scene, name) - at(scene, space))
}

#[test]
fn the_shipped_scene_aims_fires_and_meets_the_wall_with_both_hands_on() {
    let (mut scene, mut kick) = (shipped("fps_weapon.ron", &Options::default()), 0.0f32);
    while scene.time() < 10.0 {
        scene.step();
        assert_near(at(&scene, "LeftHand"), at(&scene, "Grip"), 1e-4);
        assert_near(at(&scene, "RightHand"), at(&scene, "Weapon"), 1e-4);
        assert!(at(&scene, "Muzzle").z < 8.2, "in the wall at {} s", scene.time());
        let sight = seen_from(&scene, "Camera", "Sight");
        if (4.5..4.95).contains(&scene.time()) {
            assert_near(sight, Vec3::Z * 0.2, 1e-4);
            let [barrel, view] =
                ["Sight", "Camera"].map(|name| pose(&scene, name).rotation * Vec3::Z);
            assert_near(barrel, view, 0.01f32.to_radians());
        } else if (5.0..5.6).contains(&scene.time()) {
            kick = kick.max(0.2 - sight.z);
        }
    }
    assert!(kick > 0.01, "the burst kicked by {kick} m");
    assert!((pose(&scene, "Muzzle").rotation * Vec3::Z).y > 0.5, "the wall should raise it");
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

#[test]
fn the_pose_is_sampled_from_its_clip_whatever_is_playing() {
    // The reload has the left hand far from the rifle, so that is not where it would hold it.
    let mut scene = armed(
        r#"AnimationPlayer(clip: "RifleReload", time: 0.8, speed: 0),
        WeaponRig(weapons: [(pose: "RifleHold")], weapon_bone_weight: -1, input: (reload: true))"#,
    );
    scene.step();
    assert!(at(&scene, "LeftHand").y < 1.15);
    assert_near(at(&scene, "Grip"), at(&scene, "LeftHand"), 1e-3);
}

#[test]
fn the_camera_is_level_from_the_first_frame_of_a_run() {
    let mut scene = armed(
        r#"AnimationPlayer(clip: "Run", layers: [(clip: "RifleHold", mask: ["Spine"])]),
        WeaponRig(weapons: [(pose: "RifleHold")])"#,
    );
    for _ in 0..10 {
        assert_near(pose(&scene, "Camera").rotation * Vec3::Z, Vec3::Z, 1e-4);
        scene.step();
    }
}

#[test]
fn a_pose_that_the_model_lacks_is_a_warning() {
    let mut scene =
        armed(r#"AnimationPlayer(clip: "Idle"), WeaponRig(weapons: [(pose: "RifleHodl")])"#);
    scene.step();
    let warning = scene.warnings()[0].to_string();
    assert!(warning.contains("WeaponRig") && warning.contains("\"RifleHold\"?"), "{warning}");
}

#[test]
#[cfg(feature = "lua")]
fn a_scripts_calls_set_the_inputs() {
    let mut scene = armed(
        r##"AnimationPlayer(clip: "RifleHold"), WeaponRig(weapons: [(), ()]), Script(source: r#"
            function on_ready()
              weapon_look(1, 2, 3) weapon_move(4, 5, 6) weapon_aim(true) weapon_fire(true)
              weapon_shoot() weapon_equip(1) weapon_play("Land")
              set("WeaponRig.layers.sway.weight", 0.5)
              assert(not pcall(weapon_equip, 2) and not pcall(weapon_equip, -1))
              assert(not pcall(weapon_play, "Lnad") and not pcall(weapon_aim, 1))
            end
        "#)"##,
    );
    scene.step();
    assert!(scene.script_errors().is_empty(), "{:?}", scene.script_errors());
    let rig = scene.world().get::<&ik_world::WeaponRig>(entity(&scene, "Hero")).unwrap();
    let input = ik_world::weapon::WeaponInput::new().aim(true).fire(true).shots(1).equip(1);
    assert_eq!(rig.input, input.look(Vec3::new(1.0, 2.0, 3.0)).movement(Vec3::new(4.0, 5.0, 6.0)));
    assert_eq!((rig.layers.motion.list[1].plays, rig.layers.sway.weight), (1, 0.5));
}
