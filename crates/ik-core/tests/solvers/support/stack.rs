//! A person with constraints on the hands, the head and the feet at once.

use ik_core::glam::{Vec3, vec3};
use ik_core::{Constraint, FootIk, FootMode, LookAt, Skeleton, TwoBoneIk};

use super::{Puppet, Slope};

pub fn hillside() -> Slope {
    Slope::rising(vec3(1.0, 0.0, 0.5), 20.0)
}

/// `to_world` moves the targets from near the origin to wherever the person is.
pub fn busy_person(rig: &Skeleton, weight: f32, to_world: impl Fn(Vec3) -> Vec3) -> Puppet {
    Puppet::with_all(rig, busy_constraints(weight, to_world))
}

pub fn busy_constraints(
    weight: f32,
    to_world: impl Fn(Vec3) -> Vec3,
) -> [(&'static str, Constraint); 4] {
    let hold = TwoBoneIk::new().target_position(to_world(vec3(-0.1, 1.2, 0.25)));
    let support = TwoBoneIk::new().target("Grip").target_offset(vec3(0.02, 0.03, 0.0));
    let watch = LookAt::new().target_position(to_world(vec3(1.0, 2.0, 2.0))).world_up(Vec3::Y);
    [
        ("RightHand", hold.pole_direction(Vec3::NEG_Y).weight(weight).into()),
        ("LeftHand", support.match_target_rotation(true).weight(weight).into()),
        ("Head", watch.weight(weight).into()),
        ("Root", FootIk::new().mode(FootMode::Simple).weight(weight).into()),
    ]
}
