//! Scenery, casts and checks that the tests share.

use fastrand::Rng;
use ik_core::{Cast, Caster, Ground, Hit, glam::Vec3};
use ik_physics_rapier::RapierGround;
use ik_physics_rapier::rapier3d::parry::utils::Array2;
use ik_physics_rapier::rapier3d::prelude::*;

/// A world of these colliders, stepped so that queries see them.
pub fn world_of(colliders: impl IntoIterator<Item = ColliderBuilder>) -> PhysicsWorld {
    let mut physics = PhysicsWorld::new();
    for collider in colliders {
        physics.insert_collider(collider, None);
    }
    physics.step();
    physics
}

/// A box between two corners.
pub fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> ColliderBuilder {
    let (min, max) = (min.into(), max.into());
    let half = (max - min) / 2.0;
    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(min + half)
}

/// A wide box between two heights.
pub fn slab(bottom: f32, top: f32) -> ColliderBuilder {
    block([-5.0, bottom, -5.0], [5.0, top, 5.0])
}

/// A slab whose top is at height 0.
pub fn floor() -> ColliderBuilder {
    slab(-0.25, 0.0)
}

/// A square heightfield, `size` metres and `cells` cells a side, sampled from `height(x, z)`.
pub fn terrain(size: f32, cells: usize, height: impl Fn(f32, f32) -> f32) -> ColliderBuilder {
    let at = |index| grid_line(size, cells, index);
    let heights = Array2::from_fn(cells + 1, cells + 1, |row, column| height(at(column), at(row)));
    ColliderBuilder::heightfield(heights, Vec3::new(size, 1.0, size))
}

pub fn grid_line(size: f32, cells: usize, index: usize) -> f32 {
    (index as f32 / cells as f32 - 0.5) * size
}

pub fn hills(x: f32, z: f32) -> f32 {
    0.6 * (0.5 * x).sin() * (0.4 * z).cos()
}

/// A ray 2 m long.
pub fn down_from(origin: impl Into<Vec3>) -> Cast {
    Cast::ray(origin.into(), Vec3::NEG_Y, 2.0)
}

/// A ray 2 m long.
pub fn up_from(origin: impl Into<Vec3>) -> Cast {
    Cast::ray(origin.into(), Vec3::Y, 2.0)
}

/// A ray, and a sphere of 5 cm along it.
pub fn ray_and_sphere(ray: Cast) -> [Cast; 2] {
    [ray, with_radius(ray, 0.05)]
}

pub fn with_radius(ray: Cast, radius: f32) -> Cast {
    Cast::sphere(ray.origin, ray.direction, ray.length, radius)
}

pub fn cast_all(ground: &impl Ground, caster: &Caster, casts: &[Cast]) -> Vec<Option<Hit>> {
    let stale = Hit::new(-1.0, Vec3::NAN, Vec3::NAN);
    let mut hits = vec![Some(stale); casts.len()];
    ground.cast(caster, casts, &mut hits);
    hits
}

/// Casts for a character that owns nothing.
pub fn first_hit(physics: &PhysicsWorld, cast: Cast) -> Option<Hit> {
    cast_all(&RapierGround::new(physics), &Caster::default(), &[cast])[0]
}

/// Checks that a vertical cast meets a level surface at `height`.
#[track_caller]
pub fn assert_meets_level(physics: &PhysicsWorld, cast: Cast, height: f32) {
    let hit = first_hit(physics, cast).unwrap_or_else(|| panic!("{cast:?} hit nothing"));
    let distance = (height - cast.origin.y).abs() - cast.radius;
    assert!(
        (hit.distance - distance).abs() < 1e-3
            && hit.point.abs_diff_eq(cast.origin.with_y(height), 1e-3)
            && hit.normal.abs_diff_eq(-cast.direction, 1e-2),
        "{cast:?} should meet height {height}, not {hit:?}"
    );
}

/// A point within `reach` of the origin on each axis.
pub fn random_point(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

/// One of each kind of convex solid. Each holds the origin, and stays within 0.5 m of it per axis.
pub fn convex_solids() -> Vec<ColliderBuilder> {
    let octahedron = [Vec3::AXES.map(|axis| axis * 0.45), Vec3::AXES.map(|axis| axis * -0.45)];
    vec![
        ColliderBuilder::ball(0.4),
        ColliderBuilder::cuboid(0.4, 0.3, 0.5),
        ColliderBuilder::capsule_y(0.2, 0.3),
        ColliderBuilder::cylinder(0.3, 0.4),
        ColliderBuilder::cone(0.4, 0.4),
        ColliderBuilder::round_cuboid(0.3, 0.2, 0.3, 0.1),
        ColliderBuilder::convex_hull(octahedron.as_flattened()).unwrap(),
    ]
}

/// Triangles that go into one mesh.
#[derive(Clone, Default)]
pub struct Soup(Vec<[Vec3; 3]>);

impl Soup {
    /// A closed box, facing out.
    pub fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let (min, max) = (min.into(), max.into());
        let (corners, faces) = Cuboid::new((max - min) / 2.0).to_trimesh();
        let corner = |index| corners[index as usize] + min.midpoint(max);
        Self(faces.iter().map(|face| face.map(corner)).collect())
    }

    /// A wide level sheet, facing up.
    pub fn sheet(height: f32) -> Self {
        let [a, b, c, d] = [(-5.0, -5.0), (-5.0, 5.0), (5.0, 5.0), (5.0, -5.0)]
            .map(|(x, z)| Vec3::new(x, height, z));
        Self(vec![[a, b, c], [a, c, d]])
    }

    /// The triangles of a heightfield, facing up.
    pub fn of_terrain(terrain: &ColliderBuilder) -> Self {
        let triangles = terrain.shape.as_heightfield().unwrap().triangles();
        Self(triangles.map(|triangle| *triangle.vertices()).collect())
    }

    pub fn flipped(self) -> Self {
        Self(self.0.into_iter().map(|[a, b, c]| [a, c, b]).collect())
    }

    pub fn and(self, other: Self) -> Self {
        Self([self.0, other.0].concat())
    }

    pub fn collider(&self) -> ColliderBuilder {
        let faces = (0..self.0.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
        ColliderBuilder::trimesh(self.0.concat(), faces.collect()).unwrap()
    }
}
