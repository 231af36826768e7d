//! A smooth curve through points, and walking along it in straight strides.

use crate::math::{Vec3, bisect};

/// Looks along each span for the end of a stride, before that is closed in on.
const LOOKS: f32 = 16.0;
const BISECTION_STEPS: usize = 20;

/// Cubic spans whose tangents are in proportion to their lengths. So it neither loops nor jumps,
/// however unevenly the points lie, and even as two pass through each other.
#[derive(Clone, Copy)]
pub(super) struct Curve<'a>(pub &'a [Vec3]);

impl Curve<'_> {
    pub fn spans(self) -> f32 {
        (self.0.len() - 1) as f32
    }

    /// Point n is at `along` = n.
    pub fn at(self, along: f32) -> Vec3 {
        let span = (along as usize).min(self.0.len() - 2);
        let (from, chord, t) = (self.0[span], self.0[span + 1] - self.0[span], along - span as f32);
        let [leaving, arriving] =
            [span, span + 1].map(|point| self.tangent(point) * chord.length());
        let sway = (leaving - chord) * (1.0 - t) - (arriving - chord) * t;
        from + (chord + sway * (1.0 - t)) * t
    }

    /// Of at most unit length inside: shorter at a sharp corner. The ends do not curve.
    fn tangent(self, point: usize) -> Vec3 {
        let last = self.0.len() - 1;
        let mean = |point: usize| {
            let [before, at, after] =
                [point.saturating_sub(1), point, (point + 1).min(last)].map(|near| self.0[near]);
            (after - before) * ((at - before).length() + (after - at).length() + 1e-12).recip()
        };
        let inner = point.clamp(last.min(1), (last - 1).max(1));
        if inner == point {
            return mean(point);
        }
        // A last span of no length leaves the direction to the one before.
        let own = mean(point);
        own.normalize_or(mean(inner)) * 1.5 - mean(inner) * 0.5
    }

    /// The first place past `along` that is `stride` from `from`, and moves `along` on to it. Past
    /// its last point the curve runs straight on; one of no length runs along `onward`.
    pub fn stride(self, along: &mut f32, from: Vec3, stride: f32, onward: Vec3) -> Vec3 {
        let is_far = |along: f32| (self.at(along) - from).length_squared() >= stride * stride;
        while *along < self.spans() {
            let mut far = (*along + LOOKS.recip()).min(self.spans());
            if !is_far(far) {
                *along = far;
                continue;
            }
            [*along, far] = bisect([*along, far], BISECTION_STEPS, |along| !is_far(along));
            return self.at(far);
        }
        let (end, way) =
            (self.at(self.spans()), self.tangent(self.0.len() - 1).normalize_or(onward));
        let foot = end + way * way.dot(from - end);
        foot + way * (stride * stride - (foot - from).length_squared()).max(0.0).sqrt()
    }
}
