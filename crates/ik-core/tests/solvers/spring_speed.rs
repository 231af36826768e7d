//! What a chain feels of its body's motion, and of the wind.

use ik_core::{CharacterSettings, NoPhysics, SpringBones, Transform, Wind};

use crate::support::*;

fn lean(chain: &[Vec3]) -> f32 {
    degrees_between(chain[4], HANGING)
}

/// The manual's formula, for the default tail.
fn steady_lean(speed: f32) -> f32 {
    (0.5 * speed / (150.0 * 0.1 + 3.0)).atan().to_degrees()
}

fn worst_lean(frames: &[Vec<Vec3>]) -> f32 {
    frames.iter().map(|chain| lean(chain)).max_by(f32::total_cmp).unwrap()
}

#[test]
fn any_steady_speed_is_a_steady_lean_from_the_first_frame_on() {
    for (speed, fps) in [(3.0, 60.0), (35.0, 30.0), (35.0, 240.0), (90.0, 10.0), (20.0, 2.0)] {
        let frames = tail(SpringBones::new(), []).travel(8.0, fps, |time| Vec3::Z * speed * time);
        assert_close(lean(frames.last().unwrap()), steady_lean(speed), 0.05);
        assert!(worst_lean(&frames) < 1.5 * steady_lean(speed), "{speed} m/s at {fps} fps");
    }
}

#[test]
fn after_a_teleport_it_goes_on_at_the_new_speed_whatever_that_is() {
    for (before, after) in [(6.0, 6.0), (6.0, -6.0), (0.0, 35.0), (35.0, 0.0)] {
        let frames = tail(SpringBones::new(), []).travel(4.0, 30.0, |time| match time < 2.01 {
            true => Vec3::Z * before * time,
            false => vec3(500.0, 0.0, after * time),
        });
        let most = 1.5 * steady_lean(f32::abs(after)) + 0.01;
        assert!(worst_lean(&frames[61..]) < most, "from {before} to {after} m/s");
    }
}

#[test]
fn a_sudden_stop_from_any_speed_swings_it_forward() {
    let frames =
        tail(SpringBones::new(), []).travel(3.0, 30.0, |time| Vec3::Z * 35.0 * time.min(2.0));
    assert!(frames[61..].iter().any(|chain| chain[4].z > 0.1));
}

#[test]
fn an_animation_that_travels_and_jumps_back_leaves_the_lean_as_it_is() {
    for (metres, fps) in [(0.3, 30.0), (0.8, 60.0), (7.0, 60.0), (0.8, 240.0)] {
        let frames = tail(SpringBones::new(), []).record_chain(5.0, fps, |tail, time| {
            tail.authored("B0").translation = Vec3::Z * metres * (time + 0.001).fract();
        });
        assert!(worst_lean(&frames) < 1.5 * steady_lean(metres), "{metres} m at {fps} fps");
        for chain in &frames[2 * fps as usize..] {
            assert_close(lean(chain), steady_lean(metres), 0.05);
        }
    }
}

#[test]
fn a_body_that_steps_up_under_a_pose_that_stays_is_not_felt() {
    for (rise, fps, inertia) in [(0.15, 60.0, 1.0), (-0.3, 30.0, 1.0), (0.15, 240.0, 0.5)] {
        let [level, stairs] = [0.0, rise].map(|rise| {
            let springs = SpringBones::new().travel_inertia(inertia);
            tail(springs, []).record_chain(2.0, fps, |tail, time| {
                let height = Vec3::Y * rise * (time * 6.0).floor();
                tail.character.set_placement(Transform::at(height + Vec3::Z * 2.0 * time));
                tail.authored("B0").translation = -height;
            })
        });
        for (level, stairs) in level.iter().zip(&stairs) {
            assert_close(lean(stairs), lean(level), 0.1);
        }
    }
}

#[test]
fn smooth_starts_and_spins_take_the_same_path_at_30_and_240_fps() {
    let moves: [fn(f32) -> Transform; 3] = [
        |time| Transform::at(Vec3::X * 2.0 * time * time),
        |time| Transform::at(Vec3::X * 0.15 * (1.0 - (5.0 * time).cos())),
        |time| Transform::IDENTITY.with_rotation(turn(Vec3::Y, 500.0 * (time - 0.5).max(0.0))),
    ];
    for place in moves {
        let [slow, fast] = [30.0, 240.0].map(|fps| {
            let mut tail = Puppet::new(&tail_skeleton(12, HANGING * 0.5), "B0", SpringBones::new());
            tail.authored("B0").translation = Vec3::Z * 0.2;
            tail.record_chain(2.0, fps, |tail, time| tail.character.set_placement(place(time)))
        });
        assert!(slow.iter().any(|chain| chain[12].with_y(0.0).length() > 0.05));
        for (slow, fast) in slow.iter().zip(fast.iter().step_by(8)) {
            assert_close(chain_gap(slow, fast), 0.0, 3e-3);
        }
    }
}

#[test]
fn a_share_of_the_bodys_travel_or_turn_is_felt_as_that_much_less_of_it() {
    let record = |spring: SpringBones, speed: f32, spin: f32| {
        let mut tail = tail(spring, []);
        tail.authored("B0").translation = Vec3::Z * 0.3;
        let place = |time: f32| {
            let moving = (time - 0.5).clamp(0.0, 1.0);
            Transform::at(Vec3::X * speed * moving).with_rotation(turn(Vec3::Y, spin * moving))
        };
        let frames =
            tail.record_chain(2.0, 60.0, |tail, time| tail.character.set_placement(place(time)));
        let on_body = |(frame, chain): (usize, &Vec<Vec3>)| {
            place(frame as f32 / 60.0).rotation.inverse() * chain[4]
        };
        Vec::from_iter(frames.iter().enumerate().map(on_body))
    };
    let full = SpringBones::new;
    for share in [0.0, 0.3] {
        let travelled = record(full().travel_inertia(share), 4.0, 0.0);
        assert_close(chain_gap(&travelled, &record(full(), 4.0 * share, 0.0)), 0.0, 1e-4);
        let turned = record(full().turn_inertia(share), 0.0, 400.0);
        assert_close(chain_gap(&turned, &record(full(), 0.0, 400.0 * share)), 0.0, 1e-4);
    }
    assert!(chain_gap(&record(full(), 0.0, 400.0), &record(full(), 0.0, 0.0)) > 0.05);
}

#[test]
fn a_snap_turn_takes_it_along() {
    let mut tail = Puppet::new(&tail_skeleton(4, Vec3::NEG_Z * 0.1), "B0", SpringBones::new());
    let behind = tail.settled()[4];
    let about = turn(Vec3::Y, 180.0);
    let frames = tail.record_chain(1.0, 60.0, |tail, time| {
        let rotation = if time > 0.0 { about } else { Quat::IDENTITY };
        tail.character.set_placement(Transform::IDENTITY.with_rotation(rotation));
    });
    assert!(frames[1..].iter().all(|chain| degrees_between(chain[4], about * behind) < 30.0));
}

fn blown(wind: Wind, fps: f32) -> Vec<Vec3> {
    let mut tail = tail(SpringBones::new(), []);
    tail.character.set_wind(Some(wind));
    tail.record_chain(20.0, fps, |_, _| {}).iter().map(|chain| chain[4]).collect()
}

#[test]
fn a_steady_wind_leans_it_as_travel_would_even_in_vrms_way_and_on_a_giant() {
    for follows in [false, true] {
        let mut tail = Puppet::new(
            &tail_skeleton(1, HANGING),
            "B0",
            SpringBones::new().follow_parent(follows),
        );
        tail.character.set_wind(Some(Wind::new().velocity(Vec3::X * 12.0).gusts(0.0)));
        assert_along(tail.settled()[1], vec3(0.5 * 12.0, -18.0, 0.0));
        *tail.character.character_settings_mut() = CharacterSettings::new().length_scale(2.0);
        assert_along(tail.settled()[1], vec3(0.5 * 12.0, -21.0, 0.0));
        tail.character.set_wind(None);
        assert_along(tail.settled()[1], HANGING);
    }
}

#[test]
fn gusts_stray_about_the_mean_by_their_seed_at_any_frame_rate() {
    let wind = Wind::new().velocity(Vec3::X * 8.0);
    let tips = blown(wind.clone(), 30.0);
    let speeds = Vec::from_iter(tips[30..].iter().map(|tip| tip.x / -tip.y * 18.0 / 0.5));
    assert_close(speeds.iter().sum::<f32>() / speeds.len() as f32, 8.0, 0.5);
    assert!(speeds.iter().all(|speed| (3.0..13.0).contains(speed)));
    assert!(speeds.iter().any(|&speed| speed < 5.5) && speeds.iter().any(|&speed| speed > 10.5));

    let fast = Vec::from_iter(blown(wind.clone(), 240.0).into_iter().step_by(8));
    assert_close(chain_gap(&tips, &fast), 0.0, 1e-4);
    assert!(chain_gap(&tips, &blown(wind.seed(1), 30.0)) > 0.03);
}

#[test]
fn state_of_version_1_goes_on_in_mid_swing() {
    let mut swinging = tail(SpringBones::new(), []);
    swinging.travel(0.6, 50.0, |time| Vec3::X * 2.0 * time.clamp(0.2, 0.5));
    // A version, a header, the memory's length and numbers, and the buffer. The first form had 14.
    let saved = &swinging.saved()[0];
    let len = u32::from_le_bytes(saved[2..6].try_into().unwrap()) as usize;
    let old =
        [&[1, saved[1]], &14_u32.to_le_bytes()[..], &saved[6..6 + 14 * 4], &saved[6 + len * 4..]];
    let mut restored = tail(SpringBones::new(), []).placed(Transform::at(Vec3::X));
    restored.restore(&[old.concat()]);
    for _ in 0..20 {
        [&mut swinging, &mut restored].into_iter().for_each(|it| it.step_on(&NoPhysics, DT));
        assert_close(chain_gap(&swinging.chain(), &restored.chain()), 0.0, 1e-6);
    }
    assert!(lean(&restored.chain()) > 0.5);
}
