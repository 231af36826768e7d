//! A ray on the convex hull of some points, by the simplex method of linear programming.
//!
//! Rapier joins a hull's nearly level triangles into faces that are no planes, so only its points
//! can be trusted. Seen along the ray, the hull is entered on the nearest triangle of points that
//! surrounds the ray. Each pivot swaps in the point that lies furthest in front of the present
//! triangle, and keeps the ray inside.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};
use ik_core::Hit;

use crate::sweep::Sweep;

/// A guard against cycling, far above what a ball of a thousand points takes.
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
    let (origin, ahead) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().normalize());
    let (right, up) = ahead.any_orthonormal_pair();
    let radius = points.iter().fold(Vec3::ZERO, |corner, point| corner.max(point.abs())).length();
    let view = View {
        points,
        origin,
        axes: DMat3::from_cols(right, up, ahead),
        reach: origin.length() + f64::from(radius),
    };

    let (entry, slope) = nearest_crossing(view)?;
    if entry > 0.0 {
        let normal = (view.axes * slope.extend(-1.0)).normalize().as_vec3();
        return (entry <= ray.length.into()).then(|| ray.hit(entry as f32, normal));
    }
    let backward = View { axes: DMat3::from_cols(right, up, -ahead), ..view };
    (nearest_crossing(backward)?.0 <= 0.0).then(|| ray.hit(0.0, Vec3::ZERO))
}

/// The points, in a space whose Z axis is the ray.
#[derive(Clone, Copy)]
struct View<'a> {
    points: &'a [Vec3],
    origin: DVec3,
    axes: DMat3,
    /// No point is further from the origin.
    reach: f64,
}

impl View<'_> {
    /// The point that lies furthest in a direction.
    fn support(&self, direction: DVec3) -> DVec3 {
        let direction = self.axes * direction;
        let (mut furthest, mut most) = (Vec3::ZERO, f64::NEG_INFINITY);
        for &point in self.points {
            let along = point.as_dvec3().dot(direction);
            if along > most {
                (furthest, most) = (point, along);
            }
        }
        self.axes.transpose() * (furthest.as_dvec3() - self.origin)
    }
}

/// The least Z of the hull on the Z axis, and how the surface there rises with X and Y.
fn nearest_crossing(view: View) -> Option<(f64, DVec2)> {
    let reach = view.reach;
    let made_up = [(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)];
    let mut corners = made_up.map(|(x, y)| DVec3::new(x, y, FAR) * reach);
    let mut pivots = 0;
    loop {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let slope = -normal.xy() / normal.z;
        let shares = barycentric(corners, DVec2::ZERO);
        let depth = shares.dot(DVec3::new(a.z, b.z, c.z));

        let foremost = view.support(slope.extend(-1.0));
        let gap = foremost.z - depth - slope.dot(foremost.xy());
        if gap >= -TOLERANCE * reach || pivots == MAX_PIVOTS {
            // Only made-up corners hold a ray that passes the hull by.
            let is_real =
                |corner: usize| corners[corner].z < FAR * reach || shares[corner] < NO_SHARE;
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
