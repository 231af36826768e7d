//! The finish that both methods share. They crawl near a straight pose and stall on limits; this
//! takes the last centimetres by the least turning of all joints together.
//!
//! It is damped least squares. With e the end's error, and J a column for each axis that a joint
//! may turn about, the joints turn by Jᵀ(JJᵀ + λI)⁻¹e. λ grows with |e|², after Sugihara (2011).

use super::pose::{ChainPose, Joint};
use crate::math::{Mat3, Quat, Vec3};

/// A step is solved this often at most, each time without the joints that met their limits.
const PASSES: usize = 3;
/// The least λ, as a share of JJᵀ's trace. It keeps the inverse well above `f32`'s rounding.
const LEAST_DAMPING: f32 = 1e-5;

impl ChainPose {
    pub fn dls_refine(&mut self, goal: Vec3, tolerance: f32, steps: u32) {
        let mut caution = 0.5;
        for _ in 0..steps {
            let miss = self.miss(goal);
            if miss <= tolerance {
                break;
            }
            match self.attempt(goal, |chain| chain.step(goal, caution * miss * miss)) {
                1.0 if caution > 1e4 => break,
                1.0 => caution *= 10.0,
                // As near as it gets from here.
                0.9999.. => break,
                _ => caution = (caution * 0.3).max(0.01),
            }
        }
    }

    fn step(&mut self, goal: Vec3, damping: f32) {
        let end = self.end().position;
        let (joints, mut error) = (self.turning(), goal - end);
        joints.iter_mut().for_each(|joint| joint.is_blocked = false);
        for pass in 1..=PASSES {
            let free = joints.iter().filter(|joint| !joint.is_blocked);
            let pull = pull(free.flat_map(|joint| columns(joint, end)), error, damping);
            let mut met_limit = false;
            for joint in
                joints.iter_mut().filter(|joint| !joint.is_blocked && joint.range.is_some())
            {
                let mut turned = *joint;
                if pass < PASSES && turned.set(pulled(joint, end, pull)) {
                    let arm = joint.space.inverse_transform_vector(end - joint.position);
                    error = error
                        - joint.space * (turned.rotation * joint.rotation.inverse() * arm - arm);
                    (joint.rotation, joint.is_blocked, met_limit) = (turned.rotation, true, true);
                }
            }
            if !met_limit {
                for joint in joints.iter_mut().filter(|joint| !joint.is_blocked) {
                    joint.set(pulled(joint, end, pull));
                }
                break;
            }
        }
        self.propagate();
    }
}

/// Each axis of a joint in its parent's space, and how turning about it moves the end.
fn columns(joint: &Joint, end: Vec3) -> impl Iterator<Item = (Vec3, Vec3)> {
    let (space, Mat3 { x, y, z }) = (joint.space, Mat3::from_rotation(Quat::IDENTITY));
    let (axes, count) =
        joint.range.and_then(|range| range.hinge()).map_or(([x, y, z], 3), |axis| ([axis; 3], 1));
    let arm = space.inverse_transform_vector(end - joint.position);
    axes.into_iter().take(count).map(move |axis| (axis, space * axis.cross(arm)))
}

/// (JJᵀ + λI)⁻¹e.
fn pull(columns: impl Iterator<Item = (Vec3, Vec3)>, error: Vec3, damping: f32) -> Vec3 {
    let Mat3 { mut x, mut y, mut z } = Mat3::default();
    for (_, column) in columns {
        (x, y, z) = (x + column * column.x, y + column * column.y, z + column * column.z);
    }
    let trace = x.x + y.y + z.z;
    let damping = damping.max(trace * LEAST_DAMPING);
    (x.x, y.y, z.z) = (x.x + damping, y.y + damping, z.z + damping);
    // Scaled to about 1, so that the determinant stays in range for a chain in any unit.
    let unit = (trace + damping).recip();
    Mat3 { x: x * unit, y: y * unit, z: z * unit }.inverse_transform_vector(error * unit)
}

/// The joint's rotation after its rows of Jᵀ·`pull`, which are trusted up to a radian.
fn pulled(joint: &Joint, end: Vec3, pull: Vec3) -> Quat {
    let spin = columns(joint, end)
        .fold(Vec3::default(), |spin, (axis, column)| spin + axis * column.dot(pull));
    Quat::from_scaled_axis(spin * spin.length().max(1.0).recip()) * joint.rotation
}
