//! Casts a ray on the convex hull of some points, by the simplex method of linear programming.
//!
//! Rapier merges a hull's nearly coplanar triangles into faces that are not flat, so only its
//! points can be trusted. Seen along the ray, the hull is entered on the nearest triangle of points
//! that surrounds the ray. Each pivot swaps in the point that lies furthest in front of the current
//! triangle, and keeps the ray inside.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};
use ik_core::Hit;

use crate::sweep::Sweep;

/// A guard against cycling, far above the pivots that a ball of a thousand points needs.
const MAX_PIVOTS: usize = 128;
/// The first triangle is artificial, and lies this many times `reach` along the ray, far behind the
/// hull. Faces that the ray grazes at less than the inverse of this, in radians, are missed.
const FAR: f64 = 1e6;
/// A point must be this fraction of `reach` in front of a triangle to count. This exceeds the
/// rounding error of an `f64` at the distance `FAR`.
const TOLERANCE: f64 = 1e-8;
/// How many of the points nearest to the ray are tried first.
const CANDIDATES: usize = 16;
/// A barycentric weight below this is rounding error.
const MIN_WEIGHT: f64 = 1e-12;

/// The hit's distance is 0 if the ray starts inside the hull.
pub(super) fn cast_ray(points: &[Vec3], ray: &Sweep) -> Option<Hit> {
    let origin = ray.origin.as_dvec3();
    let ahead = ray.direction.as_dvec3().normalize();
    let (right, up) = ahead.any_orthonormal_pair();
    let radius = points.iter().fold(Vec3::ZERO, |corner, point| corner.max(point.abs())).length();
    let reach = origin.length() + f64::from(radius);
    // Each pivot tests every point, so pivot first among the few points that are likely to win.
    let candidates = (points.len() > 4 * CANDIDATES).then(|| nearest_to_line(points, ray));
    let crossing = |ahead: DVec3| {
        let mut simplex = Simplex::new(origin, DMat3::from_cols(right, up, ahead), reach);
        candidates.iter().try_for_each(|candidates| simplex.optimise(candidates)).ok()?;
        simplex.optimise(points).ok()?;
        simplex.is_on_hull().then(|| simplex.plane())
    };

    let (entry, slope) = crossing(ahead)?;
    if entry > 0.0 {
        let normal = (right * slope.x + up * slope.y - ahead).normalize().as_vec3();
        return (entry <= ray.length.into()).then(|| ray.hit(entry as f32, normal));
    }
    // The entry is behind the origin, so the ray starts inside if the exit is ahead of it.
    let (reverse_entry, _) = crossing(-ahead)?;
    (reverse_entry <= 0.0).then(|| ray.hit(0.0, Vec3::ZERO))
}

fn nearest_to_line(points: &[Vec3], ray: &Sweep) -> [Vec3; CANDIDATES] {
    let mut nearest = [points[0]; CANDIDATES];
    let mut distances = [f32::INFINITY; CANDIDATES];
    let mut furthest = 0;
    for &point in points {
        let distance = (point - ray.origin).cross(ray.direction).length_squared();
        if distance < distances[furthest] {
            nearest[furthest] = point;
            distances[furthest] = distance;
            let further =
                |best: usize, at: usize| if distances[at] > distances[best] { at } else { best };
            furthest = (1..CANDIDATES).fold(0, further);
        }
    }
    nearest
}

/// A triangle around the ray, in a space whose Z axis is the ray.
struct Simplex {
    corners: [DVec3; 3],
    origin: DVec3,
    axes: DMat3,
    /// An upper bound on the distance from the ray's origin to any point.
    reach: f64,
}

/// No pivot was possible, because a number is not finite.
struct NotFinite;

impl Simplex {
    fn new(origin: DVec3, axes: DMat3, reach: f64) -> Self {
        let artificial = [(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)];
        Self {
            corners: artificial.map(|(x, y)| DVec3::new(x, y, FAR) * reach),
            origin,
            axes,
            reach,
        }
    }

    /// Pivots until none of `points` is in front of the triangle. Fails if a number is not finite.
    fn optimise(&mut self, points: &[Vec3]) -> Result<(), NotFinite> {
        for _ in 0..MAX_PIVOTS {
            let (depth, slope) = self.plane();
            let foremost = self.support(points, slope.extend(-1.0));
            if foremost.z - depth - slope.dot(foremost.xy()) >= -TOLERANCE * self.reach {
                break;
            }
            // As the new point's weight grows, the corner whose weight runs out first leaves.
            let [weights, losses] =
                [DVec2::ZERO, foremost.xy()].map(|point| barycentric(self.corners, point));
            let ratio = |corner: &usize| weights[*corner].max(0.0) / losses[*corner];
            let shrinking = (0..3).filter(|&corner| losses[corner] > MIN_WEIGHT);
            let leaving = shrinking
                .min_by(|one, other| ratio(one).total_cmp(&ratio(other)))
                .ok_or(NotFinite)?;
            self.corners[leaving] = foremost;
        }
        Ok(())
    }

    /// The triangle's plane: its Z on the ray, and its gradient in X and Y.
    fn plane(&self) -> (f64, DVec2) {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        let weights = barycentric(self.corners, DVec2::ZERO);
        (weights.dot(DVec3::new(a.z, b.z, c.z)), -normal.xy() / normal.z)
    }

    /// False if an artificial corner still has weight, which means that the ray misses the hull.
    fn is_on_hull(&self) -> bool {
        let weights = barycentric(self.corners, DVec2::ZERO);
        (0..3)
            .all(|corner| self.corners[corner].z < FAR * self.reach || weights[corner] < MIN_WEIGHT)
    }

    /// The point that lies furthest along `direction`. Both are in the ray's space.
    fn support(&self, points: &[Vec3], direction: DVec3) -> DVec3 {
        let direction = self.axes * direction;
        let mut furthest = Vec3::ZERO;
        let mut max_along = f64::NEG_INFINITY;
        for &point in points {
            let along = point.as_dvec3().dot(direction);
            if along > max_along {
                furthest = point;
                max_along = along;
            }
        }
        self.axes.transpose() * (furthest.as_dvec3() - self.origin)
    }
}

/// The barycentric coordinates of `point` in a triangle projected along Z.
fn barycentric(corners: [DVec3; 3], point: DVec2) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    areas / areas.element_sum()
}
