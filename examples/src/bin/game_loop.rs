//! A hecs game that already has its own components, animation system and rapier world.
//!
//! `cargo run -p ik-examples --bin game_loop`

use std::error::Error;

use glam::{Affine3A, Mat4, Quat, Vec3};
use hecs::{Entity, World};
use ik_physics_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use ik_physics_rapier::{RapierGround, physics_handles};
use ik_world::{EntityTarget, FootIk, Host, IkRuntime, LookAt, Transform};

const DT: f32 = 1.0 / 60.0;

// The game's own components.
struct Local {
    position: Vec3,
    rotation: Quat,
}
struct ModelMatrix(Mat4);
struct ChildOf(Entity);
struct Label(String);
/// The game's own animation: a joint that rocks about X by this many radians.
struct Rocking(f32);

/// Tells the runtime about them.
struct Game;

impl Host for Game {
    type Local = Local;
    type World = ModelMatrix;
    type Parent = ChildOf;
    type Name = Label;

    fn local(local: &Local) -> Transform {
        Transform::at(local.position).with_rotation(local.rotation)
    }

    fn set_world(world: &mut ModelMatrix, solved: Affine3A) {
        world.0 = solved.into();
    }

    fn parent(parent: &ChildOf) -> Option<Entity> {
        Some(parent.0)
    }

    fn name(name: &Label) -> &str {
        &name.0
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut world, mut physics) = (World::new(), PhysicsWorld::new());
    // A floor at height 0, and a kerb of 0.15 m under the left foot.
    for (half_size, centre) in
        [(Vec3::new(5.0, 0.5, 5.0), Vec3::NEG_Y * 0.5), (Vec3::new(0.5, 0.15, 5.0), Vec3::X * 0.5)]
    {
        physics.insert(
            RigidBodyBuilder::fixed().translation(centre),
            ColliderBuilder::cuboid(half_size.x, half_size.y, half_size.z),
        );
    }

    let bird = spawn(&mut world, "Bird", None, Vec3::new(2.0, 2.5, 3.0));
    let hero = spawn(&mut world, "Hero", None, Vec3::ZERO);
    let hips = spawn(&mut world, "Hips", Some(hero), Vec3::Y);
    let spine = spawn(&mut world, "Spine", Some(hips), Vec3::Y * 0.1);
    let head = spawn(&mut world, "Head", Some(spine), Vec3::Y * 0.5);
    let feet = [("Left", 0.1), ("Right", -0.1)].map(|(side, x)| {
        let thigh =
            spawn(&mut world, &format!("{side}Thigh"), Some(hips), Vec3::new(x, -0.05, 0.0));
        let knee =
            spawn(&mut world, &format!("{side}Knee"), Some(thigh), Vec3::new(0.0, -0.43, 0.05));
        spawn(&mut world, &format!("{side}Foot"), Some(knee), Vec3::new(0.0, -0.42, -0.05))
    });
    world.insert_one(spine, Rocking(0.2))?;

    // Listing the hero's capsule keeps its feet from standing on it.
    let body = RigidBodyBuilder::kinematic_position_based().translation(Vec3::Y * 0.9);
    let (capsule, _) = physics.insert(body, ColliderBuilder::capsule_y(0.6, 0.3));
    world.insert(hero, (FootIk::new(), physics_handles([capsule], [])))?;
    world.insert_one(head, LookAt::new().target(bird.as_target()).turn_speed(180.0))?;

    let mut ik = IkRuntime::<Game>::default();
    for frame in 0..120 {
        animate(&mut world, frame as f32 * DT);
        physics.step();
        ik.update(&mut world, &RapierGround::new(&physics), DT);
        // A game would draw here, from its `ModelMatrix`.
    }

    ik.diagnostics().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let matrix = |entity| world.get::<&ModelMatrix>(entity).map(|matrix| matrix.0);
    println!(
        "the ankles are at heights {:.2} and {:.2}",
        matrix(feet[0])?.w_axis.y,
        matrix(feet[1])?.w_axis.y
    );
    let to_bird = (matrix(bird)?.w_axis - matrix(head)?.w_axis).normalize();
    println!("the head looks along {:.2}", matrix(head)?.z_axis.truncate());
    println!("and the bird lies along {:.2}", to_bird.truncate());
    Ok(())
}

fn spawn(world: &mut World, name: &str, parent: Option<Entity>, position: Vec3) -> Entity {
    let local = Local { position, rotation: Quat::IDENTITY };
    let (label, matrix) = (Label(name.to_owned()), ModelMatrix(Mat4::IDENTITY));
    match parent {
        Some(parent) => world.spawn((label, local, matrix, ChildOf(parent))),
        None => world.spawn((label, local, matrix)),
    }
}

fn animate(world: &mut World, time: f32) {
    for (local, rocking) in world.query_mut::<(&mut Local, &Rocking)>() {
        local.rotation = Quat::from_rotation_x(rocking.0 * (time * 3.0).sin());
    }
}
