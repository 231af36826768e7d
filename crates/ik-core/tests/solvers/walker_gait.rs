//! When and how a walker's feet step, on level ground.

use std::collections::BTreeSet;

use ik_core::{Character, FootEventKind, NoPhysics, SetupError, Transform, Walker};

use crate::support::*;

const BODY_PLANS: [(usize, &[Vec3]); 4] = [(6, SPRAWLED), (8, JOINTED), (4, UPRIGHT), (2, UPRIGHT)];

fn on_the_flat(
    walker: &mut Puppet,
    seconds: f32,
    root: impl Fn(f32) -> Transform,
) -> Vec<WalkFrame> {
    walk(walker, (seconds, 60.0), root, |_| NoPhysics)
}

/// The sets of feet that are off the ground together.
fn lifted(walk: &[WalkFrame]) -> BTreeSet<Vec<usize>> {
    let floor = walk.iter().map(|sample| sample.feet[0].y).fold(f32::MAX, f32::min);
    let up = |sample: &WalkFrame| {
        Vec::from_iter((0..sample.feet.len()).filter(|&leg| sample.feet[leg].y > floor + 1e-3))
    };
    walk.iter().map(up).filter(|feet| !feet.is_empty()).collect()
}

fn is_one_at_a_time(walk: &[WalkFrame]) -> bool {
    lifted(walk) == (0..walk[0].feet.len()).map(|leg| vec![leg]).collect()
}

#[test]
fn planted_feet_do_not_slide_at_any_speed_or_frame_rate() {
    for ((legs, bones), fps) in
        BODY_PLANS.into_iter().flat_map(|build| [(build, 30.0), (build, 144.0)])
    {
        for speed in [0.15, 0.5, 1.5, 3.0] {
            // It swerves, turns, and comes to a halt.
            let root = |time: f32| {
                let time = time.min(4.0);
                Transform::at(vec3(0.4 * (time * 1.3).sin(), 0.0, time) * speed)
                    .with_rotation(turn(Vec3::Y, time * speed * 20.0))
            };
            let walk =
                walk(&mut creature(legs, bones, Walker::new()), (5.0, fps), root, |_| NoPhysics);
            let slide = worst_slide(&walk, |_| Affine3A::IDENTITY);
            assert!(slide < 1e-3, "{legs} legs at {speed} m/s and {fps} fps: {slide}");
            assert!(walk.iter().any(|sample| !sample.events.is_empty()));
        }
    }
}

#[test]
fn slowly_one_foot_steps_at_a_time_and_fast_whole_groups_do() {
    let groups: [&[&[usize]]; 4] = [
        &[&[0, 3, 4], &[1, 2, 5]],
        &[&[0, 3, 4, 7], &[1, 2, 5, 6]],
        &[&[0, 3], &[1, 2]],
        &[&[0], &[1]],
    ];
    for ((legs, bones), groups) in BODY_PLANS.into_iter().zip(groups) {
        let at = |lengths: f32| {
            on_the_flat(
                &mut creature(legs, bones, Walker::new()),
                10.0,
                ahead_at(lengths * length_of(bones)),
            )
        };
        assert!(is_one_at_a_time(&at(0.19)), "{legs} legs: {:?}", lifted(&at(0.19)));
        assert_eq!(lifted(&at(1.1)), groups.iter().map(|group| group.to_vec()).collect());
    }
}

#[test]
fn between_the_two_speeds_it_keeps_the_gait_that_it_has() {
    let speed = 0.33 * length_of(SPRAWLED);
    for (first, stays_slow) in [(0.2, true), (2.0, false)] {
        let root = |time: f32| {
            Transform::at(Vec3::Z * (first * time.min(2.0) + speed * (time - 2.0).max(0.0)))
        };
        let walk = on_the_flat(&mut creature(6, SPRAWLED, Walker::new()), 12.0, root);
        assert_eq!(is_one_at_a_time(&walk[300..]), stays_slow);
    }
}

#[test]
fn at_five_times_the_speed_no_foot_trails() {
    for (legs, bones) in BODY_PLANS {
        let length = length_of(bones);
        let walk =
            on_the_flat(&mut creature(legs, bones, Walker::new()), 4.0, ahead_at(7.5 * length));
        assert!(worst_slide(&walk, |_| Affine3A::IDENTITY) < 1e-3);
        for leg in 0..legs {
            let leads = Vec::from_iter(
                walk[60..]
                    .iter()
                    .map(|at| at.feet[leg].z - at.root.translation.z - walk[0].feet[leg].z),
            );
            assert!(leads.iter().all(|lead| lead.abs() < 0.55 * length), "{legs} legs: {leads:?}");
            assert!(
                (leads.iter().sum::<f32>() / leads.len() as f32).abs() < 0.12 * length,
                "{legs} legs: {leads:?}"
            );
        }
    }
}

#[test]
fn at_rest_the_feet_go_back_one_by_one_and_keep_still() {
    for (legs, bones) in BODY_PLANS {
        let root = |time: f32| {
            Transform::at(Vec3::Z * time.min(1.37))
                .with_rotation(turn(Vec3::Y, time.min(1.37) * 30.0))
        };
        let walk = on_the_flat(&mut creature(legs, bones, Walker::new()), 8.0, root);
        let last = &walk[walk.len() - 1];
        for (&foot, &neutral) in last.feet.iter().zip(&walk[0].feet) {
            assert_near(foot, last.root.to_affine().transform_point3(neutral), 0.01);
        }
        assert!(lifted(&walk[120..]).iter().all(|feet| feet.len() == 1));
        assert!(greatest_move(&walk[walk.len() - 60].feet, &last.feet) < 5e-5);
    }
}

#[test]
fn a_step_has_the_length_the_height_and_the_time_that_are_set() {
    let mut bug =
        creature(6, SPRAWLED, Walker::new().stride(0.4).step_height(0.1).swing_time(0.25));
    bug.settings::<Walker>().legs[1].step_height = Some(0.3);
    let walk = on_the_flat(&mut bug, 10.0, ahead_at(0.6));
    for (leg, height) in [(0, 0.1), (1, 0.3)] {
        assert_close(
            walk.iter().map(|sample| sample.feet[leg].y).fold(0.0, f32::max),
            height,
            height * 0.02,
        );
        let events = walk[120..]
            .iter()
            .flat_map(|sample| sample.events.iter().map(|event| (sample.time, *event)));
        let events = Vec::from_iter(events.filter(|(_, event)| event.leg == leg));
        assert!(events.len() > 10);
        for pair in events.windows(2).filter(|pair| pair[0].1.kind == FootEventKind::Lift) {
            assert_close(pair[1].0 - pair[0].0, 0.25, 0.02);
            assert_close(pair[1].1.position.distance(pair[0].1.position), 0.4, 0.02);
        }
    }
    // It eases at both ends: no foot's speed changes by much from one frame to the next.
    let jolt = |at: &[WalkFrame]| (at[0].feet[0] - 2.0 * at[1].feet[0] + at[2].feet[0]).length();
    assert!(walk.windows(3).all(|at| jolt(at) < 0.02));
}

#[test]
fn a_teleport_puts_every_foot_in_its_place() {
    let root = |time: f32| Transform::at(Vec3::Z * if time < 1.0 { time } else { 50.0 });
    let walk = on_the_flat(&mut creature(6, SPRAWLED, Walker::new()), 1.5, root);
    let moved = Vec::from_iter(walk[0].feet.iter().map(|foot| foot + Vec3::Z * 50.0));
    assert!(
        walk[60..]
            .iter()
            .all(|sample| greatest_move(&sample.feet, &moved) < 1e-4 && sample.events.is_empty())
    );
}

#[test]
fn legs_must_be_two_or_more_and_apart() {
    let rig = creature(4, SPRAWLED, Walker::new()).skeleton;
    let refusal = |feet: &[&str]| {
        let walker = feet.iter().fold(Walker::new(), |walker, &foot| walker.leg(foot));
        Character::builder(&rig).add("Root", walker).unwrap_err()
    };
    assert!(refusal(&["Foot0"]).to_string().starts_with("legs must list at least two"));
    for feet in [["Foot0", "Foot0"], ["Foot0", "Knee1_0"]] {
        assert!(matches!(refusal(&feet), SetupError::NotOnALeg { .. }));
    }
}
