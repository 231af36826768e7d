//! A mover's body, checked against the geometry and the formulas of a fall.

use ik_core::glam::{Quat, Vec3};
use ik_core::{Caster, Mover, MoverStatus, Transform};
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{Motor, RapierGround, physics_handles};

const RATES: [f32; 3] = [30.0, 60.0, 144.0];

struct Fixture {
    physics: PhysicsWorld,
    mover: Mover,
    motor: Motor,
    caster: Caster,
    root: Transform,
    fps: f32,
}

impl Fixture {
    /// A floor at height 0.
    fn new(fps: f32) -> Self {
        let (physics, mover, motor, caster) = Default::default();
        let mut fixture = Self { physics, mover, motor, caster, root: Transform::IDENTITY, fps };
        fixture.physics.integration_parameters.dt = fps.recip();
        fixture.block(Vec3::new(-100.0, -1.0, -100.0), Vec3::new(100.0, 0.0, 100.0));
        fixture
    }

    fn block(&mut self, min: Vec3, max: Vec3) -> RigidBodyHandle {
        let (half, body) =
            ((max - min) / 2.0, RigidBodyBuilder::fixed().translation((min + max) / 2.0));
        self.physics.insert(body, ColliderBuilder::cuboid(half.x, half.y, half.z)).0
    }

    fn ledge(&mut self, z: f32, height: f32) {
        self.block(Vec3::new(-20.0, 0.0, z), Vec3::new(20.0, height, 40.0));
    }

    /// It rises along +Z from z = 2.
    fn ramp(&mut self, degrees: f32) {
        let tilt = Quat::from_rotation_x(-degrees.to_radians());
        let pose = Pose::from_parts(Vec3::Z * 2.0 + tilt * Vec3::NEG_Y, tilt);
        self.physics
            .insert(RigidBodyBuilder::fixed().pose(pose), ColliderBuilder::cuboid(20.0, 1.0, 20.0));
    }

    /// Runs the motor, and returns its position and status after each frame.
    fn play(&mut self, seconds: f32, velocity: Vec3) -> Vec<(Vec3, MoverStatus)> {
        self.mover.input.velocity = velocity;
        let frames = (seconds * self.fps).round() as u32;
        let frame = |_| {
            self.physics.step();
            let (ground, input) = (RapierGround::new(&self.physics), self.mover.take_input());
            let Self { motor, caster, mover, root, fps, .. } = self;
            let status = motor.step(&ground, caster, mover, &input, root, fps.recip()).unwrap();
            (root.translation, status)
        };
        (0..frames).map(frame).collect()
    }

    #[track_caller]
    fn assert_at(&self, want: impl Into<Vec3>, within: f32) {
        let (got, want) = (self.root.translation, want.into());
        let Self { fps, mover: Mover { radius, .. }, .. } = self;
        assert!(got.distance(want) <= within, "got {got}, want {want}; {fps} fps, radius {radius}");
    }

    #[track_caller]
    fn plays_on_the_ground(&mut self, seconds: f32, velocity: Vec3) {
        let aloft = self.play(seconds, velocity).into_iter().find(|(_, it)| !it.grounded);
        assert_eq!(aloft, None, "{} fps, radius {}", self.fps, self.mover.radius);
    }
}

/// A person and a mount, at each frame rate.
fn fixtures() -> impl Iterator<Item = Fixture> {
    let sized = |fps| {
        [0.3, 0.9].map(|radius| Fixture { mover: Mover::new().radius(radius), ..Fixture::new(fps) })
    };
    RATES.into_iter().flat_map(sized)
}

#[test]
fn raw_input_answers_in_the_same_frame_and_rest_is_exact() {
    for mut fixture in fixtures() {
        let wish = Vec3::new(3.0, 0.0, -1.0);
        for (_, status) in fixture.play(2.0, wish) {
            assert!(status.grounded && status.velocity.distance(wish) < 0.01, "{status:?}");
        }
        fixture.assert_at(wish * 2.0, 1e-3);
        assert!((fixture.root.rotation * Vec3::Z).distance(wish.normalize()) < 1e-4);
        let before = fixture.root;
        fixture.play(1.0, Vec3::ZERO);
        assert_eq!(fixture.root, before);
    }
}

#[test]
fn smoothing_is_an_exponential_lag_at_any_frame_rate() {
    for mut fixture in fixtures() {
        fixture.mover.smoothing = 0.5;
        fixture.play(1.0, Vec3::X * 2.0);
        fixture.assert_at([2.0 * (1.0 - 0.5 * (1.0 - (-2.0_f32).exp())), 0.0, 0.0], 1e-3);
    }
}

#[test]
fn it_turns_to_its_facing_at_its_turn_speed() {
    let mut fixture = Fixture::new(60.0);
    (fixture.mover.input.facing, fixture.mover.turn_speed) = (Vec3::NEG_X, 90.0);
    fixture.play(0.5, Vec3::X);
    assert!(
        (fixture.root.rotation * Vec3::Z).distance(Vec3::new(-1.0, 0.0, 1.0).normalize()) < 1e-4
    );
}

#[test]
fn a_jump_rises_its_height_and_lands_once() {
    for mut fixture in fixtures() {
        fixture.mover.input.jump = true;
        let mut frames = fixture.play(0.5, Vec3::ZERO);
        fixture.mover.input.jump = true;
        frames.extend(fixture.play(1.0, Vec3::ZERO));
        let top = frames.iter().map(|(at, _)| at.y).fold(0.0, f32::max);
        assert!((top - 1.0).abs() < 3e-3, "{top}");
        let when = |is: fn(&MoverStatus) -> bool| {
            Vec::from_iter((0..frames.len()).filter(|&at| is(&frames[at].1)))
        };
        assert_eq!(when(|it| it.jumped), [0], "there is no jump in the air");
        assert_eq!(when(|it| it.landed), [(2.0 * (2.0_f32 / 9.81).sqrt() * fixture.fps) as usize]);
        fixture.assert_at(Vec3::ZERO, 1e-3);
    }
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut fixture = Fixture::new(60.0);
    fixture.block(Vec3::new(-5.0, 2.1, -5.0), Vec3::new(5.0, 3.0, 5.0));
    fixture.mover.input.jump = true;
    let frames = fixture.play(0.45, Vec3::ZERO);
    assert!(frames.iter().all(|(at, _)| at.y < 0.3) && frames.iter().any(|(_, it)| it.landed));
}

#[test]
fn slopes_are_walked_up_and_down_at_the_desired_speed_and_stood_on() {
    for degrees in [10.0_f32, 30.0, 44.0] {
        for mut fixture in fixtures() {
            fixture.ramp(degrees);
            fixture.plays_on_the_ground(3.0, Vec3::Z * 2.0);
            let ((sin, cos), z) = (degrees.to_radians().sin_cos(), fixture.root.translation.z);
            fixture.assert_at(
                [0.0, (z - 2.0) * sin / cos + fixture.mover.radius * (1.0 / cos - 1.0), z],
                0.03,
            );
            assert!((z - 6.0).abs() < 0.1, "{z} on {degrees} degrees at {} fps", fixture.fps);
            let before = fixture.root.translation;
            fixture.play(1.0, Vec3::ZERO);
            fixture.assert_at(before, 1e-4);
            fixture.plays_on_the_ground(1.0, Vec3::NEG_Z * z);
            fixture.assert_at(Vec3::ZERO, 0.02);
        }
    }
}

#[test]
fn a_slope_is_climbed_only_until_the_head_meets_a_roof() {
    for mut fixture in fixtures() {
        fixture.ramp(20.0);
        fixture.block(Vec3::new(-9.0, 2.5, -9.0), Vec3::new(9.0, 3.0, 9.0));
        fixture.plays_on_the_ground(4.0, Vec3::Z * 2.0);
        let head = fixture.root.translation.y + 1.8;
        assert!((2.4..2.5).contains(&head), "{head}");
    }
}

#[test]
fn a_cliff_is_neither_walked_nor_jumped_up() {
    for mut fixture in fixtures() {
        fixture.ramp(55.0);
        fixture.plays_on_the_ground(2.0, Vec3::Z * 3.0);
        assert!(fixture.root.translation.y < 0.05, "{}", fixture.root.translation);
        for _ in 0..40 {
            fixture.mover.input.jump = true;
            assert!(fixture.play(0.1, Vec3::Z * 3.0).iter().all(|(at, _)| at.y < 1.1));
        }
    }
}

#[test]
fn a_ledge_is_a_step_up_to_the_step_height_and_then_a_wall() {
    for speed in [0.5, 2.0, 6.0] {
        for (height, is_step) in [(0.1, true), (0.34, true), (0.45, false), (3.0, false)] {
            for mut fixture in fixtures() {
                fixture.ledge(1.5, height);
                fixture.plays_on_the_ground(3.0 / speed, Vec3::Z * speed);
                let Vec3 { y, z, .. } = fixture.root.translation;
                let is_right = if is_step {
                    (y - height).abs() < 1e-3 && z > 2.7
                } else {
                    y < 0.02 && z < 1.25
                };
                assert!(
                    is_right,
                    "{height} m at {speed} m/s, {} fps, radius {}: {y}, {z}",
                    fixture.fps, fixture.mover.radius
                );
            }
        }
    }
}

#[test]
fn stairs_are_climbed_and_come_down_without_leaving_the_ground() {
    for mut fixture in fixtures() {
        (0..10).for_each(|step| fixture.ledge(1.5 + 0.3 * step as f32, 0.18 * (step + 1) as f32));
        fixture.plays_on_the_ground(3.0, Vec3::new(0.5, 0.0, 2.0));
        fixture.assert_at([1.5, 1.8, 6.0], 0.3);
        fixture.plays_on_the_ground(2.0, Vec3::NEG_Z * 4.0);
        assert!(fixture.root.translation.y.abs() < 1e-3);
    }
}

#[test]
fn it_slides_along_a_wall_and_falls_off_a_roof() {
    for mut fixture in fixtures() {
        fixture.ledge(1.0, 3.0);
        fixture.plays_on_the_ground(2.0, Vec3::new(2.0, 0.0, 2.0));
        fixture.assert_at([4.0, 0.0, 1.0 - fixture.mover.radius], 0.06);
        fixture.root.translation = Vec3::new(0.0, 3.0, 2.0);
        let landings = fixture.play(2.0, Vec3::NEG_Z * 2.0).into_iter().filter(|(_, it)| it.landed);
        assert_eq!(landings.count(), 1);
        assert!(fixture.root.translation.y.abs() < 1e-3);
    }
}

#[test]
fn it_rides_a_platform_that_rises_travels_and_turns_and_lands_on_it_again() {
    for (mut fixture, lift) in fixtures().zip([1.5, -1.5].into_iter().cycle()) {
        let deck = fixture.block(Vec3::new(-3.0, 9.0, -3.0), Vec3::new(3.0, 10.0, 3.0));
        fixture.root.translation = Vec3::new(2.0, 10.0, 0.0);
        fixture.play(0.1, Vec3::ZERO);
        let body = &mut fixture.physics.bodies[deck];
        body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
        body.set_linvel(Vec3::new(2.0, lift, 0.0), true);
        body.set_angvel(Vec3::Y * 0.5, true);
        fixture.plays_on_the_ground(2.0, Vec3::ZERO);
        let turn = Quat::from_rotation_y(1.0);
        fixture.assert_at(Vec3::new(4.0, 10.0 + 2.0 * lift, 0.0) + turn * Vec3::X * 2.0, 5e-3);
        assert!(fixture.root.rotation.angle_between(turn) < 5e-3);

        fixture.physics.bodies[deck].set_angvel(Vec3::ZERO, true);
        let before = fixture.root.translation;
        fixture.mover.input.jump = true;
        fixture.play(2.0, Vec3::ZERO);
        fixture.assert_at(before + Vec3::new(4.0, 2.0 * lift, 0.0), 0.01);
    }
}

#[test]
fn a_moving_wall_pushes_it() {
    let mut fixture = Fixture::new(60.0);
    let wall = fixture.block(Vec3::new(-3.0, 0.0, -2.0), Vec3::new(3.0, 3.0, -1.0));
    fixture.physics.bodies[wall].set_body_type(RigidBodyType::KinematicVelocityBased, true);
    fixture.physics.bodies[wall].set_linvel(Vec3::Z, true);
    fixture.play(3.0, Vec3::ZERO);
    fixture.assert_at([0.0, 0.0, 2.3], 0.03);
}

#[test]
fn its_own_colliders_and_sensors_are_not_in_its_way() {
    let mut fixture = Fixture::new(60.0);
    fixture.caster.own =
        physics_handles([fixture.block(Vec3::new(-1.0, 0.0, 1.0), Vec3::splat(2.0))], []);
    fixture.physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::ball(2.0).sensor(true));
    fixture.play(2.0, Vec3::Z * 2.0);
    fixture.assert_at(Vec3::Z * 4.0, 1e-3);
}

#[test]
fn bad_numbers_are_refused_or_ignored() {
    let mut fixture = Fixture::new(60.0);
    fixture.mover.input.facing = Vec3::INFINITY;
    fixture.play(0.5, Vec3::NAN);
    fixture.assert_at(Vec3::ZERO, 1e-4);
    assert_eq!(fixture.root.rotation, Quat::IDENTITY);
    let (ground, mover) = (RapierGround::new(&fixture.physics), Mover::new().radius(f32::NAN));
    let refused =
        fixture.motor.step(&ground, &fixture.caster, &mover, &mover.input, &mut fixture.root, 0.1);
    assert_eq!(refused.unwrap_err().to_string(), "`radius` must be from 0.01 to 100");
}

#[test]
fn a_platform_that_is_no_longer_ground_does_not_take_it_along() {
    let switches: [fn(&mut Collider); 2] = [|it| it.set_enabled(false), |it| it.set_sensor(true)];
    for switch_off in switches {
        let mut fixture = Fixture::new(60.0);
        let deck = ColliderBuilder::cuboid(2.0, 0.5, 2.0).translation(Vec3::Y * 2.5);
        let deck = fixture.physics.insert_collider(deck, None);
        fixture.root.translation = Vec3::Y * 3.0;
        fixture.plays_on_the_ground(0.1, Vec3::ZERO);
        switch_off(&mut fixture.physics.colliders[deck]);
        fixture.physics.colliders[deck].set_translation(Vec3::new(50.0, 2.5, 0.0));
        fixture.play(2.0, Vec3::ZERO);
        fixture.assert_at(Vec3::ZERO, 1e-3);
    }
}
