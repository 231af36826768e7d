//! FABRIK and cyclic coordinate descent (CCD): one pass of each over a chain.

use super::ChainMethod;
use super::pose::ChainPose;
use crate::math::{DEGREE, Vec3};

/// The maximum rotation of a joint in one CCD pass. Without it the last joints would do all the
/// work, and the chain would knot.
const MAX_CCD_ANGLE: f32 = 10.0 * DEGREE;

impl ChainPose {
    pub fn pass(&mut self, method: ChainMethod, goal: Vec3) {
        // A limited chain keeps what each frame does to it. A joint with a short lever would take a
        // large turn for a small miss, and spin as the chain follows.
        let max_angle =
            if self.is_limited() { self.miss(goal) / self.length } else { f32::INFINITY };
        match method {
            ChainMethod::Fabrik => self.fabrik_pass(goal, max_angle),
            ChainMethod::Ccd => self.ccd_pass(goal, max_angle.min(MAX_CCD_ANGLE)),
        }
    }

    /// FABRIK (Aristidou and Lasenby, 2011). The backward pass pulls the joints after the goal. The
    /// forward pass aims each bone at those positions, from the root down and within its limits.
    fn fabrik_pass(&mut self, goal: Vec3, max_angle: f32) {
        let mut desired_position = goal;
        for index in (0..self.bone_count()).rev() {
            self.joints[index + 1].desired_position = desired_position;
            let bone = self.bone(index);
            let back = self.joints[index].position - desired_position;
            desired_position = desired_position + back.normalize_or(back) * bone.length();
        }
        self.aim_bones(max_angle, |joint, next| next.desired_position - joint.position);
    }

    /// Cyclic coordinate descent: from the end to the root, each joint rotates the end toward the
    /// goal.
    fn ccd_pass(&mut self, goal: Vec3, max_angle: f32) {
        let mut end = self.end().position;
        for joint in self.rotating_joints().iter_mut().rev() {
            let arm = end - joint.position;
            let previous_rotation = joint.rotation;
            joint.aim(arm, goal - joint.position, max_angle);
            let delta = joint.rotation * previous_rotation.inverse();
            end =
                joint.position + joint.space * (delta * joint.space.inverse_transform_vector(arm));
        }
        self.propagate();
    }
}
