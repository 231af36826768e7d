//! Any bytes as a model: read, and then played with its own springs.

#![no_main]

mod mutate;

use std::sync::Arc;

use ik_world::hecs::World;
use ik_world::{AnimationPlayer, IkRuntime, NoPhysics, RootMotion, SkinMatrices, spawn_model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match ik_gltf::from_slice(bytes, None) {
        Ok(import) => {
            import.warnings.iter().for_each(|warning| drop(warning.to_string()));
            let (mut world, mut ik) = (World::new(), IkRuntime::new());
            let player = AnimationPlayer::new().clip(0).root_motion(RootMotion::Strip);
            let root = world.spawn((player, SkinMatrices::default()));
            spawn_model(&mut world, root, &Arc::new(import.model)).expect("the root lives");
            (0..2).for_each(|_| ik.update(&mut world, &NoPhysics, 0.02));
        }
        Err(error) => drop(error.to_string()),
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::mutate(data, size, max_size, seed)
});
