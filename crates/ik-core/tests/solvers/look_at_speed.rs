//! `LookAt::turn_speed`.

use ik_core::{LookAt, NoPhysics};

use crate::support::*;

const SPEED: f32 = 180.0;

fn limited(look: LookAt) -> Puppet {
    Puppet::new(&head(), "Head", look.turn_speed(SPEED))
}

fn aim_after(head: &mut Puppet, target: Vec3, dt: f32) -> Vec3 {
    head.settings::<LookAt>().target_position = target;
    head.step_on(&NoPhysics, dt);
    head.axis("Head", Vec3::Z)
}

fn yawed(degrees: f32) -> Vec3 {
    turn(Vec3::Y, degrees) * Vec3::Z
}

#[test]
fn aim_sets_off_from_the_animation_at_the_limit_and_stops_on_the_target() {
    let mut head = limited(LookAt::new());
    for frame in 1..30 {
        let want = f32::min(frame as f32 * SPEED * DT, 50.0);
        assert_along(aim_after(&mut head, yawed(50.0), DT), yawed(want));
    }
}

#[test]
fn target_that_orbits_behind_stays_within_the_speed_the_cone_and_is_caught_up() {
    for fps in [10.0, 30.0, 60.0, 240.0] {
        for weight in [0.5, 1.0] {
            for max_angle in [70.0, 90.0, 120.0, 170.0, 180.0] {
                for height in [0.0, 0.02, 0.1, 0.15, 0.5] {
                    let case = format!("{fps} fps, weight {weight}, {max_angle}°, {height} m up");
                    let mut head = limited(LookAt::new().max_angle(max_angle).weight(weight));
                    let (mut last, mut target) = (Vec3::Z, Vec3::Z);
                    for frame in 0..(fps * 5.0) as usize {
                        target = yawed(f32::min(frame as f32 / fps * 110.0, 300.0)).with_y(height);
                        let aim = aim_after(&mut head, target, 1.0 / fps);
                        let speed = degrees_between(last, aim) * fps;
                        assert!(speed < SPEED * 1.001, "{case}: {speed}°/s");
                        assert!(
                            degrees_between(aim, Vec3::Z) < max_angle * weight + 0.01,
                            "{case}"
                        );
                        last = aim;
                    }
                    let want = degrees_between(Vec3::Z, target) * weight;
                    assert_along(last, turn(Vec3::Z.cross(target), want) * Vec3::Z);
                }
            }
        }
    }
}

#[test]
fn bone_does_not_whirl_as_its_aim_passes_near_the_back() {
    for fps in [15.0, 60.0, 240.0] {
        for height in [0.0, 0.003, 0.02, 0.15, 0.5] {
            let (mut head, mut last) = (limited(LookAt::new().max_angle(180.0)), Quat::IDENTITY);
            for frame in 0..(fps * 4.0) as usize {
                aim_after(&mut head, yawed(frame as f32 / fps * 100.0).with_y(height), 1.0 / fps);
                let speed = degrees_apart(last, head.rotation("Head")) * fps;
                // Aim and roll may each take the whole limit.
                assert!(speed < SPEED * 1.42, "{fps} fps, {height} m up: {speed}°/s");
                last = head.rotation("Head");
            }
        }
    }
}

#[test]
fn aim_crosses_a_wide_cone_between_any_two_targets_within_the_speed() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (max_angle, dt) = (rng.between(91.0, 179.0), rng.between(0.01, 0.2));
        let (mut head, mut last) = (limited(LookAt::new().max_angle(max_angle)), Vec3::Z);
        for _ in 0..3 {
            let target = rng.direction() - Vec3::Z * rng.between(0.0, 4.0);
            for _ in 0..(3.0 / dt) as usize {
                let aim = aim_after(&mut head, target, dt);
                let speed = degrees_between(last, aim) / dt;
                assert!(speed < SPEED * 1.001, "{speed}°/s in a cone of {max_angle}°");
                last = aim;
            }
            let want = degrees_between(Vec3::Z, target).min(max_angle);
            assert_along(last, turn(Vec3::Z.cross(target), want) * Vec3::Z);
        }
    }
}

#[test]
fn speed_that_covers_any_turn_in_a_frame_never_lags() {
    for speed in [1e6, f32::INFINITY] {
        let mut head =
            Puppet::new(&head(), "Head", LookAt::new().max_angle(150.0).turn_speed(speed));
        for yaw in [140.0, -140.0, 140.0] {
            assert_along(aim_after(&mut head, yawed(yaw), DT), yawed(yaw));
        }
    }
}

#[test]
fn aim_holds_still_in_the_world_while_the_body_turns_fast() {
    let mut head = limited(LookAt::new());
    for body in [0.0, 40.0, -40.0] {
        head.authored("Neck").rotation = turn(Vec3::Y, body);
        assert_along(aim_after(&mut head, Vec3::Z, DT), Vec3::Z);
    }
    head.authored("Neck").rotation = turn(Vec3::Y, 120.0);
    assert_along(aim_after(&mut head, Vec3::Z, DT), yawed(120.0 - 70.0));
}

#[test]
fn no_time_or_a_bad_dt_turns_nothing() {
    let mut head = limited(LookAt::new());
    aim_after(&mut head, Vec3::X, 0.1);
    for dt in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_along(aim_after(&mut head, Vec3::X, dt), yawed(18.0));
    }
}

#[test]
fn world_up_holds_throughout_a_limited_turn() {
    let mut head = limited(LookAt::new().world_up(Vec3::Y).max_angle(180.0));
    for _ in 0..70 {
        let aim = aim_after(&mut head, vec3(1.0, 0.4, -2.0), DT);
        assert_along(head.axis("Head", Vec3::Y), Vec3::Y.reject_from(aim));
    }
}
