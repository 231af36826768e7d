//! On random scenes, casts that start in the open agree with rapier's plain queries.

use fastrand::Rng;
use ik_core::{Cast, Caster, Hit, glam::Vec3};
use ik_physics_rapier::rapier3d::parry::query::ShapeCastOptions;
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{RapierGround, body_handle};

use crate::support::*;

/// Made into a closed mesh, for the sake of its sharp edges.
const SPIKE: Cone = Cone { half_height: 0.5, radius: 0.4 };

/// Solids of every kind, tumbled over hills that are a heightfield or a mesh.
fn random_scene(rng: &mut Rng) -> PhysicsWorld {
    let field = terrain(24.0, 31, hills);
    let mut physics =
        world_of([if rng.bool() { Soup::of_terrain(&field).collider() } else { field }]);
    let mut solids = convex_solids();
    // Rapier's queries are millimetres off on rounded corners, which a formula checks elsewhere.
    solids.retain(|solid| solid.shape.as_round_cuboid().is_none());
    let parts = solids.iter().map(|part| (random_pose(rng, 0.6), part.shape.clone()));
    solids.push(ColliderBuilder::compound(parts.collect()));
    let (vertices, faces) = SPIKE.to_trimesh(5);
    solids.push(ColliderBuilder::trimesh(vertices, faces).unwrap());
    for solid in solids.into_iter().cycle().take(160) {
        let mut pose = random_pose(rng, 8.0);
        pose.translation.y = 2.0 * rng.f32();
        physics.insert(RigidBodyBuilder::fixed().pose(pose), solid);
    }
    physics.step();
    physics
}

fn random_pose(rng: &mut Rng, reach: f32) -> Pose {
    Pose::new(random_point(rng, reach), random_point(rng, 3.0))
}

/// Short and vertical, as feet cast, or long and slanted.
fn random_ray(rng: &mut Rng, near: Vec3) -> Cast {
    let origin = near.with_y(1.2) + random_point(rng, 0.4);
    match rng.u8(..4) {
        0 => Cast::ray(origin, random_point(rng, 1.0).normalize(), 30.0),
        1 => Cast::ray(origin, Vec3::Y, 1.0),
        _ => Cast::ray(origin, Vec3::NEG_Y, 1.5),
    }
}

/// Calls `check` on casts of this radius that start clear of everything, and on what they hit.
fn for_random_casts(radius: f32, check: impl Fn(&PhysicsWorld, Cast, Option<Hit>)) {
    let mut hit_count = 0;
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let physics = random_scene(&mut rng);
        for _ in 0..1000 {
            let near = random_point(&mut rng, 8.0);
            let cast = with_radius(random_ray(&mut rng, near), radius);
            if clearance(&physics, cast.origin) > radius + 0.01
                && !in_a_spike(&physics, cast.origin)
            {
                let hit = first_hit(&physics, cast);
                hit_count += usize::from(hit.is_some());
                check(&physics, cast, hit);
            }
        }
    }
    assert!(hit_count > 2000, "only {hit_count} hits were checked");
}

/// Rapier's point queries treat a mesh as hollow, so the spikes are tested separately.
fn in_a_spike(physics: &PhysicsWorld, point: Vec3) -> bool {
    physics.all_colliders().any(|(_, collider)| {
        let is_spike = collider.parent().is_some() && collider.shape().as_trimesh().is_some();
        is_spike && SPIKE.contains_point(collider.position(), point)
    })
}

/// The distance to the nearest collider, up to 1 m.
fn clearance(physics: &PhysicsWorld, point: Vec3) -> f32 {
    let nearest = physics.project_point(point, 1.0, true, QueryFilter::new());
    nearest.map_or(1.0, |(_, nearest)| nearest.point.distance(point))
}

#[test]
fn rays_agree() {
    for_random_casts(0.0, |physics, cast, hit| {
        let ray = Ray::new(cast.origin, cast.direction);
        let plain = physics.cast_ray_and_get_normal(&ray, cast.length, true, QueryFilter::new());
        assert_eq!(hit.is_some(), plain.is_some(), "{cast:?}: {hit:?} against {plain:?}");
        let Some((hit, (handle, plain))) = hit.zip(plain) else { return };
        let collider = &physics.colliders[handle];
        assert_eq!(hit.body.map(body_handle), collider.parent(), "{cast:?}");
        assert!((hit.distance - plain.time_of_impact).abs() < 2e-3, "{hit:?} against {plain:?}");

        // On an edge many normals are right: any along which the clearance grows at full rate.
        let clearance_at = |height: f32| {
            let point = hit.point + hit.normal * height;
            collider.shape().distance_to_point(collider.position(), point, true)
        };
        assert!(clearance_at(0.0) < 2e-4, "{cast:?}: {hit:?} is off the surface");
        assert!(
            hit.normal.abs_diff_eq(plain.normal, 0.05) || (clearance_at(0.1) - 0.1).abs() < 2e-4,
            "{cast:?}: {hit:?} against {plain:?}"
        );
    });
}

/// Rapier's sphere casts can stop millimetres early, so this checks against its point queries.
#[test]
fn spheres_stop_at_their_first_touch() {
    let ball = Ball::new(0.15);
    for_random_casts(ball.radius, |physics, cast, hit| {
        let gap_at = |along| clearance(physics, cast.origin + cast.direction * along) - ball.radius;
        let travelled = hit.map_or(cast.length, |hit| hit.distance);

        let start = Pose::from_translation(cast.origin);
        let options = ShapeCastOptions::with_max_time_of_impact(travelled);
        let plain = physics.cast_shape(&start, cast.direction, &ball, options, QueryFilter::new());
        if let Some((_, earlier)) = plain {
            let overlap = -gap_at(travelled.min(earlier.time_of_impact + 0.02));
            assert!(overlap < 1e-3, "{cast:?}: {hit:?} passed through {earlier:?}");
        }
        if let Some(hit) = hit {
            assert!(gap_at(travelled).abs() < 1e-3, "{cast:?}: {hit:?} touches nothing");
            let height = clearance(physics, hit.point + hit.normal * 0.05);
            assert!((height - 0.05).abs() < 1e-3, "{cast:?}: {hit:?} is off the surface");
        }
    });
}

#[test]
fn normals_are_unit_and_face_the_cast() {
    for radius in [0.0, 0.15] {
        for_random_casts(radius, |_, cast, hit| {
            let is_right = |hit: Hit| {
                (hit.normal.length() - 1.0).abs() < 1e-6 && hit.normal.dot(cast.direction) < 0.0
            };
            assert!(hit.is_none_or(is_right), "{cast:?}: {hit:?}");
        });
    }
}

#[test]
fn a_cast_gives_the_same_bits_alone_as_among_others_near_or_far() {
    let mut rng = Rng::with_seed(9);
    let physics = random_scene(&mut rng);
    for spread in [0.0, 8.0].into_iter().cycle().take(1000) {
        let centre = random_point(&mut rng, 8.0);
        let casts: Vec<_> = (0..rng.usize(..20))
            .map(|_| {
                let near = centre + random_point(&mut rng, spread);
                let ray = down_from(near.with_y(1.2) + random_point(&mut rng, 0.3));
                with_radius(ray, if rng.bool() { 0.0 } else { 0.1 })
            })
            .collect();
        let together = cast_all(&RapierGround::new(&physics), &Caster::default(), &casts);
        let alone: Vec<_> = casts.iter().map(|&cast| first_hit(&physics, cast)).collect();
        assert_eq!(together, alone);
    }
}
