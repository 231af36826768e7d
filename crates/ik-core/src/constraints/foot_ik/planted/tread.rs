//! Where on broken ground a whole sole can stand.

use super::footing::{Spot, Surroundings};
use super::pose::FootPose;
use crate::math::{Vec3, bisect};

/// The share of the leg that a foot keeps from an edge.
pub(super) const MARGIN: f32 = 0.02;
/// A foot would rather hang over a drop, by up to this share of its sole, than move more legs than this.
const OVERHANG: f32 = 0.5;
const DETOUR: f32 = 0.15;
/// Bisection steps when locating a stair's edge.
const BISECTION_STEPS: usize = 6;

/// The ground along a level line, by metres from its start.
pub(super) struct Section<'a> {
    pub around: &'a Surroundings<'a>,
    pub start: Vec3,
    pub way: Vec3,
    /// Of the leg.
    pub length: f32,
}

impl Section<'_> {
    pub fn at(&self, along: f32) -> Option<Spot> {
        self.around.under(self.start + self.way * along, self.length)
    }

    pub fn is_like(&self, one: Option<Spot>, other: Option<Spot>) -> bool {
        match one.zip(other) {
            Some((one, other)) => !self.around.has_edge(&one, &other, self.length),
            None => one.is_none() && other.is_none(),
        }
    }

    /// Narrows down where `ground`, which is at the first of two places and not at the second, ends.
    pub fn edge(&self, ground: Spot, ends: [f32; 2]) -> [f32; 2] {
        bisect(ends, BISECTION_STEPS, |along| self.is_like(Some(ground), self.at(along)))
    }

    /// How far `ground` goes from `on` toward `far`, and whether it ends at a riser.
    fn extent(&self, ground: Spot, on: f32, far: f32) -> (f32, bool) {
        let beyond = self.at(far);
        if self.is_like(Some(ground), beyond) {
            return (far, false);
        }
        let is_riser =
            beyond.is_some_and(|beyond| self.around.rise_to(&ground, beyond.point) < 0.0);
        (self.edge(ground, [on, far])[0], is_riser)
    }

    /// How far a sole that lies from `back` to `ahead` must move to stand on the tread at `on`, and
    /// how much of it then hangs over.
    fn fit(&self, (on, tread): (f32, Spot), [back, ahead]: [f32; 2]) -> (f32, f32) {
        let sole = ahead - back;
        let (start, has_riser_behind) = self.extent(tread, on, on - sole);
        let (end, has_riser_ahead) = self.extent(tread, on, on + sole);
        let (least, most) = (start - back, end - ahead);
        let slack = |has_riser: bool| if has_riser { 0.0 } else { OVERHANG * sole };
        let whole = if least <= most { least.max(0.0).min(most) } else { (least + most) * 0.5 };
        let along = whole.min(DETOUR * self.length).max(-DETOUR * self.length);
        let along = along.max(least - slack(has_riser_behind)).min(most + slack(has_riser_ahead));
        (along, (least - along).max(0.0) + (along - most).max(0.0))
    }
}

/// Where a flat foot with its ankle over `base` stands. Across an edge, it moves along itself onto
/// the nearest tread, and leans toward the one at the height of `base`.
pub(super) fn stand(base: Vec3, pose: &FootPose, around: &Surroundings) -> Option<Spot> {
    let way = around.level(pose.front).normalize_or(pose.front);
    let section = Section { around, start: base, way, length: pose.length };
    let over = |spot: Spot, along: f32| around.on_plane(&spot, base + way * along);
    let (back, ahead) =
        (pose.along[0] - MARGIN * pose.length, pose.along[2] + MARGIN * pose.length);
    let (heel, toe) = (section.at(back), section.at(ahead));
    if section.is_like(heel, toe) {
        return Some(over(around.across(&heel?, &toe?), 0.0));
    }

    // A short tread may lie between those two.
    let middle = (back + ahead) * 0.5;
    let between = section
        .at(middle)
        .filter(|&it| ![heel, toe].iter().any(|&end| section.is_like(end, Some(it))));
    let treads = [(back, heel), (middle, between), (ahead, toe)].into_iter();
    let fits = treads.filter_map(|(on, tread)| {
        let (along, overhang) = section.fit((on, tread?), [back, ahead]);
        let climb = around.rise_to(&tread?, base).abs().min(0.1 * (ahead - back));
        Some((along.abs() + 0.5 * overhang + climb, over(tread?, along)))
    });
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, spot)| spot)
}
