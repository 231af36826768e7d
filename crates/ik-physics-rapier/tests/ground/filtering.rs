//! Which colliders are ground.

use ik_core::{Caster, EntityId, Ground, PhysicsHandles};
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{RapierGround, body_handle, physics_handles};

use crate::support::*;

const ABOVE: [f32; 3] = [0.0, 1.0, 0.0];

/// The height of the ground. A short ray and a long one use different searches, and must agree.
fn height(ground: &impl Ground, caster: &Caster) -> f32 {
    let [short, long] = [2.0, 100.0].map(|length| {
        let mut ray = down_from(ABOVE);
        ray.length = length;
        cast_all(ground, caster, &[ray])[0].unwrap().point.y
    });
    assert_eq!(short, long);
    short
}

fn owner_of(handles: PhysicsHandles) -> Caster {
    let mut caster = Caster::default();
    caster.own = handles;
    caster
}

#[test]
fn sensors_are_not_ground() {
    let physics = world_of([floor(), slab(0.25, 0.5).sensor(true)]);
    assert_eq!(height(&RapierGround::new(&physics), &Caster::default()), 0.0);
}

#[test]
fn a_collider_is_not_ground_from_the_moment_it_is_disabled_or_removed() {
    let mut physics = world_of([floor()]);
    let [low, high] = [0.25, 0.5].map(|top| physics.insert_collider(slab(0.0, top), None));
    physics.step();
    let ground_height = |physics: &_| height(&RapierGround::new(physics), &Caster::default());
    assert_eq!(ground_height(&physics), 0.5);

    physics.colliders[high].set_enabled(false);
    assert_eq!(ground_height(&physics), 0.25);
    physics.remove_collider(low);
    assert_eq!(ground_height(&physics), 0.0);
}

#[test]
fn a_disabled_body_is_not_ground() {
    let mut physics = world_of([floor()]);
    let (body, _) = physics.insert(RigidBodyBuilder::fixed(), slab(0.0, 0.5));
    physics.step();
    physics.bodies[body].set_enabled(false);
    physics.step();
    assert_eq!(height(&RapierGround::new(&physics), &Caster::default()), 0.0);
}

#[test]
fn a_body_stands_for_all_its_colliders_and_a_collider_for_itself() {
    let mut physics = world_of([floor()]);
    let (body, top) = physics.insert(RigidBodyBuilder::fixed(), slab(0.25, 0.5));
    physics.insert_collider(slab(0.0, 0.25), Some(body));
    physics.step();

    let ground = RapierGround::new(&physics);
    assert_eq!(height(&ground, &Caster::default()), 0.5);
    assert_eq!(height(&ground, &owner_of(physics_handles([], [top]))), 0.25);
    assert_eq!(height(&ground, &owner_of(physics_handles([body], []))), 0.0);
}

#[test]
fn stale_handles_do_not_hide_what_took_their_place() {
    let mut physics = world_of([floor()]);
    let (old_body, old_collider) = physics.insert(RigidBodyBuilder::fixed(), slab(0.0, 0.25));
    physics.step();
    physics.remove_body(old_body);
    let (new_body, _) = physics.insert(RigidBodyBuilder::fixed(), slab(0.0, 0.5));
    physics.step();
    assert_eq!(old_body.into_raw_parts().0, new_body.into_raw_parts().0);

    let caster = owner_of(physics_handles([old_body], [old_collider]));
    let hit = cast_all(&RapierGround::new(&physics), &caster, &[down_from(ABOVE)])[0].unwrap();
    assert_eq!(hit.body.map(body_handle), Some(new_body));
}

#[test]
fn groups_must_interact_both_ways() {
    let groups = |member, filter| InteractionGroups::new(member, filter, InteractionTestMode::And);
    let (scenery, debris, feet) = (Group::GROUP_1, Group::GROUP_2, Group::GROUP_3);
    let physics = world_of([
        floor().collision_groups(groups(scenery, Group::ALL)),
        slab(0.0, 0.25).collision_groups(groups(scenery, !feet)),
        slab(0.25, 0.5).collision_groups(groups(debris, Group::ALL)),
    ]);

    let (ground, anyone) = (RapierGround::new(&physics), Caster::default());
    assert_eq!(height(&ground, &anyone), 0.5);
    assert_eq!(height(&ground.with_groups(groups(debris, scenery)), &anyone), 0.25);
    assert_eq!(height(&ground.with_groups(groups(feet, scenery)), &anyone), 0.0);
}

#[test]
fn a_filter_tells_casters_apart_and_adds_to_the_other_rules() {
    let physics = world_of([
        floor(),
        slab(0.0, 0.25).user_data(7),
        slab(0.25, 0.5).collision_groups(InteractionGroups::none()),
        slab(0.5, 0.75).sensor(true),
    ]);
    let ground = RapierGround::new(&physics).with_groups(InteractionGroups::all()).with_filter(
        |caster, handle, collider| {
            assert!(std::ptr::eq(collider, &physics.colliders[handle]));
            caster.entity != Some(EntityId(collider.user_data as u64))
        },
    );
    for (entity, expected) in [(7, 0.0), (8, 0.25)] {
        let mut caster = Caster::default();
        caster.entity = Some(EntityId(entity));
        assert_eq!(height(&ground, &caster), expected);
    }
}

#[test]
fn separate_sets_serve_as_well_as_a_world() {
    let PhysicsWorld { broad_phase, bodies, colliders, .. } = world_of([slab(0.0, 0.25)]);
    let ground = RapierGround::from_sets(&broad_phase, &bodies, &colliders);
    assert_eq!(height(&ground, &Caster::default()), 0.25);
}

#[test]
fn a_new_collider_is_ground_after_a_step_of_no_time() {
    let mut physics = PhysicsWorld::new();
    physics.insert_collider(floor(), None);
    assert_eq!(first_hit(&physics, down_from(ABOVE)), None);

    physics.integration_parameters.dt = 0.0;
    physics.step();
    assert_meets_level(&physics, down_from(ABOVE), 0.0);
}
