//! A step over broken ground. The foot leaves the clip's path for a cubic Bézier curve from one
//! tread to another, which is drawn once so that the whole sole clears every edge between them.

use arrayvec::ArrayVec;

use super::footing::{Spot, Surroundings};
use super::pose::FootPose;
use super::tread::{MARGIN, Section, stand};
use crate::constraints::common::Anchor;
use crate::math::{Vec3, bisect, smoothstep};
use crate::reflect::record;

/// The places along a step where the ground is looked at.
const LOOKS: usize = 14;
/// In legs: how far a foot draws back from a riser as it rises, by its control point; how far it
/// passes over an edge; and the most that a control point lies above the higher end.
const DRAW_BACK: f32 = 0.12;
const HEADROOM: f32 = 0.03;
const HIGHEST: f32 = 1.0;
/// How far a landing moves uphill on stairs that rise as much as they run, in legs.
const UPHILL: f32 = 0.3;

/// The top of an edge: metres along the way from where the step starts, and above that.
#[derive(Clone, Copy)]
struct Corner {
    along: f32,
    rise: f32,
}

/// A foot as it sets out.
pub(super) struct Departure {
    /// On its floor, where it would lie flat.
    pub floor: Spot,
    /// Its height above that, and its speed.
    pub arc: f32,
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SwingTrajectory {
    from: Anchor,
    pub to: Anchor,
    /// The control points: shares of the level way, and metres above the straight one.
    shares: [f32; 4],
    arcs: [f32; 4],
    /// The speed that it starts with, over the mean.
    haste: f32,
    time: f32,
    duration: f32,
}

record!(SwingTrajectory { from, to, shares, arcs, haste, time, duration });

impl SwingTrajectory {
    /// The way to the tread nearest to `goal`. `None` if the ground is even all the way, or ends.
    pub fn plan(
        departure: &Departure,
        (goal, duration): (Vec3, f32),
        pose: &FootPose,
        around: &Surroundings,
    ) -> Option<Self> {
        let from = departure.floor;
        let (near_goal, mut corners) = survey(from.point, goal, pose, around);
        // On stairs the lower foot is the far one, so both keep toward the top.
        let run = around.level(goal - from.point);
        let uphill = run
            * (around.up.dot(near_goal - from.point)
                / (run.length_squared() + pose.length * pose.length));
        let lean = if corners.is_empty() { 0.0 } else { UPHILL * pose.length };
        let to = stand(near_goal + uphill * lean, pose, around)?;
        if corners.is_empty() && around.level(to.point - goal).length_squared() < 1e-6 {
            return None;
        }
        let (way, rise) = (to.point - from.point, around.up.dot(to.point - from.point));
        let distance = around.level(way).length().max(0.1 * pose.length);
        let sole = reach_of(way, pose, around);
        corners.retain(|corner| corner.along < distance + sole[1]);
        let haste = (departure.speed * duration / distance).min(2.0);

        // To get over something it rises before it goes on, and arrives before it comes down.
        let is_above = |end: f32| corners.iter().any(|it| it.rise > end + MARGIN * pose.length);
        let back = DRAW_BACK * pose.length / distance;
        let first = if is_above(departure.arc) && haste < 0.5 { -back } else { 1.0 / 3.0 };
        let last = if is_above(rise) { 1.0 + back } else { 2.0 / 3.0 };
        let mut vault = Self {
            from: around.anchor_at(&from),
            to: around.anchor_at(&to),
            shares: [0.0, first, last, 1.0],
            arcs: [departure.arc, departure.arc.max(-rise / 3.0), rise.max(0.0) / 3.0, 0.0],
            haste,
            time: 0.0,
            duration,
        };
        vault.clear(&corners, [distance, rise], sole, pose.length);
        Some(vault)
    }

    /// Raises the curve over each corner, where the sole comes to it and where it leaves it.
    fn clear(&mut self, corners: &[Corner], [distance, rise]: [f32; 2], sole: [f32; 2], leg: f32) {
        let meetings = corners.iter().flat_map(|corner| {
            sole.map(|end| (self.progress_at((corner.along - end) / distance), corner.rise))
        });
        let meetings: ArrayVec<_, { 2 * LOOKS }> = meetings.collect();
        for _ in 0..meetings.len() {
            let lack = |&(t, top): &(f32, f32)| {
                top + HEADROOM * leg * 4.0 * t * (1.0 - t) - rise * t - bezier(self.arcs, t)
            };
            // The worst for its place goes first, since it lifts the curve over most of the others.
            let worst = meetings.iter().map(|meeting| (meeting.0, lack(meeting)));
            let urgency = |(t, lack): &(f32, f32)| lack / (t * (1.0 - t));
            let worst = worst.max_by(|a, b| urgency(a).total_cmp(&urgency(b)));
            let Some((t, lack)) = worst.filter(|&(_, lack)| lack > 1e-4) else { return };
            let pulls = [3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t)];
            let lift = lack / (pulls[0] * pulls[0] + pulls[1] * pulls[1]);
            for (arc, pull) in self.arcs[1..].iter_mut().zip(pulls) {
                *arc = (*arc + lift * pull).min(HIGHEST * leg);
            }
        }
    }

    /// Where on the curve it has gone that share of the way.
    fn progress_at(&self, share: f32) -> f32 {
        let share = share.clamp(0.002, 0.998);
        let [early, late] = bisect([0.0, 1.0], 12, |time| bezier(self.shares, time) < share);
        (early + late) * 0.5
    }

    pub fn advance(&mut self, dt: f32, around: &Surroundings) {
        self.time += dt;
        self.from.ride(around.view);
        self.to.ride(around.view);
    }

    pub fn time_left(&self) -> f32 {
        (self.duration - self.time).max(0.0)
    }

    pub fn is_over(&self) -> bool {
        self.time >= self.duration
    }

    /// Along the curve, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let share = (self.time / self.duration).min(1.0);
        smoothstep(share) + self.haste * share * (1.0 - share) * (1.0 - share)
    }

    /// The floor that it has come to, and its height above that.
    pub fn place(&self, around: &Surroundings) -> (Spot, f32) {
        let (from, to, t) = (around.spot_of(&self.from), around.spot_of(&self.to), self.progress());
        let way = to.point - from.point;
        let point = from.point + way * t + around.level(way) * (bezier(self.shares, t) - t);
        let normal = from.normal.lerp(to.normal, t).normalize_or(around.up);
        (Spot { point, normal, body: to.body }, bezier(self.arcs, t))
    }
}

/// How far a sole reaches behind and ahead of its ankle along a way, with half of the margin.
fn reach_of(way: Vec3, pose: &FootPose, around: &Surroundings) -> [f32; 2] {
    let along = around.level(way).normalize_or(pose.front).dot(pose.front);
    let (heel, tip) = (pose.along[0] * along, pose.along[2] * along);
    let skin = 0.5 * MARGIN * pose.length;
    [heel.min(tip) - skin, heel.max(tip) + skin]
}

/// Follows the ground from one place to another. Returns where that ends, and the edges on the way.
fn survey(
    from: Vec3,
    to: Vec3,
    pose: &FootPose,
    around: &Surroundings,
) -> (Vec3, ArrayVec<Corner, LOOKS>) {
    let way = around.level(to - from);
    let (distance, [back, ahead]) = (way.length(), reach_of(way, pose, around));
    let way = way.normalize_or(pose.front);
    let mut section = Section { around, start: from, way, length: pose.length };
    let (mut corners, mut end) = (ArrayVec::new(), from + way * distance);
    let mut last: Option<(f32, Spot)> = None;
    for look in 0..=LOOKS {
        let along = back + (distance + ahead - back) * (look as f32 / LOOKS as f32);
        let Some(spot) = section.at(along) else { continue };
        let rise = around.up.dot(spot.point - from);
        if let Some((before, was)) = last.filter(|it| !section.is_like(Some(it.1), Some(spot))) {
            let (top, ends) = if around.rise_to(&was, spot.point) > 0.0 {
                (was, [before, along])
            } else {
                (spot, [along, before])
            };
            let [_, off] = section.edge(top, ends);
            corners.push(Corner { along: off, rise: around.rise_to(&top, from + way * off) });
        }
        // Each ray starts from the last ground, so that a flight of any height is followed.
        section.start = from + around.up * rise;
        if along <= distance {
            end = section.start + way * distance;
        }
        last = Some((along, spot));
    }
    (end, corners)
}

fn bezier([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    let s = 1.0 - t;
    s * s * (a * s + 3.0 * b * t) + t * t * (3.0 * c * s + d * t)
}
