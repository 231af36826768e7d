//! A ray on the convex hull of some points, by the simplex method of linear programming.
//!
//! Rapier joins a hull's nearly level triangles into faces that are no planes, so only its points
//! can be trusted. Seen along the ray, the hull is entered on the nearest triangle of points that
//! surrounds the ray. Each pivot swaps in the point that lies furthest in front of the present
//! triangle, and keeps the ray inside.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use ik_core::Hit;

use crate::sweep::Sweep;

/// A ball of a thousand points takes about ten.
const MAX_PIVOTS: usize = 128;
/// The first triangle is made up, and lies this many times the hull's reach behind it. Faces that
/// the ray grazes at less than the inverse of this, in radians, are missed.
const FAR: f64 = 1e6;
/// A point is in front of a triangle from this share of the hull's reach on. It is above what
/// `FAR` leaves of a double's precision.
const TOLERANCE: f64 = 1e-8;
/// Less of a corner than this in a blend of corners is rounding.
const NO_SHARE: f64 = 1e-12;

/// Distance 0 if the ray starts inside.
pub(super) fn cast_ray(points: &[Vec3], ray: &Sweep) -> Option<Hit> {
    // In this space the ray is the Z axis.
    let (origin, ahead) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().normalize());
    let (right, up) = ahead.any_orthonormal_pair();
    let seen = points.iter().map(|point| {
        let offset = point.as_dvec3() - origin;
        DVec3::new(offset.dot(right), offset.dot(up), offset.dot(ahead))
    });
    let (entry, slope) = nearest_crossing(seen.clone())?;
    if entry > 0.0 {
        let normal = (right * slope.x + up * slope.y - ahead).normalize().as_vec3();
        return (entry <= ray.length.into()).then(|| ray.hit(entry as f32, normal));
    }
    let (behind_exit, _) = nearest_crossing(seen.map(|point| point.with_z(-point.z)))?;
    (behind_exit <= 0.0).then(|| ray.hit(0.0, Vec3::ZERO))
}

/// The least Z of the hull on the Z axis, and how the surface there rises with X and Y.
fn nearest_crossing(points: impl Iterator<Item = DVec3> + Clone) -> Option<(f64, DVec2)> {
    let reach = points.clone().fold(0.0, |reach, point| point.abs().max_element().max(reach));
    let made_up = [(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)];
    let mut corners = made_up.map(|(x, y)| DVec3::new(x, y, FAR) * reach);
    let mut pivots = 0;
    loop {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let slope = -normal.xy() / normal.z;
        let shares = barycentric(corners, DVec2::ZERO);
        let depth = shares.dot(DVec3::new(a.z, b.z, c.z));

        let gaps = points.clone().map(|point| (point.z - depth - slope.dot(point.xy()), point));
        let (gap, foremost) =
            gaps.reduce(|best, next| if next.0 < best.0 { next } else { best })?;
        if gap >= -TOLERANCE * reach || pivots == MAX_PIVOTS {
            // Only made-up corners hold a ray that passes the hull by.
            let is_real = |corner: usize| corners[corner].z <= reach || shares[corner] < NO_SHARE;
            return (0..3).all(is_real).then_some((depth, slope));
        }
        // As the new point's share grows, the corner whose share runs out first leaves.
        let losses = barycentric(corners, foremost.xy());
        let lasts = |corner: &usize| shares[*corner].max(0.0) / losses[*corner];
        let shrinking = (0..3).filter(|&corner| losses[corner] > NO_SHARE);
        corners[shrinking.min_by(|one, other| lasts(one).total_cmp(&lasts(other)))?] = foremost;
        pivots += 1;
    }
}

/// The shares of a triangle's corners in a point, seen along Z.
fn barycentric(corners: [DVec3; 3], point: DVec2) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    areas / areas.element_sum()
}
