//! The joints, and where they rest. Only the trunk and the left side are written down.

use glam::{Affine3A, Vec3, vec3};
use ik_core::{ModelError, Node, Skeleton, Skin, Transform};

pub use crate::side::Side;

pub const HIPS: Joint = Joint(0);
pub const SPINE: Joint = Joint(1);
pub const SPINE1: Joint = Joint(2);
pub const SPINE2: Joint = Joint(3);
pub const NECK: Joint = Joint(4);
pub const HEAD: Joint = Joint(5);
pub const SHOULDER: Joint = Joint(7);
pub const ARM: Joint = Joint(8);
pub const FOREARM: Joint = Joint(9);
pub const HAND: Joint = Joint(10);
pub const THUMB: Joint = Joint(11);
/// The knuckles, from the index finger to the little one.
pub const FINGERS: [Joint; 4] = [Joint(15), Joint(19), Joint(23), Joint(27)];
pub const THIGH: Joint = Joint(31);
pub const SHIN: Joint = Joint(32);
pub const FOOT: Joint = Joint(33);
pub const TOES: Joint = Joint(34);

pub const JOINT_COUNT: usize = TRUNK.len() + 2 * LEFT.len();

/// The back edge of the left sole, on which the foot rocks as it lands.
pub const HEEL: Vec3 = vec3(0.09, 0.0, -0.07);

/// A joint's name, its parent, and its rest position in model space.
type Row = (&'static str, Parent, Vec3);

#[derive(Clone, Copy)]
enum Parent {
    Root,
    /// The joint in the row above.
    Above,
    On(Joint),
}
use Parent::{Above, On, Root};

const TRUNK: [Row; 7] = [
    ("Hips", Root, vec3(0.0, 0.99, 0.0)),
    ("Spine", Above, vec3(0.0, 1.08, -0.005)),
    ("Spine1", Above, vec3(0.0, 1.19, -0.01)),
    ("Spine2", Above, vec3(0.0, 1.31, -0.015)),
    ("Neck", Above, vec3(0.0, 1.51, -0.025)),
    ("Head", Above, vec3(0.0, 1.61, -0.005)),
    ("HeadTop_End", Above, vec3(0.0, 1.8, -0.005)),
];

const LEFT: [Row; 29] = [
    ("Shoulder", On(SPINE2), vec3(0.04, 1.455, -0.015)),
    ("Arm", Above, vec3(0.19, 1.44, -0.02)),
    ("ForeArm", Above, vec3(0.48, 1.44, -0.045)),
    ("Hand", Above, vec3(0.735, 1.44, -0.02)),
    ("HandThumb1", Above, vec3(0.762, 1.432, 0.002)),
    ("HandThumb2", Above, vec3(0.79, 1.422, 0.03)),
    ("HandThumb3", Above, vec3(0.816, 1.415, 0.048)),
    ("HandThumb4", Above, vec3(0.84, 1.409, 0.062)),
    ("HandIndex1", On(HAND), vec3(0.832, 1.44, 0.01)),
    ("HandIndex2", Above, vec3(0.87, 1.44, 0.012)),
    ("HandIndex3", Above, vec3(0.895, 1.44, 0.013)),
    ("HandIndex4", Above, vec3(0.918, 1.44, 0.014)),
    ("HandMiddle1", On(HAND), vec3(0.835, 1.44, -0.01)),
    ("HandMiddle2", Above, vec3(0.877, 1.44, -0.01)),
    ("HandMiddle3", Above, vec3(0.904, 1.44, -0.01)),
    ("HandMiddle4", Above, vec3(0.928, 1.44, -0.01)),
    ("HandRing1", On(HAND), vec3(0.832, 1.44, -0.03)),
    ("HandRing2", Above, vec3(0.871, 1.44, -0.032)),
    ("HandRing3", Above, vec3(0.896, 1.44, -0.033)),
    ("HandRing4", Above, vec3(0.919, 1.44, -0.034)),
    ("HandPinky1", On(HAND), vec3(0.825, 1.44, -0.049)),
    ("HandPinky2", Above, vec3(0.856, 1.44, -0.053)),
    ("HandPinky3", Above, vec3(0.876, 1.44, -0.055)),
    ("HandPinky4", Above, vec3(0.896, 1.44, -0.057)),
    ("UpLeg", On(HIPS), vec3(0.09, 0.94, 0.0)),
    ("Leg", Above, vec3(0.09, 0.51, 0.025)),
    ("Foot", Above, vec3(0.09, 0.085, -0.02)),
    ("ToeBase", Above, vec3(0.09, 0.025, 0.115)),
    ("Toe_End", Above, vec3(0.09, 0.025, 0.19)),
];

impl Side {
    /// This side's version of a left joint. A joint of the trunk maps to itself.
    pub fn joint(self, left: Joint) -> Joint {
        if self == Self::Right && left.0 >= TRUNK.len() { Joint(left.0 + LEFT.len()) } else { left }
    }
}

/// A node of the skeleton, which is also a joint of the skin.
#[derive(Clone, Copy, PartialEq)]
pub struct Joint(usize);

impl Joint {
    /// Every joint, parents first.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..JOINT_COUNT).map(Self)
    }

    pub fn index(self) -> usize {
        self.0
    }

    /// The joint `steps` further along a finger or a limb.
    pub fn along(self, steps: usize) -> Self {
        Self(self.0 + steps)
    }

    pub fn parent(self) -> Option<Self> {
        match self.row() {
            (_, (_, Root, _)) => None,
            (_, (_, Above, _)) => Some(Self(self.0 - 1)),
            (side, (_, On(parent), _)) => Some(side.unwrap_or(Side::Left).joint(parent)),
        }
    }

    /// The same joint on the other side. A joint of the trunk is its own twin.
    pub fn twin(self) -> Self {
        match self.row() {
            (Some(Side::Right), _) => Self(self.0 - LEFT.len()),
            _ => Side::Right.joint(self),
        }
    }

    /// Whether it only marks the tip of the head, a finger or a foot.
    pub fn is_end(self) -> bool {
        Self::all().all(|joint| joint.parent() != Some(self))
    }

    /// The rest position in model space.
    pub fn rest(self) -> Vec3 {
        let (side, (_, _, position)) = self.row();
        side.map_or(position, |side| side.point(position))
    }

    /// The offset from the parent, at rest.
    pub fn offset(self) -> Vec3 {
        self.rest() - self.parent().map_or(Vec3::ZERO, Self::rest)
    }

    fn name(self) -> String {
        match self.row() {
            (None, (name, ..)) => name.to_owned(),
            (Some(Side::Left), (name, ..)) => format!("Left{name}"),
            (Some(Side::Right), (name, ..)) => format!("Right{name}"),
        }
    }

    fn row(self) -> (Option<Side>, Row) {
        match self.0.checked_sub(TRUNK.len()) {
            None => (None, TRUNK[self.0]),
            Some(limb) => (Some(Side::BOTH[limb / LEFT.len()]), LEFT[limb % LEFT.len()]),
        }
    }
}

pub fn skeleton() -> Result<Skeleton, ModelError> {
    let node = |joint: Joint| {
        Node::new(joint.name(), joint.parent().map(Joint::index), Transform::at(joint.offset()))
    };
    Skeleton::new(Joint::all().map(node).collect())
}

pub fn skin() -> Skin {
    Skin::new(Joint::all().map(|joint| (joint.index(), Affine3A::from_translation(-joint.rest()))))
}
