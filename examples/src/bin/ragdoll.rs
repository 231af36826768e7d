//! A mannequin takes a shot that makes it flinch, and one that knocks it down. Then it gets up.
//!
//! `cargo run -p ik-examples --bin ragdoll`

use std::error::Error;
use std::sync::Arc;

use glam::Vec3;
use hecs::World;
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, QueryFilter, Ray};
use ik_physics_rapier::{Ragdolls, RapierGround};
use ik_world::{
    AnimationPlayer, FootIk, IkRuntime, PackedModel, Ragdoll, RagdollMode, RagdollStatus,
    Transform, apply_ragdoll_roots,
};

const DT: f32 = 1.0 / 60.0;
/// The frame of each shot, its height in metres, and its impulse in newton-seconds.
const SHOTS: [(u16, f32, f32); 2] = [(30, 1.7, 20.0), (150, 1.4, 200.0)];

fn main() -> Result<(), Box<dyn Error>> {
    let (mut world, mut physics) = (World::new(), PhysicsWorld::new());
    physics
        .insert_collider(ColliderBuilder::cuboid(10.0, 1.0, 10.0).translation(Vec3::NEG_Y), None);
    let model = Arc::new(ik_samples::mannequin());
    let hero = world.spawn((
        Transform::IDENTITY,
        PackedModel::new(&model),
        AnimationPlayer::new().clip("Idle"),
        FootIk::new(),
        Ragdoll::new().mode(RagdollMode::Powered),
    ));

    let (mut ik, mut ragdolls) = (IkRuntime::new(), Ragdolls::new());
    for frame in 0..600 {
        ik.update(&mut world, &RapierGround::new(&physics), DT);
        ragdolls.sync(&mut ik, &mut world, &mut physics, DT);
        ragdolls.drive(&mut physics);
        physics.step();
        ragdolls.read(&mut ik, &mut world, &mut physics);
        apply_ragdoll_roots(&mut world);

        for (_, height, impulse) in SHOTS.into_iter().filter(|&(at, ..)| at == frame) {
            let ray = Ray::new(Vec3::new(0.0, height, 5.0), Vec3::NEG_Z);
            let (collider, _) =
                physics.cast_ray(&ray, 10.0, true, QueryFilter::new()).ok_or("a miss")?;
            let part = ragdolls.part_of(collider).ok_or("it hit no ragdoll")?;
            let bone = &model.skeleton().nodes()[part.node].name;
            ik.control(&mut world).on(part.entity).ragdoll_hit(bone, ray.dir * impulse)?;
            println!("a shot hits {bone}");
        }

        let (ragdoll, status, root) =
            world.query_one_mut::<(&mut Ragdoll, &RagdollStatus, &Transform)>(hero)?;
        if status.fell {
            println!("it falls");
        } else if status.settled {
            println!("it lies face {}", if status.face_up { "up" } else { "down" });
            // A game would also play the clip that gets up from that side.
            ragdoll.mode = RagdollMode::Powered;
        } else if status.stood {
            println!("it stands {:.0} m further back", -root.translation.z);
        }
    }
    Ok(())
}
