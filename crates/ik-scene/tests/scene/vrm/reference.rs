//! The per-frame algorithm that the `VRMC_springBone` specification describes, for one chain whose
//! nodes have no rotation at rest. It shares nothing with the product.

use glam::{Quat, Vec3};

#[derive(Clone, Copy)]
pub struct Bone {
    /// The offset from the bone's head to its tail, at rest.
    pub rest: Vec3,
    pub stiffness: f32,
    pub drag_force: f32,
    /// Gravity acts straight down.
    pub gravity_power: f32,
}

pub struct Reference {
    bones: Vec<Bone>,
    pub tails: Vec<Vec3>,
    previous: Vec<Vec3>,
}

impl Reference {
    /// A chain at rest, with its head at the origin.
    pub fn new(bones: &[Bone]) -> Self {
        let tail = |index: usize| bones[..=index].iter().map(|bone| bone.rest).sum();
        let tails: Vec<Vec3> = (0..bones.len()).map(tail).collect();
        Self { bones: bones.into(), previous: tails.clone(), tails }
    }

    /// `sphere` is a collider's centre, and its radius plus the joints'.
    pub fn step(&mut self, mut head: Vec3, mut parent: Quat, sphere: Option<(Vec3, f32)>, dt: f32) {
        for (index, bone) in self.bones.iter().enumerate() {
            let at_length = |tail: Vec3| head + (tail - head).normalize() * bone.rest.length();
            let (tail, axis) = (self.tails[index], parent * bone.rest.normalize());
            let inertia = (tail - self.previous[index]) * (1.0 - bone.drag_force);
            let forces = axis * bone.stiffness + Vec3::NEG_Y * bone.gravity_power;
            let mut next = at_length(tail + inertia + forces * dt);
            if let Some((centre, radius)) =
                sphere.filter(|(at, radius)| at.distance(next) < *radius)
            {
                next = at_length(centre + (next - centre).normalize() * radius);
            }
            (self.previous[index], self.tails[index]) = (tail, next);
            parent =
                (Quat::from_rotation_arc(axis, (next - head).normalize()) * parent).normalize();
            head = next;
        }
    }
}
