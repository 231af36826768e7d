//! Finds where a sole can stand: on one tread of a stair, and not across an edge.

use super::context::{Context, Plane};
use super::sole::{BALL, FootPose, HEEL, TIP};
use crate::math::{Vec3, bisect};

// Lengths are in leg lengths.

/// The distance that a foot keeps from a riser.
pub(super) const EDGE_MARGIN: f32 = 0.02;
/// A foot aims to have this share of its sole on its tread, and its ball. The rest may hang over a drop.
const SUPPORT: f32 = 0.6;
/// One that has come down in a walk makes do with this share, rather than slide.
const MIN_SUPPORT: f32 = 0.25;
/// The farthest that a foot moves for a foothold.
const MAX_NUDGE: f32 = 0.3;
/// A foot moves further by up to this share of its sole, to keep the tread that it has chosen: while
/// it has time to change, and as it comes down.
const COMMITMENT: [f32; 2] = [0.03, 0.45];
/// A foot this far under the root looks for a higher tread, this share of the way to the root.
const DEEP_STEP: f32 = 0.31;
const NARROWING: f32 = 0.55;
/// Ground that bulges less than this under a sole is flat.
const MAX_BULGE: f32 = 0.001;
/// Bisection steps when locating a stair's edge.
const BISECTION_STEPS: usize = 5;

/// A flat sole on the ground: where its ankle is, and the unit direction of its toe.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub base: Vec3,
    pub front: Vec3,
}

/// What a foot asks of its foothold.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// The height that it is making for, and from 0 to 1 how late it is to change that.
    pub height: f32,
    pub lateness: f32,
    /// The room that it wants behind its heel, in leg lengths.
    pub heel_room: f32,
    pub has_landed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Foothold {
    /// The ground, at a point that bears the sole.
    pub plane: Plane,
    /// How far the foot must move to stand there.
    pub nudge: Vec3,
    /// How much of its heel then hangs over a drop, in metres.
    pub overhang: f32,
}

impl Approach {
    /// That of a body that stands, which favours the root's own height.
    pub fn standing(context: &Context) -> Self {
        Self {
            height: context.root.position.y,
            lateness: 0.4,
            heel_room: EDGE_MARGIN,
            has_landed: false,
        }
    }
}

impl Footprint {
    /// Its heel and its tip, with their margins.
    pub fn ends(&self, approach: &Approach, pose: &FootPose) -> [Vec3; 2] {
        let [back, ahead] =
            [approach.heel_room, EDGE_MARGIN].map(|margin| margin * pose.leg_length);
        [pose.offsets[HEEL] - back, pose.offsets[TIP] + ahead]
            .map(|along| self.base + self.front * along)
    }

    /// The foothold for a body that stands still.
    pub fn foothold_at_rest(&self, pose: &FootPose, context: &Context) -> Option<Foothold> {
        Some(self.narrowed(self.nearest_foothold(pose, context)?, pose, context))
    }

    fn nearest_foothold(&self, pose: &FootPose, context: &Context) -> Option<Foothold> {
        let approach = Approach::standing(context);
        let ground = context.ground_under(self.ends(&approach, pose), pose.leg_length);
        self.foothold_on(ground, &approach, pose, context)
    }

    /// Swaps a foothold far under the root for the next tread toward it, if there is one. A wide
    /// stance on stairs would fold the other leg.
    pub fn narrowed(&self, found: Foothold, pose: &FootPose, context: &Context) -> Foothold {
        let (leg, root) = (pose.leg_length, context.root.position);
        if root.y - found.plane.point.y < DEEP_STEP * leg {
            return found;
        }
        let inward = (root - self.base).horizontal() * NARROWING;
        let inward = inward - inward.shortened_by(MAX_NUDGE * leg);
        let nearer = Self { base: self.base + inward, ..*self }.nearest_foothold(pose, context);
        let is_higher = |it: &Foothold| {
            found.plane.has_edge_to(&it.plane, leg) && it.plane.point.y > found.plane.point.y
        };
        nearer.filter(is_higher).map_or(found, |it| Foothold { nudge: inward + it.nudge, ..it })
    }

    /// The nearest foothold, given the ground under its `ends`. Across an edge it moves lengthwise to
    /// one side.
    pub fn foothold_on(
        &self,
        ground: [Option<Plane>; 2],
        approach: &Approach,
        pose: &FootPose,
        context: &Context,
    ) -> Option<Foothold> {
        let leg = pose.leg_length;
        if let [Some(heel), Some(tip)] = ground
            && !heel.has_edge_to(&tip, leg)
        {
            return Some(Foothold {
                plane: bearing_plane(&heel, &tip, leg, context),
                nudge: Vec3::ZERO,
                overhang: 0.0,
            });
        }
        let height = |plane: &Option<Plane>| plane.map_or(f32::MIN, |it| it.point.y);
        let high = usize::from(height(&ground[1]) > height(&ground[0]));
        let (upper, mut lower) = (ground[high]?, ground[1 - high]);
        // A foot that has yet to see its landing needs only the height.
        if approach.lateness <= 0.0 {
            return Some(Foothold { plane: upper, nudge: Vec3::ZERO, overhang: 0.0 });
        }
        let ends = self.ends(approach, pose);
        let (start, span) = (ends[high], ends[1 - high] - ends[high]);
        let [on_upper, on_lower] = bisect([0.0, 1.0], BISECTION_STEPS, |along| {
            let [found] = context.ground_under([start + span * along], leg);
            let is_upper = found.is_some_and(|found| !upper.has_edge_to(&found, leg));
            lower = if is_upper { lower } else { found };
            is_upper
        });

        // Both moves are in shares of the span. Going down, the ball must be on the tread too, or the
        // foot would roll over thin air.
        let past_ball =
            pose.offsets[BALL] - pose.offsets[HEEL] + (approach.heel_room + EDGE_MARGIN) * leg;
        let support = if high == 0 { SUPPORT.max(past_ball / span.length()) } else { SUPPORT };
        let support = if approach.has_landed { MIN_SUPPORT } else { support };
        let onto_upper = (support - on_upper).max(0.0);
        let commitment = COMMITMENT[0] + (COMMITMENT[1] - COMMITMENT[0]) * approach.lateness;
        let is_lower_chosen = 2.0 * approach.height < height(&Some(upper)) + height(&lower);
        let bias = if is_lower_chosen { commitment } else { -commitment };
        let max_share = MAX_NUDGE * leg / span.length();
        let (plane, under, nudge) =
            match lower.filter(|_| on_lower < (onto_upper + bias).min(max_share)) {
                Some(lower) => (lower, on_lower + 0.25, on_lower),
                None => (upper, (0.5 * on_upper).max(on_upper - 0.25), -onto_upper.min(max_share)),
            };
        let beyond_edge = (1.0 - on_upper + nudge) * span.length() - approach.heel_room * leg;
        Some(Foothold {
            plane: plane.at(start + span * under),
            nudge: span * nudge,
            overhang: if high == 1 && nudge <= 0.0 { beyond_edge.max(0.0) } else { 0.0 },
        })
    }
}

/// The plane that a sole lies on between two samples of one surface. A ridge between them bears it.
fn bearing_plane(heel: &Plane, tip: &Plane, leg_length: f32, context: &Context) -> Plane {
    let plane = heel.through(tip, leg_length);
    // The height of an arc with these normals over its chord.
    let bulge = (tip.normal - heel.normal).dot(tip.point - heel.point) / 8.0;
    if bulge < MAX_BULGE * leg_length {
        return plane;
    }
    let [middle] = context.ground_under([heel.point.lerp(tip.point, 0.4)], leg_length);
    let ridge = middle.filter(|middle| plane.above(middle.point) < 0.0);
    ridge.map_or(plane, |ridge| Plane { normal: plane.normal, ..ridge })
}
