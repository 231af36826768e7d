//! Memory stays flat while characters come and go. The counter is the whole process's, so this binary
//! holds one test. `IK_SOAK_FRAMES=1000000` makes it a long one.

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
const READINGS: usize = 10;

/// Returns its entities. No two have one name, and some have a model or a rig of their own.
fn spawn(world: &mut World, shared: &Arc<Model>, number: usize, rng: &mut Rng) -> Vec<Entity> {
    let model = &if rng.u8(..8) == 0 { Arc::new(Model::clone(shared)) } else { Arc::clone(shared) };
    let place = (Name::from(&*format!("P{number}")), Transform::at(Vec3::X * rng.f32()));
    let root = world.spawn(place);
    let (player, lod) = (AnimationPlayer::new().clip("Walk"), Lod::new().every(rng.u32(1..3)));
    world.insert(root, (player, lod, FootIk::new().lock(rng.bool()))).unwrap();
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
    let (model, mut readings) = (Arc::new(ik_samples::tasselled()), [0; READINGS]);
    let region = Region::new(ALLOCATOR);
    let (mut world, mut ik, mut saved) = (World::new(), IkRuntime::new(), Snapshot::new());
    let (mut people, mut rng) = (vec![Vec::new(); PEOPLE], Rng::with_seed(1));
    for (round, reading) in readings.iter_mut().enumerate() {
        for frame in round * frames / READINGS..(round + 1) * frames / READINGS {
            let person = &mut people[rng.usize(..PEOPLE)];
            person.drain(..).for_each(|entity| world.despawn(entity).unwrap());
            *person = spawn(&mut world, &model, frame, &mut rng);
            ik.update(&mut world, &FlatGround::at(0.0), 1.0 / 60.0);
            ik.save(&world, &mut saved);
        }
        assert_eq!(ik.stats().characters, PEOPLE);
        // With nobody left, so that who happens to be there does not count.
        people.iter_mut().flat_map(|it| it.drain(..)).for_each(|it| world.despawn(it).unwrap());
        ik.update(&mut world, &NoPhysics, 1.0 / 60.0);
        let change = region.change();
        *reading = change.bytes_allocated - change.bytes_deallocated;
    }
    println!("bytes held after each tenth of {frames} frames: {readings:?}");
    // Tables double a last time or two, as rare crowds come up.
    let (middle, last) = (readings[READINGS / 2 - 1], readings[READINGS - 1]);
    assert!(last < middle + middle / 10, "{readings:?}");
}
