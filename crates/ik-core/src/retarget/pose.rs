//! The pose of the skeleton that receives a clip, while it is being worked out.

use super::RestRig;
use crate::math::{Quat, Transform, Vec3};

/// A pose in standard space.
pub(super) struct Pose<'a> {
    pub rig: RestRig<'a>,
    /// For each node, the rotation from the model's rest pose.
    pub rotations: Vec<Quat>,
    pub positions: Vec<Vec3>,
    /// For each node, the vector from its parent, before that parent is rotated.
    offsets: Vec<Vec3>,
    /// For each node, the factor on its local scale.
    pub stretches: Vec<Vec3>,
}

impl<'a> Pose<'a> {
    pub fn new(rig: RestRig<'a>) -> Self {
        let count = rig.len();
        Self {
            rig,
            rotations: vec![Quat::IDENTITY; count],
            positions: vec![Vec3::ZERO; count],
            offsets: vec![Vec3::ZERO; count],
            stretches: vec![Vec3::new(1.0, 1.0, 1.0); count],
        }
    }

    /// Starts a new pose. `turn_of` gives a node's rotation from the reference pose, or `None`
    /// if it follows its parent.
    pub fn start(&mut self, turn_of: impl Fn(usize) -> Option<Quat>) {
        for &node in self.rig.skeleton.parent_first() {
            let (parent_rotation, _) = self.parent_of(node);
            self.rotations[node] =
                turn_of(node).map_or(parent_rotation, |turn| turn * self.rig.to_reference[node]);
            self.offsets[node] = match self.rig.parent(node) {
                Some(parent) => self.rig.offset(parent, node),
                None => self.rig.rest[node].position,
            };
        }
        self.update_positions();
    }

    /// Moves a node, without those under it until the next `update_positions`.
    pub fn place(&mut self, node: usize, position: Vec3) {
        let (rotation, parent_position) = self.parent_of(node);
        self.offsets[node] = rotation.inverse() * (position - parent_position);
        self.positions[node] = position;
    }

    /// Moves a node and all under it.
    pub fn shift(&mut self, node: usize, by: Vec3) {
        self.place(node, self.positions[node] + by);
        self.update_positions();
    }

    pub fn update_positions(&mut self) {
        self.update_positions_with(|_, _| None);
    }

    /// As `update_positions`, but `moved` may give a node another position than the one it is given.
    pub fn update_positions_with(&mut self, moved: impl Fn(usize, Vec3) -> Option<Vec3>) {
        for &node in self.rig.skeleton.parent_first() {
            let (rotation, position) = self.parent_of(node);
            self.positions[node] = position + rotation * self.offsets[node];
            if let Some(position) = moved(node, self.positions[node]) {
                self.place(node, position);
            }
        }
    }

    /// Where a point that a node carries is now, given its place at rest.
    pub fn carry(&self, node: usize, at_rest: Vec3) -> Vec3 {
        self.positions[node] + self.rotations[node] * (at_rest - self.rig.rest[node].position)
    }

    pub fn local(&self, node: usize) -> Transform {
        let frame = self.rig.parent_frames[node];
        let rest = self.rig.skeleton.nodes()[node].rest;
        let (parent_rotation, _) = self.parent_of(node);
        let turn = frame.to_local(parent_rotation.inverse() * self.rotations[node]);
        Transform {
            translation: frame.axes.inverse_transform_vector(self.offsets[node]).into(),
            rotation: (turn * Quat::from(rest.rotation).sanitize()).normalize().into(),
            scale: self.stretches[node].mul_elements(rest.scale.into()).into(),
        }
    }

    fn parent_of(&self, node: usize) -> (Quat, Vec3) {
        match self.rig.parent(node) {
            Some(parent) => (self.rotations[parent], self.positions[parent]),
            None => (self.rig.to_standard, -self.rig.origin),
        }
    }
}
