//! A steady frame allocates nothing, on any thread. The allocation counter is process-wide, so this
//! binary has only one test.

#[allow(dead_code)]
#[path = "world/crowd.rs"]
mod crowd;

use std::alloc::System;
use std::hint::black_box;

use ik_world::glam::Vec3;
use ik_world::{Lod, LodViewpoint, Parent, Snapshot, Transform, set_lod_by_distance};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crowd::Crowd;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn allocations(work: impl FnOnce()) -> usize {
    let region = Region::new(ALLOCATOR);
    work();
    let change = region.change();
    change.allocations + change.reallocations
}

fn steer(crowd: &mut Crowd) {
    let mut control = crowd.ik.control(&mut crowd.world);
    for &person in &crowd.people {
        let mut person = control.on(person);
        person.ik_set_pole("lefthand", Vec3::NEG_Z).unwrap();
        person.look_at_set_weight("", 0.5).unwrap();
        let speed = person.get("", "AnimationPlayer.speed").unwrap();
        person.set("Spine/Head", "LookAt.weight", speed).unwrap();
        person.look_at_set_weight("UpperChest/Head", 0.5).unwrap();
        person.reset().unwrap();
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut crowd = Crowd::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    // A thread allocates as it starts, and as it first looks for work.
    pool.broadcast(|_| rayon::yield_now());
    pool.install(|| {
        assert!(allocations(|| crowd.step(0)) > 0, "binding should be counted");
        let others = |index: usize| drop(black_box(vec![0_u8; 64 * index]));
        let idle = allocations(|| drop(rayon::broadcast(|_| others(0))));
        let busy = allocations(|| drop(rayon::broadcast(|_| others(1))));
        assert!(busy >= idle + 4, "every thread should be counted");

        assert_eq!(allocations(|| (1..40).for_each(|frame| crowd.step(frame))), 0);
        crowd.fade_to("Run");
        crowd.ik.set_propagates_scenery(false);
        assert_eq!(allocations(|| (40..80).for_each(|frame| crowd.step(frame))), 0);

        let mut saved = Snapshot::new();
        crowd.ik.save(&crowd.world, &mut saved);
        assert_eq!(allocations(|| crowd.ik.save(&crowd.world, &mut saved)), 0);
        assert_eq!(allocations(|| crowd.ik.restore(&mut crowd.world, &saved).unwrap()), 0);

        // The first calls make the lists that later ones reuse.
        steer(&mut crowd);
        crowd.step(80);
        assert_eq!(allocations(|| steer(&mut crowd)), 0);

        let mut world = ik_world::hecs::World::new();
        world.spawn((Transform::IDENTITY, LodViewpoint::new()));
        let parent = world.spawn((Transform::at(Vec3::Z * 50.0),));
        let extra = world.spawn((Transform::IDENTITY, Parent(parent), Lod::new()));
        set_lod_by_distance(&mut world);
        assert_eq!(allocations(|| set_lod_by_distance(&mut world)), 0);
        assert_eq!(world.get::<&Lod>(extra).unwrap().every, 4);
    });
    assert_eq!((crowd.ik.stats().waves, crowd.ik.diagnostics().count()), (2, 0));
}
