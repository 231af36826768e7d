//! Convex hulls, against the triangles that they were made from.

use fastrand::Rng;
use ik_core::Cast;
use ik_core::glam::Vec3;
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::*;

use crate::support::*;

const SCALES: [[f32; 3]; 5] =
    [[1.0, 1.0, 1.0], [1.0, 3.0, 1.0], [20.0, 1.0, 20.0], [100.0, 0.2, 7.0], [0.1, 30.0, 30.0]];

fn stretched_ball(scale: Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (points, triangles) = Ball::new(0.5).to_trimesh(32, 16);
    (points.into_iter().map(|point| point * scale).collect(), triangles)
}

#[test]
fn a_ray_meets_a_shallow_hull_on_its_surface() {
    let mut rng = Rng::with_seed(8);
    for scale in SCALES.map(Vec3::from) {
        let (points, triangles) = stretched_ball(scale);
        let surface = TriMesh::new(points.clone(), triangles.clone()).unwrap();
        let physics = world_of([ColliderBuilder::convex_mesh(points, &triangles).unwrap()]);
        let mut hits = 0;
        for _ in 0..500 {
            let origin = random_point(&mut rng, 1.0).normalize() * scale;
            let direction = (random_point(&mut rng, 0.6) * scale - origin).normalize();
            let hit = first_hit(&physics, Cast::ray(origin, direction, 500.0));
            let expected =
                surface.cast_local_ray_and_get_normal(&Ray::new(origin, direction), 500.0, true);
            assert_eq!(hit.is_some(), expected.is_some(), "{scale} from {origin}");
            if let Some((hit, expected)) = hit.zip(expected) {
                let off = (hit.distance - expected.time_of_impact) * expected.normal.dot(direction);
                assert!(off.abs() < 1e-4, "{scale} from {origin}: {off} m off");
                assert!(hit.normal.distance(expected.normal) < 1e-3, "{scale} from {origin}");
                hits += 1;
            }
        }
        assert!((100..450).contains(&hits), "{hits}");
    }
}

#[test]
fn a_ray_through_a_corner_or_along_a_seam_does_not_slip_through() {
    for scale in SCALES.map(Vec3::from) {
        let (points, _) = stretched_ball(scale);
        let physics = world_of([ColliderBuilder::convex_hull(&points).unwrap()]);
        for point in points.iter().filter(|point| point.y > 0.01 * scale.y) {
            let hit = first_hit(&physics, Cast::ray(point.with_y(40.0), Vec3::NEG_Y, 40.0));
            let hit = hit.unwrap_or_else(|| panic!("{scale}: missed {point}"));
            assert!((hit.point.y - point.y).abs() < 1e-3, "{scale}: {} for {point}", hit.point);
            assert!(hit.normal.y > 0.0);
        }
        let on_top = Cast::ray(Vec3::Y * 40.0, Vec3::NEG_Y, 40.0);
        let hit = first_hit(&physics, with_radius(on_top, 0.1)).unwrap();
        assert!(
            (hit.point.y - scale.y / 2.0).abs() < 2e-3,
            "{scale}: a sphere meets {}",
            hit.point
        );
    }
}
