//! The interface through which a layer reads and changes its rig.

use super::WeaponInput;
use super::bind::{Layout, RIGHT_ARM, WeaponJoints};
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

/// The data that all layers share in one frame.
pub(super) struct LayerContext<'a> {
    pub input: &'a WeaponInput,
    pub layout: &'a Layout,
    pub weapon_joints: &'a WeaponJoints,
    pub space: RootSpace,
    pub targets: Targets,
    /// The master target in the weapon's static pose, in the camera's space.
    pub resting: Rigid,
    /// The master target, in the space of the weapon's bone.
    pub to_pivot: Rigid,
    pub turn_rate: glam::Vec3,
    pub is_swapped: bool,
    pub aim: f32,
    pub graph_weight: f32,
}

/// One character's weapon rig, as the earlier layers have left it.
///
/// Transforms are in the root's space, in metres, and have no scale. Every change is scaled by the
/// layer's [`weight`](Self::weight), so a layer need not do that itself.
pub struct WeaponView<'a, 's> {
    pub(super) view: ScalarView<'a>,
    pub(super) context: &'a mut LayerContext<'s>,
    pub(super) state: &'a mut [f32],
    pub(super) weight: f32,
}

/// Time, input and state.
impl WeaponView<'_, '_> {
    /// Seconds since the last frame: finite, and not negative.
    pub fn dt(&self) -> f32 {
        self.view.dt
    }

    /// The numbers that the layer keeps between frames. They are saved and restored with the
    /// character's state, and are all zero in the first frame.
    pub fn state(&mut self) -> &mut [f32] {
        self.state
    }

    /// Whether the layer's state has just been created or reset.
    pub fn is_first_frame(&self) -> bool {
        self.view.is_first_frame
    }

    /// Whether a different weapon was equipped in the last frame.
    pub fn is_swapped(&self) -> bool {
        self.context.is_swapped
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
        self.context.input
    }

    /// The rates of pitch, yaw and lean, in degrees per second. The yaw includes that of the root.
    pub fn turn_rate(&self) -> glam::Vec3 {
        self.context.turn_rate
    }

    /// Casts a ray in the root's space. Returns the distance to the ground or wall that it hits
    /// within `length` metres, if any.
    pub fn cast(&self, from: glam::Vec3, direction: glam::Vec3, length: f32) -> Option<f32> {
        let root = &self.context.space.root;
        let from = root.transform_point(from.into()) + self.view.origin();
        let direction = (root.axes * Vec3::from(direction)).normalize();
        Some(self.view.cast(Cast::ray(from.into(), direction.into(), length))?.distance)
    }
}

/// Blend values, to be set in `pre_update`.
impl WeaponView<'_, '_> {
    /// How far the weapon is aimed, from 0 (at the hip) to 1 (down the sights).
    pub fn aim(&self) -> f32 {
        self.context.aim
    }

    /// Sets [`aim`](Self::aim) for this frame.
    pub fn set_aim(&mut self, aim: f32) {
        self.context.aim += (aim.clamp(0.0, 1.0) - self.context.aim) * self.weight;
    }

    /// Replaces the rig's `graph_weight` when the animation is copied into the targets in the next
    /// frame. In the first frame, the copy is redone with it after `pre_update`.
    pub fn set_graph_weight(&mut self, graph_weight: f32) {
        self.context.graph_weight += (graph_weight - self.context.graph_weight) * self.weight;
    }
}

/// The weapon.
impl WeaponView<'_, '_> {
    /// The camera, which looks along its +Z.
    pub fn camera(&self) -> Transform {
        self.transform_of(self.context.layout.camera).into()
    }

    /// The master target, which has the weapon's axes and lies at its pivot. The hands' targets
    /// move with it.
    pub fn master(&self) -> Transform {
        self.context.targets.master().into()
    }

    /// Where the master target would be if the weapon kept its static pose relative to the camera.
    pub fn resting_master(&self) -> Transform {
        self.transform_of(self.context.layout.camera).then(self.context.resting).into()
    }

    /// The sight that the input selects.
    pub fn sight(&self) -> Option<Transform> {
        let sights = &self.context.weapon_joints.sights;
        self.weapon_part(
            sights.get((self.input().sight as usize).checked_rem(sights.len())?).copied(),
        )
    }

    /// The left hand's grip on the weapon.
    pub fn grip(&self) -> Option<Transform> {
        self.weapon_part(self.context.weapon_joints.grip)
    }

    /// The end of the barrel, which lies along its +Z.
    pub fn muzzle(&self) -> Option<Transform> {
        self.weapon_part(self.context.weapon_joints.muzzle)
    }

    /// Sets [`master`](Self::master).
    pub fn set_master(&mut self, transform: Transform) {
        if self.weight > 0.0 {
            let Targets { head, master, .. } = &mut self.context.targets;
            *master = master.lerp(head.offset_to(transform.into()), self.weight);
        }
    }

    /// Moves the master target by `metres` times `length_scale`, and rotates it about the pivot by
    /// the Euler angles `degrees`. Both are in the camera's axes.
    pub fn offset_master(&mut self, metres: glam::Vec3, degrees: glam::Vec3) {
        if metres != glam::Vec3::ZERO || degrees != glam::Vec3::ZERO {
            let axes = self.transform_of(self.context.layout.camera).rotation;
            let current = self.context.targets.master();
            let position = current.position + axes * Vec3::from(metres) * self.length_scale();
            let rotation = axes * euler(degrees) * axes.inverse() * current.rotation;
            self.set_master(Rigid { position, rotation }.into());
        }
    }

    /// Where a joint of the weapon will be once the weapon has followed its target.
    fn weapon_part(&self, joint: Option<usize>) -> Option<Transform> {
        let LayerContext { weapon_joints, targets, to_pivot, .. } = &*self.context;
        let bone = if weapon_joints.is_right_hand {
            targets.limb_target(RIGHT_ARM).end
        } else {
            targets.master().then(to_pivot.inverse())
        };
        Some(
            bone.then(self.transform_of(weapon_joints.bone).offset_to(self.transform_of(joint?)))
                .into(),
        )
    }

    fn transform_of(&self, joint: usize) -> Rigid {
        self.context.space.transform_of(joint, &self.view)
    }
}

/// The body.
impl WeaponView<'_, '_> {
    /// The current transform of a hand or foot. By `post_update`, IK has moved it to its target.
    pub fn bone(&self, end: LimbEnd) -> Option<Transform> {
        Some(self.transform_of(self.context.layout.limb(end as usize)?.end()).into())
    }

    /// The IK target of a hand or foot.
    pub fn target(&self, end: LimbEnd) -> Option<Transform> {
        self.context
            .layout
            .limb(end as usize)
            .map(|_| self.context.targets.limb_target(end as usize).end.into())
    }

    /// Sets [`target`](Self::target).
    pub fn set_target(&mut self, end: LimbEnd, transform: Transform) {
        if self.weight > 0.0 {
            let relative =
                self.context.targets.parent_transform(end as usize).offset_to(transform.into());
            let target = &mut self.context.targets.limbs[end as usize].end;
            *target = target.lerp(relative, self.weight);
        }
    }

    /// How many bones the spine has.
    pub fn spine_len(&self) -> usize {
        self.context.layout.spine.len()
    }

    /// Rotates the spine bone at `index`, counted from the base of the spine. `rotation` is in the
    /// root's axes. The weapon follows the head.
    pub fn turn_spine(&mut self, index: usize, rotation: glam::Quat) {
        if let Some(&bone) = self.context.layout.spine.get(index).filter(|_| self.weight > 0.0) {
            let rotation = Quat::IDENTITY.blend(Quat::from(rotation).sanitize(), self.weight);
            self.context.space.rotate(bone, rotation, &mut self.view);
            self.context.targets.head = self.transform_of(self.context.layout.head);
        }
    }

    /// Moves the pelvis by `metres` times `length_scale`. The feet stay where they are.
    pub fn shift_pelvis(&mut self, metres: glam::Vec3) {
        if let Some(pelvis) = self.context.layout.pelvis.filter(|_| metres != glam::Vec3::ZERO) {
            let offset = Vec3::from(metres) * (self.length_scale() * self.weight);
            self.view.translate(pelvis, self.context.space.root.axes * offset);
            self.context.targets.head = self.transform_of(self.context.layout.head);
        }
    }
}
