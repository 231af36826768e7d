//! The scenes in `scenes/` do what their comments say.

use glam::Vec3;
use ik_scene::{Options, Scene};
use ik_world::MoverStatus;

use crate::support::*;

#[test]
fn the_first_scene_has_a_foot_on_the_step_and_a_hand_on_the_ball() {
    let mut scene = shipped("first.ron", &Options::default());
    while scene.time() < 5.0 {
        assert_near(at(&scene, "RightHand"), at(&scene, "Ball"), 1e-3);
        let step = at(&scene, "LeftFoot").y - at(&scene, "RightFoot").y;
        assert!((step - 0.2).abs() < 0.01, "the feet are {step} m apart in height");
        scene.step();
    }
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

fn all(scene: &Scene, name: &str) -> Vec<Vec3> {
    let named = scene.entities().filter(|entity| entity.name == name);
    named.map(|entity| entity.pose().position).collect()
}

/// The top of the crowd's stairs at `z`, from their written sizes; 0 beside them.
fn stairs_at(z: f32) -> f32 {
    let from_foot = 6.6 - (z + 2.0).abs().min((z - 24.0).abs());
    (from_foot / 0.35).ceil().clamp(0.0, 16.0) * 0.15
}

#[test]
fn the_crowd_walks_over_the_stairs_with_its_hands_on_its_lanterns() {
    let (mut scene, mut checked) = (shipped("crowd.ron", &Options::default().crowd_count(16)), 0);
    while scene.time() < 10.0 {
        let before = all(&scene, "LeftToeBase");
        scene.step();
        for (hand, lantern) in all(&scene, "RightHand").into_iter().zip(all(&scene, "Lantern")) {
            assert_near(hand, lantern, 1e-3);
        }
        for (toe, before) in all(&scene, "LeftToeBase").into_iter().zip(before) {
            // Only above the highest hill. A toe's joint rests 2.5 cm above its floor.
            let step = stairs_at(toe.z);
            if step > 2.0 {
                assert!(toe.y > step + 0.02, "{toe} is in the stairs");
                checked += usize::from(toe.y < step + 0.03 && toe.distance(before) < 1e-3);
            }
        }
    }
    assert!(checked > 200, "only {checked} toes stood on the stairs");
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

#[test]
fn the_mount_leaves_the_ground_only_to_jump_the_gap() {
    let mut scene = shipped("mount.ron", &Options::default().fps(30.0));
    let (mount, mut aloft) = (entity(&scene, "Mount"), Vec::new());
    while scene.time() < 18.0 {
        scene.step();
        if !scene.world().get::<&MoverStatus>(mount).unwrap().grounded {
            aloft.push(at(&scene, "Mount").z);
        }
    }
    let (from, to) = (aloft[0], aloft[aloft.len() - 1]);
    assert!((21.5..23.0).contains(&from) && (25.5..27.0).contains(&to), "from {from} to {to}");
    assert!((at(&scene, "Mount").y - 0.9).abs() < 1e-3);
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

#[test]
fn the_boss_goes_round_the_wall_that_the_mount_slips_through() {
    let mut scene = shipped("boss.ron", &Options::default().fps(30.0));
    // Where each passes the wall, whose doorway is at x = 0 and whose nearer end is at x = 6.
    let mut passed = [None; 2];
    while scene.time() < 16.0 {
        scene.step();
        for (passed, now) in passed.iter_mut().zip([at(&scene, "Mount"), at(&scene, "Boss")]) {
            *passed = passed.or((now.z > 0.0).then_some(now.x));
        }
    }
    assert!(matches!(passed, [Some(-0.4..0.4), Some(7.6..8.6)]), "{passed:?}");
    let gap = at(&scene, "Boss").distance(at(&scene, "Mount"));
    assert!((gap - 3.2).abs() < 0.1, "{gap}");
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}
