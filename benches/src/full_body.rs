//! A packed crowd that idles, and follows four circling targets with its whole body.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::World;
use ik_world::{
    AnimationPlayer, BoneMatrices, Effector, FlatGround, FullBodyIk, GlobalTransform, IkRuntime,
    Model, PackedModel, Timings, Transform,
};

use crate::workload::{self, DT, Work};

/// Each effector's bone, and the centre of its circle in the character's space. The body crouches
/// and leans on one leg, so every joint has work to do.
const EFFECTORS: [(&str, Vec3); 4] = [
    ("LeftHand", Vec3::new(0.35, 0.9, 0.5)),
    ("RightHand", Vec3::new(-0.25, 1.2, 0.5)),
    ("Head", Vec3::new(0.0, 1.35, 0.15)),
    ("LeftFoot", Vec3::new(0.15, 0.25, 0.2)),
];
/// Of those circles, in metres and in radians a second.
const RADIUS: f32 = 0.1;
const TURN_RATE: f32 = 2.0;

/// How far around their circles a member's targets are, in radians.
struct Angle(f32);

pub struct ReachingCrowd {
    world: World,
    ik: IkRuntime,
}

impl ReachingCrowd {
    pub fn new(model: &Arc<Model>, count: usize) -> Self {
        let mut world = World::new();
        let body = FullBodyIk::new()
            .effectors(EFFECTORS.map(|(bone, _)| Effector::new().bone(bone)).into());
        for (index, member) in (0..count).map(workload::member).enumerate() {
            let player = AnimationPlayer::new().clip("Idle").time(member.phase);
            let (packed, matrices) = (PackedModel::new(model), BoneMatrices::default());
            let angle = Angle(index as f32);
            world.spawn((
                member.root,
                GlobalTransform::default(),
                packed,
                matrices,
                player,
                body.clone(),
                angle,
            ));
        }
        Self { world, ik: IkRuntime::new() }
    }
}

impl Work for ReachingCrowd {
    fn prepare(&mut self) {
        for (root, body, Angle(angle)) in
            self.world.query_mut::<(&Transform, &mut FullBodyIk, &mut Angle)>()
        {
            *angle += TURN_RATE * DT;
            let around = Vec3::new(angle.sin(), angle.cos(), 0.0) * RADIUS;
            for (effector, (_, center)) in body.effectors.iter_mut().zip(EFFECTORS) {
                effector.target_position = root.to_affine().transform_point3(center + around);
            }
        }
    }

    fn step(&mut self) {
        self.ik.update(&mut self.world, &FlatGround::at(0.0), DT);
    }

    fn matrices(&self) -> Vec<Affine3A> {
        workload::packed_matrices(&self.world)
    }

    fn timings(&mut self) -> Option<Timings> {
        Some(workload::timed_frame(self, |crowd| &mut crowd.ik))
    }
}
