//! What a layer sees of its rig.

use super::WeaponInput;
use super::bind::{Layout, Parts};
use super::retarget::Targets;
use super::space::{RootSpace, euler};
use crate::constraint::ScalarView;
use crate::math::{Quat, Rigid, Transform, Vec3};
use crate::query::Cast;

/// A hand or a foot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LimbEnd {
    RightHand,
    LeftHand,
    RightFoot,
    LeftFoot,
}

/// What all the layers of one frame work on.
pub(super) struct Shared<'a> {
    pub input: &'a WeaponInput,
    pub layout: &'a Layout,
    pub parts: &'a Parts,
    pub space: RootSpace,
    pub targets: Targets,
    /// The master in the static pose, in the camera's space.
    pub resting: Rigid,
    /// The master, in the space of the weapon's bone.
    pub to_pivot: Rigid,
    pub turn_rate: glam::Vec3,
    pub is_swapped: bool,
    pub aim: f32,
    pub graph_weight: f32,
}

/// One character's weapon rig, as the layers before have left it.
///
/// Places are in the root's space, in metres, and have no scale. Every change is scaled by the
/// layer's [`weight`](Self::weight), so a layer need not do that.
pub struct WeaponView<'a, 's> {
    pub(super) view: ScalarView<'a>,
    pub(super) shared: &'a mut Shared<'s>,
    pub(super) state: &'a mut [f32],
    pub(super) weight: f32,
}

/// The frame.
impl WeaponView<'_, '_> {
    /// Seconds since the last frame: finite, and not negative.
    pub fn dt(&self) -> f32 {
        self.view.dt
    }

    /// What the layer keeps between frames. It is saved and restored with the character's state,
    /// and is all zeros in the first frame.
    pub fn state(&mut self) -> &mut [f32] {
        self.state
    }

    /// Whether the layer's state has just started, or started afresh.
    pub fn is_first_frame(&self) -> bool {
        self.view.is_first_frame
    }

    /// Whether another weapon was in hand in the last frame.
    pub fn is_swapped(&self) -> bool {
        self.shared.is_swapped
    }

    /// The layer's smoothed weight, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// The character's `length_scale`, to multiply lengths by.
    pub fn length_scale(&self) -> f32 {
        self.view.length_scale()
    }

    /// What the player is doing.
    pub fn input(&self) -> &WeaponInput {
        self.shared.input
    }

    /// Degrees a second of pitch, yaw and lean. The yaw includes the root's own.
    pub fn turn_rate(&self) -> glam::Vec3 {
        self.shared.turn_rate
    }

    /// How far a ray goes before it meets the ground or a wall, if it does within `length`.
    pub fn cast(&self, from: glam::Vec3, direction: glam::Vec3, length: f32) -> Option<f32> {
        let root = &self.shared.space.0;
        let from = root.transform_point(from.into()) + self.view.origin();
        let direction = (root.axes * Vec3::from(direction)).normalize();
        Some(self.view.cast(Cast::ray(from.into(), direction.into(), length))?.distance)
    }
}

/// Blend values, to be set in `pre_update`.
impl WeaponView<'_, '_> {
    /// From 0 at the hip to 1 down the sights.
    pub fn aim(&self) -> f32 {
        self.shared.aim
    }

    /// Sets [`aim`](Self::aim) for this frame.
    pub fn set_aim(&mut self, aim: f32) {
        self.shared.aim += (aim.clamp(0.0, 1.0) - self.shared.aim) * self.weight;
    }

    /// Replaces the rig's `graph_weight` in the next frame's retarget. The first frame is
    /// retargeted again with it, after `pre_update`.
    pub fn set_graph_weight(&mut self, graph_weight: f32) {
        self.shared.graph_weight += (graph_weight - self.shared.graph_weight) * self.weight;
    }
}

/// The weapon.
impl WeaponView<'_, '_> {
    /// The eye, which looks along its +Z.
    pub fn camera(&self) -> Transform {
        self.place(self.shared.layout.camera).into()
    }

    /// The master target: the weapon's axes, at its pivot. The hands' targets ride on it.
    pub fn master(&self) -> Transform {
        self.shared.targets.master().into()
    }

    /// Where the master would be if the camera carried the weapon's static pose.
    pub fn resting_master(&self) -> Transform {
        self.place(self.shared.layout.camera).then(self.shared.resting).into()
    }

    /// The sight that the input has chosen.
    pub fn sight(&self) -> Option<Transform> {
        let sights = &self.shared.parts.sights;
        self.part(sights.get((self.input().sight as usize).checked_rem(sights.len())?).copied())
    }

    /// The left hand's place on the weapon.
    pub fn grip(&self) -> Option<Transform> {
        self.part(self.shared.parts.grip)
    }

    /// The end of the barrel, which lies along its +Z.
    pub fn muzzle(&self) -> Option<Transform> {
        self.part(self.shared.parts.muzzle)
    }

    /// Puts the master somewhere.
    pub fn set_master(&mut self, place: Transform) {
        if self.weight > 0.0 {
            let Targets { head, master, .. } = &mut self.shared.targets;
            *master = master.toward(head.offset_to(place.into()), self.weight);
        }
    }

    /// Moves the master by metres, which `length_scale` multiplies, and turns it about the pivot by
    /// Euler degrees. Both are in the camera's axes.
    pub fn offset_master(&mut self, metres: glam::Vec3, degrees: glam::Vec3) {
        if metres != glam::Vec3::ZERO || degrees != glam::Vec3::ZERO {
            let (axes, now) =
                (self.place(self.shared.layout.camera).rotation, self.shared.targets.master());
            let position = now.position + axes * Vec3::from(metres) * self.length_scale();
            let rotation = axes * euler(degrees) * axes.inverse() * now.rotation;
            self.set_master(Rigid { position, rotation }.into());
        }
    }

    fn part(&self, joint: Option<usize>) -> Option<Transform> {
        let Shared { parts, targets, to_pivot, .. } = &*self.shared;
        let bone = if parts.is_hand {
            targets.goal(0).end
        } else {
            targets.master().then(to_pivot.inverse())
        };
        Some(bone.then(self.place(parts.bone).offset_to(self.place(joint?))).into())
    }

    fn place(&self, joint: usize) -> Rigid {
        self.shared.space.place(joint, &self.view)
    }
}

/// The body.
impl WeaponView<'_, '_> {
    /// Where a hand or foot is. It is on its target by `post_update`.
    pub fn bone(&self, end: LimbEnd) -> Option<Transform> {
        Some(self.place(self.shared.layout.limb(end as usize)?.end()).into())
    }

    /// Where a hand or foot is to go.
    pub fn target(&self, end: LimbEnd) -> Option<Transform> {
        self.shared
            .layout
            .limb(end as usize)
            .map(|_| self.shared.targets.goal(end as usize).end.into())
    }

    /// Sets [`target`](Self::target).
    pub fn set_target(&mut self, end: LimbEnd, place: Transform) {
        if self.weight > 0.0 {
            let goal = self.shared.targets.parent_transform(end as usize).offset_to(place.into());
            let target = &mut self.shared.targets.limbs[end as usize].end;
            *target = target.toward(goal, self.weight);
        }
    }

    /// How many bones the spine has.
    pub fn spine_len(&self) -> usize {
        self.shared.layout.spine.len()
    }

    /// Turns one bone of the spine, counted from its root, in the root's axes. The weapon goes
    /// with the head.
    pub fn turn_spine(&mut self, index: usize, turn: glam::Quat) {
        if let Some(&bone) = self.shared.layout.spine.get(index).filter(|_| self.weight > 0.0) {
            let turn = Quat::IDENTITY.blend(Quat::from(turn).sanitize(), self.weight);
            self.shared.space.turn(bone, turn, &mut self.view);
            self.shared.targets.head = self.place(self.shared.layout.head);
        }
    }

    /// Moves the pelvis by metres, which `length_scale` multiplies. The feet stay.
    pub fn shift_pelvis(&mut self, metres: glam::Vec3) {
        if let Some(pelvis) = self.shared.layout.pelvis.filter(|_| metres != glam::Vec3::ZERO) {
            let by = Vec3::from(metres) * (self.length_scale() * self.weight);
            self.view.translate(pelvis, self.shared.space.0.axes * by);
            self.shared.targets.head = self.place(self.shared.layout.head);
        }
    }
}
