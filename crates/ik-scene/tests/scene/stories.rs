//! The scenes in `scenes/` that show limits, springs and scripts behave as described.

use glam::Vec3;
use ik_scene::{Options, Scene};
use ik_world::{SpringBones, SpringCollider};

use crate::support::*;

#[test]
fn the_turret_stays_level_and_follows_the_drone_as_far_as_it_may() {
    let heading_and_tilt =
        |aim: Vec3| [aim.x.atan2(aim.z), aim.normalize().y.asin()].map(f32::to_degrees);
    let mut scene = shipped("turret.ron", &Options::default());
    let (mut too_far_round, mut too_high) = (false, false);
    while scene.time() < 8.0 {
        let [heading, tilt] = heading_and_tilt(at(&scene, "Drone") - at(&scene, "Gun"));
        let [got_heading, got_tilt] = heading_and_tilt(at(&scene, "Muzzle") - at(&scene, "Gun"));
        assert!((got_heading - heading.clamp(-80.0, 80.0)).abs() < 0.05, "{got_heading}°");
        assert!((got_tilt - tilt.clamp(-30.0, 30.0)).abs() < 0.05, "{got_tilt}°");
        assert!((pose(&scene, "Gun").rotation * Vec3::X).y.abs() < 1e-4, "it rolls");
        too_far_round |= heading > 100.0;
        too_high |= tilt > 45.0;
        scene.step();
    }
    assert!(too_far_round && too_high && scene.warnings().is_empty());
}

/// How far each chain's deepest joint is inside the back's capsule or the hips' sphere.
fn depths(scene: &Scene) -> [f32; 2] {
    let on = |bone, y| at(scene, bone) + pose(scene, bone).rotation * Vec3::Y * y;
    let (low, high) = (on("Spine2", -0.15), on("Spine2", 0.12));
    let from_back = |joint: Vec3| {
        let along = ((joint - low).dot(high - low) / low.distance_squared(high)).clamp(0.0, 1.0);
        joint.distance(low.lerp(high, along))
    };
    let hair = ["Hair1", "Hair2", "HairTip"].map(|joint| 0.15 - from_back(at(scene, joint)));
    let tail = ["Tail1", "Tail2", "TailTip"]
        .map(|joint| 0.18 - at(scene, joint).distance(on("Hips", -0.15)));
    [hair, tail].map(|depths| depths.into_iter().max_by(f32::total_cmp).unwrap())
}

#[test]
fn the_wind_presses_the_ponytail_and_the_tail_against_the_body_and_never_into_it() {
    let [mut scene, mut calm, mut ghost] =
        [(); 3].map(|()| shipped("ponytail.ron", &Options::default()));
    for chain in calm.world_mut().query_mut::<&mut SpringBones>() {
        chain.gravity *= Vec3::Y;
    }
    for collider in ghost.world_mut().query_mut::<&mut SpringCollider>() {
        collider.radius = 0.0;
    }
    [&mut calm, &mut ghost].into_iter().for_each(|scene| play(scene, 150));
    assert!(depths(&ghost).iter().all(|&depth| depth > 0.02), "{:?}", depths(&ghost));

    while scene.time() < 6.0 {
        scene.step();
        assert!(depths(&scene).iter().all(|&depth| depth < 2e-3), "{:?}", depths(&scene));
        assert!((at(&scene, "Hair2").distance(at(&scene, "HairTip")) - 0.1).abs() < 1e-4);
        // The hair's tip rests on the back, in wind or not.
        for joint in ["Hair2", "TailTip"].into_iter().filter(|_| scene.frame() == 150) {
            assert!(at(&scene, joint).z > at(&calm, joint).z + 0.01, "no wind on {joint}");
        }
    }
    assert!(scene.warnings().is_empty(), "{:?}", scene.warnings());
}

#[test]
#[cfg(all(feature = "lua", feature = "rapier"))]
fn the_hero_pulls_the_door_lets_go_and_jumps_while_he_watches_the_passer_by() {
    let mut scene = shipped("door.ron", &Options::default());
    while scene.time() < 6.0 {
        scene.step();
        let of = |root: &str, name: &str| {
            scene
                .entities()
                .find(|entity| entity.root == root && entity.name == name)
                .unwrap()
                .pose()
        };
        let (time, head) = (scene.time(), of("Hero", "Head"));
        let to_passer_by = (of("PasserBy", "Head").position - head.position).normalize();
        if time > 0.5 {
            assert_near(head.rotation * Vec3::Z, to_passer_by, 0.01);
        }
        let grip = of("Hero", "RightHand").position.distance(at(&scene, "Handle"));
        match time {
            1.45..3.0 => assert!(grip < 1e-3, "{grip} m off the handle at {time} s"),
            ..1.0 | 3.45..4.0 => assert!(grip > 0.15, "{grip} m from the handle at {time} s"),
            _ => {}
        }
        let [left, right] = ["LeftFoot", "RightFoot"].map(|foot| of("Hero", foot).position.y);
        match time {
            4.25..4.35 => assert!(left.min(right) > 0.4, "the feet stay down"),
            ..4.0 | 5.0.. => assert!((left - right - 0.1).abs() < 0.01, "no foot on the step"),
            _ => {}
        }
    }
    assert!(at(&scene, "Handle").z < 0.25, "the door is shut");
    assert!(scene.warnings().is_empty() && scene.script_errors().is_empty());
}
