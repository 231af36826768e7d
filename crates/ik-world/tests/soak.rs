//! Memory stays flat while characters are spawned and despawned. The allocation counter is
//! process-wide, so this binary has only one test. `IK_SOAK_FRAMES=1000000` makes it run longer.

use std::alloc::System;
use std::sync::Arc;

use fastrand::Rng;
use ik_world::glam::Vec3;
use ik_world::hecs::{Entity, World};
use ik_world::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const PEOPLE: usize = 12;
const SAMPLES: usize = 10;

/// Spawns a character and returns its entities. Names are unique, and some characters have a model
/// or a rig of their own.
fn spawn(world: &mut World, shared: &Arc<Model>, number: usize, rng: &mut Rng) -> Vec<Entity> {
    let model = &if rng.u8(..8) == 0 { Arc::new(Model::clone(shared)) } else { Arc::clone(shared) };
    let components = (Name::from(&*format!("P{number}")), Transform::at(Vec3::X * rng.f32()));
    let root = world.spawn(components);
    let (player, lod) = (AnimationPlayer::new().clip("Walk"), Lod::new().every(rng.u32(1..3)));
    world
        .insert(
            root,
            (
                player,
                lod,
                FootIk::new().mode([FootMode::Simple, FootMode::Planted][rng.usize(..2)]),
            ),
        )
        .unwrap();
    let node = rng.usize(..model.skeleton().nodes().len());
    let look = LookAt::new().target(&*format!("P{}/Head", number.saturating_sub(rng.usize(..40))));
    if rng.bool() {
        let mut packed = PackedModel::new(model);
        packed.insert(node, look).unwrap();
        world.insert(root, (packed, BoneMatrices::default())).unwrap();
        add_packed_springs(world, root).unwrap();
        vec![root, world.spawn((Parent(root), Socket(node), GlobalTransform::default()))]
    } else {
        let bones = spawn_model(world, root, model).unwrap();
        world.insert_one(bones.nodes()[node], look).unwrap();
        [&[root], bones.nodes()].concat()
    }
}

#[test]
fn memory_stays_flat() {
    let frames = std::env::var("IK_SOAK_FRAMES").map_or(1500, |count| count.parse().unwrap());
    let (model, mut samples) = (Arc::new(ik_samples::tasselled()), [0; SAMPLES]);
    let region = Region::new(ALLOCATOR);
    let (mut world, mut ik, mut saved) = (World::new(), IkRuntime::new(), Snapshot::new());
    let (mut people, mut rng) = (vec![Vec::new(); PEOPLE], Rng::with_seed(1));
    for (round, sample) in samples.iter_mut().enumerate() {
        for frame in round * frames / SAMPLES..(round + 1) * frames / SAMPLES {
            let person = &mut people[rng.usize(..PEOPLE)];
            person.drain(..).for_each(|entity| world.despawn(entity).unwrap());
            *person = spawn(&mut world, &model, frame, &mut rng);
            ik.update(&mut world, &FlatGround::at(0.0), 1.0 / 60.0);
            ik.save(&world, &mut saved);
        }
        assert_eq!(ik.stats().characters, PEOPLE);
        // Measure with an empty world, so that the result does not depend on which characters are
        // alive.
        people
            .iter_mut()
            .flat_map(|person| person.drain(..))
            .for_each(|entity| world.despawn(entity).unwrap());
        ik.update(&mut world, &NoPhysics, 1.0 / 60.0);
        let change = region.change();
        *sample = change.bytes_allocated - change.bytes_deallocated;
    }
    println!("bytes held after each tenth of {frames} frames: {samples:?}");
    // Tables may still double once or twice, when a rare combination of characters comes up.
    let (middle, last) = (samples[SAMPLES / 2 - 1], samples[SAMPLES - 1]);
    assert!(last < middle + middle / 10, "{samples:?}");
}
