//! A walker on slopes, steps, edges and platforms.

use ik_core::{BodyId, FootEventKind, NoPhysics, Transform, Walker};

use crate::support::*;

fn bug() -> Puppet {
    creature(6, SPRAWLED, Walker::new())
}

#[test]
fn a_foot_takes_the_ray_then_the_sphere_and_else_is_held_up_and_keeps_looking() {
    // The left feet are at x = 0.85. The ground's edge draws back, and returns.
    let edge = |time: f32| [2.0, 0.6, 0.1, 2.0][time as usize / 4];
    let ground = |time: f32| HeightField(move |at: Vec3| (at.x < edge(time)).then_some(0.0));
    let walk = walk(&mut bug(), (15.9, 30.0), ahead_at(0.0), ground);
    let foot = |seconds: usize| walk[seconds * 30 - 4].feet[2];
    assert_near(foot(4), Vec3::X * 0.85, 1e-4);
    assert!(foot(8).x < 0.6 && foot(8).x > 0.25 && foot(8).y.abs() < 1e-4, "{}", foot(8));
    assert!(
        foot(12).y >= 0.15 * length_of(SPRAWLED) && (foot(12).x - 0.85).abs() < 1e-3,
        "{}",
        foot(12)
    );
    assert_near(foot(16), Vec3::X * 0.85, 1e-4);
    assert!(walk.iter().all(|sample| sample.feet[3].distance(Vec3::X * -0.85) < 1e-4));
}

#[test]
fn the_body_rides_its_height_above_a_slope_and_tilts_with_it() {
    for (toward, follows) in [(Vec3::Z, true), (Vec3::X, true), (Vec3::Z, false)] {
        let slope = || Slope::rising(toward, 20.0);
        let root = |time: f32| {
            Transform::at(
                Vec3::Z * time
                    + Vec3::Y * if follows { slope().height_under(Vec3::Z * time) } else { 0.0 },
            )
        };
        let walk = walk(
            &mut creature(6, SPRAWLED, Walker::new().body_height(0.6).sway(0.0)),
            (5.0, 60.0),
            root,
            |_| slope(),
        );
        for sample in walk[..1].iter().chain(&walk[60..]) {
            let body = Vec3::from(sample.body.translation);
            // A root that stays level leaves the climb to the smoothing, which trails by speed / 10.
            assert_close(
                body.y - slope().height_under(body),
                0.6,
                if follows { 0.005 } else { 0.04 },
            );
            assert!(degrees_between(sample.body.y_axis.into(), slope().0) < 0.5);
        }
        assert!(worst_slide(&walk, |_| Affine3A::IDENTITY) < 1e-3);
    }
}

#[test]
fn feet_clear_the_edges_of_stairs_and_the_body_climbs_them_smoothly() {
    let stairs = |at: Vec3| ((at.z / 0.37).floor() * 0.15).clamp(0.0, 3.0);
    for ((legs, bones), (start, speed)) in [(6, SPRAWLED), (4, UPRIGHT)]
        .into_iter()
        .flat_map(|build| [(build, (-1.0, 0.7)), (build, (6.0, -0.7)), (build, (-1.0, 0.15))])
    {
        let root = |time: f32| Vec3::Z * (start + speed * time);
        let root = |time: f32| Transform::at(root(time).with_y(stairs(root(time))));
        let walk = walk(&mut creature(legs, bones, Walker::new()), (14.0, 120.0), root, |_| {
            HeightField(|at| Some(stairs(at)))
        });
        for pair in walk.windows(2) {
            // A foot may be put down within a centimetre of a riser.
            let depth = |foot: &Vec3| stairs(foot - Vec3::Z * 0.01) - foot.y;
            assert!(
                pair[1].feet.iter().all(|foot| depth(foot) < 1e-3),
                "{legs} legs, {speed} m/s, {} s: {:?}",
                pair[1].time,
                pair[1].feet
            );
            assert!(
                pair[0].body.translation.distance(pair[1].body.translation) < 0.035,
                "{legs} legs, {speed} m/s, {} s",
                pair[1].time
            );
        }
        assert!(worst_slide(&walk, |_| Affine3A::IDENTITY) < 1e-3);
    }
}

#[test]
fn over_a_sharp_crest_every_foot_keeps_finding_the_ground() {
    let roof = |at: Vec3| -0.5 * (at.z - 3.0).abs();
    for speed in [0.3, 0.9, 2.0] {
        let root = |time: f32| Transform::at(vec3(0.0, roof(Vec3::Z * speed * time), speed * time));
        let walk =
            walk(&mut creature(4, UPRIGHT, Walker::new()), (8.0 / speed, 60.0), root, |_| {
                HeightField(|at| Some(roof(at)))
            });
        for leg in 0..4 {
            let stands = |sample: &WalkFrame| sample.feet[leg].y - roof(sample.feet[leg]) < 0.081;
            let longest = walk.split(stands).map(<[_]>::len).max().unwrap();
            assert!(longest < 45, "leg {leg} at {speed} m/s is up for {longest} frames");
        }
    }
}

#[test]
fn on_a_platform_that_moves_turns_and_tilts_it_stands_and_walks_as_on_the_ground() {
    let platform = |time: f32| {
        let rotation = turn(Vec3::Y, time * 40.0) * turn(Vec3::X, 8.0 * time.sin());
        Transform::at(vec3(time * 2.0, time.sin(), 0.0)).with_rotation(rotation)
    };
    for speed in [0.0, 0.8] {
        let root = |time: f32| platform(time).stepped(&Transform::at(vec3(1.0, 0.0, speed * time)));
        let walk = walk(&mut bug(), (5.0, 60.0), root, |time| Platform(platform(time)));
        assert!(worst_slide(&walk, |time| platform(time).to_affine()) < 1e-3);
        let falls =
            walk.iter().flat_map(|sample| sample.events.iter().map(move |event| (sample, event)));
        let falls = Vec::from_iter(falls.filter(|(_, event)| event.kind == FootEventKind::Plant));
        assert_eq!(falls.is_empty(), speed == 0.0);
        for (sample, event) in falls {
            assert_near(event.position, sample.feet[event.leg], 1e-4);
            assert_along(event.normal, platform(sample.time).rotation * Vec3::Y);
            assert_eq!(event.body, Some(BodyId(7)));
        }
    }
}

#[test]
fn in_a_jump_the_feet_leave_the_ground_and_land_on_it() {
    for (legs, bones) in [(6, SPRAWLED), (4, UPRIGHT)] {
        let height = |time: f32| (6.0 * (time - 1.0) - 4.9 * (time - 1.0) * (time - 1.0)).max(0.0);
        let root = |time: f32| Transform::at(vec3(0.0, height(time), time * 2.0));
        let walk =
            walk(&mut creature(legs, bones, Walker::new()), (4.0, 60.0), root, |_| NoPhysics);
        assert!(walk[97].feet.iter().all(|foot| foot.y > 1.7), "{:?}", walk[97].feet);
        assert!(walk.iter().flat_map(|sample| &sample.feet).all(|foot| foot.y > -1e-3));
        assert_close(walk[240].body.translation.y, walk[0].body.translation.y, 0.05);
    }
}

#[test]
fn a_slanted_ray_meets_higher_ground_sooner() {
    let first_footfall = |slant: f32| {
        let mut bug = creature(
            6,
            SPRAWLED,
            Walker::new().ray_slant(slant).ray_height(1.0).stride(0.5).smoothing(1e-6),
        );
        let ground = |time: f32| ik_core::FlatGround::at(if time == 0.0 { 0.0 } else { 0.2 });
        let walk = walk(&mut bug, (2.0, 60.0), ahead_at(0.7), ground);
        let mut falls = walk
            .iter()
            .flat_map(|sample| sample.events.iter().map(|event| (sample.root.translation, *event)));
        let (root, fall) = falls.find(|(_, event)| event.kind == FootEventKind::Plant).unwrap();
        fall.position.z - root.z - walk[0].feet[fall.leg].z
    };
    assert_close(first_footfall(0.0) - first_footfall(45.0), 0.2, 0.02);
}
