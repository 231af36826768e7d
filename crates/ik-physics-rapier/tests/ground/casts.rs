//! What holds for any cast, on any shape.

use fastrand::Rng;
use ik_core::{Cast, Caster, Ground, glam::Vec3};
use ik_physics_rapier::rapier3d::{na::Unit, prelude::*};
use ik_physics_rapier::{RapierGround, body_handle};

use crate::support::*;

/// A floor at height 0, made in each way that rapier has.
fn floors() -> Vec<ColliderBuilder> {
    let cells: Vec<_> = (0..64).map(|cell| IVector::new(cell % 8 - 4, -1, cell / 8 - 4)).collect();
    vec![
        floor(),
        block([-500.0, -1.0, -500.0], [500.0, 0.0, 500.0]),
        ColliderBuilder::halfspace(Unit::new_unchecked(Vec3::Y)),
        ColliderBuilder::cylinder(0.5, 5.0).translation(Vec3::Y * -0.5),
        ColliderBuilder::compound(vec![(floor().position, floor().shape)]),
        ColliderBuilder::voxels(Vec3::splat(0.5), &cells),
        terrain(10.0, 16, |_, _| 0.0),
        Soup::sheet(0.0).collider(),
        Soup::sheet(0.0).flipped().collider(),
    ]
}

#[test]
fn every_kind_of_floor_is_met_at_its_surface() {
    let mut rng = Rng::with_seed(1);
    for physics in floors().into_iter().map(|floor| world_of([floor])) {
        for _ in 0..200 {
            for cast in ray_and_sphere(down_from(random_point(&mut rng, 1.5).with_y(0.5))) {
                assert_meets_level(&physics, cast, 0.0);
            }
        }
    }
}

#[test]
fn a_cast_stops_at_its_length() {
    for physics in floors().into_iter().map(|floor| world_of([floor])) {
        for radius in [0.0, 0.25] {
            let cast = |length| Cast::sphere(Vec3::Y, Vec3::NEG_Y, length - radius, radius);
            assert_eq!(first_hit(&physics, cast(0.999)), None);
            assert_meets_level(&physics, cast(1.001), 0.0);
            assert_meets_level(&physics, cast(f32::MAX), 0.0);
        }
    }
}

#[test]
fn a_cast_that_starts_on_a_surface_meets_it_only_going_in() {
    let (corners, _) = Cuboid::new(Vec3::ONE).to_trimesh();
    let solids = [
        ColliderBuilder::ball(1.0),
        ColliderBuilder::cuboid(1.0, 1.0, 1.0),
        ColliderBuilder::cylinder(1.0, 1.0),
        ColliderBuilder::convex_hull(&corners).unwrap(),
        Soup::block(-Vec3::ONE, Vec3::ONE).collider(),
    ];
    for physics in solids.map(|solid| world_of([solid.translation(Vec3::NEG_Y)])) {
        for radius in [0.0, 0.25] {
            let start = Vec3::Y * radius;
            assert_meets_level(&physics, with_radius(down_from(start), radius), 0.0);
            assert_eq!(first_hit(&physics, with_radius(up_from(start), radius)), None);
        }
    }
}

#[test]
fn a_sphere_catches_on_an_edge_that_a_ray_would_pass() {
    let (min, max) = ([-1.0, -1.0, -1.0], [0.0, 0.0, 1.0]);
    for ledge in [block(min, max), Soup::block(min, max).collider()] {
        let physics = world_of([ledge]);
        let ray = down_from([0.3, 1.0, 0.0]);
        assert_eq!(first_hit(&physics, ray), None);

        // A 3-4-5 triangle.
        let hit = first_hit(&physics, with_radius(ray, 0.5)).unwrap();
        assert!((hit.distance - 0.6).abs() < 1e-4, "{hit:?}");
        assert!(hit.point.abs_diff_eq(Vec3::ZERO, 1e-3), "{hit:?}");
        assert!(hit.normal.abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 1e-3), "{hit:?}");
    }
}

#[test]
fn a_rounded_edge_is_met_on_its_curve() {
    let physics = world_of([ColliderBuilder::round_cuboid(1.0, 1.0, 1.0, 0.5)]);
    let hit = first_hit(&physics, down_from([1.3, 2.0, 0.0])).unwrap();
    assert!(hit.point.abs_diff_eq(Vec3::new(1.3, 1.4, 0.0), 1e-4), "{hit:?}");
    assert!(hit.normal.abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 1e-3), "{hit:?}");
}

#[test]
fn invalid_casts_hit_nothing_and_do_not_affect_the_rest_of_the_batch() {
    let good = down_from(Vec3::Y);
    let mut unsound = vec![
        Cast::ray(Vec3::Y, Vec3::ZERO, 2.0),
        Cast::ray(Vec3::Y, Vec3::NEG_Y, -2.0),
        Cast::ray(Vec3::Y * 3e30, Vec3::NEG_Y, f32::MAX),
        with_radius(good, -0.1),
        with_radius(good, 3e30),
    ];
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        unsound.extend([
            down_from([bad, 1.0, 0.0]),
            down_from([0.0, bad, 0.0]),
            Cast::ray(Vec3::Y, Vec3::Y * bad, 2.0),
            Cast::ray(Vec3::Y, Vec3::NEG_Y, bad),
            with_radius(good, bad),
        ]);
    }
    for physics in floors().into_iter().map(|floor| world_of([floor])) {
        let alone = first_hit(&physics, good).unwrap();
        for &bad in &unsound {
            let hits = cast_all(&RapierGround::new(&physics), &Caster::default(), &[bad, good]);
            assert_eq!(hits, [None, Some(alone)], "{bad:?}");
        }
    }
}

#[test]
fn a_tie_goes_to_the_lowest_handle_whatever_the_shape_of_the_tree() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let mut physics = PhysicsWorld::new();
        let bodies = [(); 12].map(|()| {
            let centre = random_point(&mut rng, 4.0).with_y(0.0);
            physics.insert(RigidBodyBuilder::fixed().translation(centre), floor()).0
        });
        physics.step();
        for length in [2.0, 100.0] {
            let hit = first_hit(&physics, Cast::ray(Vec3::Y, Vec3::NEG_Y, length)).unwrap();
            assert_eq!(hit.body.map(body_handle), Some(bodies[0]), "seed {seed}");
        }
    }
}

#[test]
fn ground_ten_kilometres_out_is_met_as_exactly() {
    let far = Vec3::new(10_000.0, 0.0, -10_000.0);
    for floor in floors() {
        let position = floor.position.translation + far;
        let physics = world_of([floor.translation(position)]);
        for cast in ray_and_sphere(down_from(far + Vec3::new(0.3, 0.7, 0.1))) {
            assert_meets_level(&physics, cast, 0.0);
        }
    }
}

#[test]
fn casting_allocates_nothing() {
    let closed = Soup::block([-0.5; 3], [0.5; 3]).collider();
    let physics = world_of([floors(), convex_solids(), vec![closed]].concat());
    let (ground, caster) = (RapierGround::new(&physics), Caster::default());
    let mut rng = Rng::with_seed(2);
    let mut hit_count = 0;
    let allocations = allocation_counter::measure(|| {
        for length in [1.0, 100.0].into_iter().cycle().take(500) {
            let ray = Cast::ray(random_point(&mut rng, 0.7), Vec3::NEG_Y, length);
            let mut hits = [None; 2];
            ground.cast(&caster, &ray_and_sphere(ray), &mut hits);
            hit_count += hits.iter().flatten().count();
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(hit_count > 400);
}

#[test]
fn a_flat_hull_is_met_only_within_its_outline() {
    let corners = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Z * 4.0, Vec3::new(2.1, 0.0, 2.1)];
    for corners in [&corners[..3], &corners] {
        let physics = world_of([ColliderBuilder::convex_hull(corners).unwrap()]);
        for cast in ray_and_sphere(down_from([1.0, 1.0, 1.0])) {
            assert_meets_level(&physics, cast, 0.0);
        }
        for cast in ray_and_sphere(down_from([3.5, 1.0, 3.5])) {
            assert_eq!(first_hit(&physics, cast), None);
        }
    }
}
