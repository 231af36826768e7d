//! A packed crowd that is only animated: by one clip, or by a `Locomotion` that keeps pace with it.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::World;
use ik_world::{
    AnimationPlayer, BoneMatrices, FlatGround, GlobalTransform, IkRuntime, Locomotion, Model,
    PackedModel, Timings, Transform,
};

use crate::workload::{self, CLIP, DT, Work};

/// How a member of the crowd moves: metres and radians a second, in its own space.
struct Course {
    velocity: Vec3,
    yaw_rate: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Animation {
    OneClip,
    /// At any speed from a stroll to a run, on a curve.
    Locomotion,
    /// The costliest steady case: between two gaits, on a curve, and with the legs turned aside.
    LocomotionAtWorst,
}

pub struct MovingCrowd {
    world: World,
    ik: IkRuntime,
}

impl MovingCrowd {
    pub fn new(model: &Arc<Model>, count: usize, animation: Animation) -> Self {
        let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
        let locomotion = Locomotion::new().clips(["Idle", "Walk", "Run"]);
        for member in (0..count).map(workload::member) {
            let velocity = match animation {
                Animation::LocomotionAtWorst => Vec3::new(1.0, 0.0, 2.0),
                _ => Vec3::Z * (0.5 + 4.0 * random.f32()),
            };
            let course = Course { velocity, yaw_rate: random.f32() - 0.5 };
            let bones = (PackedModel::new(model), BoneMatrices::default());
            let root =
                world.spawn((member.root, GlobalTransform::default(), course, bones.0, bones.1));
            let added = match animation {
                Animation::OneClip => {
                    world.insert_one(root, AnimationPlayer::new().clip(CLIP).time(member.phase))
                }
                _ => world.insert_one(root, locomotion.clone().phase(member.phase)),
            };
            added.expect("the entity lives");
        }
        Self { world, ik: IkRuntime::new() }
    }
}

impl Work for MovingCrowd {
    fn prepare(&mut self) {
        for (root, course) in self.world.query_mut::<(&mut Transform, &Course)>() {
            root.translation += root.rotation * course.velocity * DT;
            root.rotation =
                (root.rotation * Quat::from_rotation_y(course.yaw_rate * DT)).normalize();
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
