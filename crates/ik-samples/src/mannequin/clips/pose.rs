//! One frame of a clip, posed from the hips outward.

use glam::{Mat3, Vec3};

use crate::mannequin::skeleton::{
    HEAD, HIPS, JOINT_COUNT, Joint, NECK, SPINE, SPINE1, SPINE2, Side,
};
use crate::trig::{pitch, roll, yaw};

/// Where the trunk is and how its three masses face, all in the model's space.
pub struct Trunk {
    pub hips: Vec3,
    pub pelvis: Facing,
    pub chest: Facing,
    pub head: Facing,
}

/// Degrees forward, to the left, and with the left side up.
#[derive(Clone, Copy)]
pub struct Facing {
    pub lean: f32,
    pub turn: f32,
    pub tilt: f32,
}

impl Facing {
    fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            lean: mix(self.lean, other.lean),
            turn: mix(self.turn, other.turn),
            tilt: mix(self.tilt, other.tilt),
        }
    }

    fn rotation(self) -> Mat3 {
        pitch(self.lean) * roll(self.tilt) * yaw(self.turn)
    }
}

pub struct Pose {
    hips: Vec3,
    local: [Mat3; JOINT_COUNT],
}

impl Pose {
    /// Spreads the bends of the trunk over the spine and neck. The limbs are left at rest.
    pub fn new(Trunk { hips, pelvis, chest, head }: Trunk) -> Self {
        let mut pose = Self { hips, local: [Mat3::IDENTITY; JOINT_COUNT] };
        for (joint, facing) in [
            (HIPS, pelvis),
            (SPINE, pelvis.toward(chest, 0.4)),
            (SPINE1, pelvis.toward(chest, 0.75)),
            (SPINE2, chest),
            (NECK, chest.toward(head, 0.4)),
            (HEAD, head),
        ] {
            pose.orient(Side::Left, joint, facing.rotation());
        }
        pose
    }

    /// Sets a left joint's rotation in its parent's space, or mirrors that onto its right twin.
    pub fn bend(&mut self, side: Side, joint: Joint, local: Mat3) {
        self.local[side.joint(joint).index()] = side.rotation(local);
    }

    /// As [`bend`](Self::bend), but in the model's space. Pose the joint's ancestors first.
    pub fn orient(&mut self, side: Side, joint: Joint, rotation: Mat3) {
        let joint = side.joint(joint);
        let parent = joint.parent().map_or(Mat3::IDENTITY, |parent| self.rotation(parent));
        self.local[joint.index()] = parent.transpose() * side.rotation(rotation);
    }

    pub fn local(&self, joint: Joint) -> Mat3 {
        self.local[joint.index()]
    }

    /// In the model's space.
    pub fn position(&self, joint: Joint) -> Vec3 {
        let on_parent = |parent| self.position(parent) + self.rotation(parent) * joint.offset();
        joint.parent().map_or(self.hips, on_parent)
    }

    fn rotation(&self, joint: Joint) -> Mat3 {
        let local = self.local(joint);
        joint.parent().map_or(local, |parent| self.rotation(parent) * local)
    }
}
