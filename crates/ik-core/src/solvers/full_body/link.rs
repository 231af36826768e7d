//! One joint of the solve: how it may move, and where it is in this frame's animation.

use super::range::JointRange;
use crate::math::{Local, Mirror, Quat, Rigid, Vec3};

/// The stiffness of a joint in a skeleton that is known only by its shape, and how stiffly its root
/// resists moving.
pub(crate) const LIMB_STIFFNESS: f32 = 0.1;
const TRUNK_STIFFNESS: f32 = 5.0;
pub(crate) const ROOT_SLIDE: f32 = 30.0;

/// A user's factor on a stiffness, within what the solver's precision allows.
pub(crate) fn stiffness_factor(factor: f32) -> f32 {
    if factor == f32::INFINITY { factor } else { factor.clamp(0.01, 1e6) }
}

/// How a joint may move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointParams {
    /// An earlier joint. Only the first has none.
    pub parent: Option<usize>,
    /// `None` for no limit.
    pub range: Option<JointRange>,
    /// Of the swing and of the twist. An infinite one does not move.
    pub stiffness: [f32; 2],
    /// For a knee or an elbow: the bend in radians below which it resists being straightened.
    pub soft_bend: f32,
    /// Whether it belongs to one limb, and so may move for an effector with no `pull`.
    pub is_limb: bool,
}

impl JointParams {
    /// A joint with no limit.
    pub fn new(parent: Option<usize>, stiffness: f32) -> Self {
        Self { parent, range: None, stiffness: [stiffness; 2], soft_bend: 0.0, is_limb: false }
    }
}

/// Sets up the joints of a skeleton that is known only by its shape. Those from each leaf up to the
/// first fork are limbs, and their stiffness is scaled to be soft. `has_child` is scratch memory.
pub(crate) fn classify_joints(joints: &mut [JointParams], has_child: &mut Vec<bool>) {
    has_child.clear();
    has_child.resize(joints.len(), false);
    joints.iter_mut().for_each(|joint| joint.is_limb = true);
    for index in (0..joints.len()).rev() {
        let JointParams { parent: Some(parent), is_limb, .. } = joints[index] else { continue };
        let is_fork = std::mem::replace(&mut has_child[parent], true);
        joints[parent].is_limb &= is_limb && !is_fork;
    }
    for joint in joints {
        let usual = if joint.is_limb { LIMB_STIFFNESS } else { TRUNK_STIFFNESS };
        joint.stiffness = joint.stiffness.map(|factor| factor * usual);
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RigidLink {
    pub parent: usize,
    pub range: JointRange,
    /// From the parent's frame to the one that this link swings in. A link's own frame leaves out
    /// `range.after`, which saves a product for each.
    pub offset: Rigid,
    pub twist_limits: [f32; 2],
    /// Of each coordinate that moves.
    pub stiffness: Vec3,
    /// The coordinates that its spring pulls toward.
    pub rest: Vec3,
    /// Its frame at `rest`.
    pub rest_frame: Rigid,
    pub swings: bool,
    pub twists: bool,
    pub is_limb: bool,
    pub soft_bend: f32,
    /// The length of the bones from the root down to it, in the caller's units.
    pub depth: f32,
    /// The product of the scales from the root down to this joint.
    pub scale: Vec3,
    /// Its own translation and scale, without the mirrors. Only a skewed tree reads them.
    pub translation: Vec3,
    pub stretch: Vec3,
    /// How far the goals at and under it are from the animation, from 0 to 1. `None` if there is no
    /// goal, and then it does not move.
    pub effort: Option<f32>,
    /// Whether `rest` has left the animation.
    pub has_moved: bool,
}

impl RigidLink {
    /// The link above the root joint, whose coordinates are a translation.
    pub fn slider(stiffness: Option<f32>) -> Self {
        Self {
            parent: 0,
            range: JointRange::open(Quat::IDENTITY),
            offset: Rigid::default(),
            twist_limits: [f32::NEG_INFINITY, f32::INFINITY],
            stiffness: Vec3::ONE * stiffness.unwrap_or_default(),
            rest: Vec3::ZERO,
            rest_frame: Rigid::default(),
            swings: stiffness.is_some(),
            twists: stiffness.is_some(),
            is_limb: false,
            soft_bend: 0.0,
            depth: 0.0,
            scale: Vec3::ONE,
            translation: Vec3::ZERO,
            stretch: Vec3::ONE,
            effort: None,
            has_moved: false,
        }
    }

    pub fn new(local: &Local, params: &JointParams, parent_index: usize, parent: &Self) -> Self {
        let mirror = Mirror::of_scale(parent.scale);
        let rotation = mirror.apply(local.rotation);
        let range = params.range.map(|range| range.mirrored(mirror));
        let mut range = range.unwrap_or_else(|| JointRange::open(rotation));
        let (animated, twist_limits) = range.fit(rotation);
        let rest = range.clamp_if_strict(animated);
        let translation = if params.parent.is_some() { local.translation } else { Vec3::ZERO };
        let offset = parent.range.after * translation.mul_elements(parent.scale);
        let [swing, twist] = params.stiffness;
        let finite = |stiffness: f32| if stiffness.is_finite() { stiffness } else { 0.0 };
        Self {
            parent: parent_index,
            range,
            offset: Rigid { position: offset, rotation: parent.range.after * range.before },
            twist_limits,
            stiffness: Vec3::new(finite(swing), finite(swing), finite(twist)),
            rest,
            rest_frame: Rigid::default(),
            swings: range.swings() && swing.is_finite(),
            twists: range.twists() && twist.is_finite(),
            is_limb: params.is_limb,
            soft_bend: params.soft_bend,
            depth: parent.depth + offset.length(),
            scale: parent.scale.mul_elements(local.scale),
            translation: translation.mul_elements(mirror.0),
            stretch: local.scale.mul_elements(Mirror::of_scale(local.scale).0),
            effort: None,
            has_moved: rest != animated,
        }
    }

    /// Its joint's local rotation at these coordinates, in its parent's mirror.
    pub fn rotation(&self, at: Vec3) -> Quat {
        self.range.before * self.range.inner_rotation(at) * self.range.after
    }

    /// Whether its own scale differs between axes by more than rounding.
    pub fn is_skewed(&self) -> bool {
        let Vec3 { x, y, z } = self.stretch;
        (x - y).abs() + (x - z).abs() > x * 1e-4
    }

    pub fn shift_rest(&mut self, by: Vec3) {
        if by != Vec3::ZERO {
            (self.rest, self.has_moved) = (self.rest + by, true);
        }
    }

    /// The offset at which its spring is slack: toward its relaxed pose, as its goals leave the
    /// animation.
    pub fn slack_offset(&self) -> Vec3 {
        let relaxed = self.range.relaxed.zip(self.effort).filter(|_| self.swings);
        relaxed.map_or(Vec3::ZERO, |(relaxed, effort)| (relaxed - self.rest) * effort)
    }

    /// Whether it turns about one axis only.
    pub fn is_hinge(&self) -> bool {
        self.twists && !self.swings
    }

    /// The allowed coordinates nearest to `at`.
    pub fn clamp(&self, at: Vec3) -> Vec3 {
        let share = if self.swings { self.range.swing_share(at) } else { 0.0 };
        let swing = match self.swings {
            true if share > 1.0 => at * share.recip(),
            true => at,
            false => self.rest,
        };
        let [min, max] = self.twist_limits;
        Vec3 { z: if self.twists { at.z.max(min).min(max) } else { self.rest.z }, ..swing }
    }

    /// How far a knee or an elbow is straighter than it likes at this offset, as a change of twist.
    pub fn overstretch(&self, offset: Vec3) -> f32 {
        let short = self.soft_twist().map_or(0.0, |soft| soft - (self.rest.z + offset.z));
        if short * self.range.bend_sign > 0.0 { short } else { 0.0 }
    }

    /// The twist at which a knee or an elbow starts to resist being straightened. It is the
    /// animated one at most, until its goals leave the animation.
    fn soft_twist(&self) -> Option<f32> {
        let is_soft = self.soft_bend > 0.0 && self.is_hinge();
        let straight = self.twist_limits[usize::from(self.range.bend_sign < 0.0)];
        is_soft.then(|| {
            let animated = (self.rest.z - straight).abs().min(self.soft_bend);
            let bend = animated + (self.soft_bend - animated) * self.effort.unwrap_or(0.0);
            straight + bend * self.range.bend_sign
        })
    }
}
