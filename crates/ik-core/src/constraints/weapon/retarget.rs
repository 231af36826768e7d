//! Copies the animation into the targets that layers move.

use super::bind::Layout;
use super::equip::Equipped;
use super::space::{RootSpace, euler};
use super::{Weapon, WeaponRig};
use crate::constraint::ScalarView;
use crate::constraints::common::AnyLimb;
use crate::math::{Quat, Rigid, Vec3};

/// A limb whose middle joint is under this share of its length off its line has no side to it.
const STRAIGHT: f32 = 1e-3;

/// Where a limb is to go.
#[derive(Clone, Copy, Default)]
pub(super) struct Goal {
    pub end: Rigid,
    /// What the middle joint points toward.
    pub hint: Option<Vec3>,
}

impl Goal {
    pub fn of(limb: &AnyLimb, space: &RootSpace, view: &ScalarView) -> Self {
        let mid = limb.two_bones.as_ref().map_or(limb.joints[limb.joints.len() / 2], |two| two.mid);
        let [top, mid, end] = [limb.top(), mid, limb.end()].map(|joint| space.place(joint, view));
        let (upper, line) = (mid.position - top.position, end.position - top.position);
        let (line, length) = (line.normalize_or(line), upper.length());
        let out = upper - line * upper.dot(line);
        // It stands off from the joint, or a small move of a nearly straight limb would pass it.
        let hint =
            (out.length() > length * STRAIGHT).then(|| mid.position + out.normalize() * length);
        Self { end, hint }
    }

    /// The same goal, given in `space`, as seen from outside that.
    pub fn carried_by(self, space: Rigid) -> Self {
        Self { end: space.then(self.end), hint: self.hint.map(|hint| space.transform_point(hint)) }
    }
}

pub(super) struct Targets {
    /// In the root's space.
    pub head: Rigid,
    /// In the head's space.
    pub master: Rigid,
    /// Two arms in the master's space, then two legs in the root's.
    pub limbs: [Goal; 4],
}

impl Targets {
    /// In the root's space.
    pub fn master(&self) -> Rigid {
        self.head.then(self.master)
    }

    /// What a limb's goal is kept relative to.
    pub fn parent_transform(&self, limb: usize) -> Rigid {
        if limb < 2 { self.master() } else { Rigid::default() }
    }

    /// In the root's space.
    pub fn goal(&self, limb: usize) -> Goal {
        self.limbs[limb].carried_by(self.parent_transform(limb))
    }
}

impl Weapon {
    /// The master, in the space of the weapon's bone as it is animated.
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
        let goal = |limb, view: &ScalarView| {
            layout.limb(limb).map_or(Goal::default(), |limb| Goal::of(limb, space, view))
        };
        let [right_leg, left_leg] = [2, 3].map(|leg| goal(leg, view));
        self.steady_spine(graph_weight, view);
        let master = self.source(view).then(rig.weapons[equipped.index].master_offset(view));
        let [right_arm, left_arm] = [0, 1].map(|arm| goal(arm, view).carried_by(master.inverse()));
        let head = space.place(layout.head, view);
        Targets {
            head,
            master: head.offset_to(master),
            limbs: [right_arm, left_arm, right_leg, left_leg],
        }
    }

    fn steady_spine(&self, graph_weight: f32, view: &mut ScalarView) {
        let Some(&spine) = self.layout.spine.first() else { return };
        if let Some(pelvis) = self.layout.pelvis.filter(|_| graph_weight > 0.0) {
            let back =
                self.equipped.pelvis.rotation * self.space.place(pelvis, view).rotation.inverse();
            self.space.turn(spine, Quat::IDENTITY.blend(back, graph_weight), view);
        }
        self.space.turn(spine, euler(self.rig.spine_offset), view);
    }

    /// Where the weapon's bone starts from.
    fn source(&self, view: &ScalarView) -> Rigid {
        let weight = self.rig.weapon_bone_weight.clamp(-1.0, 1.0);
        let bone = self.corrected_bone(view);
        let right = self.socket(0, view).unwrap_or(bone);
        if weight > 0.0 {
            right.toward(bone, weight)
        } else {
            right.toward(self.socket(1, view).unwrap_or(right), -weight)
        }
    }

    fn socket(&self, hand: usize, view: &ScalarView) -> Option<Rigid> {
        Some(match self.layout.sockets[hand] {
            Some(socket) => self.space.place(socket, view),
            None => self
                .space
                .place(self.layout.limb(hand)?.end(), view)
                .then(self.equipped.in_hands[hand]),
        })
    }

    /// A bone outside the spine is given the spine's motion. One under it has that already.
    fn corrected_bone(&self, view: &ScalarView) -> Rigid {
        let Equipped { index, in_root, in_spine, .. } = *self.equipped;
        let parts = &self.layout.weapons[index];
        let bone = self.space.place(parts.bone, view);
        let Some(&spine) = self.layout.spine.first().filter(|_| !parts.is_on_spine) else {
            return bone;
        };
        let carried = self.space.place(spine, view).then(in_spine);
        Rigid {
            position: bone.position + (carried.position - in_root.position),
            rotation: bone.rotation * (in_root.rotation.inverse() * carried.rotation),
        }
    }
}
