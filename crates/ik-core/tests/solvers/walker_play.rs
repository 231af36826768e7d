//! A walker under a player's hands: quick turns, speed and roofs.

use ik_core::{FlatGround, Transform, Walker};

use crate::support::*;

fn flat(_: f32) -> FlatGround {
    FlatGround::at(0.0)
}

#[test]
fn legs_are_uncrossed_within_a_second_of_an_about_face() {
    for (legs, rate) in [(4, 180.0), (6, 540.0), (8, 540.0), (8, 1500.0), (8, 1e5f32)] {
        let root =
            |time: f32| Transform::IDENTITY.with_rotation(turn(Vec3::Y, (rate * time).min(180.0)));
        let time = (180.0 / rate + 1.0, 60.0);
        let walk = walk(&mut creature(legs, SPRAWLED, Walker::new()), time, root, flat);
        let feet = &walk.last().unwrap().feet;
        // The left feet are the even ones, from the front back. The body now faces -Z.
        let bearing = |leg: usize| f32::atan2(feet[leg].x * [-1.0, 1.0][leg % 2], -feet[leg].z);
        let is_in_order =
            |leg| bearing(leg) > 0.0 && (leg < 2 || bearing(leg) > bearing(leg - 2) + 0.1);
        assert!((0..legs).all(is_in_order), "{legs} legs at {rate}°/s: {feet:?}");
    }
}

#[test]
fn steady_speed_is_no_teleport() {
    // The root goes 0.1 m in a frame.
    let [usual, wary] = [1.0, 0.05].map(|limit| {
        let mut bug = creature(6, SPRAWLED, Walker::new().teleport_distance(limit));
        walk(&mut bug, (3.0, 30.0), |time| Transform::at(Vec3::Z * 0.5 * time * time), flat)
    });
    assert!(usual[80..].iter().any(|frame| !frame.events.is_empty()));
    assert!(usual.iter().zip(&wary).all(|(usual, wary)| usual.feet == wary.feet));
}

#[test]
fn a_roof_that_clears_the_body_changes_nothing() {
    let floor = || Blocks::floors(0.0, 0.0);
    let [open, roofed] = [9.0, 0.6].map(|roof| {
        let ground = |_| floor().with_slab(roof, roof + 0.02);
        walk(&mut creature(6, SPRAWLED, Walker::new()), (3.0, 60.0), ahead_at(0.5), ground)
    });
    for (open, roofed) in open.iter().zip(&roofed) {
        assert_same_transform(roofed.body, open.body, 1e-4);
        assert!(greatest_move(&open.feet, &roofed.feet) < 1e-4);
    }
}
