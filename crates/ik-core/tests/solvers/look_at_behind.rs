//! A `LookAt` with no `turn_speed`, whose target passes behind.

use fastrand::Rng;
use ik_core::{LookAt, NoPhysics, Record, Simd, Solver, Transform};

use crate::support::*;

/// In degrees per second.
const SWING_SPEED: f32 = 420.0;

fn toward(yaw: f32, pitch: f32) -> Vec3 {
    turn(Vec3::Y, yaw) * turn(Vec3::X, -pitch) * Vec3::Z * 3.0
}

fn looking(look: LookAt) -> Puppet {
    Puppet::new(&head(), "Head", look)
}

fn look(head: &mut Puppet, target: Vec3, dt: f32) -> Quat {
    head.settings::<LookAt>().target_position = target;
    head.step_on(&NoPhysics, dt);
    head.local("Head").rotation
}

/// The turn toward a target, up to the cone's edge.
fn exact(target: Vec3, max_angle: f32, weight: f32) -> Quat {
    turn(Vec3::Z.cross(target), degrees_between(Vec3::Z, target).min(max_angle) * weight)
}

#[test]
fn head_swings_through_the_front_and_stays_level() {
    let mut rng = Rng::with_seed(1);
    for case in 0..400 {
        let fps = [30.0, 60.0, 144.0, 240.0][case % 4];
        let speed = [1.0, 5.0, 20.0, 100.0, 400.0, 1500.0][rng.usize(..6)];
        let (max_angle, pitch) = (rng.between(5.0, 150.0), rng.between(-5.0, 5.0));
        let (weight, side) = ([1.0, 0.5, 0.2][rng.usize(..3)], [1.0, -1.0][rng.usize(..2)]);
        let turns_body = speed >= 5.0 && rng.bool();
        let case =
            format!("{fps} fps, {speed}°/s, cone {max_angle}, {pitch}° up, {weight}, {turns_body}");
        let mut head = looking(LookAt::new().max_angle(max_angle).weight(weight));
        let (mut last, mut nearest_front) = (None, f32::MAX);
        for frame in 0..((55.0 / speed + 1.0) * fps) as usize {
            let yaw = side * f32::min(152.5 + frame as f32 * speed / fps, 207.5);
            let body = if turns_body { -yaw } else { 0.0 };
            head.character.set_placement(Transform::IDENTITY.with_rotation(turn(Vec3::Y, body)));
            let now = look(&mut head, toward(yaw + body, pitch), 1.0 / fps);
            let step = degrees_apart(last.replace(now).unwrap_or(now), now);
            // Outside the zone the aim follows the rim, a little faster than the target.
            assert!(step * fps <= SWING_SPEED.max(speed) * weight * 1.01, "{case}: {step}°");
            assert!(degrees_apart(now, Quat::IDENTITY) < max_angle * weight + 0.01, "{case}");
            assert!((now * Vec3::Z).y.abs() < 0.62, "{case}: aims at {}", now * Vec3::Z);
            assert!(max_angle > 70.0 || (now * Vec3::Z).y.abs() < 0.35, "{case}");
            nearest_front = nearest_front.min(degrees_apart(now, Quat::IDENTITY));
        }
        assert!(nearest_front < 0.3 * max_angle + 7.0, "{case}: {nearest_front}°");
        assert_turned_like(last.unwrap(), exact(toward(side * 207.5, pitch), max_angle, weight));
    }
}

#[test]
fn orbiting_target_never_snaps_the_head() {
    for (fps, speed) in [(30.0, 90.0), (30.0, 700.0), (60.0, 1400.0), (240.0, 300.0)] {
        for (max_angle, weight) in
            [(20.0, 1.0), (70.0, 1.0), (120.0, 0.5), (170.0, 1.0), (180.0, 0.5)]
        {
            let mut head = looking(LookAt::new().max_angle(max_angle).weight(weight));
            let mut last = Quat::IDENTITY;
            for frame in 0..(fps * 9.0) as usize {
                let now = look(&mut head, toward(frame as f32 * speed / fps, 0.0), 1.0 / fps);
                let step = degrees_apart(std::mem::replace(&mut last, now), now);
                let case = format!("{fps} fps, {speed}°/s, cone {max_angle}");
                assert!(step * fps <= SWING_SPEED.max(speed) * 1.01, "{case}: {step}°");
            }
        }
    }
}

#[test]
fn target_that_skips_the_back_in_one_frame_is_swung_to() {
    for yaw in [100.0, 130.0, 155.0] {
        let mut head = looking(LookAt::new());
        look(&mut head, toward(yaw, 0.0), DT);
        for frame in 1..30 {
            let want = f32::max(70.0 - frame as f32 * SWING_SPEED * DT, -70.0);
            assert_turned_like(look(&mut head, toward(-yaw, 0.0), DT), turn(Vec3::Y, want));
        }
    }
}

#[test]
fn target_that_stays_clear_of_the_back_has_no_lag() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let (max_angle, weight) = (rng.between(5.0, 180.0), rng.between(0.1, 1.0));
        let mut head = looking(LookAt::new().max_angle(max_angle).weight(weight));
        let mut target = Vec3::Z;
        for _ in 0..300 {
            let next = turn(rng.direction(), 15.0) * target;
            target = if degrees_between(next, Vec3::Z) < 158.0 { next } else { target };
            assert_turned_like(look(&mut head, target, DT), exact(target, max_angle, weight));
        }
    }
}

#[test]
fn first_frame_and_any_jump_to_the_front_are_exact() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let mut head = looking(LookAt::new());
        let first = toward(rng.between(162.0, 179.0), rng.between(-8.0, 8.0));
        assert_turned_like(look(&mut head, first, DT), exact(first, 70.0, 1.0));
        (0..rng.usize(..12))
            .for_each(|frame| _ = look(&mut head, toward(180.0 + 3.0 * frame as f32, 0.0), DT));
        let front = toward(rng.between(-85.0, 85.0), rng.between(-80.0, 80.0));
        assert_turned_like(look(&mut head, front, DT), exact(front, 70.0, 1.0));
    }
}

#[test]
fn two_seconds_of_stillness_give_the_bits_of_a_fresh_start() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let fps = [30.0, 60.0, 240.0][rng.usize(..3)];
        let settings =
            LookAt::new().max_angle(rng.between(0.0, 179.0)).weight([1.0, 0.5][rng.usize(..2)]);
        let (mut head, mut target) = (looking(settings.clone()), Vec3::ZERO);
        for _ in 0..rng.usize(1..40) {
            target = rng.direction() * rng.between(0.0, 0.6) - Vec3::Z;
            look(&mut head, target, 1.0 / fps);
        }
        (1..2 * fps as usize).for_each(|_| _ = look(&mut head, target, 1.0 / fps));
        assert_eq!(look(&mut head, target, 1.0 / fps), look(&mut looking(settings), target, DT));
    }
}

#[test]
fn swaying_body_settles_on_the_nearer_side_and_does_not_shake_its_head() {
    for (stop, side) in [(192.0, -70.0), (180.0, 70.0)] {
        let mut head = looking(LookAt::new());
        for frame in 0..600 {
            head.authored("Neck").rotation = turn(Vec3::Y, 1.5 * (frame as f32 * DT * 3.0).sin());
            let now = look(&mut head, toward(f32::min(150.0 + frame as f32, stop), 0.0), DT);
            if frame > 160 {
                assert_turned_like(now, turn(Vec3::Y, side));
            }
        }
    }
}

#[test]
fn crowd_has_the_bits_of_each_alone_and_restored_in_every_frame() {
    for simd in [Simd::Auto, Simd::Baseline] {
        let (first, mut solver) = (looking(LookAt::new()), Solver::new());
        solver.set_simd(simd);
        let (mut crowd, mut saved) = (vec![first.clone(); 11], vec![first.saved(); 11]);
        for frame in 0..200 {
            let settings = |index: usize| {
                let target = toward(120.0 + (frame * index) as f32, index as f32 - 4.0);
                let look = LookAt::new().target_position(target).max_angle(18.0 * index as f32);
                look.weight([1.0, 0.5][index % 2]).turn_speed([0.0, 0.0, 200.0][index % 3])
            };
            crowd
                .iter_mut()
                .enumerate()
                .for_each(|(index, head)| *head.settings() = settings(index));
            solver.solve(crowd.iter_mut().map(|head| &mut head.character), &NoPhysics, DT);
            for (index, (head, saved)) in crowd.iter().zip(&mut saved).enumerate() {
                let mut alone = looking(settings(index));
                alone.restore(saved);
                alone.step();
                *saved = alone.saved();
                assert!(bits(&alone.character) == bits(&head.character) && *saved == head.saved());
            }
        }
    }
}

#[test]
fn state_of_version_1_keeps_its_aim() {
    let version_1 = |memory: Vec<f32>| {
        let mut bytes = vec![1, 1];
        (memory, Vec::<f32>::new()).save(&mut bytes);
        bytes
    };
    let mut head = looking(LookAt::new().turn_speed(60.0));
    head.restore(&[version_1(toward(30.0, 0.0).normalize().to_array().into())]);
    assert_turned_like(look(&mut head, Vec3::X, DT), turn(Vec3::Y, 31.0));
    assert!(head.character.restore_constraint(head.ids[0], &version_1(vec![0.0; 4])).is_err());
}
