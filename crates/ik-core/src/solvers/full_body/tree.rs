//! The joints of one frame as a tree of rigid links, and its forward kinematics.
//!
//! Link 0 slides the root joint, and link `n + 1` is joint `n`. Scales go into the offsets between
//! links, which is exact for uniform scales and for mirrors. Under any other scale the tree is
//! *skewed*, and its positions come from affine transforms instead.

use super::link::{JointParams, RigidLink};
use crate::math::{Affine, Local, Mirror, Quat, Rigid, Vec3};

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub links: Vec<RigidLink>,
    /// The links that have a goal at or under them, parents first, without link 0.
    pub active: Vec<usize>,
    /// The root joint's animated position, and the length that counts as 1, in the caller's space.
    origin: Vec3,
    pub size: f32,
    /// For a skewed tree, each link's transform at rest. Otherwise empty.
    skewed_rest: Vec<Affine>,
}

impl Tree {
    /// Loads the animated pose. `slide` is how stiffly the root resists moving, if it may.
    pub fn load(&mut self, joints: impl Iterator<Item = (Local, JointParams)>, slide: Option<f32>) {
        self.links.clear();
        self.links.push(RigidLink::slider(slide));
        self.size = 0.0;
        for (local, params) in joints {
            let parent = params.parent.map_or(0, |parent| parent + 1);
            let link = RigidLink::new(&local, &params, parent, &self.links[parent]);
            self.size = self.size.max(link.depth);
            if params.parent.is_none() {
                self.origin = local.translation;
            }
            self.links.push(link);
        }
        if self.size == 0.0 {
            self.size = 1.0;
        }
        let scale = self.size.recip();
        for link in &mut self.links {
            (link.offset.position, link.translation) =
                (link.offset.position * scale, link.translation * scale);
        }
        let is_skewed = self.links.iter().any(RigidLink::is_skewed);
        self.skewed_rest.clear();
        // A clip may start to stretch a bone in any frame.
        self.skewed_rest.reserve(self.links.len());
        self.skewed_rest.resize(if is_skewed { self.links.len() } else { 0 }, Affine::default());
        self.place_at_rest();
    }

    /// Makes these offsets part of the rest pose, whose frames are then stale.
    pub fn shift_rest(&mut self, offsets: &[Vec3]) {
        self.links.iter_mut().zip(offsets).for_each(|(link, &by)| link.shift_rest(by));
    }

    /// Makes these offsets part of the rest pose for all but the limbs, and lets only those move.
    pub fn fix_trunk(&mut self, offsets: &[Vec3]) {
        for (link, &by) in self.links.iter_mut().zip(offsets).filter(|(link, _)| !link.is_limb) {
            link.shift_rest(by);
            (link.swings, link.twists) = (false, false);
        }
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
        for (index, link) in self.links.iter_mut().enumerate().take(self.skewed_rest.len()) {
            self.skewed_rest[index] = affine(link, index, link.rest, &self.skewed_rest);
            link.rest_frame.position = self.skewed_rest[index].position;
        }
    }

    /// Lets only the links at and above these move. Each comes with its goal's effort.
    pub fn activate(&mut self, goals: impl Iterator<Item = (usize, f32)>) {
        let raise = |link: &mut RigidLink, effort: f32| {
            link.effort = Some(link.effort.map_or(effort, |other| other.max(effort)));
        };
        self.links.iter_mut().for_each(|link| link.effort = None);
        goals.for_each(|(link, effort)| raise(&mut self.links[link], effort));
        for index in (1..self.links.len()).rev() {
            if let RigidLink { parent, effort: Some(effort), .. } = self.links[index] {
                raise(&mut self.links[parent], effort);
            }
        }
        self.active.clear();
        self.active.reserve(self.links.len());
        self.active.extend((1..self.links.len()).filter(|&it| self.links[it].effort.is_some()));
    }

    /// Link 0 and the active links.
    pub fn moving(&self) -> impl Iterator<Item = usize> {
        [0].into_iter().chain(self.active.iter().copied())
    }

    /// The allowed offset from rest that is nearest to `offset`.
    #[inline]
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

    /// Corrects the positions that [`Self::place`] gave, if the tree is skewed.
    pub fn skew(&self, offsets: &[Vec3], frames: &mut [LinkFrames], affines: &mut [Affine]) {
        for index in self.moving().take(self.skewed_rest.len()) {
            let link = &self.links[index];
            affines[index] = affine(link, index, link.rest + offsets[index], affines);
            frames[index].frame.position = affines[index].position;
        }
    }

    /// Converts a point from the caller's space.
    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        (point - self.origin) * self.size.recip()
    }

    /// A joint's local transform in the rest pose, given its animated one. `None` if it has not
    /// moved.
    pub fn local(&self, joint: usize, animated: Local) -> Option<Local> {
        let link = &self.links[joint + 1];
        (link.has_moved || (joint == 0 && self.links[0].has_moved)).then_some(())?;
        let rotation = link.rotation(link.rest).normalize();
        let slide = if joint == 0 { self.links[0].rest * self.size } else { Vec3::ZERO };
        Some(Local {
            translation: animated.translation + slide,
            rotation: Mirror::of_scale(self.links[link.parent].scale).apply(rotation),
            ..animated
        })
    }
}

/// The transform of the link at `index` with these coordinates, given those of the links before it.
fn affine(link: &RigidLink, index: usize, at: Vec3, before: &[Affine]) -> Affine {
    let local = |translation, rotation| Local { translation, rotation, scale: link.stretch };
    match index {
        0 => local(at, Quat::IDENTITY).to_affine(),
        _ => before[link.parent].then(&local(link.translation, link.rotation(at))),
    }
}

/// Where a link is in some pose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LinkFrames {
    /// The rotation that it swings from.
    pub base: Quat,
    pub frame: Rigid,
}
