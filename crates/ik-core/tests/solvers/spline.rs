//! `SplineIk`.

use fastrand::Rng;
use ik_core::{EntityId, Skeleton, SplineIk, Transform};

use crate::support::*;

fn on_curve(rig: &Skeleton, settings: SplineIk, points: &[Vec3]) -> Puppet {
    let settings =
        (0..points.len() as u64).fold(settings.root("B0"), |all, id| all.point(EntityId(id)));
    let mut chain = Puppet::new(rig, &format!("B{}", rig.nodes().len() - 2), settings);
    set_points(&mut chain, points);
    chain
}

fn set_points(chain: &mut Puppet, points: &[Vec3]) {
    let placements = chain.character.outside_places_mut().iter_mut();
    placements.zip(points).for_each(|(placement, &point)| *placement = Transform::at(point).into());
}

#[test]
fn joints_lie_on_the_circle_that_the_points_mark() {
    let points =
        Vec::from_iter((1..=12).map(|step| turn(Vec3::Z, step as f32 * 15.0) * Vec3::X - Vec3::X));
    let chain = on_curve(&straight_chain(20, Vec3::Y * 0.15), SplineIk::new(), &points).solved();
    for (index, joint) in chain.joints().into_iter().enumerate() {
        let angle = 2.0 * 0.075f32.asin().to_degrees() * index as f32;
        assert_near(joint, turn(Vec3::Z, angle) * Vec3::X - Vec3::X, 4e-3);
        assert_along(chain.axis(&format!("B{index}"), Vec3::Z), Vec3::Z);
    }
}

#[test]
fn a_long_chain_runs_straight_on_and_a_moved_root_starts_at_the_first_point() {
    let points = [vec3(1.0, 1.0, 0.0), vec3(1.5, 1.0, 0.0)];
    let chain =
        on_curve(&straight_chain(4, Vec3::Y * 0.4), SplineIk::new().move_root(true), &points)
            .solved();
    let wanted = Vec::from_iter((0..5).map(|joint| points[0] + Vec3::X * 0.4 * joint as f32));
    assert!(greatest_move(&chain.joints(), &wanted) < 1e-5, "{:?}", chain.joints());
}

#[test]
fn any_curve_keeps_the_lengths_and_twist_moves_no_joint() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..200 {
        let (rig, placement) = (random_chain(&mut rng, 10), random_placement(&mut rng));
        let mut points = Vec::from_iter(
            (0..rng.usize(1..6)).map(|_| placement.translation + rng.vector(-1.5, 1.5)),
        );
        points.push([points[0], points[points.len() - 1], placement.translation][rng.usize(..3)]);
        let solved = |twist| {
            on_curve(&rig, SplineIk::new().twist(twist), &points).placed(placement).solved()
        };
        let (plain, twisted) = (solved(0.0), solved(rng.between(-900.0, 900.0)));
        assert_eq!(plain.status(), ik_core::Status::Solved);
        twisted.assert_lengths_hold();
        assert!(greatest_move(&plain.joints(), &twisted.joints()) < 1e-4);
    }
}

#[test]
fn the_last_points_roll_is_spread_evenly_through_whole_turns() {
    let settings = SplineIk::new().twist(40.0).match_end_roll(true);
    let mut chain = on_curve(&straight_chain(4, Vec3::Y), settings, &[Vec3::Y * 4.0]);
    for degrees in (0..=600).step_by(20).map(|degrees| degrees as f32) {
        chain = chain
            .with_prop(Transform::at(Vec3::Y * 4.0).with_rotation(turn(Vec3::Y, degrees)))
            .solved();
        for joint in 0..=4 {
            assert_turned_like(
                chain.rotation(&format!("B{joint}")),
                turn(Vec3::Y, (degrees + 40.0) * joint as f32 / 4.0),
            );
        }
    }
}

#[test]
fn no_bone_flips_as_the_curve_swings_right_round() {
    // It passes within half a degree of straight down, the opposite of the animated chain.
    let points = |frame: usize| {
        [vec3(0.0, 0.6, 0.004), vec3(0.2, 1.2, 0.0)]
            .map(|point| turn(Vec3::Z, frame as f32) * point)
    };
    let mut chain =
        on_curve(&straight_chain(8, Vec3::Y * 0.15), SplineIk::new(), &points(0)).solved();
    for frame in 1..720 {
        let before = chain.clone();
        set_points(&mut chain, &points(frame));
        chain.step();
        for bone in ["B0", "B4", "B8"] {
            let turned = degrees_apart(before.rotation(bone), chain.rotation(bone));
            assert!(turned < 8.0, "{bone} in frame {frame}: {turned}°");
        }
    }
}
