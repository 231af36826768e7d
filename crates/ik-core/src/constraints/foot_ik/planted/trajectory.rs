//! A swing over uneven ground, as a cubic Bézier curve from one foothold to the next.
//!
//! The curve replaces the clip's path. It is planned in advance so that the whole sole clears every
//! edge between the two footholds.

use arrayvec::ArrayVec;

use super::context::{FootContext, GroundPlane};
use super::foothold::{EDGE_MARGIN, GroundProfile, find_foothold};
use super::pose::{FootPose, HEEL, TIP};
use crate::constraints::common::Anchor;
use crate::math::{Vec3, bisect, smoothstep};
use crate::reflect::record;

/// Number of intervals at which the ground is sampled along a step.
const GROUND_SAMPLES: usize = 14;
/// How far a control point is pulled back from a riser, in leg lengths.
const DRAW_BACK: f32 = 0.12;
/// Clearance above an edge in mid-swing, in leg lengths.
const EDGE_CLEARANCE: f32 = 0.03;
/// Maximum height of a control point above the straight line between the ends, in leg lengths.
const MAX_ARC_HEIGHT: f32 = 1.0;
/// How far a landing moves uphill on stairs that rise as much as they run, in leg lengths.
const UPHILL_SHIFT: f32 = 0.3;
/// A shorter step is planned as if it were this many leg lengths long.
const MIN_STEP_LENGTH: f32 = 0.1;
/// The largest initial speed, as a multiple of the step's mean speed.
const MAX_START_SPEED_RATIO: f32 = 2.0;
/// A foot that starts faster than this multiple of the mean speed does not draw back.
const MAX_DRAW_BACK_SPEED_RATIO: f32 = 0.5;
/// A curve within this many metres of its clearance is not raised further.
const CLEARANCE_TOLERANCE: f32 = 1e-4;
/// Bisection steps when finding the curve parameter for a horizontal position.
const BISECTION_STEPS: usize = 12;

/// The top of an edge, in metres from the start of the step: `along` horizontally and `rise`
/// upward.
#[derive(Clone, Copy)]
struct Corner {
    along: f32,
    rise: f32,
}

/// The state of a foot at the start of a trajectory.
pub(super) struct Departure {
    /// The foot's floor plane, at the point where the foot would lie flat.
    pub floor: GroundPlane,
    /// Height above `floor`, in metres.
    pub arc_height: f32,
    /// Horizontal speed, in metres per second.
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SwingTrajectory {
    from: Anchor,
    pub to: Anchor,
    /// Horizontal positions of the control points, as fractions of the step.
    control_fractions: [f32; 4],
    /// Heights of the control points above the straight line between the ends, in metres.
    control_heights: [f32; 4],
    /// The initial speed divided by the mean speed.
    start_speed_ratio: f32,
    time: f32,
    duration: f32,
}

record!(SwingTrajectory {
    from,
    to,
    control_fractions,
    control_heights,
    start_speed_ratio,
    time,
    duration
});

impl SwingTrajectory {
    /// Plans a swing to the foothold nearest to `landing`. Returns `None` if the ground is even
    /// throughout, or if there is no ground to land on.
    pub fn plan(
        departure: &Departure,
        landing: Vec3,
        duration: f32,
        pose: &FootPose,
        context: &FootContext,
    ) -> Option<Self> {
        let from = departure.floor;
        let (near_landing, mut corners) = scan_ground(from.point, landing, pose, context);
        // On stairs the lower foot is the harder one to reach, so both landings shift uphill.
        let run = context.horizontal(landing - from.point);
        let uphill = run
            * (context.up.dot(near_landing - from.point)
                / (run.length_squared() + pose.leg_length * pose.leg_length));
        let uphill_shift = if corners.is_empty() { 0.0 } else { UPHILL_SHIFT * pose.leg_length };
        let to = find_foothold(near_landing + uphill * uphill_shift, pose, context)?;
        // Even ground, and a foothold within a millimetre of the landing, need no trajectory.
        if corners.is_empty() && context.horizontal(to.point - landing).length_squared() < 1e-6 {
            return None;
        }
        let displacement = to.point - from.point;
        let rise = context.up.dot(to.point - from.point);
        let distance =
            context.horizontal(displacement).length().max(MIN_STEP_LENGTH * pose.leg_length);
        let sole @ [_, sole_ahead] = sole_extent(displacement, pose, context);
        corners.retain(|corner| corner.along < distance + sole_ahead);
        let start_speed_ratio = (departure.speed * duration / distance).min(MAX_START_SPEED_RATIO);

        // To clear an obstacle, the foot rises before it moves forward, and arrives before it
        // descends.
        let is_above = |end: f32| {
            corners.iter().any(|corner| corner.rise > end + EDGE_MARGIN * pose.leg_length)
        };
        let back = DRAW_BACK * pose.leg_length / distance;
        let first =
            if is_above(departure.arc_height) && start_speed_ratio < MAX_DRAW_BACK_SPEED_RATIO {
                -back
            } else {
                1.0 / 3.0
            };
        let last = if is_above(rise) { 1.0 + back } else { 2.0 / 3.0 };
        let mut trajectory = Self {
            from: context.anchor_at(&from),
            to: context.anchor_at(&to),
            control_fractions: [0.0, first, last, 1.0],
            control_heights: [
                departure.arc_height,
                departure.arc_height.max(-rise / 3.0),
                rise.max(0.0) / 3.0,
                0.0,
            ],
            start_speed_ratio,
            time: 0.0,
            duration,
        };
        trajectory.raise_over_corners(&corners, distance, rise, sole, pose.leg_length);
        Some(trajectory)
    }

    /// Raises the curve above each corner, both where the sole reaches it and where it leaves it.
    fn raise_over_corners(
        &mut self,
        corners: &[Corner],
        distance: f32,
        rise: f32,
        sole: [f32; 2],
        leg_length: f32,
    ) {
        let crossings = corners.iter().flat_map(|corner| {
            sole.map(|end| (self.progress_at((corner.along - end) / distance), corner.rise))
        });
        let crossings: ArrayVec<_, { 2 * GROUND_SAMPLES }> = crossings.collect();
        for _ in 0..crossings.len() {
            let deficit = |t: f32, top: f32| {
                top + EDGE_CLEARANCE * leg_length * 4.0 * t * (1.0 - t)
                    - rise * t
                    - bezier(self.control_heights, t)
            };
            // Fix the worst crossing first, weighted toward the ends of the curve: that clears most
            // of the others too.
            let worst = crossings.iter().map(|&(t, top)| (t, deficit(t, top)));
            let urgency = |(t, deficit): &(f32, f32)| deficit / (t * (1.0 - t));
            let worst = worst.max_by(|a, b| urgency(a).total_cmp(&urgency(b)));
            let Some((t, deficit)) = worst.filter(|&(_, deficit)| deficit > CLEARANCE_TOLERANCE)
            else {
                return;
            };
            // The Bézier weights of the two inner control points. They share the lift in
            // proportion, which moves them least.
            let weights = [3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t)];
            let lift = deficit / (weights[0] * weights[0] + weights[1] * weights[1]);
            for (arc_height, weight) in self.control_heights[1..].iter_mut().zip(weights) {
                *arc_height = (*arc_height + lift * weight).min(MAX_ARC_HEIGHT * leg_length);
            }
        }
    }

    /// The curve parameter at which the foot has covered `fraction` of the horizontal distance.
    fn progress_at(&self, fraction: f32) -> f32 {
        // Stay off the ends, where the inner control points have no effect on the height.
        let fraction = fraction.clamp(0.002, 0.998);
        let [early, late] = bisect([0.0, 1.0], BISECTION_STEPS, |time| {
            bezier(self.control_fractions, time) < fraction
        });
        (early + late) * 0.5
    }

    pub fn advance(&mut self, dt: f32, context: &FootContext) {
        self.time += dt;
        self.from.follow_body(context.view.ground);
        self.to.follow_body(context.view.ground);
    }

    pub fn time_left(&self) -> f32 {
        (self.duration - self.time).max(0.0)
    }

    pub fn is_over(&self) -> bool {
        self.time >= self.duration
    }

    /// The current curve parameter, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let fraction = (self.time / self.duration).min(1.0);
        smoothstep(fraction)
            + self.start_speed_ratio * fraction * (1.0 - fraction) * (1.0 - fraction)
    }

    /// The foot's current floor plane, and its height above that plane.
    pub fn sample(&self, context: &FootContext) -> (GroundPlane, f32) {
        let from = context.plane_of(&self.from);
        let to = context.plane_of(&self.to);
        let t = self.progress();
        let displacement = to.point - from.point;
        let point = from.point
            + displacement * t
            + context.horizontal(displacement) * (bezier(self.control_fractions, t) - t);
        let normal = from.normal.lerp(to.normal, t).normalize_or(context.up);
        (GroundPlane { point, normal, body: to.body }, bezier(self.control_heights, t))
    }
}

/// How far the sole extends behind and ahead of the ankle along `direction`, plus half of the edge
/// margin.
fn sole_extent(direction: Vec3, pose: &FootPose, context: &FootContext) -> [f32; 2] {
    let along = context.horizontal(direction).normalize_or(pose.front).dot(pose.front);
    let (heel, tip) = (pose.forward_offsets[HEEL] * along, pose.forward_offsets[TIP] * along);
    let skin = 0.5 * EDGE_MARGIN * pose.leg_length;
    [heel.min(tip) - skin, heel.max(tip) + skin]
}

/// Samples the ground from `from` to `to`. Returns `to` at the height of the ground, and the edges
/// between the two.
fn scan_ground(
    from: Vec3,
    to: Vec3,
    pose: &FootPose,
    context: &FootContext,
) -> (Vec3, ArrayVec<Corner, GROUND_SAMPLES>) {
    let direction = context.horizontal(to - from);
    let distance = direction.length();
    let [back, ahead] = sole_extent(direction, pose, context);
    let direction = direction.normalize_or(pose.front);
    let mut profile =
        GroundProfile { context, start: from, direction, leg_length: pose.leg_length };
    let mut corners = ArrayVec::new();
    let mut end = from + direction * distance;
    let mut last: Option<(f32, GroundPlane)> = None;
    for sample in 0..=GROUND_SAMPLES {
        let along = back + (distance + ahead - back) * (sample as f32 / GROUND_SAMPLES as f32);
        let Some(plane) = profile.at(along) else { continue };
        let rise = context.up.dot(plane.point - from);
        if let Some((previous_along, previous)) =
            last.filter(|&(_, previous)| !profile.is_same_surface(Some(previous), Some(plane)))
        {
            let (top, ends) = if context.plane_height_above(&previous, plane.point) > 0.0 {
                (previous, [previous_along, along])
            } else {
                (plane, [along, previous_along])
            };
            let [_, edge] = profile.edge(top, ends);
            corners.push(Corner {
                along: edge,
                rise: context.plane_height_above(&top, from + direction * edge),
            });
        }
        // Each ray starts from the last ground found, so that stairs of any height are followed.
        profile.start = from + context.up * rise;
        if along <= distance {
            end = profile.start + direction * distance;
        }
        last = Some((along, plane));
    }
    (end, corners)
}

fn bezier([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    let s = 1.0 - t;
    s * s * (a * s + 3.0 * b * t) + t * t * (3.0 * c * s + d * t)
}
