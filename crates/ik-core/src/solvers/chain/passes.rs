//! One pass of each method over a chain.

use super::ChainMethod;
use super::pose::ChainPose;
use crate::math::{DEGREE, Vec3};

/// In one sweep of CCD. Unchecked, the last joints would do all the work, and knot.
const GREATEST_TURN: f32 = 10.0 * DEGREE;

impl ChainPose {
    pub fn sweep(&mut self, method: ChainMethod, goal: Vec3) {
        match method {
            ChainMethod::Fabrik => self.fabrik_pass(goal),
            ChainMethod::Ccd => self.ccd_pass(goal),
        }
    }

    /// FABRIK (Aristidou and Lasenby, 2011): drags the joints after the goal, and then lays the
    /// bones toward those places from the root, where they meet their limits.
    fn fabrik_pass(&mut self, goal: Vec3) {
        let mut wanted = goal;
        for index in (0..self.bones()).rev() {
            self.joints[index + 1].wanted = wanted;
            let (bone, back) = (self.bone(index), self.joints[index].position - wanted);
            wanted = wanted + back.normalize_or(back) * bone.length();
        }
        self.lay(|joint, next| next.wanted - joint.position);
    }

    /// Cyclic coordinate descent: from the end back, each joint turns the end toward the goal.
    fn ccd_pass(&mut self, goal: Vec3) {
        let mut end = self.end().position;
        for joint in self.turning().iter_mut().rev() {
            let (arm, before) = (end - joint.position, joint.rotation);
            joint.aim(arm, goal - joint.position, GREATEST_TURN);
            let turn = joint.rotation * before.inverse();
            end = joint.position + joint.space * (turn * joint.space.inverse_transform_vector(arm));
        }
        self.propagate();
    }
}
