//! Pose-to-pose animation: a spline through each number of a body part's key poses.

use glam::vec3;

use super::arm::Arm;
use super::leg::Leg;
use super::pose::{EulerAngles, Trunk};
use crate::curve::spline;

/// A body part at `time`, between poses at rising times. It is at rest at the first and the last.
pub fn interpolate<Part: Channels>(keys: &[(f32, Part)], time: f32) -> Part {
    Part::from_channels(|channel| {
        let keys: Vec<_> = keys.iter().map(|(time, part)| (*time, channel(part))).collect();
        spline(&keys, [0.0; 2], time)
    })
}

/// A pose that is a set of independent numbers.
pub trait Channels {
    /// Builds a pose from `value`, which is given the getter of each number in turn.
    fn from_channels(value: impl Fn(&dyn Fn(&Self) -> f32) -> f32) -> Self;
}

impl Channels for Trunk {
    fn from_channels(value: impl Fn(&dyn Fn(&Self) -> f32) -> f32) -> Self {
        let angles = |of: fn(&Self) -> EulerAngles| EulerAngles {
            pitch: value(&|trunk| of(trunk).pitch),
            yaw: value(&|trunk| of(trunk).yaw),
            roll: value(&|trunk| of(trunk).roll),
        };
        let [x, y, z] = [0, 1, 2].map(|axis| value(&|trunk| trunk.hips[axis]));
        Self {
            hips: vec3(x, y, z),
            pelvis: angles(|trunk| trunk.pelvis),
            chest: angles(|trunk| trunk.chest),
            head: angles(|trunk| trunk.head),
        }
    }
}

impl Channels for Arm {
    fn from_channels(value: impl Fn(&dyn Fn(&Self) -> f32) -> f32) -> Self {
        Self {
            shrug: value(&|arm| arm.shrug),
            swing: value(&|arm| arm.swing),
            spread: value(&|arm| arm.spread),
            inward: value(&|arm| arm.inward),
            elbow: value(&|arm| arm.elbow),
            wrist: value(&|arm| arm.wrist),
            grip: value(&|arm| arm.grip),
        }
    }
}

impl Channels for Leg {
    fn from_channels(value: impl Fn(&dyn Fn(&Self) -> f32) -> f32) -> Self {
        Self {
            lead: value(&|leg| leg.lead),
            splay: value(&|leg| leg.splay),
            knee: value(&|leg| leg.knee),
            heel_lift: value(&|leg| leg.heel_lift),
            toe_bend: value(&|leg| leg.toe_bend),
        }
    }
}
