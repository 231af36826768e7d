//! A validated cast, and the volume that it sweeps.

use ik_core::{Cast, Hit, glam::Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::Ray;

/// The maximum distance from the origin for a cast, in metres. An `f32` loses centimetre precision
/// long before that, and far beyond it squares overflow and trip rapier's assertions.
const WORLD_SIZE: f32 = 1e7;

/// Added around every search, in metres, so that rounding never culls a surface that is touched.
pub(crate) const SEARCH_MARGIN: f32 = 1e-3;

/// A gap or an overlap of less than this many metres counts as contact.
pub(crate) const CONTACT_TOLERANCE: f32 = 1e-4;

/// A ray or a moving sphere, in the space of whatever it is cast on.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    pub origin: Vec3,
    pub direction: Vec3,
    pub length: f32,
    pub radius: f32,
}

impl Sweep {
    /// `None` for a cast that can hit nothing. NaN fails every test here.
    #[inline]
    pub fn new(&Cast { origin, direction, length, radius, .. }: &Cast) -> Option<Self> {
        let is_valid = origin.length_squared() <= WORLD_SIZE * WORLD_SIZE
            && direction.is_normalized()
            && (0.0..=f32::MAX).contains(&length)
            && (0.0..=WORLD_SIZE).contains(&radius);
        is_valid.then(|| Self { origin, direction, length: length.min(WORLD_SIZE), radius })
    }

    pub fn endless_ray(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, length: WORLD_SIZE, radius: 0.0 }
    }

    /// A sphere smaller than [`CONTACT_TOLERANCE`] gives no usable contact normal, so it is cast as
    /// a ray.
    #[inline]
    pub fn is_ray(&self) -> bool {
        self.radius <= CONTACT_TOLERANCE
    }

    pub fn ray(&self) -> Ray {
        Ray::new(self.origin, self.direction)
    }

    /// The centre's position after travelling `distance`.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The hit on a surface that is touched after travelling `distance`.
    #[inline]
    pub fn hit(&self, distance: f32, normal: Vec3) -> Hit {
        Hit::new(distance, self.at(distance) - normal * self.radius, normal)
    }

    /// The same sweep in the space of a shape at `pose`.
    pub fn local_to(&self, pose: &Pose) -> Self {
        let origin = pose.inverse_transform_point(self.origin);
        Self { origin, direction: pose.rotation.inverse() * self.direction, ..*self }
    }

    /// The part of the sweep between two distances along it.
    pub fn section(&self, from: f32, to: f32) -> Self {
        Self { origin: self.at(from), length: to - from, ..*self }
    }

    /// A box around everything that the sweep can touch.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let end = self.at(self.length);
        Aabb::new(self.origin.min(end), self.origin.max(end)).loosened(self.radius + SEARCH_MARGIN)
    }

    /// A box around everything that the sweep can touch at its start.
    pub fn start_bounds(&self) -> Aabb {
        self.section(0.0, 0.0).bounds()
    }

    pub fn volume(&self) -> SweptVolume {
        let fills_bounds = self.direction.abs().max_element() == 1.0;
        SweptVolume { sweep: *self, bounds: self.bounds(), fills_bounds }
    }

    /// The range of distances over which the sweep may touch something in `aabb`.
    fn span_within(&self, aabb: &Aabb) -> Option<(f32, f32)> {
        let aabb = aabb.loosened(self.radius + SEARCH_MARGIN);
        let (mut from, mut to) = (0.0_f32, self.length);
        for axis in 0..3 {
            let low = aabb.mins[axis] - self.origin[axis];
            let high = aabb.maxs[axis] - self.origin[axis];
            let rate = self.direction[axis];
            if rate != 0.0 {
                let (a, b) = (low / rate, high / rate);
                (from, to) = (from.max(a.min(b)), to.min(a.max(b)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (from <= to).then_some((from, to))
    }

    /// Traverses a grid that fills `extent`, in segments of at most `max_segment`, until the
    /// nearest hit is certain.
    ///
    /// `cast_within` casts the whole sweep on the cells in a box. Segments keep the cost of a long
    /// slanted cast linear in its length, where a single box would make it quadratic.
    pub fn traverse_grid(
        &self,
        extent: &Aabb,
        max_segment: f32,
        mut cast_within: impl FnMut(&Aabb) -> Option<Hit>,
    ) -> Option<Hit> {
        let (mut from, end) = self.span_within(extent)?;
        let mut nearest = None;
        loop {
            // Far along a long cast, a short segment can be lost to rounding.
            let to = (from + max_segment).max(from.next_up()).min(end);
            if let Some(hit) = cast_within(&self.section(from, to).bounds()) {
                nearest = Some(nearer(nearest.unwrap_or(hit), hit));
            }
            if to >= end || nearest.is_some_and(|hit| hit.distance <= to) {
                return nearest;
            }
            from = to;
        }
    }
}

/// A sweep prepared for testing against many boxes.
#[derive(Clone, Copy)]
pub(crate) struct SweptVolume {
    sweep: Sweep,
    bounds: Aabb,
    /// True for a sweep along an axis, such as a foot's, for which the bounds alone are an exact
    /// test.
    fills_bounds: bool,
}

impl SweptVolume {
    pub fn intersects(&self, aabb: &Aabb) -> bool {
        self.bounds.intersects(aabb)
            && (self.fills_bounds || self.sweep.span_within(aabb).is_some())
    }
}

/// The nearer of two hits. `first` wins a tie.
pub(crate) fn nearer(first: Hit, second: Hit) -> Hit {
    if second.distance < first.distance { second } else { first }
}
