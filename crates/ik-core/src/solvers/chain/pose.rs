//! A chain's working pose during a solve, and its forward kinematics.
//!
//! It is in *chain space*: the axes of the root's parent, with the root at the origin. This is
//! exact for any invertible scale above the chain.

use crate::math::{Lane, Local, Mat3, Quat, Vec3, atan2};
use crate::reflect::record;
use crate::solvers::SwingTwistRange;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ChainJoint {
    /// The local transform before the solve.
    pub animated: Local<f32>,
    /// Its local rotation so far, which is always within `range`.
    pub rotation: Quat,
    pub range: Option<SwingTwistRange<f32>>,
    /// Its parent's axes.
    pub space: Mat3,
    pub position: Vec3,
    /// Where FABRIK's backward pass puts it.
    pub desired_position: Vec3,
    /// The rotation that `try_improve` restores.
    saved_rotation: Quat,
    /// Whether it has hit its limit in the current DLS step.
    pub is_blocked: bool,
}

record!(ChainJoint {
    animated,
    rotation,
    range,
    space,
    position,
    desired_position,
    saved_rotation,
    is_blocked
});

impl ChainJoint {
    /// Sets the nearest allowed rotation, and returns whether a limit clamped it.
    pub fn set(&mut self, rotation: Quat) -> bool {
        let Some(range) = &self.range else {
            self.rotation = rotation.normalize();
            return false;
        };
        let (limited, [over_swung, over_twisted]) = range.clamp(rotation);
        self.rotation = limited;
        // A hinge allows no swing, so rounding alone would count as hitting the limit.
        over_twisted || over_swung && range.hinge().is_none()
    }

    /// Rotates the joint by at most `max_angle` radians, so that the offset `from` points along
    /// `to`.
    pub fn aim(&mut self, from: Vec3, to: Vec3, max_angle: f32) {
        let hinge = self.range.and_then(|range| range.hinge());
        let [from, to] = [from, to].map(|offset| {
            let offset = self.space.inverse_transform_vector(offset);
            let across = hinge.map_or(offset, |axis| offset - axis * axis.dot(offset));
            // An offset within 0.06° of a hinge's axis gives no direction to rotate in.
            (across.length_squared() > offset.length_squared() * 1e-6 && !across.is_zero())
                .then(|| across.normalize())
        });
        if let (Some(from), Some(to)) = (from, to) {
            let axis = hinge.unwrap_or_else(|| from.any_perpendicular());
            let (to, _) = from.rotate_toward(to, max_angle, axis.cross(from));
            self.set(Quat::from_rotation_arc(from, to, axis) * self.rotation);
        }
    }

    /// The axis and the angle in radians from one rotation to another, along the arc that does not
    /// cross the excluded gap behind the joint's range.
    pub fn arc(&self, from: Quat, to: Quat) -> (Vec3, f32) {
        let center = self.range.map_or(from, |range| range.center());
        let [from, to] = [from, to].map(|rotation| rotation.scaled(rotation.dot(center).sign()));
        let delta = from.inverse() * to;
        (delta.v.normalize_or(delta.v), atan2(delta.v.length(), delta.w) * 2.0)
    }

    /// The rotation at `fraction` of that [`arc`](Self::arc).
    pub fn slerp(&self, from: Quat, to: Quat, fraction: f32) -> Quat {
        let (axis, radians) = self.arc(from, to);
        from * Quat::from_axis_angle(axis, radians * fraction)
    }

    fn axes(&self) -> Mat3 {
        self.space * Local { rotation: self.rotation, ..self.animated }.axes()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ChainPose {
    /// From the root to the end. The solve moves the end, but never rotates it.
    pub joints: Vec<ChainJoint>,
    /// The total length of the bones. Never zero, so it is safe to divide by.
    pub length: f32,
}

record!(ChainPose { joints, length });

impl ChainPose {
    /// Loads the animated pose and the limits. Returns whether both are unchanged since the last
    /// call.
    pub fn read(
        &mut self,
        joints: impl ExactSizeIterator<Item = (Local, Option<SwingTwistRange>)>,
    ) -> bool {
        let mut is_same = self.joints.len() == joints.len();
        self.joints.resize_with(joints.len(), ChainJoint::default);
        for (joint, (animated, range)) in self.joints.iter_mut().zip(joints) {
            is_same &= (joint.animated, joint.range) == (animated, range);
            *joint = ChainJoint {
                animated,
                range,
                rotation: animated.rotation,
                ..ChainJoint::default()
            };
        }
        self.joints[0].space = Mat3::from_rotation(Quat::IDENTITY);
        self.propagate();
        self.length =
            (0..self.bone_count()).map(|bone| self.bone(bone).length()).sum::<f32>().max(1e-12);
        is_same
    }

    /// The number of bones, which is also the number of joints that rotate.
    pub fn bone_count(&self) -> usize {
        self.joints.len() - 1
    }

    pub fn rotating_joints(&mut self) -> &mut [ChainJoint] {
        let bone_count = self.bone_count();
        &mut self.joints[..bone_count]
    }

    pub fn is_limited(&self) -> bool {
        self.joints[..self.bone_count()].iter().any(|joint| joint.range.is_some())
    }

    pub fn end(&self) -> &ChainJoint {
        &self.joints[self.bone_count()]
    }

    pub fn miss(&self, goal: Vec3) -> f32 {
        (goal - self.end().position).length()
    }

    /// The vector from a joint to the next.
    pub fn bone(&self, index: usize) -> Vec3 {
        self.joints[index + 1].position - self.joints[index].position
    }

    /// The most that any point of the chain moves, in chain lengths, as each joint turns between the
    /// two rotations that `ends` gives for its index.
    pub fn sweep(&self, ends: impl Fn(usize) -> [Quat; 2]) -> f32 {
        let (mut sum, mut reach) = (0.0, 0.0);
        for index in (0..self.bone_count()).rev() {
            let [from, to] = ends(index);
            reach += self.bone(index).length();
            sum += self.joints[index].arc(from, to).1 * reach;
        }
        sum / self.length
    }

    /// Forward kinematics.
    pub fn propagate(&mut self) {
        (0..self.bone_count()).for_each(|index| self.update_child(index));
    }

    /// From the root down, aims each bone along what `direction` returns for its joint and the
    /// next, by at most `max_angle` radians.
    pub fn aim_bones(
        &mut self,
        max_angle: f32,
        direction: impl Fn(&ChainJoint, &ChainJoint) -> Vec3,
    ) {
        for index in 0..self.bone_count() {
            self.update_child(index);
            let (from, to) =
                (self.bone(index), direction(&self.joints[index], &self.joints[index + 1]));
            self.joints[index].aim(from, to, max_angle);
            self.update_child(index);
        }
    }

    fn update_child(&mut self, index: usize) {
        let space = self.joints[index].axes();
        let position = self.joints[index].position;
        let child = &mut self.joints[index + 1];
        child.space = space;
        child.position = position + space * child.animated.translation;
    }

    /// Applies a change, and undoes it unless it brings the end nearer to `goal`. Returns the
    /// fraction of the miss that remains: 1 if the change was undone.
    pub fn try_improve(&mut self, goal: Vec3, change: impl FnOnce(&mut Self)) -> f32 {
        let previous_miss = self.miss(goal);
        self.joints.iter_mut().for_each(|joint| joint.saved_rotation = joint.rotation);
        change(self);
        if self.miss(goal) < previous_miss {
            return self.miss(goal) / previous_miss;
        }
        self.joints.iter_mut().for_each(|joint| joint.rotation = joint.saved_rotation);
        self.propagate();
        1.0
    }

    pub fn save(&self, pose: &mut Vec<Quat>) {
        pose.clear();
        pose.extend(self.joints.iter().map(|joint| joint.rotation));
    }

    pub fn load(&mut self, pose: &[Quat]) {
        self.joints.iter_mut().zip(pose).for_each(|(joint, &rotation)| joint.rotation = rotation);
        self.propagate();
    }
}
