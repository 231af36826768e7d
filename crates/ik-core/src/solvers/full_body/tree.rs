//! The joints of one frame as a tree of rigid links, and its forward kinematics.
//!
//! Link 0 slides the root joint, and link `n + 1` is joint `n`. Scales go into the offsets between
//! links, which is exact for uniform scales and for mirrors.

use super::range::{JointRange, Mirror};
use crate::math::{Local, Quat, Rigid, Vec3};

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

/// Marks as limbs the joints from each leaf up to the first fork. `has_child` is scratch memory.
pub(crate) fn mark_limbs(joints: &mut [JointParams], has_child: &mut Vec<bool>) {
    has_child.clear();
    has_child.resize(joints.len(), false);
    joints.iter_mut().for_each(|joint| joint.is_limb = true);
    for index in (0..joints.len()).rev() {
        let JointParams { parent: Some(parent), is_limb, .. } = joints[index] else { continue };
        let is_fork = std::mem::replace(&mut has_child[parent], true);
        joints[parent].is_limb &= is_limb && !is_fork;
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub parent: usize,
    pub range: JointRange,
    /// From the parent's frame to the one that this link swings in. A link's own frame leaves out
    /// `range.after`, which saves a product for each.
    pub offset: Rigid,
    pub twist_limits: [f32; 2],
    /// Of each coordinate.
    pub stiffness: Vec3,
    /// The coordinates that its spring pulls toward.
    pub rest: Vec3,
    /// Its frame at `rest`.
    pub rest_frame: Rigid,
    pub swings: bool,
    pub twists: bool,
    pub is_limb: bool,
    pub soft_bend: f32,
    /// For a hinge: 1 if it bends toward a higher twist, and -1 if toward a lower one.
    pub bend_sign: f32,
    /// The product of the scales from the root down to this joint.
    pub scale: Vec3,
    /// How far the goals at and under it are from the animation, from 0 to 1. `None` if there is no
    /// goal, and then it does not move.
    pub effort: Option<f32>,
}

impl Link {
    fn slider(stiffness: Option<f32>) -> Self {
        Self {
            parent: 0,
            range: JointRange::open(Quat::IDENTITY),
            offset: Rigid::default(),
            twist_limits: [f32::NEG_INFINITY, f32::INFINITY],
            stiffness: Vec3::new(1.0, 1.0, 1.0) * stiffness.unwrap_or_default(),
            rest: Vec3::ZERO,
            rest_frame: Rigid::default(),
            swings: stiffness.is_some(),
            twists: stiffness.is_some(),
            is_limb: false,
            soft_bend: 0.0,
            bend_sign: 1.0,
            scale: Vec3::new(1.0, 1.0, 1.0),
            effort: None,
        }
    }

    fn new(local: &Local, params: &JointParams, parent_index: usize, parent: &Self) -> Self {
        let mirror = Mirror::of_scale(parent.scale);
        let rotation = mirror.apply(local.rotation);
        let range = params.range.map(|range| range.mirrored(mirror));
        let mut range = range.unwrap_or_else(|| JointRange::open(rotation));
        // The straight end of a hinge's range is the one with the least rotation from its axis.
        let bend_sign = (range.after.v.z * range.after.w).signum();
        let (rest, twist_limits) = range.fit(rotation);
        let offset = match params.parent {
            Some(_) => parent.range.after * local.translation.mul_elements(parent.scale),
            None => Vec3::ZERO,
        };
        let [swing, twist] = params.stiffness;
        Self {
            parent: parent_index,
            range,
            offset: Rigid { position: offset, rotation: parent.range.after * range.before },
            twist_limits,
            stiffness: Vec3::new(swing, swing, twist),
            rest,
            rest_frame: Rigid::default(),
            swings: range.swings() && swing.is_finite(),
            twists: range.twists() && twist.is_finite(),
            is_limb: params.is_limb,
            soft_bend: params.soft_bend,
            bend_sign,
            scale: parent.scale.mul_elements(local.scale),
            effort: None,
        }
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

    /// The twist at which a knee or an elbow starts to resist being straightened. It is the
    /// animated one at most, until its goals leave the animation.
    pub fn soft_twist(&self) -> Option<f32> {
        let is_soft = self.soft_bend > 0.0 && self.twists && !self.swings;
        let straight = self.twist_limits[usize::from(self.bend_sign < 0.0)];
        is_soft.then(|| {
            let animated = (self.rest.z - straight).abs().min(self.soft_bend);
            let bend = animated + (self.soft_bend - animated) * self.effort.unwrap_or(0.0);
            straight + bend * self.bend_sign
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub links: Vec<Link>,
    /// The links that have a goal at or under them, parents first, without link 0.
    pub active: Vec<usize>,
    /// The root joint's animated position, and the length that counts as 1, in the caller's space.
    origin: Vec3,
    pub size: f32,
}

impl Tree {
    /// Loads the animated pose. `slide` is how stiffly the root resists moving, if it may.
    pub fn load(&mut self, joints: impl Iterator<Item = (Local, JointParams)>, slide: Option<f32>) {
        self.links.clear();
        self.links.push(Link::slider(slide));
        self.size = 0.0;
        for (local, params) in joints {
            let parent = params.parent.map_or(0, |parent| parent + 1);
            let mut link = Link::new(&local, &params, parent, &self.links[parent]);
            // Until the size is known, this holds the length of the path from the root.
            link.rest_frame.position.x =
                self.links[parent].rest_frame.position.x + link.offset.position.length();
            self.size = self.size.max(link.rest_frame.position.x);
            if params.parent.is_none() {
                self.origin = local.translation;
            }
            self.links.push(link);
        }
        if self.size == 0.0 {
            self.size = 1.0;
        }
        let scale = self.size.recip();
        self.links.iter_mut().for_each(|link| link.offset.position = link.offset.position * scale);
        self.place_at_rest();
    }

    /// Moves the rest pose by `offsets`.
    pub fn shift_rest(&mut self, offsets: &[Vec3]) {
        self.links.iter_mut().zip(offsets).for_each(|(link, &by)| link.rest = link.rest + by);
        self.place_at_rest();
    }

    fn place_at_rest(&mut self) {
        self.links[0].rest_frame = Rigid::at(self.links[0].rest);
        for index in 1..self.links.len() {
            let link = &self.links[index];
            let Rigid { position, rotation } = self.links[link.parent].rest_frame.then(link.offset);
            let rotation = rotation * link.range.inner_rotation(link.rest);
            self.links[index].rest_frame = Rigid { position, rotation };
        }
    }

    /// Lets only the links at and above these move. Each comes with its goal's effort.
    pub fn activate(&mut self, goals: impl Iterator<Item = (usize, f32)>) {
        let raise = |link: &mut Link, effort: f32| {
            link.effort = Some(link.effort.map_or(effort, |other| other.max(effort)));
        };
        self.links.iter_mut().for_each(|link| link.effort = None);
        goals.for_each(|(link, effort)| raise(&mut self.links[link], effort));
        for index in (1..self.links.len()).rev() {
            if let Link { parent, effort: Some(effort), .. } = self.links[index] {
                raise(&mut self.links[parent], effort);
            }
        }
        self.active.clear();
        self.active.reserve(self.links.len());
        self.active.extend((1..self.links.len()).filter(|&it| self.links[it].effort.is_some()));
    }

    /// The allowed offset from rest that is nearest to `offset`.
    pub fn clamp_offset(&self, index: usize, offset: Vec3) -> Vec3 {
        let link = &self.links[index];
        match link.effort {
            Some(_) if index > 0 => link.clamp(link.rest + offset) - link.rest,
            Some(_) if link.swings => offset,
            _ => Vec3::ZERO,
        }
    }

    /// Forward kinematics of the active links, at these offsets from rest.
    pub fn place(&self, offsets: &[Vec3], frames: &mut [LinkFrames]) {
        frames[0].frame = Rigid::at(self.links[0].rest + offsets[0]);
        for &index in &self.active {
            let link = &self.links[index];
            let Rigid { position, rotation: base } = frames[link.parent].frame.then(link.offset);
            let rotation = base * link.range.inner_rotation(link.rest + offsets[index]);
            frames[index] = LinkFrames { base, frame: Rigid { position, rotation } };
        }
    }

    /// Converts a point from the caller's space.
    pub fn to_inner(&self, point: Vec3) -> Vec3 {
        (point - self.origin) * self.size.recip()
    }

    /// A joint's local transform in the rest pose, given its animated one.
    pub fn local(&self, joint: usize, animated: Local) -> Local {
        let link = &self.links[joint + 1];
        let JointRange { before, after, .. } = link.range;
        let rotation = (before * link.range.inner_rotation(link.rest) * after).normalize();
        let slide = if joint == 0 { self.links[0].rest * self.size } else { Vec3::ZERO };
        Local {
            translation: animated.translation + slide,
            rotation: Mirror::of_scale(self.links[link.parent].scale).apply(rotation),
            ..animated
        }
    }
}

/// Where a link is in some pose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinkFrames {
    /// The rotation that it swings from.
    pub base: Quat,
    pub frame: Rigid,
}
