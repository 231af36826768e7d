//! Copies the animation into the targets that layers move.

use super::bind::{
    ARM_COUNT, BONE_BLEND, LEFT_ARM, LEFT_HAND_BLEND, LEFT_LEG, LIMB_COUNT, Layout, RIGHT_ARM,
    RIGHT_LEG, SPINE_BLEND,
};
use super::equip::Equipped;
use super::space::{RootSpace, euler};
use super::{Weapon, WeaponRig};
use crate::constraint::ScalarView;
use crate::constraints::common::AnyLimb;
use crate::math::{Quat, Rigid, Vec3};

/// A limb whose middle joint is off its line by less than this fraction of the upper bone's length
/// has no bend direction.
const MIN_BEND: f32 = 1e-3;

/// The IK target of one limb.
#[derive(Clone, Copy, Default)]
pub(super) struct LimbTarget {
    pub end: Rigid,
    /// The point that the elbow or knee bends toward.
    pub hint: Option<Vec3>,
}

impl LimbTarget {
    pub fn from_pose(limb: &AnyLimb, space: &RootSpace, view: &ScalarView) -> Self {
        let mid = limb.two_bone.as_ref().map_or(limb.joints[limb.joints.len() / 2], |two| two.mid);
        let [top, mid, end] =
            [limb.top(), mid, limb.end()].map(|joint| space.transform_of(joint, view));
        let upper = mid.position - top.position;
        let line = end.position - top.position;
        let line = line.normalize_or(line);
        let length = upper.length();
        let bend_offset = upper - line * upper.dot(line);
        // Put the hint away from the joint, or a small move of a nearly straight limb would cross
        // it.
        let hint = (bend_offset.length() > length * MIN_BEND)
            .then(|| mid.position + bend_offset.normalize() * length);
        Self { end, hint }
    }

    /// Converts a target given in `space` to the space that `space` is given in.
    pub fn transformed_by(self, space: Rigid) -> Self {
        Self { end: space.then(self.end), hint: self.hint.map(|hint| space.transform_point(hint)) }
    }
}

pub(super) struct Targets {
    /// The head, in the root's space.
    pub head: Rigid,
    /// The master target, in the head's space.
    pub master: Rigid,
    /// The two arms in the master target's space, then the two legs in the root's space.
    pub limbs: [LimbTarget; LIMB_COUNT],
}

impl Targets {
    /// The master target, in the root's space.
    pub fn master(&self) -> Rigid {
        self.head.then(self.master)
    }

    /// The transform that a limb's target is stored relative to.
    pub fn parent_transform(&self, limb: usize) -> Rigid {
        if limb < ARM_COUNT { self.master() } else { Rigid::default() }
    }

    /// A limb's target, in the root's space.
    pub fn limb_target(&self, limb: usize) -> LimbTarget {
        self.limbs[limb].transformed_by(self.parent_transform(limb))
    }
}

impl Weapon {
    /// The master target, in the space of the weapon's animated bone.
    pub(super) fn master_offset(&self, view: &ScalarView) -> Rigid {
        Rigid { rotation: euler(self.rotation_offset), ..Rigid::default() }
            .then(self.to_pivot(view))
    }

    pub(super) fn to_pivot(&self, view: &ScalarView) -> Rigid {
        Rigid::at(Vec3::from(self.pivot) * view.length_scale())
    }
}

pub(super) struct Retarget<'a> {
    pub rig: &'a WeaponRig,
    pub layout: &'a Layout,
    pub equipped: &'a Equipped,
    pub space: RootSpace,
}

impl Retarget<'_> {
    pub fn run(&self, graph_weight: f32, view: &mut ScalarView) -> Targets {
        let Self { rig, layout, equipped, space } = self;
        let limb_target = |limb, view: &ScalarView| {
            layout
                .limb(limb)
                .map_or(LimbTarget::default(), |limb| LimbTarget::from_pose(limb, space, view))
        };
        let [right_leg, left_leg] = [RIGHT_LEG, LEFT_LEG].map(|leg| limb_target(leg, view));
        self.steady_spine(graph_weight, view);
        let master = self.source(view).then(rig.weapons[equipped.index].master_offset(view));
        let [right_arm, left_arm] = [RIGHT_ARM, LEFT_ARM]
            .map(|arm| limb_target(arm, view).transformed_by(master.inverse()));
        let head = space.transform_of(layout.head, view);
        Targets {
            head,
            master: head.offset_to(master),
            limbs: [right_arm, left_arm, right_leg, left_leg],
        }
    }

    /// Cancels `graph_weight` of the pelvis's rotation from its static pose, and adds
    /// `spine_offset`.
    fn steady_spine(&self, graph_weight: f32, view: &mut ScalarView) {
        let Some(&spine) = self.layout.spine.first() else { return };
        if let Some(pelvis) = self.layout.pelvis.filter(|_| graph_weight > 0.0) {
            let correction = self.equipped.pelvis.rotation
                * self.space.transform_of(pelvis, view).rotation.inverse();
            let correction = view.blend(SPINE_BLEND, Quat::IDENTITY, correction, graph_weight);
            self.space.rotate(spine, correction, view);
        }
        self.space.rotate(spine, euler(self.rig.spine_offset), view);
    }

    /// The weapon bone's transform before the layers run, blended by `weapon_bone_weight`.
    fn source(&self, view: &mut ScalarView) -> Rigid {
        let weight = self.rig.weapon_bone_weight.clamp(-1.0, 1.0);
        let bone = self.corrected_bone(view);
        let right = self.socket(RIGHT_ARM, view).unwrap_or(bone);
        if weight > 0.0 {
            view.blend_rigid(BONE_BLEND, right, bone, weight)
        } else {
            let left = self.socket(LEFT_ARM, view).unwrap_or(right);
            view.blend_rigid(LEFT_HAND_BLEND, right, left, -weight)
        }
    }

    fn socket(&self, hand: usize, view: &ScalarView) -> Option<Rigid> {
        Some(match self.layout.sockets[hand] {
            Some(socket) => self.space.transform_of(socket, view),
            None => self
                .space
                .transform_of(self.layout.limb(hand)?.end(), view)
                .then(self.equipped.in_hands[hand]),
        })
    }

    /// The weapon's bone, with the spine's motion added unless it already inherits that motion.
    fn corrected_bone(&self, view: &ScalarView) -> Rigid {
        let Equipped { index, in_root, in_spine, .. } = *self.equipped;
        let weapon_joints = &self.layout.weapons[index];
        let bone = self.space.transform_of(weapon_joints.bone, view);
        let Some(&spine) = self.layout.spine.first().filter(|_| !weapon_joints.is_on_spine) else {
            return bone;
        };
        let carried = self.space.transform_of(spine, view).then(in_spine);
        Rigid {
            position: bone.position + (carried.position - in_root.position),
            rotation: bone.rotation * (in_root.rotation.inverse() * carried.rotation),
        }
    }
}
