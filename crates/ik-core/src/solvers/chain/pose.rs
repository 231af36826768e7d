//! A chain while it is being solved.
//!
//! It lives in *chain space*: the axes of its root's parent, with the root at the origin. That is
//! exact for any invertible scale above the chain.

use crate::math::{Lane, Local, Mat3, Quat, Vec3, atan2};
use crate::reflect::record;
use crate::solvers::SwingTwistRange;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Joint {
    /// As the step found it.
    pub animated: Local<f32>,
    /// Its local rotation so far, which is always within `range`.
    pub rotation: Quat,
    pub range: Option<SwingTwistRange<f32>>,
    /// Its parent's axes.
    pub space: Mat3,
    pub position: Vec3,
    /// Where a sweep wants it.
    pub wanted: Vec3,
    /// Its rotation before a try that may be taken back.
    kept: Quat,
    /// It has met its limit in this step of the finish.
    pub is_blocked: bool,
}

record!(Joint { animated, rotation, range, space, position, wanted, kept, is_blocked });

impl Joint {
    /// Takes the allowed rotation that is nearest to this one, and says if a limit was in the way.
    pub fn set(&mut self, rotation: Quat) -> bool {
        let Some(range) = &self.range else {
            self.rotation = rotation.normalize();
            return false;
        };
        let (limited, [over_swung, over_twisted]) = range.clamp(rotation);
        self.rotation = limited;
        // On a hinge, mere rounding is too much swing.
        over_twisted || over_swung && range.hinge().is_none()
    }

    /// Turns it by at most `most` radians, so that one offset from it points like another.
    pub fn aim(&mut self, from: Vec3, to: Vec3, most: f32) {
        let hinge = self.range.and_then(|range| range.hinge());
        let [from, to] = [from, to].map(|offset| {
            let offset = self.space.inverse_transform_vector(offset);
            let across = hinge.map_or(offset, |axis| offset - axis * axis.dot(offset));
            // Within 0.06° of a hinge's axis, an offset shows no way to turn.
            (across.length_squared() > offset.length_squared() * 1e-6 && !across.is_zero())
                .then(|| across.normalize())
        });
        if let (Some(from), Some(to)) = (from, to) {
            let axis = hinge.unwrap_or_else(|| from.any_perpendicular());
            let (to, _) = from.rotate_toward(to, most, axis.cross(from));
            self.set(Quat::from_rotation_arc(from, to, axis) * self.rotation);
        }
    }

    /// The axis and the radians from one rotation to another, never through the gap behind its range.
    pub fn way(&self, from: Quat, to: Quat) -> (Vec3, f32) {
        let centre = self.range.map_or(from, |range| range.centre());
        let [from, to] = [from, to].map(|turn| turn.times(turn.dot(centre).sign()));
        let gap = from.inverse() * to;
        (gap.v.normalize_or(gap.v), atan2(gap.v.length(), gap.w) * 2.0)
    }

    /// `share` of that way.
    pub fn between(&self, from: Quat, to: Quat, share: f32) -> Quat {
        let (axis, radians) = self.way(from, to);
        from * Quat::from_axis_angle(axis, radians * share)
    }

    fn axes(&self) -> Mat3 {
        self.space * Local { rotation: self.rotation, ..self.animated }.axes()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ChainPose {
    /// From the root to the end, which is carried and never turned.
    pub joints: Vec<Joint>,
    /// Of all its bones together. Never zero, so that it can be divided by.
    pub length: f32,
}

record!(ChainPose { joints, length });

impl ChainPose {
    /// Takes the animated pose as it is, and the limits. Says whether both are as they were.
    pub fn read(
        &mut self,
        joints: impl ExactSizeIterator<Item = (Local, Option<SwingTwistRange>)>,
    ) -> bool {
        let mut is_same = self.joints.len() == joints.len();
        self.joints.resize_with(joints.len(), Joint::default);
        for (joint, (animated, range)) in self.joints.iter_mut().zip(joints) {
            is_same &= (joint.animated, joint.range) == (animated, range);
            *joint = Joint { animated, range, rotation: animated.rotation, ..Joint::default() };
        }
        self.joints[0].space = Mat3::from_rotation(Quat::IDENTITY);
        self.propagate();
        self.length =
            (0..self.bones()).map(|bone| self.bone(bone).length()).sum::<f32>().max(1e-12);
        is_same
    }

    /// How many joints turn.
    pub fn bones(&self) -> usize {
        self.joints.len() - 1
    }

    pub fn turning(&mut self) -> &mut [Joint] {
        let bones = self.bones();
        &mut self.joints[..bones]
    }

    pub fn is_limited(&self) -> bool {
        self.joints[..self.bones()].iter().any(|joint| joint.range.is_some())
    }

    pub fn end(&self) -> &Joint {
        &self.joints[self.bones()]
    }

    pub fn miss(&self, goal: Vec3) -> f32 {
        (goal - self.end().position).length()
    }

    /// From a joint to the next.
    pub fn bone(&self, index: usize) -> Vec3 {
        self.joints[index + 1].position - self.joints[index].position
    }

    /// Forward kinematics.
    pub fn propagate(&mut self) {
        (0..self.bones()).for_each(|index| self.place_child(index));
    }

    /// Points each bone from the root down along what `way` gives for its joint and the next.
    pub fn lay(&mut self, way: impl Fn(&Joint, &Joint) -> Vec3) {
        for index in 0..self.bones() {
            self.place_child(index);
            let (from, to) = (self.bone(index), way(&self.joints[index], &self.joints[index + 1]));
            self.joints[index].aim(from, to, f32::INFINITY);
            self.place_child(index);
        }
    }

    fn place_child(&mut self, index: usize) {
        let (space, position) = (self.joints[index].axes(), self.joints[index].position);
        let child = &mut self.joints[index + 1];
        (child.space, child.position) = (space, position + space * child.animated.translation);
    }

    /// Makes a change, and takes it back unless it brings the end nearer to `goal`. Returns the
    /// share of the miss that is left: 1 if it was taken back.
    pub fn attempt(&mut self, goal: Vec3, change: impl FnOnce(&mut Self)) -> f32 {
        let before = self.miss(goal);
        self.joints.iter_mut().for_each(|joint| joint.kept = joint.rotation);
        change(self);
        if self.miss(goal) < before {
            return self.miss(goal) / before;
        }
        self.joints.iter_mut().for_each(|joint| joint.rotation = joint.kept);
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
