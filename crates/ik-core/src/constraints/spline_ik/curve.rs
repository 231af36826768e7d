//! A cubic Hermite spline through points, and stepping along it by straight-line distances.

use crate::math::{Vec3, bisect};

/// Samples per segment when bracketing the end of a step, before bisection refines it.
const SAMPLES_PER_SEGMENT: f32 = 16.0;
const BISECTION_STEPS: usize = 20;

/// A Catmull-Rom-like spline whose tangents are scaled by each segment's chord length. It neither
/// loops nor jumps, however unevenly the points are spaced, even as two pass through each other.
#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    pub points: &'a [Vec3],
}

impl Curve<'_> {
    pub fn segment_count(self) -> f32 {
        (self.points.len() - 1) as f32
    }

    /// The position at `parameter`. Control point n is at `parameter` = n.
    pub fn at(self, parameter: f32) -> Vec3 {
        let segment = (parameter as usize).min(self.points.len() - 2);
        let from = self.points[segment];
        let chord = self.points[segment + 1] - self.points[segment];
        let t = parameter - segment as f32;
        let [start_tangent, end_tangent] =
            [segment, segment + 1].map(|point| self.tangent(point) * chord.length());
        let deviation = (start_tangent - chord) * (1.0 - t) - (end_tangent - chord) * t;
        from + (chord + deviation * (1.0 - t)) * t
    }

    /// The tangent at a control point, before scaling. At inner points its length is at most 1, and
    /// shorter at a sharp corner. The two ends have zero curvature.
    fn tangent(self, point: usize) -> Vec3 {
        let last = self.points.len() - 1;
        let mean = |point: usize| {
            let [before, at, after] = [point.saturating_sub(1), point, (point + 1).min(last)]
                .map(|near| self.points[near]);
            (after - before) * ((at - before).length() + (after - at).length() + 1e-12).recip()
        };
        let inner = point.clamp(last.min(1), (last - 1).max(1));
        if inner == point {
            return mean(point);
        }
        // An end segment of zero length takes its direction from its neighbour.
        let end_chord = mean(point);
        // The weights give the end zero curvature.
        end_chord.normalize_or(mean(inner)) * 1.5 - mean(inner) * 0.5
    }

    /// Returns the first point past `parameter` that is `distance` from `from`, and moves
    /// `parameter` to it. Past its last point the curve continues straight. A curve of zero length
    /// continues along `fallback`.
    pub fn advance(self, parameter: &mut f32, from: Vec3, distance: f32, fallback: Vec3) -> Vec3 {
        let is_far =
            |parameter: f32| (self.at(parameter) - from).length_squared() >= distance * distance;
        while *parameter < self.segment_count() {
            let mut far = (*parameter + SAMPLES_PER_SEGMENT.recip()).min(self.segment_count());
            if !is_far(far) {
                *parameter = far;
                continue;
            }
            [*parameter, far] =
                bisect([*parameter, far], BISECTION_STEPS, |parameter| !is_far(parameter));
            return self.at(far);
        }
        let end = self.at(self.segment_count());
        let direction = self.tangent(self.points.len() - 1).normalize_or(fallback);
        let projection = end + direction * direction.dot(from - end);
        projection
            + direction
                * (distance * distance - (projection - from).length_squared()).max(0.0).sqrt()
    }
}
