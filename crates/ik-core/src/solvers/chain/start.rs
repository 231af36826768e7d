//! The pose that a solve sets out from. Neither method can shorten a straight chain, and both
//! kink one that is nearly so. So it is first bowed evenly, by about as much as the goal needs.

use super::pose::ChainPose;
use crate::math::{Quat, Vec3};
use crate::reflect::record;

/// How much the animation's own bow, as a share of the chain's length, outweighs any hint.
/// At this, a knee that is bent by a degree keeps its side.
const BOW_PULL: f32 = 400.0;

/// Where the chain bowed to in the last frame. Each is at a right angle to its line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sides {
    /// From the animated line, before it turned to the goal.
    animated: Vec3,
    /// From the line to the goal, where there is a pole.
    posed: Vec3,
}

record!(Sides { animated, posed });

impl ChainPose {
    /// From the animated pose. A side swivels by at most `swivel` radians from where it was, so
    /// that it does not flip as the goal crosses the chain's line or the pole's.
    pub fn start(&mut self, goal: Vec3, pole: Vec3, sides: &mut Sides, swivel: f32) {
        self.turning().iter_mut().for_each(|joint| _ = joint.set(joint.animated.rotation));
        self.propagate();
        let line = self.line();
        let toward = goal.normalize_or(line);
        // With no pole it curls toward the goal, and so bows away from it.
        let hint = if pole.is_zero() { -toward } else { pole.normalize() };
        let ideal = self.bow() * BOW_PULL + (hint - line * line.dot(hint));
        let side = line.swivel(&mut sides.animated, ideal, glam::Vec3::Z.into(), swivel);

        let added = (self.arc_for(goal) - self.arc_for(self.end().position)).max(0.0);
        self.bend(side.cross(line), added);
        // The root stays as animated, as far as the curl carries the end toward the goal anyway.
        let lead = if pole.is_zero() { added * 0.5 } else { f32::INFINITY };
        let (led, _) = line.rotate_toward(toward, lead, -side);
        let (bowed, normal) = (self.line(), side.cross(line));
        let mut turn = Quat::from_rotation_arc(line, led, normal)
            * Quat::from_rotation_arc(bowed, line, normal);
        if !pole.is_zero() {
            let carried = Quat::from_rotation_arc(line, led, normal) * side;
            turn = Quat::twist(carried, led.swivel(&mut sides.posed, pole, carried, swivel), led)
                * turn;
        }
        let root = &mut self.joints[0];
        root.set(turn * root.rotation);
        self.propagate();
    }

    /// Turns the whole chain about its line by at most `most` radians, so that it bows to the pole.
    pub fn lean(&mut self, pole: Vec3, most: f32) {
        let (line, bow) = (self.line(), self.bow());
        if !pole.is_zero() && bow.length_squared() > 1e-6 {
            let from = bow.normalize();
            let to = line.swivel(&mut { from }, pole, from, most);
            let root = &mut self.joints[0];
            root.set(Quat::twist(from, to, line) * root.rotation);
            self.propagate();
        }
    }

    /// Scatters the joints over their ranges, the same way for the same `seed`. Seed 0 is the
    /// middle of each.
    pub fn scatter(&mut self, seed: u32) {
        let mut noise = seed.wrapping_mul(0x9e37_79b9);
        let mut share = || {
            noise = (noise ^ noise >> 15).wrapping_mul(0x2c1b_3c6d);
            noise = (noise ^ noise >> 12).wrapping_mul(0x297a_2d39);
            noise as i32 as f32 / i32::MAX as f32
        };
        for joint in self.turning() {
            let [x, y, z] = [share(), share(), share()];
            let free = || joint.animated.rotation * Quat::from_scaled_axis(Vec3::new(x, y, z));
            joint.set(joint.range.map_or_else(free, |range| range.pick([x, y, z])));
        }
        self.propagate();
    }

    /// The direction from the root to the end.
    fn line(&self) -> Vec3 {
        self.end().position.normalize_or(glam::Vec3::Y.into())
    }

    /// The joints' mean offset from the line, as a share of the length.
    fn bow(&self) -> Vec3 {
        let sum = self.joints.iter().fold(Vec3::default(), |sum, joint| sum + joint.position);
        let (mean, line) = (sum * (self.bones() as f32 * self.length).recip(), self.line());
        mean - line * line.dot(mean)
    }

    /// About the radians of a circular arc of this length that spans `offset`: the span of an arc
    /// of θ is sin(θ/2) / (θ/2), which is near 1 − θ²/24.
    fn arc_for(&self, offset: Vec3) -> f32 {
        (24.0 * (1.0 - offset.length() / self.length).max(0.0)).sqrt()
    }

    /// Shares `radians` about `axis` among the joints after the root, by the bones beside each.
    fn bend(&mut self, axis: Vec3, radians: f32) {
        for index in 1..self.bones() {
            let share =
                (self.bone(index - 1).length() + self.bone(index).length()) / (2.0 * self.length);
            let joint = &mut self.joints[index];
            joint.set(
                joint
                    .space
                    .inverse_transform_rotation(Quat::from_axis_angle(axis, radians * share))
                    * joint.rotation,
            );
        }
        self.propagate();
    }
}
