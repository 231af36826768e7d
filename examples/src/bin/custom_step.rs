//! A constraint of your own: the spine leans into the way that the character is speeding up.
//!
//! `cargo run -p ik-examples --bin custom_step`

use std::error::Error;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::World;
use ik_world::{
    CustomStep, GlobalTransform, IkRuntime, Name, NoPhysics, Parent, PoseStep, PoseView, Stage,
    Transform, TwoBoneIk, spawn_model,
};

const DT: f32 = 1.0 / 60.0;

/// Settings go in the step, which a whole crowd can share.
struct Lean {
    /// Radians for each metre per second squared.
    eagerness: f32,
}

impl PoseStep for Lean {
    /// The last position and velocity. The runtime saves and restores them with the rest.
    fn state_len(&self) -> usize {
        6
    }

    fn solve(&self, pose: &mut PoseView) {
        let (position, dt) = (pose.origin(), pose.dt());
        if pose.is_first_frame() || dt == 0.0 {
            return position.write_to_slice(pose.state());
        }
        let (last_position, last_velocity) = pose.state().split_at_mut(3);
        let velocity = (position - Vec3::from_slice(last_position)) / dt;
        let acceleration = (velocity - Vec3::from_slice(last_velocity)) / dt;
        position.write_to_slice(last_position);
        velocity.write_to_slice(last_velocity);
        pose.turn(
            pose.joint(),
            Quat::from_scaled_axis(Vec3::Y.cross(acceleration) * self.eagerness),
        );
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let hero = world.spawn((Transform::IDENTITY,));
    let bones = spawn_model(&mut world, hero, &Arc::new(ik_samples::mannequin()))?;
    let bone = |name| bones.find(name).ok_or("the model lacks a bone");
    let (spine, hand) = (bone("Spine")?, bone("RightHand")?);

    // Before the limbs, so that the hand still arrives however far the spine leans.
    world.insert_one(spine, CustomStep::before(Stage::Limbs, Lean { eagerness: 0.05 }))?;
    world.spawn((Name::from("Tray"), Transform::at(Vec3::new(-0.2, 1.2, 0.4)), Parent(hero)));
    world.insert_one(hand, TwoBoneIk::new().target("Tray"))?;

    // From a standing start, at 4 m/s².
    let mut ik = IkRuntime::new();
    for frame in 0..30 {
        let time = frame as f32 * DT;
        world.get::<&mut Transform>(hero)?.translation.z = 2.0 * time * time;
        ik.update(&mut world, &NoPhysics, DT);
    }

    let up = world.get::<&GlobalTransform>(spine)?.0.y_axis;
    println!("the spine leans {:.1} degrees forward", up.z.atan2(up.y).to_degrees());
    println!(
        "the hand misses the tray by {:.3} m",
        ik.reach(hand).ok_or("the arm did not run")?.miss
    );
    Ok(())
}
