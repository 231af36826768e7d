//! Edge cases of hecs: reserved entities, `spawn_at`, and reused handles.

use ik_world::glam::{Vec3, vec3};
use ik_world::hecs::{Entity, World};
use ik_world::*;

use crate::support::*;

/// Spawns a character that reaches for a handle. The handle is spawned last.
fn reaching(app: &mut TestApp) -> (TestCharacter, Entity) {
    let character = app.character("Hero", Vec3::ZERO);
    app.put(character.hand, reach("Handle"));
    (character, app.top("Handle", HANDLE))
}

#[test]
fn a_reserved_entity_is_not_the_one_that_had_its_handle() {
    let mut app = TestApp::default();
    let (_, handle) = reaching(&mut app);
    app.update();
    app.world.clear();
    let character = app.character("Hero", Vec3::ZERO);
    app.put(character.hand, reach("Handle"));
    assert_eq!(app.world.reserve_entity(), handle);
    app.update();
    app.assert_at(character.hand, RESTING_HAND);
    assert_eq!(app.problems().len(), 1);
}

#[test]
fn a_reserved_parent_is_not_gone() {
    let mut app = TestApp::default();
    let child = app.top("Child", Vec3::X);
    app.put(child, Parent(child));
    let parent = app.world.reserve_entity();
    app.edit::<Parent>(child).0 = parent;
    app.update();
    app.assert_no_problems();
}

#[test]
fn spawn_at_may_replace_a_living_entity_or_leave_a_gap() {
    let mut app = TestApp::default();
    let (character, handle) = reaching(&mut app);
    app.update();
    let next_generation = Entity::from_bits(handle.to_bits().get() + (1 << 32)).unwrap();
    let far_id = Entity::from_bits(1 << 32 | 1000).unwrap();
    for (entity, x) in [(handle, 0.1), (next_generation, 0.0), (far_id, -0.1)] {
        if entity == far_id {
            app.despawn(next_generation);
        }
        let at = HANDLE.with_x(x);
        app.world.spawn_at(entity, (Name::from("Handle"), Transform::at(at)));
        app.update();
        app.assert_at(character.hand, at);
    }
}

#[test]
fn a_cleared_or_replaced_world_is_solved_as_by_a_new_runtime() {
    let empty: [fn(&mut World); 2] = [World::clear, |world| *world = World::new()];
    for (empty, props) in empty.into_iter().flat_map(|empty| [0, 1, 7].map(|n| (empty, n))) {
        let (mut used, mut fresh) = (TestApp::default(), TestApp::default());
        reaching(&mut used);
        let (_, bones) = used.mannequin("Guard", Vec3::X);
        used.put(bones.find("Head").unwrap(), watch("Handle"));
        used.update();
        empty(&mut used.world);
        for app in [&mut used, &mut fresh] {
            (0..props).for_each(|_| _ = app.top("Prop", vec3(1.0, 2.0, 3.0)));
            reaching(app);
            app.update();
        }
        assert_eq!((used.bits(), used.messages()), (fresh.bits(), fresh.messages()));
    }
}
