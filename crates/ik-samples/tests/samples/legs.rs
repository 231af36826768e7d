//! What a human's legs can do.

use glam::Vec3;

use crate::playback::{MODEL, Posed, SIDES, clip, play, vertices};

#[test]
fn joints_stay_in_a_human_range() {
    for clip in MODEL.clips() {
        for pose in play(clip) {
            for side in SIDES {
                let knee = pose.knee_bend(side);
                assert!((5.0..120.0).contains(&knee), "{side} knee in {}: {knee}°", clip.name());
                // Degrees from rest, about any axis.
                for (joint, most) in [("UpLeg", 75.0), ("Foot", 45.0), ("ToeBase", 60.0)] {
                    let node = MODEL.skeleton().find(&format!("{side}{joint}")).unwrap();
                    let angle =
                        2.0 * pose.local[node].rotation.w.abs().min(1.0).acos().to_degrees();
                    assert!(angle < most, "{side}{joint} in {}: {angle}°", clip.name());
                }
            }
        }
    }
}

/// The skinned vertices of one leg, from just under the crotch down.
fn leg(pose: &Posed, outward: f32) -> Vec<Vec3> {
    let on_leg = vertices().filter(|(at, _)| at.y < 0.83 && at.x * outward > 0.0);
    on_leg.map(|(position, influence)| pose.skin(position, influence)).collect()
}

#[test]
fn stay_on_their_own_sides_of_each_other() {
    for name in ["StrafeLeft", "StrafeRight"] {
        for (key, pose) in play(clip(name)).iter().step_by(8).enumerate() {
            let inner_left = leg(pose, 1.0).iter().map(|at| at.x).fold(f32::MAX, f32::min);
            let inner_right = leg(pose, -1.0).iter().map(|at| at.x).fold(f32::MIN, f32::max);
            assert!(inner_left > inner_right, "{name} at key {key}: {inner_left}, {inner_right}");
        }
    }
}
