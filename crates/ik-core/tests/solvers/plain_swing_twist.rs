//! `split_swing_twist` and `clamp_swing_twist`.

use fastrand::Rng;
use ik_core::solvers::{SolveError, SwingTwistLimit, clamp_swing_twist, split_swing_twist};
use ik_core::{RotationLimit, Transform};

use crate::support::*;

fn about(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis, degrees.to_radians())
}

fn random_limit(rng: &mut Rng) -> SwingTwistLimit {
    SwingTwistLimit::new()
        .rest(rng.rotation())
        .twist_axis(rng.direction())
        .swing_limit(rng.between(0.0, 150.0))
        .twist_min(rng.between(-60.0, 0.0))
        .twist_max(rng.between(0.0, 60.0))
}

#[test]
fn split_recovers_the_swing_and_twist_that_a_rotation_was_made_of() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let axis = rng.direction();
        let swing = about(axis.cross(rng.direction()).normalize(), rng.between(0.0, 170.0));
        let twist = about(axis, rng.between(-180.0, 180.0));
        let parts = split_swing_twist(swing * twist * 3.0, axis * 0.2);
        assert_turned_like(parts.0, swing);
        assert_turned_like(parts.1, twist);
    }
    let half_turn = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    assert_eq!(split_swing_twist(half_turn, Vec3::Y), (half_turn, Quat::IDENTITY));
}

#[test]
fn swing_and_twist_are_clamped_separately() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let limit = random_limit(&mut rng);
        let across = limit.twist_axis.cross(rng.direction()).normalize();
        let compose =
            |swing, twist| limit.rest * about(across, swing) * about(limit.twist_axis, twist);
        let (swing, twist) = (rng.between(0.0, 170.0), rng.between(-120.0, 120.0));
        assert_turned_like(
            clamp_swing_twist(compose(swing, twist), &limit).unwrap(),
            compose(swing.min(limit.swing_limit), twist.clamp(limit.twist_min, limit.twist_max)),
        );
    }
}

#[test]
fn default_limit_changes_no_bit() {
    let mut rng = Rng::with_seed(3);
    for rotation in (0..100).map(|_| rng.rotation()) {
        assert_same_bits(clamp_swing_twist(rotation, &SwingTwistLimit::new()).unwrap(), rotation);
    }
}

#[test]
fn gives_the_same_bits_as_the_constraint() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let (limit, rotation) = (random_limit(&mut rng), rng.rotation());
        let constraint = RotationLimit::new()
            .rest(limit.rest)
            .twist_axis(limit.twist_axis)
            .swing_limit(limit.swing_limit)
            .twist_min(limit.twist_min)
            .twist_max(limit.twist_max);
        let skeleton = skeleton_of(&[Transform::IDENTITY.with_rotation(rotation)]);
        let puppet = Puppet::new(&skeleton, "B0", constraint).solved();
        assert_same_bits(clamp_swing_twist(rotation, &limit).unwrap(), puppet.local("B0").rotation);
    }
}

#[test]
fn input_that_is_not_finite_is_an_error_or_nan() {
    let (limit, error) = (SwingTwistLimit::new, Err(SolveError::NotFinite));
    for number in NOT_FINITE {
        let rotation = Quat::from_xyzw(number, 0.0, 0.0, 1.0);
        assert_eq!(clamp_swing_twist(rotation, &limit()), error);
        assert_eq!(clamp_swing_twist(Quat::IDENTITY, &limit().rest(rotation)), error);
        let (swing, twist) = split_swing_twist(rotation, Vec3::Y);
        assert!(swing.is_nan() && twist.is_nan());
    }
    for axis in NOT_FINITE.into_iter().chain([0.0]).map(Vec3::splat) {
        assert_eq!(clamp_swing_twist(Quat::IDENTITY, &limit().twist_axis(axis)), error);
        let (swing, twist) = split_swing_twist(Quat::IDENTITY, axis);
        assert!(swing.is_nan() && twist.is_nan());
    }
    assert_eq!(clamp_swing_twist(Quat::IDENTITY, &limit().swing_limit(f32::NAN)), error);
    assert!(clamp_swing_twist(Quat::IDENTITY, &limit().swing_limit(f32::INFINITY)).is_ok());
}
