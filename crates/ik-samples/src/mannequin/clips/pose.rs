//! One frame of a clip, posed from the hips outward.

use glam::{Mat3, Vec3, vec3};

use crate::mannequin::skeleton::{
    HEAD, HIPS, JOINT_COUNT, Joint, NECK, SPINE, SPINE1, SPINE2, Side, THIGH,
};
use crate::trig::{pitch, roll, yaw};

/// The position of the hips and the orientations of the pelvis, chest and head, all in model space.
#[derive(Clone, Copy)]
pub struct Trunk {
    pub hips: Vec3,
    pub pelvis: EulerAngles,
    pub chest: EulerAngles,
    pub head: EulerAngles,
}

impl Trunk {
    /// A symmetric trunk: the hips' height and offset along +Z, and the pitch of the pelvis, chest
    /// and head.
    pub fn leaning(height: f32, ahead: f32, pitches: [f32; 3]) -> Self {
        let [pelvis, chest, head] = pitches.map(EulerAngles::pitched);
        Self { hips: vec3(0.0, height, ahead), pelvis, chest, head }
    }
}

/// Euler angles in degrees: `pitch` leans forward, `yaw` turns left, and `roll` lifts the left
/// side.
#[derive(Clone, Copy)]
pub struct EulerAngles {
    pub pitch: f32,
    pub yaw: f32,
    pub roll: f32,
}

impl EulerAngles {
    pub const fn pitched(pitch: f32) -> Self {
        Self { pitch, yaw: 0.0, roll: 0.0 }
    }

    fn lerp(self, other: Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * t;
        Self {
            pitch: mix(self.pitch, other.pitch),
            yaw: mix(self.yaw, other.yaw),
            roll: mix(self.roll, other.roll),
        }
    }

    fn rotation(self) -> Mat3 {
        pitch(self.pitch) * roll(self.roll) * yaw(self.yaw)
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
            (SPINE, pelvis.lerp(chest, 0.4)),
            (SPINE1, pelvis.lerp(chest, 0.75)),
            (SPINE2, chest),
            (NECK, chest.lerp(head, 0.4)),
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

    /// Like [`bend`](Self::bend), but in model space. Pose the joint's ancestors first.
    pub fn orient(&mut self, side: Side, joint: Joint, rotation: Mat3) {
        let joint = side.joint(joint);
        let parent = joint.parent().map_or(Mat3::IDENTITY, |parent| self.rotation(parent));
        self.local[joint.index()] = parent.transpose() * side.rotation(rotation);
    }

    /// The pose with left and right swapped.
    pub fn mirrored(&self) -> Self {
        let mut local = self.local;
        for joint in Joint::all() {
            local[joint.twin().index()] = Side::Right.rotation(self.local(joint));
        }
        Self { hips: Side::Right.point(self.hips), local }
    }

    /// A hip joint's position in model space, mirrored to the left side.
    pub fn hip(&self, side: Side) -> Vec3 {
        side.point(self.position(side.joint(THIGH)))
    }

    pub fn local(&self, joint: Joint) -> Mat3 {
        self.local[joint.index()]
    }

    /// A joint's position in model space.
    pub fn position(&self, joint: Joint) -> Vec3 {
        let on_parent = |parent| self.position(parent) + self.rotation(parent) * joint.offset();
        joint.parent().map_or(self.hips, on_parent)
    }

    fn rotation(&self, joint: Joint) -> Mat3 {
        let local = self.local(joint);
        joint.parent().map_or(local, |parent| self.rotation(parent) * local)
    }
}
