//! The mount's gait and jump, with a `Walker` that has only its legs set.
#![cfg(feature = "rapier")]

use glam::Vec3;
use ik_scene::Scene;

use crate::support::*;

fn mount(walker: &str, speed: f32, jump_time: f32) -> Scene {
    load(&format!(
        r#"(position: (0, -0.5, 0), components: [Collider(shape: Box(size: (99, 1, 99)))]),
        (name: "Mount", model: "builtin:mount", components: [
            Walker(legs: [(foot: "Foot0"), (foot: "Foot1"), (foot: "Foot2"), (foot: "Foot3")], {walker}),
            Mover(input: (velocity: (0, 0, {speed})), smoothing: 0.3),
            Tracks(list: [(path: "Mover.input.jump", keys: [
                (value: false), (time: {jump_time}, value: true), (time: {}, value: false)])])])"#,
        jump_time + 0.1
    ))
}

fn knee(scene: &Scene, leg: usize) -> f32 {
    let [hip, knee, foot] = ["Hip", "Knee", "Foot"].map(|bone| at(scene, &format!("{bone}{leg}")));
    (knee - hip).angle_between(foot - knee).to_degrees()
}

#[test]
fn its_spine_and_neck_move_with_the_gait_unless_flex_is_0() {
    for (speed, flex) in [(1.0, 1), (5.0, 1), (5.0, 0)] {
        let mut scene = mount(&format!("flex: {flex}"), speed, 99.0);
        play(&mut scene, 120);
        let frames = Vec::from_iter((0..120).map(|_| {
            scene.step();
            let body = pose(&scene, "Body").rotation.inverse();
            ["Spine1", "Head"].map(|bone| body * pose(&scene, bone).rotation * Vec3::Z)
        }));
        for bone in 0..2 {
            let swings = frames.iter().map(|now| now[bone].distance(frames[0][bone]).to_degrees());
            let swing = swings.fold(0.0, f32::max);
            let wanted = if flex == 0 { 0.0..0.01 } else { 1.0..30.0 };
            assert!(wanted.contains(&swing), "bone {bone} at {speed} m/s: {swing}°");
        }
    }
}

#[test]
fn a_jump_pushes_off_reaches_and_lands_with_no_pop() {
    for (speed, start) in
        [3.0, 6.0].into_iter().flat_map(|it| (120..150).step_by(5).map(move |at| (it, at)))
    {
        let mut scene = mount("", speed, start as f32 / 60.0);
        play(&mut scene, start - 1);
        // Each frame's pitch, the lead of a front and of a hind foot on its hip, and the body's height.
        let mut frames = Vec::new();
        for _ in 0..80 {
            let before = [0, 1, 2, 3].map(|leg| knee(&scene, leg));
            scene.step();
            for (leg, before) in before.into_iter().enumerate() {
                let turn = (knee(&scene, leg) - before).abs();
                assert!(turn < 30.0, "{turn}° at {speed} m/s in frame {}", scene.frame());
            }
            let body = pose(&scene, "Body").rotation;
            let reach = |leg| at(&scene, &format!("Foot{leg}")) - at(&scene, &format!("Hip{leg}"));
            let (lead, pitch) = (|leg| (body.inverse() * reach(leg)).z, (body * Vec3::Z).y);
            frames.push((pitch, lead(0), lead(2), (at(&scene, "Body") - at(&scene, "Mount")).y));
        }
        // The jump takes 54 frames.
        let (rising, falling) = (frames[14], frames[48]);
        let lowest = frames[54..].iter().map(|frame| frame.3).fold(f32::MAX, f32::min);
        assert!(rising.0 > 0.1 && rising.2 < -0.2, "{rising:?}");
        assert!(falling.0 < -0.1 && falling.1 > 0.15, "{falling:?}");
        assert!(lowest < falling.3 - 0.05, "{lowest} after {falling:?}");
    }
}
