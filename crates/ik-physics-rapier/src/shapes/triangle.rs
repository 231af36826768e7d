//! Casts on the triangles of a mesh or a heightfield, from either side.

use ik_core::Hit;
use ik_core::glam::{Vec2, Vec3};
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::Triangle;

use super::convex;
use crate::sweep::{CONTACT_TOLERANCE, Sweep};

/// A sweep prepared for the triangles of one surface.
pub(super) struct TriangleCast<'a> {
    sweep: &'a Sweep,
    across: (Vec3, Vec3),
    /// Whether this is a sphere that starts partly through the surface.
    is_embedded: bool,
}

impl<'a> TriangleCast<'a> {
    /// `near_start` must give every triangle that the sweep may overlap at its start.
    pub fn new<Triangles>(sweep: &'a Sweep, near_start: impl FnOnce() -> Triangles) -> Self
    where
        Triangles: Iterator<Item = Triangle>,
    {
        let overlaps = |triangle: Triangle| {
            let solid = true;
            triangle.distance_to_local_point(sweep.origin, solid) < sweep.radius - CONTACT_TOLERANCE
        };
        let is_embedded = !sweep.is_ray() && near_start().any(overlaps);
        Self { sweep, across: sweep.direction.any_orthonormal_pair(), is_embedded }
    }

    #[inline]
    pub fn on(&self, triangle: &Triangle) -> Option<Hit> {
        if self.sweep.is_ray() { self.ray_on(triangle) } else { self.sphere_on(triangle) }
    }

    /// A watertight ray test: projects the triangle along the ray, and finds on which side of each
    /// edge the ray passes. Neighbours compute the same bits for a shared edge, so no ray leaks
    /// between them, as rapier's rays can.
    #[inline]
    fn ray_on(&self, triangle: &Triangle) -> Option<Hit> {
        let Sweep { origin, direction, length, .. } = *self.sweep;
        let (right, up) = self.across;
        let corners = [triangle.a - origin, triangle.b - origin, triangle.c - origin];
        let [a, b, c] = corners.map(|corner| Vec2::new(corner.dot(right), corner.dot(up)));
        let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        if weights.min_element() < 0.0 && weights.max_element() > 0.0 {
            return None;
        }
        let depths = Vec3::from(corners.map(|corner| corner.dot(direction)));
        // For a triangle seen edge-on this is NaN, which fails the range test.
        let distance = weights.dot(depths) / weights.element_sum();
        if !(0.0..=length).contains(&distance) {
            return None;
        }
        let normal = triangle.scaled_normal().try_normalize()?;
        Some(self.sweep.hit(distance, if normal.dot(direction) > 0.0 { -normal } else { normal }))
    }

    fn sphere_on(&self, triangle: &Triangle) -> Option<Hit> {
        let normal = triangle.scaled_normal().try_normalize()?;
        let height = normal.dot(self.sweep.origin - triangle.a).abs();
        // An embedded sphere would catch on the inner edges of the face that it is embedded in.
        if self.is_embedded && height < self.sweep.radius - CONTACT_TOLERANCE {
            return None;
        }
        convex::cast(triangle, self.sweep)
    }
}
