//! Triangle meshes that hold solids, sheets, or both.

use fastrand::Rng;
use ik_core::glam::Vec3;
use ik_physics_rapier::rapier3d::prelude::*;

use crate::support::*;

/// What a level's mesh may hold around its props. Each has a floor at height 0.
fn levels() -> [Soup; 3] {
    let room = Soup::block([-5.0, 0.0, -5.0], [5.0, 4.0, 5.0]).flipped();
    [Soup::block([-5.0, -0.25, -5.0], [5.0, 0.0, 5.0]), Soup::sheet(0.0), room]
}

/// The centre, where casts run along the diagonals of faces, and random positions around it.
fn cast_origins(height: f32) -> impl Iterator<Item = Vec3> {
    let mut rng = Rng::with_seed(4);
    let random = (0..50).map(move |_| random_point(&mut rng, 0.4));
    random.chain([Vec3::ZERO]).map(move |spot| spot.with_y(height))
}

#[test]
fn a_cast_leaves_a_closed_solid_and_finds_the_floor_of_the_same_mesh() {
    for level in levels() {
        // Hanging above the floor, resting on it, and sunk into it.
        for bottom in [0.3, 0.0, -0.1] {
            let solid = Soup::block([-0.5, bottom, -0.5], [0.5, 1.0, 0.5]);
            let physics = world_of([solid.and(level.clone()).collider()]);
            for start in cast_origins(0.6) {
                for cast in ray_and_sphere(down_from(start)) {
                    assert_meets_level(&physics, cast, 0.0);
                }
                for cast in ray_and_sphere(up_from(start)) {
                    assert_eq!(first_hit(&physics, cast), None, "{cast:?}");
                }
            }
        }
    }
}

#[test]
fn a_cast_leaves_a_round_mesh() {
    let (vertices, faces) = Ball::new(0.8).to_trimesh(16, 16);
    let ball = ColliderBuilder::trimesh(vertices, faces).unwrap().translation(Vec3::Y);
    let physics = world_of([ball, floor()]);
    for cast in cast_origins(1.0).map(down_from).flat_map(ray_and_sphere) {
        assert_meets_level(&physics, cast, 0.0);
    }
}

#[test]
fn the_top_of_a_stair_is_no_roof_to_a_ray_inside_it() {
    let stair = |index: i8| {
        let z = f32::from(index) * 0.3;
        Soup::block([-1.0, 0.0, z - 0.15], [1.0, 0.6 + z / 2.0, z + 0.15])
    };
    let stairs = (-3..=3).map(stair).fold(Soup::sheet(0.0), Soup::and);
    for turn in [0.0, 0.7] {
        let physics = world_of([stairs.collider().rotation(Vec3::Y * turn)]);
        for start in cast_origins(0.1) {
            assert_eq!(first_hit(&physics, up_from(start)), None, "from {start}");
        }
    }
}

#[test]
fn a_flipped_floor_is_ground_even_among_walls_and_under_a_roof() {
    let wall = |x: f32| Soup::block([x - 0.1, 0.0, -5.0], [x + 0.1, 3.0, 5.0]);
    let roof = Soup::block([-2.0, 3.0, -5.0], [2.0, 3.2, 5.0]);
    let corridor = Soup::sheet(0.0).flipped().and(wall(-1.0)).and(wall(1.0)).and(roof);
    let physics = world_of([corridor.collider()]);
    for cast in cast_origins(0.5).map(down_from).flat_map(ray_and_sphere) {
        assert_meets_level(&physics, cast, 0.0);
    }
}

#[test]
fn the_bottom_of_a_flipped_bowl_is_ground() {
    let bowl = terrain(8.0, 8, |x, z| (x.abs().max(z.abs()) - 1.0).max(0.0));
    let physics = world_of([Soup::of_terrain(&bowl).flipped().collider()]);
    for start in cast_origins(0.5) {
        assert_meets_level(&physics, down_from(start), 0.0);
    }
}

#[test]
fn an_upward_cast_meets_a_roof_that_is_a_solid_or_a_sheet_of_either_winding() {
    let solid = Soup::block([-1.0, 0.4, -1.0], [1.0, 0.5, 1.0]);
    for roof in [solid, Soup::sheet(0.4), Soup::sheet(0.4).flipped()] {
        for level in levels() {
            let physics = world_of([level.and(roof.clone()).collider()]);
            for cast in cast_origins(0.1).map(up_from).flat_map(ray_and_sphere) {
                assert_meets_level(&physics, cast, 0.4);
            }
        }
    }
}

#[test]
fn rays_never_slip_through_the_vertices_of_a_mesh() {
    let hills = Soup::of_terrain(&terrain(20.0, 30, hills)).collider();
    let physics = world_of([hills.clone()]);
    for &vertex in hills.shape.as_trimesh().unwrap().vertices() {
        let hit = first_hit(&physics, down_from(vertex + Vec3::Y));
        assert!(hit.is_some_and(|hit| hit.point.abs_diff_eq(vertex, 1e-5)), "{vertex}: {hit:?}");
    }
}
