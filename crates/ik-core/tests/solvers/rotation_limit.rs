//! Swing and twist, clamped apart.

use fastrand::Rng;
use ik_core::{LookAt, RotationLimit, Status};

use crate::support::*;

fn limited(limit: &RotationLimit, rotation: Quat) -> Quat {
    let mut bone = Puppet::new(&head(), "Head", limit.clone());
    bone.authored("Head").rotation = rotation;
    bone.solved().local("Head").rotation
}

#[test]
fn any_rotation_is_rebuilt_from_its_clamped_swing_and_twist() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..2000 {
        let (rest, axis) = (rng.rotation(), rng.direction());
        let (cone, min, span) =
            (rng.between(0.0, 180.0), rng.between(-200.0, 150.0), rng.between(0.0, 200.0));
        let limit = RotationLimit::new()
            .rest(rest)
            .twist_axis(axis * 3.0)
            .swing_limit(cone)
            .twist_min(min)
            .twist_max(min + span);
        let (pivot, swing) = (axis.cross(rng.direction()), rng.between(0.0, 170.0));
        // From the middle of the range, so that the nearer limit is the one on its side.
        let twist = rng.between(-179.0, 179.0);
        let build = |swing, twist| rest * turn(pivot, swing) * turn(axis, min + span / 2.0 + twist);
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        assert_turned_like(
            limited(&limit, build(swing, twist) * sign),
            build(swing.min(cone), twist.clamp(-span / 2.0, span / 2.0)),
        );
    }
}

#[test]
fn twist_through_a_half_turn_under_80_degrees_of_swing_never_flips_the_bone() {
    for twist in -360..=360 {
        let rotation = limited(
            &RotationLimit::new().swing_limit(90.0),
            turn(Vec3::Z, 80.0) * turn(Vec3::Y, twist as f32),
        );
        assert_along(rotation * Vec3::Y, turn(Vec3::Z, 80.0) * Vec3::Y);
    }
}

#[test]
fn a_twist_that_passes_behind_crosses_its_range_with_no_jump() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..100 {
        let (middle, half) = (rng.between(-90.0, 90.0), rng.between(5.0, 120.0));
        let (way, swing) = (if rng.bool() { 1.0 } else { -1.0 }, rng.between(0.0, 50.0));
        let limit = RotationLimit::new().twist_min(middle - half).twist_max(middle + half);
        let pose = |twist: f32| turn(Vec3::Z, swing) * turn(Vec3::Y, middle + twist * way);
        let mut bone = Puppet::new(&head(), "Head", limit);
        let mut last = pose(half);
        for frame in 0..90 {
            // It wavers behind before it goes on.
            let twist = if frame < 40 { 176.0 + 8.0 * rng.f32() } else { 190.0 };
            bone.authored("Head").rotation = pose(if frame == 0 { 170.0 } else { twist });
            bone.step();
            let now = bone.local("Head").rotation;
            assert!(degrees_apart(last, now) < 0.15 * half, "frame {frame}, ±{half}°");
            assert!(degrees_apart(pose(0.0), now) < half + 0.01, "frame {frame}, ±{half}°");
            last = now;
        }
        assert_turned_like(last, pose(-half));
    }
}

#[test]
fn a_cut_from_one_limit_to_the_other_is_immediate() {
    let mut bone = Puppet::new(&head(), "Head", RotationLimit::new());
    for twist in [80.0, -80.0f32] {
        bone.authored("Head").rotation = turn(Vec3::Y, twist);
        bone.step();
        assert_turned_like(bone.local("Head").rotation, turn(Vec3::Y, 30.0f32.copysign(twist)));
    }
}

#[test]
fn a_bone_within_its_limits_keeps_its_bits_and_one_swung_right_round_comes_back() {
    let gentle = turn(vec3(1.0, 0.3, 0.2), 40.0);
    assert_eq!(limited(&RotationLimit::new(), gentle), gentle);
    let upside_down = limited(&RotationLimit::new(), Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
    assert_close(degrees_between(upside_down * Vec3::Y, Vec3::Y), 60.0, 0.01);
}

#[test]
fn half_weight_goes_half_the_way_to_the_limit() {
    assert_turned_like(
        limited(&RotationLimit::new().weight(0.5), turn(Vec3::X, 100.0)),
        turn(Vec3::X, 80.0),
    );
}

#[test]
fn rest_is_the_skeletons_unless_given_and_the_limit_acts_after_a_look_at() {
    let rig = edited(&head(), |name, rest| {
        if name == "Head" {
            rest.rotation = turn(Vec3::Y, 20.0)
        }
    });
    let look = LookAt::new().target_position(Vec3::X).max_angle(180.0);
    let turret =
        Puppet::with_all(&rig, [("Head", RotationLimit::new().into()), ("Head", look.into())])
            .solved();
    assert_turned_like(turret.rotation("Head"), turn(Vec3::Y, 50.0));
}

#[test]
fn bad_settings_are_reported_and_change_nothing() {
    let limit = RotationLimit::new;
    for limit in [
        limit().twist_axis(Vec3::ZERO),
        limit().twist_axis(Vec3::splat(3e30)),
        limit().swing_limit(f32::NAN),
        limit().twist_min(f32::NAN),
        limit().rest(Quat::NAN),
    ] {
        let mut bone = Puppet::new(&head(), "Head", limit.clone());
        bone.authored("Head").rotation = turn(Vec3::X, 100.0);
        bone.step();
        assert_eq!(
            (bone.status(), bone.local("Head").rotation),
            (Status::BadInput, turn(Vec3::X, 100.0)),
            "{limit:?}"
        );
    }
}
