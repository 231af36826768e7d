//! Resampled clips, checked against exact interpolation of their tracks.

use ik_core::glam::{Quat, Vec3, Vec4};
use ik_core::{Clip, Interpolation, ModelError, Track, Transform};

use crate::{assert_near, degrees_between, translation_track};

fn sample(clip: &Clip, time: f32) -> Transform {
    let mut pose = [Transform::IDENTITY; 2];
    clip.sample(time, &mut pose);
    pose[0]
}

fn random_vector(random: &mut fastrand::Rng) -> Vec4 {
    Vec4::from_array([(); 4].map(|()| random.f32() * 2.0 - 1.0))
}

/// Key times that are off every frame grid, and start after 0.
fn random_times(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    let next = |time: &mut f32, _| {
        *time += 0.01 + random.f32();
        Some(*time)
    };
    (0..count).scan(0.0, next).collect()
}

/// The index of the key before `time`, and the fraction of the interval to the next.
fn span(times: &[f32], time: f32) -> (usize, f32) {
    let key = times.iter().rposition(|&key| key <= time).unwrap_or(0).min(times.len() - 2);
    (key, ((time - times[key]) / (times[key + 1] - times[key])).clamp(0.0, 1.0))
}

#[test]
fn linear_rotations_stay_within_a_tenth_of_a_degree_however_far_apart_the_keys() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let times = random_times(&mut random, 6);
        let keys = [(); 6].map(|()| Quat::from_vec4(random_vector(&mut random)).normalize());
        let other = Track::rotation(1, Interpolation::Linear, random_times(&mut random, 6), &keys);
        let clip = Clip::new(
            "",
            &[Track::rotation(0, Interpolation::Linear, times.clone(), &keys), other],
        )
        .unwrap();
        for _ in 0..100 {
            let time = random.f32() * 7.0 - 0.5;
            let (key, fraction) = span(&times, time);
            let gap = keys[key].inverse() * keys[key + 1];
            let gap = if gap.w < 0.0 { -gap } else { gap };
            let angle = 2.0 * gap.xyz().length().atan2(gap.w);
            let want = keys[key] * Quat::from_axis_angle(gap.xyz().normalize(), angle * fraction);
            let error = degrees_between(sample(&clip, time).rotation, want);
            assert!(error < 0.1, "off by {error}° at {time} s");
        }
    }
}

#[test]
fn cubic_splines_follow_the_hermite_basis() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let times = random_times(&mut random, 4);
        // Rotation keys are biased in one direction, so that the spline avoids the zero quaternion.
        let values: Vec<Vec4> = (0..12)
            .map(|index| match random_vector(&mut random) {
                value if index % 3 == 1 => (value + Vec4::W * 1.5).normalize(),
                tangent => tangent,
            })
            .collect();
        let vectors: Vec<_> = values.iter().map(|value| value.truncate()).collect();
        let rotations: Vec<_> = values.iter().copied().map(Quat::from_vec4).collect();
        let tracks = [
            Track::translation(0, Interpolation::CubicSpline, times.clone(), &vectors),
            Track::rotation(0, Interpolation::CubicSpline, times.clone(), &rotations),
        ];
        let clip = Clip::new("", &tracks).unwrap();
        for _ in 0..100 {
            let time = random.f32() * 4.0;
            let (key, t) = span(&times, time);
            let seconds = times[key + 1] - times[key];
            let want = values[key * 3 + 1] * (2.0 * t.powi(3) - 3.0 * t * t + 1.0)
                + values[key * 3 + 2] * seconds * (t.powi(3) - 2.0 * t * t + t)
                + values[key * 3 + 4] * (-2.0 * t.powi(3) + 3.0 * t * t)
                + values[key * 3 + 3] * seconds * (t.powi(3) - t * t);
            let got = sample(&clip, time);
            assert_near(got.translation, want.truncate(), 2e-4);
            assert!(degrees_between(got.rotation, Quat::from_vec4(want)) < 0.1);
        }
    }
}

#[test]
fn a_step_jumps_at_its_key_while_other_tracks_glide() {
    let steps = Track::scale(
        0,
        Interpolation::Step,
        vec![0.2, 0.5, 1.0],
        &[1.0, 2.0, 3.0].map(Vec3::splat),
    );
    let clip =
        Clip::new("", &[steps, translation_track(0, Vec3::ZERO, Vec3::X * 2.0, 2.0)]).unwrap();
    for (time, scale) in
        [(0.0, 1.0), (0.4999, 1.0), (0.5, 2.0), (0.9999, 2.0), (1.0, 3.0), (2.0, 3.0)]
    {
        assert_eq!(sample(&clip, time).scale, Vec3::splat(scale), "at {time} s");
        assert_near(sample(&clip, time).translation, Vec3::X * time, 1e-6);
    }
}

#[test]
fn keys_that_alternate_in_sign_hold_still() {
    let rotation = Quat::from_rotation_x(1.0);
    let track = Track::rotation(
        0,
        Interpolation::Linear,
        vec![0.0, 1.0, 2.0],
        &[rotation, -rotation, rotation],
    );
    let clip = Clip::new("", &[track]).unwrap();
    for step in 0..=40 {
        assert!(degrees_between(sample(&clip, step as f32 / 20.0).rotation, rotation) < 1e-3);
    }
}

#[test]
fn any_time_gives_a_pose_of_the_clip_and_leaves_undriven_channels() {
    let clip = Clip::new("", &[translation_track(0, Vec3::X, Vec3::Y, 1.0)]).unwrap().lasting(3.0);
    assert_eq!(clip.duration(), 3.0);
    for (time, want) in
        [(-1.0, Vec3::X), (f32::NAN, Vec3::X), (2.0, Vec3::Y), (f32::INFINITY, Vec3::Y)]
    {
        let mut pose = [Transform::IDENTITY.with_scale(Vec3::splat(7.0))];
        clip.sample(time, &mut pose);
        assert_eq!(pose[0], Transform::at(want).with_scale(Vec3::splat(7.0)), "at {time} s");
    }
}

#[test]
fn broken_tracks_are_refused_by_node() {
    let error = |times: &[f32], values: &[Vec3]| {
        Clip::new("", &[Track::translation(3, Interpolation::Linear, times.to_vec(), values)])
            .unwrap_err()
    };
    assert_eq!(error(&[], &[]), ModelError::UnevenKeys(3));
    assert_eq!(error(&[0.0, 1.0], &[Vec3::X]), ModelError::UnevenKeys(3));
    assert_eq!(error(&[1.0, 0.0], &[Vec3::X, Vec3::Y]), ModelError::KeysOutOfOrder(3));
    assert_eq!(error(&[0.0, 1.0], &[Vec3::X, Vec3::NAN]), ModelError::KeysNotFinite(3));
}
