//! Damped least squares (DLS), which refines the result of FABRIK or CCD. Both converge slowly near
//! a straight pose and stall on limits; DLS closes the last centimetres with the smallest rotation
//! of all joints together.
//!
//! With e the end's position error, and J the Jacobian, with a column for each axis that a joint
//! may rotate about, the joints rotate by Jᵀ(JJᵀ + λI)⁻¹e. The damping λ grows with |e|², after
//! Sugihara (2011).

use super::pose::{ChainJoint, ChainPose};
use crate::math::{Mat3, Quat, Vec3};

/// The most times that one step is solved, each time without the joints that hit their limits.
const MAX_PASSES: usize = 3;
/// The minimum λ, as a fraction of JJᵀ's trace. It keeps the inverse well above `f32`'s rounding.
const MIN_DAMPING: f32 = 1e-5;
/// λ is |e|² times a scale that starts here. The scale grows after a failed step and shrinks after
/// a good one, within these bounds.
const INITIAL_DAMPING_SCALE: f32 = 0.5;
const MIN_DAMPING_SCALE: f32 = 0.01;
const MAX_DAMPING_SCALE: f32 = 1e4;
const DAMPING_GROWTH: f32 = 10.0;
const DAMPING_DECAY: f32 = 0.3;

impl ChainPose {
    pub fn dls_refine(&mut self, goal: Vec3, tolerance: f32, steps: u32) {
        let mut damping_scale = INITIAL_DAMPING_SCALE;
        for _ in 0..steps {
            let miss = self.miss(goal);
            if miss <= tolerance {
                break;
            }
            let remaining =
                self.try_improve(goal, |chain| chain.dls_step(goal, damping_scale * miss * miss));
            match remaining {
                // The step failed, and was undone.
                1.0 if damping_scale > MAX_DAMPING_SCALE => break,
                1.0 => damping_scale *= DAMPING_GROWTH,
                // A local minimum: the step gained almost nothing.
                0.9999.. => break,
                _ => damping_scale = (damping_scale * DAMPING_DECAY).max(MIN_DAMPING_SCALE),
            }
        }
    }

    fn dls_step(&mut self, goal: Vec3, damping: f32) {
        let end = self.end().position;
        let joints = self.rotating_joints();
        let mut error = goal - end;
        joints.iter_mut().for_each(|joint| joint.is_blocked = false);
        for pass in 1..=MAX_PASSES {
            let free_joints = joints.iter().filter(|joint| !joint.is_blocked);
            let force = solve_damped(
                free_joints.flat_map(|joint| jacobian_columns(joint, end)),
                error,
                damping,
            );
            let mut met_limit = false;
            for joint in
                joints.iter_mut().filter(|joint| !joint.is_blocked && joint.range.is_some())
            {
                if pass == MAX_PASSES {
                    break;
                }
                let mut trial = *joint;
                let is_clamped = trial.set(rotation_after_step(joint, end, force));
                if is_clamped {
                    let arm = joint.space.inverse_transform_vector(end - joint.position);
                    error = error
                        - joint.space * (trial.rotation * joint.rotation.inverse() * arm - arm);
                    joint.rotation = trial.rotation;
                    joint.is_blocked = true;
                    met_limit = true;
                }
            }
            if !met_limit {
                for joint in joints.iter_mut().filter(|joint| !joint.is_blocked) {
                    joint.set(rotation_after_step(joint, end, force));
                }
                break;
            }
        }
        self.propagate();
    }
}

/// Each rotation axis of a joint in its parent's space, and how rotating about it moves the end.
fn jacobian_columns(joint: &ChainJoint, end: Vec3) -> impl Iterator<Item = (Vec3, Vec3)> {
    let space = joint.space;
    let Mat3 { x, y, z } = Mat3::from_rotation(Quat::IDENTITY);
    let (axes, count) =
        joint.range.and_then(|range| range.hinge()).map_or(([x, y, z], 3), |axis| ([axis; 3], 1));
    let arm = space.inverse_transform_vector(end - joint.position);
    axes.into_iter().take(count).map(move |axis| (axis, space * axis.cross(arm)))
}

/// Returns (JJᵀ + λI)⁻¹e, which acts like a force on the end.
fn solve_damped(columns: impl Iterator<Item = (Vec3, Vec3)>, error: Vec3, damping: f32) -> Vec3 {
    let Mat3 { mut x, mut y, mut z } = Mat3::default();
    for (_, column) in columns {
        (x, y, z) = (x + column * column.x, y + column * column.y, z + column * column.z);
    }
    let trace = x.x + y.y + z.z;
    let damping = damping.max(trace * MIN_DAMPING);
    (x.x, y.y, z.z) = (x.x + damping, y.y + damping, z.z + damping);
    // Scaled to about 1, so that the determinant stays in range for a chain in any unit.
    let unit = (trace + damping).recip();
    Mat3 { x: x * unit, y: y * unit, z: z * unit }.inverse_transform_vector(error * unit)
}

/// The joint's rotation after applying its rows of Jᵀ·`force`, capped at one radian.
fn rotation_after_step(joint: &ChainJoint, end: Vec3, force: Vec3) -> Quat {
    let scaled_axis = jacobian_columns(joint, end)
        .fold(Vec3::default(), |scaled_axis, (axis, column)| {
            scaled_axis + axis * column.dot(force)
        });
    Quat::from_scaled_axis(scaled_axis * scaled_axis.length().max(1.0).recip()) * joint.rotation
}
