//! Whose colliders a biped stands on, through `IkRuntime::update`.
//!
//! Each biped is 5 cm above the floor, so one that found no ground at all would show.

use ik_core::glam::Vec3;
use ik_physics_rapier::physics_handles;
use ik_physics_rapier::rapier3d::prelude::*;
use ik_world::{CharacterRoot, PhysicsHandles};

use crate::biped::{FOOT_OFFSET, Game};
use crate::support::*;

const HOVER: [f32; 3] = [0.0, 0.05, 0.0];

/// A box around the foot at `x`, low enough to be taken for a step.
fn boot(x: f32) -> ColliderBuilder {
    block([x - 0.05, 0.0, -0.1], [x + 0.05, 0.2, 0.1])
}

#[test]
fn a_controller_capsule_on_an_ancestor_is_not_ground() {
    let mut game = Game::new([floor()]);
    let controller = game.node("Controller", None, HOVER);
    let biped = game.biped(Some(controller), Vec3::ZERO);
    // Crouched, so that the rays start above it.
    game.give_body(controller, ColliderBuilder::capsule_y(0.02, 0.2).translation(Vec3::Y * 0.22));
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, 0.0]);

    game.world.remove_one::<PhysicsHandles>(controller).unwrap();
    game.settle();
    game.assert_soles_at(&biped, [0.24 + (0.2_f32.powi(2) - FOOT_OFFSET.powi(2)).sqrt(); 2]);
}

#[test]
fn colliders_on_bones_and_on_what_they_carry_are_not_ground() {
    let mut game = Game::new([floor()]);
    let biped = game.biped(None, HOVER);
    let scabbard = game.node("Scabbard", Some(biped.hips), Vec3::ZERO);
    game.give_body(biped.feet[0], boot(FOOT_OFFSET));
    game.give_body(scabbard, boot(-FOOT_OFFSET));
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, 0.0]);
}

#[test]
fn one_component_lists_a_ragdoll_outside_the_hierarchy() {
    let mut game = Game::new([floor()]);
    let biped = game.biped(None, HOVER);
    let ragdoll = [FOOT_OFFSET, -FOOT_OFFSET].map(|x| game.body(boot(x)));
    game.run_frame();
    game.assert_soles_at(&biped, [0.2, 0.2]);

    game.world.insert_one(biped.root, physics_handles([ragdoll[0]], [])).unwrap();
    game.settle();
    game.assert_soles_at(&biped, [0.0, 0.2]);

    *game.world.get::<&mut PhysicsHandles>(biped.root).unwrap() = physics_handles(ragdoll, []);
    game.settle();
    game.assert_soles_at(&biped, [0.0, 0.0]);
}

#[test]
fn a_floor_that_is_a_sibling_under_a_level_is_ground() {
    let mut game = Game::new([]);
    let level = game.node("Level", None, Vec3::ZERO);
    let deck = game.node("Deck", Some(level), Vec3::ZERO);
    game.give_body(deck, floor());
    let biped = game.biped(Some(level), HOVER);
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, 0.0]);
}

#[test]
fn a_levels_own_collider_is_ground() {
    let mut game = Game::new([]);
    let level = game.node("Level", None, Vec3::ZERO);
    let biped = game.biped(Some(level), HOVER);
    game.give_body(level, floor());
    game.run_frame();
    game.assert_soles_at(&biped, [0.0, 0.0]);
}

#[test]
fn a_rider_stands_on_its_mount_and_the_mount_on_neither() {
    let mut game = Game::new([floor()]);
    let mount = game.biped(None, HOVER);
    // Both reach down to the mount's feet.
    let back = [slab(0.9, 1.0), boot(FOOT_OFFSET)].map(|part| (part.position, part.shape));
    let trailing = [slab(1.1, 1.3), boot(-FOOT_OFFSET)].map(|part| (part.position, part.shape));
    game.give_body(mount.root, ColliderBuilder::compound(back.into()));

    let rider = game.biped(Some(mount.hips), [0.0, 0.2, 0.0]);
    game.world.insert_one(rider.root, CharacterRoot).unwrap();
    game.give_body(rider.root, ColliderBuilder::compound(trailing.into()));

    game.run_frame();
    game.assert_soles_at(&mount, [0.0, 0.0]);
    game.assert_soles_at(&rider, [1.0, 1.0]);
}

#[test]
fn another_character_is_ground_unless_groups_leave_it_out() {
    let people = Group::GROUP_2;
    let mut game = Game::new([floor()]);
    let [owner, other] = [(); 2].map(|()| game.biped(None, HOVER));
    let groups = InteractionGroups::all().with_memberships(people);
    game.give_body(owner.root, boot(FOOT_OFFSET).collision_groups(groups));
    game.run_frame();
    game.assert_soles_at(&owner, [0.0, 0.0]);
    game.assert_soles_at(&other, [0.2, 0.0]);

    game.groups = InteractionGroups::all().with_filter(!people);
    game.settle();
    game.assert_soles_at(&other, [0.0, 0.0]);
}
