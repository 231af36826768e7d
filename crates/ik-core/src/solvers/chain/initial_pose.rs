//! Initial poses for a solve. Neither FABRIK nor CCD can shorten a straight chain, and both kink
//! one that is nearly straight. So the chain is first bowed into an even arc, by about as much as
//! the goal needs.

use super::pose::ChainPose;
use crate::math::{Quat, Vec3, noise};
use crate::reflect::record;

/// The weight of the animation's own bow, as a fraction of the chain's length, against a pole or
/// goal direction. At this value, a knee that is bent by one degree keeps its side.
const ANIMATED_BOW_WEIGHT: f32 = 400.0;

/// The directions in which the chain bowed in the last frame. Each is perpendicular to its line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct BendSides {
    /// Relative to the animated root-to-end line, before the chain rotated to the goal.
    animated: Vec3,
    /// Relative to the root-to-goal line. Only used with a pole.
    posed: Vec3,
}

record!(BendSides { animated, posed });

impl ChainPose {
    /// Bows the animated pose toward the goal. The bend side swivels by at most `max_swivel`
    /// radians from last frame's, so that it does not flip as the goal crosses the chain's line or
    /// the pole's.
    pub fn set_initial_pose(
        &mut self,
        goal: Vec3,
        pole: Vec3,
        sides: &mut BendSides,
        max_swivel: f32,
    ) {
        self.rotating_joints().iter_mut().for_each(|joint| _ = joint.set(joint.animated.rotation));
        self.propagate();
        let line = self.line();
        let toward = goal.normalize_or(line);
        // With no pole it curls toward the goal, and so bows away from it.
        let hint = if pole.is_zero() { -toward } else { pole.normalize() };
        let ideal = self.bow() * ANIMATED_BOW_WEIGHT + (hint - line * line.dot(hint));
        let side = line.swivel(&mut sides.animated, ideal, glam::Vec3::Z.into(), max_swivel);

        let added_bend = (self.arc_angle(goal) - self.arc_angle(self.end().position)).max(0.0);
        self.bend(side.cross(line), added_bend);
        // The root keeps its animated direction to the extent that the curl already carries the end
        // toward the goal.
        let lead = if pole.is_zero() { added_bend * 0.5 } else { f32::INFINITY };
        let (led_line, _) = line.rotate_toward(toward, lead, -side);
        let bowed = self.line();
        let normal = side.cross(line);
        let mut rotation = Quat::from_rotation_arc(line, led_line, normal)
            * Quat::from_rotation_arc(bowed, line, normal);
        if !pole.is_zero() {
            let carried = Quat::from_rotation_arc(line, led_line, normal) * side;
            rotation = Quat::twist(
                carried,
                led_line.swivel(&mut sides.posed, pole, carried, max_swivel),
                led_line,
            ) * rotation;
        }
        let root = &mut self.joints[0];
        root.set(rotation * root.rotation);
        self.propagate();
    }

    /// Rotates the whole chain about its line by at most `max_angle` radians, so that it bows
    /// toward the pole.
    pub fn swivel_toward_pole(&mut self, pole: Vec3, max_angle: f32) {
        let line = self.line();
        let bow = self.bow();
        // A bow of under a thousandth of the chain's length has no reliable side.
        if !pole.is_zero() && bow.length_squared() > 1e-6 {
            let from = bow.normalize();
            let mut last_side = from;
            let to = line.swivel(&mut last_side, pole, from, max_angle);
            let root = &mut self.joints[0];
            root.set(Quat::twist(from, to, line) * root.rotation);
            self.propagate();
        }
    }

    /// Gives each joint a pseudo-random rotation within its range, which depends only on `seed`.
    /// Seed 0 is the middle of each range.
    pub fn randomize(&mut self, seed: u32) {
        let mut random = noise(seed);
        for joint in self.rotating_joints() {
            let [x, y, z] = [random(), random(), random()];
            let unlimited = || joint.animated.rotation * Quat::from_scaled_axis(Vec3::new(x, y, z));
            joint.set(joint.range.map_or_else(unlimited, |range| range.sample([x, y, z])));
        }
        self.propagate();
    }

    /// The direction from the root to the end.
    fn line(&self) -> Vec3 {
        self.end().position.normalize_or(glam::Vec3::Y.into())
    }

    /// The joints' mean offset from the line, as a fraction of the chain's length.
    fn bow(&self) -> Vec3 {
        let sum = self.joints.iter().fold(Vec3::default(), |sum, joint| sum + joint.position);
        let mean = sum * (self.bone_count() as f32 * self.length).recip();
        let line = self.line();
        mean - line * line.dot(mean)
    }

    /// The approximate angle in radians of a circular arc, as long as the chain, whose chord is
    /// `offset`. For an arc of θ, chord / length is sin(θ/2) / (θ/2), which is near 1 − θ²/24.
    fn arc_angle(&self, offset: Vec3) -> f32 {
        (24.0 * (1.0 - offset.length() / self.length).max(0.0)).sqrt()
    }

    /// Distributes `radians` about `axis` among the joints after the root, in proportion to the
    /// lengths of the bones beside each.
    fn bend(&mut self, axis: Vec3, radians: f32) {
        for index in 1..self.bone_count() {
            let fraction =
                (self.bone(index - 1).length() + self.bone(index).length()) / (2.0 * self.length);
            let joint = &mut self.joints[index];
            joint.set(
                joint
                    .space
                    .inverse_transform_rotation(Quat::from_axis_angle(axis, radians * fraction))
                    * joint.rotation,
            );
        }
        self.propagate();
    }
}
