//! Finds where a sole can stand: on one tread of a stair, and not across an edge.

use super::context::Context;
use super::ground::Plane;
use super::sole::{BALL, FootPose, HEEL, TIP};
use crate::math::{Vec3, bisect};

/// The distance that a foot keeps from a riser, in leg lengths.
pub(super) const EDGE_MARGIN: f32 = 0.02;
/// A foot aims to have this share of its sole on its tread. The rest may hang over a drop.
pub(super) const SUPPORT: f32 = 0.55;
/// One that has come down in a walk makes do with this share, rather than slide.
pub(super) const MIN_SUPPORT: f32 = 0.25;
/// The share of a sole by which the ball stays inside an edge.
const BALL_MARGIN: f32 = 0.08;
/// The farthest that a foot moves for a foothold, in leg lengths.
const MAX_NUDGE: f32 = 0.3;
/// A foot moves by up to this share of its sole further, to keep the tread that it has chosen.
const COMMITMENT: f32 = 0.2;
/// A foot that is this many leg lengths under the root looks for a higher tread, this share of the way
/// to the root.
const DEEP_STEP: f32 = 0.31;
const NARROWING: f32 = 0.55;
/// Bisection steps when locating a stair's edge.
const BISECTION_STEPS: usize = 5;

/// A flat sole on the ground: where its ankle is, and the unit direction of its toe.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub base: Vec3,
    pub front: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Foothold {
    /// The ground, at a point that bears the sole.
    pub plane: Plane,
    /// How far the foot must move to stand there.
    pub nudge: Vec3,
}

impl Footprint {
    /// Its heel and its tip, with their margins.
    pub fn ends(&self, pose: &FootPose) -> [Vec3; 2] {
        let margin = EDGE_MARGIN * pose.leg_length;
        [pose.offsets[HEEL] - margin, pose.offsets[TIP] + margin]
            .map(|along| self.base + self.front * along)
    }

    /// The nearest foothold for a body that stands still.
    pub fn foothold_at_rest(&self, pose: &FootPose, context: &Context) -> Option<Foothold> {
        Some(self.narrowed(self.nearest_to_root(pose, context)?, pose, context))
    }

    fn nearest_to_root(&self, pose: &FootPose, context: &Context) -> Option<Foothold> {
        let ground = context.ground_under(self.ends(pose), pose.leg_length);
        self.foothold_on(ground, context.up.dot(context.root.position), SUPPORT, pose, context)
    }

    /// Swaps a foothold far under the root for the next tread toward it, if there is one. A wide
    /// stance on stairs would fold the other leg.
    pub fn narrowed(&self, found: Foothold, pose: &FootPose, context: &Context) -> Foothold {
        let (leg, to_root) = (pose.leg_length, context.root.position - self.base);
        if context.up.dot(context.root.position - found.plane.point) < DEEP_STEP * leg {
            return found;
        }
        let inward = context.horizontal(to_root) * NARROWING;
        let inward = inward - inward.shortened_by(MAX_NUDGE * leg);
        let nearer = Self { base: self.base + inward, ..*self }.nearest_to_root(pose, context);
        let is_better = |it: &Foothold| {
            found.plane.has_edge_to(&it.plane, leg)
                && context.up.dot(it.plane.point - found.plane.point) > 0.0
        };
        nearer.filter(is_better).map_or(found, |it| Foothold { nudge: inward + it.nudge, ..it })
    }

    /// The nearest foothold, given the ground under its `ends`. Across an edge it moves lengthwise to
    /// either side, so that `support` of it is borne, and favours the side that is nearer to the `chosen` height.
    pub fn foothold_on(
        &self,
        ground: [Option<Plane>; 2],
        chosen: f32,
        support: f32,
        pose: &FootPose,
        context: &Context,
    ) -> Option<Foothold> {
        let leg = pose.leg_length;
        if let [Some(heel), Some(tip)] = ground
            && !heel.has_edge_to(&tip, leg)
        {
            // A ridge between the two ends bears the sole.
            let mut plane = heel.through(&tip, leg);
            if !heel.is_parallel_to(&tip)
                && let [Some(middle)] = context.ground_under([heel.point.lerp(tip.point, 0.6)], leg)
                && context.height_above(&plane, middle.point) < 0.0
            {
                plane = Plane { normal: plane.normal, ..middle };
            }
            return Some(Foothold { plane, nudge: Vec3::ZERO });
        }
        let height = |plane: &Option<Plane>| plane.map_or(f32::MIN, |it| context.up.dot(it.point));
        let high = usize::from(height(&ground[1]) > height(&ground[0]));
        let (upper, mut lower) = (ground[high]?, ground[1 - high]);
        let ends = self.ends(pose);
        let (start, span) = (ends[high], ends[1 - high] - ends[high]);
        let [on_upper, on_lower] = bisect([0.0, 1.0], BISECTION_STEPS, |along| {
            let [found] = context.ground_under([start + span * along], leg);
            let is_upper = found.is_some_and(|found| !upper.has_edge_to(&found, leg));
            lower = if is_upper { lower } else { found };
            is_upper
        });

        // Both moves are in shares of the sole.
        // Going down, the ball must be on the tread too, or the foot would roll over thin air.
        let to_ball = (pose.offsets[BALL] - pose.offsets[HEEL]) / span.length() + BALL_MARGIN;
        let support = if high == 0 && support == SUPPORT { to_ball.max(support) } else { support };
        let onto_upper = (support - on_upper).max(0.0);
        let is_lower_chosen = 2.0 * chosen < height(&Some(upper)) + height(&lower);
        let bias = if is_lower_chosen { COMMITMENT } else { -COMMITMENT };
        let max_share = MAX_NUDGE * leg / span.length();
        Some(match lower.filter(|_| on_lower < (onto_upper + bias).min(max_share)) {
            Some(lower) => {
                let under_middle = start + span * (on_lower + 0.25);
                Foothold { plane: context.project(&lower, under_middle), nudge: span * on_lower }
            }
            None => Foothold {
                plane: context.project(&upper, start + span * (0.5 * on_upper)),
                nudge: span * -onto_upper.min(max_share),
            },
        })
    }
}
