//! The ranges and the stiffness of a person's joints.
//!
//! Ranges are near the usual figures for active motion in adults, with each swing fitted by an
//! ellipse. They are given for the left side of the standard T-pose, in which X is left, Y up and Z
//! forward. The stiffnesses set the order in which a body helps: arm, collar, spine, then legs.

use std::collections::BTreeMap;

use crate::body::{Humanoid, Part, Recognition, TwoBoneLimb};
use crate::math::{DEGREE, Local, Mat3, Mirror, Quat, Vec3};
use crate::skeleton::{HumanBone, Skeleton};
use crate::solvers::{JointParams, JointRange};

/// How stiffly the hips resist moving.
pub(crate) const HIPS_SLIDE: f32 = 3.5;
/// How stiffly they resist turning. They have no limit but those of the legs.
const HIPS_STIFFNESS: f32 = 1.0;
/// A knee or an elbow bends from straight to this many degrees.
const MAX_BEND: f32 = 150.0;

/// A joint in the T-pose. Angles are in degrees.
#[derive(Clone, Copy)]
struct HumanJoint {
    /// The axis of its twist, and of its first swing. The second swing is about their cross product.
    twist_axis: Vec3,
    swing_axis: Vec3,
    /// The middle of its range in each swing and in the twist, and how far it goes to either side.
    middle: [f32; 3],
    radii: [f32; 3],
    twist_per_swing: f32,
    /// The first swing that it relaxes toward, from the middle.
    relaxed_swing: Option<f32>,
    /// Of the swing and of the twist.
    stiffness: [f32; 2],
    soft_bend: f32,
    is_limb: bool,
}

/// The whole spine: it bends forward, bends sideways and twists.
const SPINE: HumanJoint = HumanJoint {
    twist_axis: Vec3::UP,
    swing_axis: Vec3::LEFT,
    middle: [15.0, 0.0, 0.0],
    radii: [45.0, 38.0, 50.0],
    twist_per_swing: 0.0,
    relaxed_swing: None,
    stiffness: [2.0, 0.7],
    soft_bend: 0.0,
    is_limb: false,
};
/// The neck and the head together.
const NECK: HumanJoint = HumanJoint {
    middle: [0.0; 3],
    radii: [60.0, 45.0, 80.0],
    stiffness: [0.5, 0.5],
    is_limb: true,
    ..SPINE
};
/// It shrugs, and moves forward and back.
const COLLAR: HumanJoint = HumanJoint {
    twist_axis: Vec3::LEFT,
    swing_axis: Vec3::FORWARD,
    middle: [10.0, 0.0, 0.0],
    radii: [20.0, 22.0, 0.0],
    stiffness: [0.3, 0.3],
    ..SPINE
};
/// It rises, swings forward, and turns the elbow down.
const SHOULDER: HumanJoint = HumanJoint {
    middle: [-12.0, 35.0, -60.0],
    radii: [112.0, 100.0, 90.0],
    twist_per_swing: -0.39,
    relaxed_swing: Some(-72.0),
    stiffness: [0.02, 0.04],
    is_limb: true,
    ..COLLAR
};
const ELBOW: HumanJoint = HumanJoint {
    middle: [0.0, 0.0, MAX_BEND / 2.0],
    radii: [0.0, 0.0, MAX_BEND / 2.0],
    stiffness: [0.01, 0.01],
    soft_bend: 35.0,
    is_limb: true,
    ..COLLAR
};
/// Its twist is the forearm's.
const WRIST: HumanJoint = HumanJoint {
    middle: [0.0; 3],
    radii: [80.0, 80.0, 100.0],
    stiffness: [0.04, 0.015],
    is_limb: true,
    ..COLLAR
};
/// It swings the leg back, swings it out, and turns the knee.
const HIP: HumanJoint = HumanJoint {
    middle: [-50.0, -10.0, 0.0],
    radii: [80.0, 50.0, 45.0],
    stiffness: [0.06, 0.2],
    is_limb: true,
    ..SPINE
};
const KNEE: HumanJoint = HumanJoint { stiffness: [0.04, 0.04], soft_bend: 15.0, ..ELBOW };
/// It points the toes, rolls the foot, and turns it.
const ANKLE: HumanJoint =
    HumanJoint { middle: [3.0, 0.0, 0.0], radii: [48.0, 30.0, 35.0], stiffness: [0.1, 0.3], ..HIP };

impl HumanJoint {
    /// One of `count` joints that together move as this one does.
    fn shared_by(self, count: usize) -> Self {
        let count = count as f32;
        Self {
            middle: self.middle.map(|angle| angle / count),
            radii: self.radii.map(|angle| angle / count),
            stiffness: self.stiffness.map(|stiffness| stiffness * count),
            ..self
        }
    }

    /// Its range as rotations in the T-pose's axes.
    fn range(self) -> JointRange {
        let (x, z) = (self.swing_axis, self.twist_axis);
        let frame = Mat3 { x, y: z.cross(x), z }.orthonormal_rotation();
        let [first, second, twist] = self.middle.map(|angle| angle * DEGREE);
        let before = frame * Quat::from_scaled_axis(Vec3::new(first, second, 0.0));
        let after = Quat::from_axis_angle(Vec3::FORWARD, twist) * frame.inverse();
        JointRange {
            twist_per_swing: self.twist_per_swing,
            relaxed: self.relaxed_swing.map(|swing| Vec3::LEFT * (swing * DEGREE)),
            ..JointRange::new(before, after, self.radii)
        }
    }
}

/// A model's nodes in the T-pose.
struct TPose<'a> {
    skeleton: &'a Skeleton,
    body: &'a Recognition,
}

impl TPose<'_> {
    /// A node's rotation, and the mirror that its own scale and its ancestors' make.
    fn frame(&self, node: Option<usize>) -> (Quat, Mirror) {
        let mut rotation = Quat::IDENTITY;
        let mut signs = Vec3::ONE;
        let Some(node) = node else { return (self.body.facing.correction().into(), Mirror(signs)) };
        for node in self.skeleton.self_and_ancestors(node) {
            let rest = Local::from(&self.skeleton.nodes()[node].rest);
            let mirror = Mirror::of_scale(rest.scale);
            rotation = rest.rotation * mirror.apply(rotation);
            signs = signs.mul_elements(mirror.0);
        }
        (self.body.to_t_pose[node] * rotation, Mirror(signs))
    }

    fn params(&self, node: usize, joint: HumanJoint, is_right: bool) -> JointParams {
        let range = joint.range();
        let range =
            if is_right { range.mirrored(Mirror(Vec3::new(-1.0, 1.0, 1.0))) } else { range };
        let (parent, mirror) = self.frame(self.skeleton.nodes()[node].parent);
        let (own, _) = self.frame(Some(node));
        let range = JointRange {
            before: parent.inverse() * range.before,
            after: range.after * own,
            ..range
        };
        JointParams {
            parent: None,
            range: Some(range.mirrored(mirror)),
            stiffness: joint.stiffness,
            soft_bend: joint.soft_bend * DEGREE,
            is_limb: joint.is_limb,
        }
    }

    /// A knee or an elbow, about the axis that the body shows for it.
    fn hinge(&self, limb: &TwoBoneLimb, joint: HumanJoint) -> JointParams {
        let twist_axis =
            (self.body.to_t_pose[limb.upper] * Vec3::from(limb.hinge_axis)).normalize();
        let joint = HumanJoint { twist_axis, swing_axis: twist_axis.any_perpendicular(), ..joint };
        self.params(limb.mid, joint, false)
    }
}

/// How each node of a humanoid moves, with no parents filled in.
pub(crate) fn joints(
    skeleton: &Skeleton,
    body: &Recognition,
    humanoid: &Humanoid,
) -> BTreeMap<usize, JointParams> {
    let t_pose = TPose { skeleton, body };
    let mut joints = BTreeMap::new();
    let neck = Vec::from_iter(humanoid.neck.iter().copied().chain(body.bone(HumanBone::Head)));
    for (nodes, joint) in [(&humanoid.spine, SPINE), (&neck, NECK)] {
        let joint = joint.shared_by(nodes.len());
        joints.extend(nodes.iter().map(|&node| (node, t_pose.params(node, joint, false))));
    }
    joints.extend(humanoid.hips.map(|hips| (hips, JointParams::new(None, HIPS_STIFFNESS))));
    for part in Part::ALL {
        let Some(limb) = humanoid.limb(part) else { continue };
        let [upper, mid, end] =
            if part.is_leg() { [HIP, KNEE, ANKLE] } else { [SHOULDER, ELBOW, WRIST] };
        let collar =
            body.bone(part.on_its_side(HumanBone::LeftShoulder)).filter(|_| !part.is_leg());
        let balls =
            [(limb.upper, upper), (limb.end, end)].into_iter().chain(collar.map(|it| (it, COLLAR)));
        joints
            .extend(balls.map(|(node, joint)| (node, t_pose.params(node, joint, !part.is_left()))));
        joints.insert(limb.mid, t_pose.hinge(limb, mid));
    }
    joints
}

/// The direction that the hips face, in their own space.
pub(crate) fn hips_forward(skeleton: &Skeleton, body: &Recognition, hips: usize) -> Vec3 {
    let (rotation, mirror) = TPose { skeleton, body }.frame(Some(hips));
    (rotation.inverse() * Vec3::FORWARD).mul_elements(mirror.0)
}
