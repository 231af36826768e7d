//! The corners of hecs: reserved entities, chosen handles, and handles that repeat.

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::{Entity, World};
use ik_world::*;

use crate::support::{Stage, *};

/// The handle is spawned last.
fn reaching(stage: &mut Stage) -> (Figure, Entity) {
    let figure = stage.figure("Hero", Vec3::ZERO);
    stage.put(figure.hand, reach("Handle"));
    (figure, stage.top("Handle", HANDLE))
}

#[test]
fn a_reserved_entity_is_not_the_one_that_had_its_handle() {
    let mut stage = Stage::default();
    let (_, handle) = reaching(&mut stage);
    stage.update();
    stage.world.clear();
    let figure = stage.figure("Hero", Vec3::ZERO);
    stage.put(figure.hand, reach("Handle"));
    assert_eq!(stage.world.reserve_entity(), handle);
    stage.update();
    stage.assert_at(figure.hand, RESTING_HAND);
    assert_eq!(stage.problems().len(), 1);
}

#[test]
fn a_reserved_parent_is_not_gone() {
    let mut stage = Stage::default();
    let child = stage.top("Child", Vec3::X);
    stage.put(child, Parent(child));
    let parent = stage.world.reserve_entity();
    stage.edit::<Parent>(child).0 = parent;
    stage.update();
    stage.assert_no_problems();
}

#[test]
fn spawn_at_may_replace_a_living_entity_or_leave_a_gap() {
    let mut stage = Stage::default();
    let (figure, handle) = reaching(&mut stage);
    stage.update();
    let next_generation = Entity::from_bits(handle.to_bits().get() + (1 << 32)).unwrap();
    let far_id = Entity::from_bits(1 << 32 | 1000).unwrap();
    for (entity, x) in [(handle, 0.1), (next_generation, 0.0), (far_id, -0.1)] {
        if entity == far_id {
            stage.despawn(next_generation);
        }
        let at = HANDLE.with_x(x);
        stage.world.spawn_at(entity, (Name::from("Handle"), Transform::at(at)));
        stage.update();
        stage.assert_at(figure.hand, at);
    }
}

#[test]
fn a_cleared_or_replaced_world_is_solved_as_by_a_new_runtime() {
    let empty: [fn(&mut World); 2] = [World::clear, |world| *world = World::new()];
    for (empty, props) in empty.into_iter().flat_map(|empty| [0, 1, 7].map(|n| (empty, n))) {
        let (mut used, mut fresh) = (Stage::default(), Stage::default());
        reaching(&mut used);
        let (_, bones) = used.mannequin("Guard", Vec3::X);
        used.put(bones.find("Head").unwrap(), watch("Handle"));
        used.update();
        empty(&mut used.world);
        for stage in [&mut used, &mut fresh] {
            (0..props).for_each(|_| _ = stage.top("Prop", vec3(1.0, 2.0, 3.0)));
            reaching(stage);
            stage.update();
        }
        assert_eq!((used.bits(), used.messages()), (fresh.bits(), fresh.messages()));
    }
}
