//! Blend spaces: their weights, their shared phase and their root motion.

use fastrand::Rng;
use ik_core::glam::{Quat, Vec2, Vec3};
use ik_core::{AnimationLayer, AnimationPlayer, BlendSpace, LayerBlend, RootMotion};

use crate::{Actor, assert_near, degrees_between, keyed_turns, lone_node, translation_track};

fn space_of(places: &[Vec2]) -> BlendSpace {
    places.iter().fold(BlendSpace::new(), |space, place| space.with("", place.x, place.y))
}

/// A weight for every point.
fn weights_at(space: &BlendSpace, at: Vec2) -> Vec<f32> {
    let mut weights = vec![0.0; space.points.len()];
    space.clone().x(at.x).y(at.y).weights().for_each(|(point, weight)| weights[point] += weight);
    weights
}

#[test]
fn weights_give_back_any_position_among_the_points_and_change_smoothly() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        // Grids have ties, which the seeds with no jitter keep.
        let (jitter, units) = ([0.0, 0.3][seed as usize % 2], Vec2::new(90.0, 0.5));
        let mut place = |index: u8| {
            let cell = Vec2::new(f32::from(index % 4), f32::from(index / 4));
            (cell + Vec2::new(rng.f32(), rng.f32()) * jitter) * units
        };
        let places = Vec::from_iter((0..12).map(&mut place));
        let space = space_of(&places);
        for (index, &place) in places.iter().enumerate() {
            assert!(weights_at(&space, place)[index] > 0.9999, "seed {seed}, point {index}");
        }
        let [from, to] =
            [(); 2].map(|()| Vec2::new(0.3 + 2.7 * rng.f32(), 0.3 + 1.7 * rng.f32()) * units);
        let mut last = weights_at(&space, from);
        for step in 0..=400 {
            let at = from.lerp(to, step as f32 / 400.0);
            let weights = weights_at(&space, at);
            let mean: Vec2 =
                places.iter().zip(&weights).map(|(place, weight)| place * weight).sum();
            assert!(((mean - at) / units).length() < 1e-4, "seed {seed}: {mean} for {at}");
            assert!(
                weights.iter().zip(&last).all(|(now, last)| (now - last).abs() < 0.05),
                "seed {seed}"
            );
            last = weights;
        }
    }
}

#[test]
fn a_line_blends_neighbours_and_a_position_outside_takes_the_nearest_place() {
    let line = space_of(&[4.0, 0.0, 1.0].map(|x| Vec2::X * x));
    for (x, expected) in [
        (0.5, [0.0, 0.5, 0.5]),
        (1.75, [0.25, 0.0, 0.75]),
        (9.0, [1.0, 0.0, 0.0]),
        (f32::NAN, [0.0, 1.0, 0.0]),
    ] {
        assert_eq!(weights_at(&line, Vec2::new(x, 7.0)), expected, "at {x}");
    }
    let triangle = space_of(&[Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(weights_at(&triangle, Vec2::ONE), [0.0, 0.5, 0.5]);
    assert_eq!(weights_at(&space_of(&[Vec2::ONE]), Vec2::ZERO), [1.0]);
    assert_eq!(space_of(&[Vec2::NAN]).weights().count(), 0);
}

#[test]
fn clips_share_a_phase_whose_period_is_their_mean_and_their_travel_adds_up() {
    let (short, long) = (
        [translation_track(0, Vec3::ZERO, Vec3::X, 1.0)],
        [translation_track(0, Vec3::ZERO, Vec3::Z, 3.0)],
    );
    let space =
        BlendSpace::new().name("Mix").with("Short", 0.0, 0.0).with("Long", 1.0, 0.0).x(0.25);
    let player = AnimationPlayer::new().clip("Mix").spaces([space]);
    let mut actor = Actor::new(lone_node(), &[("Short", &short), ("Long", &long)], player);
    let mut travel = Vec3::ZERO;
    for frame in 1..=50 {
        travel += actor.player.travel(&actor.model, 0.07).translation;
        assert!(actor.step(0.07));
        let cycles = frame as f32 * 0.07 / 1.5;
        assert_near(actor.at(0), Vec3::new(0.75, 0.0, 0.25) * cycles.fract(), 1e-5);
        assert_near(travel, Vec3::new(0.75, 0.0, 0.25) * cycles, 1e-4);
    }
    actor.player.root_motion = RootMotion::Strip;
    actor.step(0.07);
    assert_near(actor.at(0), Vec3::ZERO, 1e-6);
    actor.player.spaces[0].points[1].clip = "Lnog".into();
    assert!(!actor.step(0.07));
}

#[test]
fn an_aim_offset_adds_its_difference_from_the_pose_at_its_origin() {
    let [base, left, ahead, right] =
        [30.0, 70.0, 10.0, -50.0].map(|it| [keyed_turns(0, Vec3::Y, [0.0; 2], &[it])]);
    let clips = [("Base", &base[..]), ("Left", &left), ("Ahead", &ahead), ("Right", &right)];
    let aim = BlendSpace::new()
        .name("Aim")
        .with("Left", 60.0, 0.0)
        .with("Ahead", 0.0, 0.0)
        .with("Right", -60.0, 0.0);
    let layer = AnimationLayer::new().clip("Aim").blend(LayerBlend::Additive);
    let mut actor = Actor::new(
        lone_node(),
        &clips,
        AnimationPlayer::new().clip("Base").layers([layer]).spaces([aim]),
    );
    for degrees in [-45.0, 0.0, 20.0, 60.0] {
        actor.player.spaces[0].x = degrees;
        assert!(actor.step(0.1));
        assert!(
            degrees_between(
                actor.rotation(0),
                Quat::from_rotation_y((30.0 + degrees).to_radians())
            ) < 0.01
        );
    }
}
