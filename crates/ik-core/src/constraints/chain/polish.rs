//! The finish that both methods share. They crawl near a straight pose and stall on limits; this
//! takes the last centimetres by the least turning of all joints together.
//!
//! It is damped least squares. With e the end's error, and J a column for each axis that a joint
//! may turn about, the joints turn by Jᵀ(JJᵀ + λI)⁻¹e. λ grows with |e|², after Sugihara (2011).

use super::strand::{Joint, Strand};
use crate::math::{Axes, Point, Turn};

/// A step is solved this often at most, each time without the joints that met their limits.
const PASSES: usize = 3;
/// The least λ, as a share of JJᵀ's trace. It keeps the inverse well above `f32`'s rounding.
const LEAST_DAMPING: f32 = 1e-5;

impl Strand {
    pub fn polish(&mut self, goal: Point, tolerance: f32, steps: u32) {
        let mut caution = 0.5;
        for _ in 0..steps {
            let miss = self.miss(goal);
            if miss <= tolerance {
                break;
            }
            match self.attempt(goal, |strand| strand.step(goal, caution * miss * miss)) {
                1.0 if caution > 1e4 => break,
                1.0 => caution *= 10.0,
                // As near as it gets from here.
                0.9999.. => break,
                _ => caution = (caution * 0.3).max(0.01),
            }
        }
    }

    fn step(&mut self, goal: Point, damping: f32) {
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
                    let arm = joint.space.to_inner(end - joint.position);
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
fn columns(joint: &Joint, end: Point) -> impl Iterator<Item = (Point, Point)> {
    let (space, Axes { x, y, z }) = (joint.space, Axes::from_rotation(Turn::IDENTITY));
    let (axes, count) =
        joint.range.and_then(|range| range.hinge()).map_or(([x, y, z], 3), |axis| ([axis; 3], 1));
    let arm = space.to_inner(end - joint.position);
    axes.into_iter().take(count).map(move |axis| (axis, space * axis.cross(arm)))
}

/// (JJᵀ + λI)⁻¹e.
fn pull(columns: impl Iterator<Item = (Point, Point)>, error: Point, damping: f32) -> Point {
    let Axes { mut x, mut y, mut z } = Axes::default();
    for (_, column) in columns {
        (x, y, z) = (x + column * column.x, y + column * column.y, z + column * column.z);
    }
    let trace = x.x + y.y + z.z;
    let damping = damping.max(trace * LEAST_DAMPING);
    (x.x, y.y, z.z) = (x.x + damping, y.y + damping, z.z + damping);
    // Scaled to about 1, so that the determinant stays in range for a chain in any unit.
    let unit = (trace + damping).recip();
    Axes { x: x * unit, y: y * unit, z: z * unit }.to_inner(error * unit)
}

/// The joint's rotation after its rows of Jᵀ·`pull`, which are trusted up to a radian.
fn pulled(joint: &Joint, end: Point, pull: Point) -> Turn {
    let spin = columns(joint, end)
        .fold(Point::default(), |spin, (axis, column)| spin + axis * column.dot(pull));
    Turn::from_scaled_axis(spin * spin.length().max(1.0).recip()) * joint.rotation
}
