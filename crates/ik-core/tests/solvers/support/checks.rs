//! Measures and assertions. NaN fails each of them.

use ik_core::Character;
use ik_core::glam::{Affine3A, Quat, Vec3};

use super::Puppet;

pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    let (a, b) = (a.normalize(), b.normalize());
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

pub fn degrees_apart(a: Quat, b: Quat) -> f32 {
    let delta = a.inverse() * b;
    2.0 * delta.xyz().length().atan2(delta.w.abs()).to_degrees()
}

pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis.normalize(), degrees.to_radians())
}

#[track_caller]
pub fn assert_close(got: f32, want: f32, within: f32) {
    assert!((got - want).abs() <= within, "got {got}, want {want}");
}

#[track_caller]
pub fn assert_near(got: Vec3, want: Vec3, within: f32) {
    assert!(got.distance(want) <= within, "got {got}, want {want}: {} off", got.distance(want));
}

#[track_caller]
pub fn assert_along(got: Vec3, want: Vec3) {
    let off = degrees_between(got, want);
    assert!(off < 0.01, "got {got}, want {want}: {off}° off");
}

#[track_caller]
pub fn assert_turned_like(got: Quat, want: Quat) {
    let off = degrees_apart(got, want);
    assert!(off < 0.01, "got {got}, want {want}: {off}° off");
}

#[track_caller]
pub fn assert_same_transform(got: Affine3A, want: Affine3A, within: f32) {
    assert!(got.abs_diff_eq(want, within), "got {got}, want {want}");
}

/// The bits of the whole pose, which must be finite.
#[track_caller]
pub fn bits(character: &Character) -> Vec<u32> {
    let matrices = character.relative().iter().flat_map(Affine3A::to_cols_array);
    let numbers: Vec<f32> = matrices.chain(character.origin().to_array()).collect();
    assert!(numbers.iter().all(|number| number.is_finite()), "the pose is not finite");
    numbers.into_iter().map(f32::to_bits).collect()
}

/// Checks how far the left foot, the right foot and the hips are above their animated positions.
#[track_caller]
pub fn assert_lifts(person: &Puppet, lifts: [f32; 3]) {
    let animated = person.animated();
    for (bone, lift) in ["LeftFoot", "RightFoot", "Hips"].into_iter().zip(lifts) {
        assert_near(person.at(bone), animated.at(bone) + Vec3::Y * lift, 2e-5);
    }
}
