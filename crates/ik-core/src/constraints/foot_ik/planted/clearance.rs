//! Keeps a moving foot out of the ground, whatever it had expected to find.

use super::context::{Context, MIN_EDGE_HEIGHT, Plane};
use super::foot::{Foot, MAX_SHIFT};
use super::foothold::EDGE_MARGIN;
use crate::math::Vec3;

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// The fastest that a foot is pushed up: this, plus this share of its own speed.
const CLIMB_SPEED: f32 = 2.0;
const CLIMB_SHARE: f32 = 0.45;
/// A foot starts to rise for an edge this many seconds before it would hit it, at this rate a second.
const EDGE_WARNING: f32 = 0.05;
const EDGE_RATE: f32 = 35.0;
/// A foot passes this high above an edge, once it moves at `CLEARANCE_SPEED`.
const CLEARANCE: f32 = 0.03;
const CLEARANCE_SPEED: f32 = 2.0;
/// The most times in a frame that a foot is held back from a riser.
const WAITS: usize = 3;

impl Foot {
    /// Raises the foot out of the ground and over the next edge. One that cannot rise fast enough waits
    /// at the riser. `even` is the ground if that has no edge, and `way` leads to the foothold.
    pub fn stay_above_ground(
        &mut self,
        even: Option<Plane>,
        way: Vec3,
        last: [Vec3; 3],
        context: &Context,
    ) {
        if even.is_some() {
            let (_, depth) = self.deepest([even; 3]);
            self.clearance = (-depth).max(0.0);
            return self.raise(self.rise_within_fold_limit(depth));
        }
        let (leg, velocity) = (self.pose.leg_length, self.contact.velocity + self.shift.velocity);
        let ([heel, ball, tip], speed, way) =
            (self.sole_points(), velocity.length(), way.horizontal());
        let leading = if velocity.dot(tip - heel) > 0.0 { tip } else { heel };
        let soon = leading + way * (speed * EDGE_WARNING / way.length()).min(1.0);
        let [mut ground @ .., ahead] = context.ground_under([heel, ball, tip, soon], leg);
        let (mut point, mut depth) = self.deepest(ground);

        let max_rise = self.max_rise(speed, context);
        let wanted = ahead.map_or(depth, |plane| plane.above(soon).max(depth));
        let wanted = wanted + CLEARANCE * (speed / CLEARANCE_SPEED).min(leg);
        let mut early = if self.is_down {
            0.0
        } else {
            (wanted * (1.0 - context.damping(EDGE_RATE).remaining())).min(max_rise)
        };
        // As one end of a turning foot is held back, the other may swing into the riser.
        for attempt in 0..WAITS {
            let back = (last[point] - self.sole_points()[point]).horizontal();
            let is_riser =
                ground[point].is_some_and(|it| it.above(last[point]) > MIN_EDGE_HEIGHT * leg);
            if !(depth > max_rise
                && is_riser
                && (self.shift.value + back).length() < MAX_SHIFT * leg)
            {
                break;
            }
            let margin = back.normalize_or(Vec3::ZERO) * (EDGE_MARGIN * leg * attempt as f32);
            self.shift.value = self.shift.value + back + margin;
            ground = context.ground_under(self.sole_points(), leg);
            (point, depth) = self.deepest(ground);
            // Held back, the leg is straighter and has more room.
            early = self.max_rise(2.0 * speed, context);
        }
        let rise = self.rise_within_fold_limit(early.max(depth));
        self.raise(rise);
        self.clearance = rise - depth;
    }

    /// How far a foot at this speed may be pushed up in this frame.
    fn max_rise(&self, speed: f32, context: &Context) -> f32 {
        let climb = (CLIMB_SPEED * self.pose.leg_length + CLIMB_SHARE * speed) * context.view.dt;
        self.rise_range(self.lifted_span(), context)
            .map_or(f32::MAX, |[_, room]| room.max(0.0).min(climb))
    }

    /// The sole point that is deepest in the ground under it, and its depth. What the clip itself puts
    /// under its floor does not count.
    fn deepest(&self, ground: [Option<Plane>; 3]) -> (usize, f32) {
        let (points, heights) = (self.sole_points(), self.pose.heights);
        let depth = |at: usize| {
            ground[at].map_or(f32::MIN, |it| it.above(points[at]) + heights[at].min(0.0))
        };
        (0..3).map(|at| (at, depth(at))).fold((0, f32::MIN), |a, b| if b.1 > a.1 { b } else { a })
    }
}
