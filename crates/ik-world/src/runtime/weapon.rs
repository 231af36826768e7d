//! Hands each weapon rig's pose to the game, for its camera.

use hecs::{Entity, World};
use ik_core::weapon::WeaponPose;
use ik_core::{Ground, Settings, WeaponRig};

use super::IkRuntime;
use crate::components::Host;

impl<H: Host> IkRuntime<H> {
    /// As [`update`](Self::update), and then calls `after` for each `WeaponRig` that ran, with its
    /// entity. The calls are on this thread, after the results are written, so a camera that is
    /// positioned in `after` has no frame of lag.
    pub fn update_then(
        &mut self,
        world: &mut World,
        ground: &dyn Ground,
        dt: f32,
        mut after: impl FnMut(&mut World, Entity, &WeaponPose),
    ) {
        self.update(world, ground, dt);
        for (_, bound) in self.bindings.characters() {
            for (binding, id) in
                bound.running().filter(|(binding, _)| binding.kind == WeaponRig::KIND)
            {
                if let Some(pose) = bound.character.weapon_pose(id) {
                    after(world, binding.entity, &pose);
                }
            }
        }
    }
}
