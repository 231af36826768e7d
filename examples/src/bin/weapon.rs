//! A first-person rifle, with a layer of your own and a camera that has no frame of lag.
//!
//! `cargo run -p ik-examples --bin weapon`

use std::error::Error;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use hecs::World;
use ik_world::weapon::{CustomLayer, LayerKind, Weapon, WeaponLayer, WeaponView};
use ik_world::{
    AnimationPlayer, GlobalTransform, IkRuntime, Name, NoPhysics, Parent, Transform, WeaponRig,
    euler_degrees, spawn_model,
};

/// The muzzle rises and falls with each breath, which is held down the sights.
struct Breath {
    degrees: f32,
    seconds: f32,
}

impl WeaponLayer for Breath {
    /// The phase. The runtime saves and restores it with the rest.
    fn state_len(&self) -> usize {
        1
    }

    fn update(&self, rig: &mut WeaponView) {
        let phase = (rig.state()[0] + rig.dt() / self.seconds).fract();
        rig.state()[0] = phase;
        let pitch = (phase * TAU).sin() * self.degrees * (1.0 - rig.aim());
        rig.offset_master(Vec3::ZERO, Vec3::X * pitch);
    }
}

/// The game's own camera, which is no part of the character.
struct View(Affine3A);

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    let breath = CustomLayer::after(LayerKind::Sway, Breath { degrees: 2.0, seconds: 4.0 });
    let rig = WeaponRig::new().weapons([Weapon::new().pose("RifleHold")]).layer(breath);
    let hero = world.spawn((Transform::IDENTITY, AnimationPlayer::new().clip("RifleHold"), rig));
    let bones = spawn_model(&mut world, hero, &Arc::new(ik_samples::mannequin()))?;
    let bone = |name| bones.find(name).map(Parent).ok_or("the model lacks a bone");

    let in_hand = Transform::IDENTITY.with_rotation(euler_degrees(Vec3::new(0.0, -90.0, -90.0)));
    let weapon = world.spawn((Name::from("Weapon"), in_hand, bone("RightHand")?));
    let rifle = spawn_model(&mut world, weapon, &Arc::new(ik_samples::rifle()))?;
    let sight = rifle.find("Sight").ok_or("the rifle lacks a sight")?;
    world.spawn((Name::from("Camera"), Transform::at(Vec3::new(0.0, 0.075, 0.115)), bone("Head")?));
    let view = world.spawn((View(Affine3A::IDENTITY),));

    // A second at the hip, then a second down the sights while the hero runs sideways.
    let mut ik = IkRuntime::new();
    for frame in 1..=120 {
        if frame > 60 {
            world.get::<&mut Transform>(hero)?.translation.x += 0.1;
            ik.control(&mut world).on(hero).weapon_aim(true)?;
        }
        ik.update_then(&mut world, &NoPhysics, 1.0 / 60.0, |world, _hero, pose| {
            if let Ok(view) = world.query_one_mut::<&mut View>(view) {
                view.0 = pose.camera;
            }
        });
        if frame % 60 == 0 {
            let seen =
                world.get::<&View>(view)?.0.inverse() * world.get::<&GlobalTransform>(sight)?.0;
            let (off, dip) = (seen.translation.truncate().length(), seen.z_axis.y.abs().asin());
            println!(
                "the sight is {:.0} mm and {:.1} degrees off the view",
                off * 1e3,
                dip.to_degrees()
            );
        }
    }
    Ok(())
}
