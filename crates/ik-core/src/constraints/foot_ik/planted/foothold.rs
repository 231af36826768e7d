//! Foothold search: finds where a whole sole can stand on uneven ground, such as a stair's tread.

use super::context::{FootContext, GroundPlane};
use super::pose::{FootPose, HEEL, TIP};
use crate::math::{Vec3, bisect};

/// The distance that a foot keeps from an edge, in leg lengths.
pub(super) const EDGE_MARGIN: f32 = 0.02;
/// A foot overhangs a drop by up to `MAX_OVERHANG` of its sole, rather than move more than
/// `MAX_SHIFT` leg lengths.
const MAX_OVERHANG: f32 = 0.5;
const MAX_SHIFT: f32 = 0.15;
/// Bisection steps when locating a stair's edge.
const BISECTION_STEPS: usize = 6;
/// When choosing a tread, a metre of overhang costs as much as this many metres of shift.
const OVERHANG_COST: f32 = 0.5;
/// When choosing a tread, a change of height costs at most this fraction of the sole's length.
const MAX_CLIMB_COST: f32 = 0.1;

/// The ground along a horizontal line, sampled by distance from `start` in metres.
pub(super) struct GroundProfile<'a> {
    pub context: &'a FootContext<'a>,
    pub start: Vec3,
    pub direction: Vec3,
    /// Length of the leg from hip to ankle, in metres.
    pub leg_length: f32,
}

impl GroundProfile<'_> {
    pub fn at(&self, along: f32) -> Option<GroundPlane> {
        self.context.ground_at(self.start + self.direction * along, self.leg_length)
    }

    /// Whether two samples have no edge between them. Two misses also count as the same surface.
    pub fn is_same_surface(&self, a: Option<GroundPlane>, b: Option<GroundPlane>) -> bool {
        match a.zip(b) {
            Some((a, b)) => !self.context.has_edge(&a, &b, self.leg_length),
            None => a.is_none() && b.is_none(),
        }
    }

    /// Brackets the edge of `ground`, which is present at `ends[0]` and absent at `ends[1]`.
    pub fn edge(&self, ground: GroundPlane, ends: [f32; 2]) -> [f32; 2] {
        bisect(ends, BISECTION_STEPS, |along| self.is_same_surface(Some(ground), self.at(along)))
    }

    /// How far `ground` extends from `inside` toward `far`, and whether it ends at a riser.
    fn extent(&self, ground: GroundPlane, inside: f32, far: f32) -> (f32, bool) {
        let beyond = self.at(far);
        if self.is_same_surface(Some(ground), beyond) {
            return (far, false);
        }
        let is_riser = beyond
            .is_some_and(|beyond| self.context.plane_height_above(&ground, beyond.point) < 0.0);
        let [last_on_ground, _] = self.edge(ground, [inside, far]);
        (last_on_ground, is_riser)
    }

    /// How far a sole that spans `back` to `ahead` must shift to stand on the tread found at
    /// `inside`, and how much of it then overhangs.
    fn fit(&self, inside: f32, tread: GroundPlane, [back, ahead]: [f32; 2]) -> (f32, f32) {
        let sole = ahead - back;
        let (start, has_riser_behind) = self.extent(tread, inside, inside - sole);
        let (end, has_riser_ahead) = self.extent(tread, inside, inside + sole);
        let (min_shift, max_shift) = (start - back, end - ahead);
        let slack = |has_riser: bool| if has_riser { 0.0 } else { MAX_OVERHANG * sole };
        let full_fit = if min_shift <= max_shift {
            min_shift.max(0.0).min(max_shift)
        } else {
            (min_shift + max_shift) * 0.5
        };
        let along = full_fit.min(MAX_SHIFT * self.leg_length).max(-MAX_SHIFT * self.leg_length);
        let along =
            along.max(min_shift - slack(has_riser_behind)).min(max_shift + slack(has_riser_ahead));
        (along, (min_shift - along).max(0.0) + (along - max_shift).max(0.0))
    }
}

/// Where a flat foot with its ankle over `base` can stand. A foot that straddles an edge shifts
/// lengthwise onto the nearest tread, preferring one at the height of `base`.
pub(super) fn find_foothold(
    base: Vec3,
    pose: &FootPose,
    context: &FootContext,
) -> Option<GroundPlane> {
    let direction = context.horizontal(pose.front).normalize_or(pose.front);
    let profile = GroundProfile { context, start: base, direction, leg_length: pose.leg_length };
    let plane_at =
        |plane: GroundPlane, along: f32| context.project(&plane, base + direction * along);
    let back = pose.forward_offsets[HEEL] - EDGE_MARGIN * pose.leg_length;
    let ahead = pose.forward_offsets[TIP] + EDGE_MARGIN * pose.leg_length;
    let (heel, toe) = (profile.at(back), profile.at(ahead));
    if profile.is_same_surface(heel, toe) {
        return Some(plane_at(context.plane_through(&heel?, &toe?), 0.0));
    }

    // A short tread may lie between the heel and the toe.
    let middle = (back + ahead) * 0.5;
    let between = profile
        .at(middle)
        .filter(|&plane| ![heel, toe].iter().any(|&end| profile.is_same_surface(end, Some(plane))));
    let treads = [(back, heel), (middle, between), (ahead, toe)].into_iter();
    let fits = treads.filter_map(|(inside, tread)| {
        let (along, overhang) = profile.fit(inside, tread?, [back, ahead]);
        let climb =
            context.plane_height_above(&tread?, base).abs().min(MAX_CLIMB_COST * (ahead - back));
        let cost = along.abs() + OVERHANG_COST * overhang + climb;
        Some((cost, plane_at(tread?, along)))
    });
    fits.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, plane)| plane)
}
