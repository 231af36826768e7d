//! Five targets with rotations, taken from random poses.

use ik_world::solvers::split_swing_twist;

use super::*;

const ENDS: [&str; 5] = ["LeftHand", "RightHand", "Head", "LeftFoot", "RightFoot"];

/// Limits for every joint of the mannequin, whose bones all have the world's axes at rest.
fn limits() -> Vec<(String, RotationLimit)> {
    let cone = |axis, swing, twist: f32| {
        RotationLimit::new().twist_axis(axis).swing_limit(swing).twist_min(-twist).twist_max(twist)
    };
    let hinge = |axis| RotationLimit::new().hinge(Hinge::new().axis(axis).min(0.0).max(140.0));
    let mut limits = Vec::new();
    limits
        .extend(["Spine", "Spine1", "Spine2"].map(|bone| (bone.into(), cone(Vec3::Y, 15.0, 12.0))));
    limits.extend(["Neck", "Head"].map(|bone| (bone.into(), cone(Vec3::Y, 25.0, 30.0))));
    for (side, out) in SIDES.into_iter().zip([Vec3::X, Vec3::NEG_X]) {
        let of_side = [
            ("Shoulder", cone(out, 15.0, 0.0)),
            ("Arm", cone(out, 80.0, 60.0)),
            ("ForeArm", hinge(out.cross(Vec3::Z))),
            ("Hand", cone(out, 50.0, 70.0)),
            ("UpLeg", cone(Vec3::Y, 60.0, 35.0)),
            ("Leg", hinge(Vec3::X)),
            ("Foot", cone(Vec3::Y, 30.0, 20.0)),
        ];
        limits.extend(of_side.map(|(bone, limit)| (format!("{side}{bone}"), limit)));
    }
    limits
}

/// A limit's axis, its swing, and its range of twist.
fn bounds(limit: &RotationLimit) -> (Vec3, f32, [f32; 2]) {
    match &limit.hinge {
        Some(hinge) => (hinge.axis, 0.0, [hinge.min, hinge.max]),
        None => (limit.twist_axis, limit.swing_limit, [limit.twist_min, limit.twist_max]),
    }
}

/// Gives the effectors the ends of a random pose within this fraction of the limits.
fn aim_at_random_pose(actor: &mut Actor, share: f32, rng: &mut Rng) {
    let mut posed = actor.clone();
    for (bone, limit) in limits() {
        let (axis, swing, [min, max]) = bounds(&limit);
        let about = |axis, degrees: f32| Quat::from_axis_angle(axis, degrees.to_radians());
        let across = about(axis, rng.f32() * 360.0) * axis.any_orthonormal_vector();
        let twist = (min + (max - min) * rng.f32()) * share;
        let joint = posed.joint(&bone);
        posed.character.authored_mut()[joint].rotation =
            about(across, rng.f32().sqrt() * swing * share) * about(axis, twist);
    }
    let hips = posed.joint("Hips");
    let hips = &mut posed.character.authored_mut()[hips];
    hips.translation += point_in(rng, Vec3::splat(-0.3), Vec3::splat(0.3));
    hips.rotation = Quat::from_scaled_axis(point_in(rng, Vec3::splat(-0.5), Vec3::splat(0.5)));
    let posed = posed.animated();
    for (effector, bone) in actor.settings().effectors.iter_mut().zip(ENDS) {
        (effector.target_position, effector.target_rotation) =
            (posed.at(bone), posed.rotation(bone));
    }
}

/// Solves 200 cases from rest, and checks the worst effector at the 95th percentile.
fn assert_accurate(limits: &[(String, RotationLimit)], share: f32, check: impl Fn(&Actor)) {
    let effectors = ENDS.map(|bone| Effector::new().bone(bone).match_target_rotation(true));
    let unsolved =
        Actor::with_limits(&BODIES[0], FullBodyIk::new().effectors(effectors.into()), limits);
    let (mut misses, mut angles) = (Vec::new(), Vec::new());
    for seed in 0..200 {
        let mut actor = unsolved.clone();
        aim_at_random_pose(&mut actor, share, &mut Rng::with_seed(seed));
        let effectors = actor.settings().effectors.clone();
        let actor = actor.solved();
        let worst = |error: &dyn Fn(&Effector) -> f32| {
            effectors.iter().map(error).max_by(f32::total_cmp).unwrap()
        };
        misses.push(worst(&|it| actor.at(&it.bone).distance(it.target_position)));
        angles.push(worst(&|it| degrees(actor.rotation(&it.bone), it.target_rotation)));
        check(&actor);
    }
    let [miss, angle] = [misses, angles].map(|mut all| {
        all.sort_by(f32::total_cmp);
        all[190]
    });
    assert!(miss < 1e-4 && angle < 0.5, "{miss} m and {angle}°");
}

#[test]
fn five_targets_are_reached_within_rotation_limits() {
    // A limit of any weight binds the solve in full, and at this one it mends nothing afterwards.
    let faint = Vec::from_iter(limits().into_iter().map(|(bone, it)| (bone, it.weight(1e-6))));
    assert_accurate(&faint, 1.0, |actor| {
        for (bone, limit) in &faint {
            let (axis, max_swing, [min, max]) = bounds(limit);
            let (swing, twist) = split_swing_twist(actor.local(bone), axis);
            let middle = Quat::from_axis_angle(axis, ((min + max) / 2.0).to_radians());
            assert!(degrees(swing, Quat::IDENTITY) < max_swing + 0.01, "the swing of {bone}");
            assert!(degrees(twist, middle) < (max - min) / 2.0 + 0.01, "the twist of {bone}");
        }
    });
}

#[test]
fn five_targets_are_reached_within_human_ranges() {
    assert_accurate(&[], 0.55, |actor| {
        assert_eq!(actor.character.status(actor.id), Status::Solved)
    });
}
