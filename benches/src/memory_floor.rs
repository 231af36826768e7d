//! The cost of memory traffic alone: for each joint, read a local transform, and write a local and
//! a world transform.

use std::hint::black_box;

use glam::Affine3A;
use ik_world::Transform;

use crate::workload::Work;

pub struct MemoryFloor {
    authored: Vec<Transform>,
    solved: Vec<Transform>,
    world: Vec<Affine3A>,
}

impl MemoryFloor {
    pub fn new(joints: usize) -> Self {
        let locals = vec![Transform::IDENTITY; joints];
        Self { authored: locals.clone(), solved: locals, world: vec![Affine3A::IDENTITY; joints] }
    }
}

impl Work for MemoryFloor {
    fn step(&mut self) {
        let outputs = self.solved.iter_mut().zip(&mut self.world);
        for (authored, (solved, world)) in self.authored.iter().zip(outputs) {
            (*solved, *world) = (*authored, Affine3A::from_translation(authored.translation));
        }
        black_box(self);
    }
}
