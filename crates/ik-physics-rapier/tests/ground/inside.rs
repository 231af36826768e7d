//! A solid that a cast starts inside is not ground, and what lies beyond it is.

use fastrand::Rng;
use ik_core::glam::Vec3;
use ik_physics_rapier::rapier3d::{na::Unit, prelude::*};

use crate::support::*;

const CENTRE: Vec3 = Vec3::Y;

#[test]
fn a_cast_leaves_a_convex_solid_and_finds_the_floor() {
    let mut rng = Rng::with_seed(3);
    for solid in convex_solids() {
        let physics = world_of([solid.translation(CENTRE), floor()]);
        for _ in 0..200 {
            let start = CENTRE + random_point(&mut rng, 0.1);
            for cast in ray_and_sphere(down_from(start)) {
                assert_meets_level(&physics, cast, 0.0);
            }
            assert_eq!(first_hit(&physics, up_from(start)), None);
        }
    }
}

#[test]
fn a_very_wide_solid_is_always_met_from_above_and_never_from_within() {
    let mut rng = Rng::with_seed(5);
    let (corners, _) = Cuboid::new(Vec3::new(200.0, 0.5, 200.0)).to_trimesh();
    for solid in [
        ColliderBuilder::convex_hull(&corners).unwrap(),
        ColliderBuilder::cylinder(0.5, 200.0),
        ColliderBuilder::round_cuboid(200.0, 0.45, 200.0, 0.05),
    ] {
        let physics = world_of([solid]);
        for _ in 0..5000 {
            let within = random_point(&mut rng, 1.0) * Vec3::new(120.0, 0.45, 120.0);
            assert_meets_level(&physics, down_from(within + Vec3::Y), 0.5);
            assert_eq!(first_hit(&physics, down_from(within)), None);
            assert_eq!(first_hit(&physics, up_from(within)), None);
        }
    }
}

#[test]
fn a_cast_leaves_one_part_of_a_compound_and_finds_another() {
    for solid in convex_solids() {
        let parts = [solid.translation(CENTRE), floor()].map(|part| (part.position, part.shape));
        let physics = world_of([ColliderBuilder::compound(parts.into())]);
        for cast in ray_and_sphere(down_from(CENTRE)) {
            assert_meets_level(&physics, cast, 0.0);
        }
    }
}

#[test]
fn a_half_space_is_not_met_from_within() {
    let physics = world_of([ColliderBuilder::halfspace(Unit::new_unchecked(Vec3::Y))]);
    for cast in [down_from(-CENTRE), up_from(-CENTRE)].map(ray_and_sphere).concat() {
        assert_eq!(first_hit(&physics, cast), None);
    }
}

#[test]
fn a_cast_leaves_a_pile_of_voxels_without_meeting_their_shared_faces() {
    let column = [-1, 2, 3, 4, 5].map(|y| IVector::new(0, y, 0));
    let physics = world_of([ColliderBuilder::voxels(Vec3::splat(0.25), &column)]);
    for cast in ray_and_sphere(down_from([0.125, 1.4, 0.125])) {
        assert_meets_level(&physics, cast, 0.0);
    }
    assert_eq!(first_hit(&physics, up_from([0.125, 0.6, 0.125])), None);
    assert_meets_level(&physics, up_from([0.125, 0.1, 0.125]), 0.5);
}

#[test]
fn a_sphere_that_starts_partly_in_a_solid_finds_the_floor() {
    let (min, max) = ([-0.5, 0.5, -0.5], [0.5, 1.0, 0.5]);
    for solid in [block(min, max), Soup::block(min, max).collider()] {
        let physics = world_of([solid, floor()]);
        for start in [[0.1, 1.05, 0.2], [0.1, 0.95, 0.2], [0.55, 0.8, 0.2], [0.45, 0.8, 0.2]] {
            assert_meets_level(&physics, with_radius(down_from(start), 0.1), 0.0);
        }
    }
}

#[test]
fn a_sphere_that_starts_partly_through_a_sheet_does_not_catch_on_its_inner_edges() {
    let sheet = terrain(4.0, 32, |_, _| 1.0);
    for sheet in [Soup::of_terrain(&sheet).collider(), sheet] {
        let physics = world_of([sheet, floor()]);
        assert_meets_level(&physics, with_radius(down_from([0.03, 1.15, 0.07]), 0.2), 0.0);
    }
}

#[test]
fn an_upward_cast_meets_the_underside_of_a_roof() {
    let physics = world_of([floor(), slab(0.4, 0.5)]);
    for cast in ray_and_sphere(up_from([0.0, 0.1, 0.0])) {
        assert_meets_level(&physics, cast, 0.4);
    }
}
