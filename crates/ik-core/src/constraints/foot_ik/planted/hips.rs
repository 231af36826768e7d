//! From placed feet to bent legs: the hips ride on the feet, and give way to a leg that cannot reach.

use super::foot::Foot;
use super::footing::Surroundings;
use crate::constraints::BadInput;
use crate::constraints::foot_ik::{Layout, LegLayout};
use crate::math::{Axes, DEGREE, Point, Turn, smoothstep};
use crate::pipeline::View;

/// Shares of its length: a leg is comfortable up to the first, and never straighter than the
/// second, unless the clip has it so. Past that a knee snaps.
const EASY_REACH: f32 = 0.965;
const FULL_REACH: f32 = 0.99;
/// A foot this many legs behind its hip can lift its heel in full.
const TRAILING: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Hips {
    /// How far the hips and the shoulders are below the mean floor of their feet.
    drops: [f32; 2],
    /// How far below the root its eased height is, which `max_hip_drop` counts from.
    lag: f32,
}

/// A rigid motion of the body: a rise, and a pitch about the hind legs' tops.
pub(super) struct Ride {
    pivot: Point,
    pub turn: Turn,
    rise: Point,
}

impl Ride {
    /// `ends` are the middles of the hind and of the front legs' tops, which rise by `heights`.
    fn new([hind, front]: [Point; 2], heights: [f32; 2], up: Point) -> Self {
        let span = front - hind;
        let pitched = (span + up * (heights[1] - heights[0])).direction_or(up);
        let turn =
            if span.is_zero() { Turn::IDENTITY } else { Turn::arc(span.direction(), pitched, up) };
        Self { pivot: hind, turn, rise: up * heights[0] }
    }

    /// How far it takes a point.
    pub fn moved(&self, point: Point) -> Point {
        let arm = point - self.pivot;
        (self.turn * arm - arm) + self.rise
    }
}

impl Hips {
    pub fn follow(&mut self, layout: &Layout, feet: &[Foot], around: &Surroundings) -> Ride {
        let has_front = layout.legs.iter().any(|leg| leg.is_front);
        let group = |is_front: bool| {
            let legs = feet
                .iter()
                .zip(&layout.legs)
                .filter(move |(_, leg)| leg.is_front == (is_front && has_front));
            legs.map(|(foot, _)| foot)
        };
        let share = |is_front| (group(is_front).count() as f32).recip();
        let ends = [false, true].map(|end| {
            group(end).fold(Point::default(), |sum, foot| sum + foot.pose.hip) * share(end)
        });
        let floors =
            [false, true].map(|end| group(end).map(|foot| foot.height).sum::<f32>() * share(end));

        let (up, settings) = (around.up, around.settings);
        let on_floors = Ride::new(ends, floors, up);
        self.lag = (self.lag + up.dot(around.moved)) * (1.0 - around.closing(0.5));
        let lowest = -self.lag - (settings.max_hip_drop * around.view.length_scale()).max(0.0);
        let heights = [0, 1].map(|end| {
            let need = |foot: &Foot| {
                let hip = foot.pose.hip + on_floors.moved(foot.pose.hip);
                let lifted = foot.on_tiptoe(foot.most_heel_lift(settings.max_heel_lift)).0;
                shortfall(hip, lifted, foot.reach(EASY_REACH), up)
            };
            let drop = &mut self.drops[end];
            let need = group(end == 1).map(need).fold(0.0, f32::max);
            let share = around.closing(if need > *drop { 2.0 } else { 1.0 });
            *drop = if around.is_placing { need } else { *drop + (need - *drop) * share };
            (floors[end] - *drop).max(lowest)
        });
        Ride::new(ends, heights, up)
    }
}

/// How much nearer a hip and an ankle must come along `up` for a leg to span them.
fn shortfall(hip: Point, ankle: Point, reach: f32, up: Point) -> f32 {
    let height = up.dot(hip - ankle);
    // Near level, any height is too much, and the answer would run away.
    let out = ((hip - ankle).square() - height * height).min(0.7 * reach * reach);
    height - (reach * reach - out).sqrt()
}

impl Foot {
    fn reach(&self, share: f32) -> f32 {
        (self.pose.length * share).max((self.pose.ankle.position - self.pose.hip).length())
    }

    /// In radians. Only a foot that the clip trails rises on its toes: one under the body keeps its sole down.
    fn most_heel_lift(&self, degrees: f32) -> f32 {
        let behind = (self.pose.hip - self.pose.ankle.position).dot(self.pose.front);
        let has_toes = self.pose.along[2] > 0.0;
        if has_toes {
            degrees.clamp(0.0, 90.0) * DEGREE * smoothstep(behind / (TRAILING * self.pose.length))
        } else {
            0.0
        }
    }

    /// The ankle's place and the foot's extra turn, with the heel raised by that angle: about the
    /// toe's joint, or else the tip of the foot.
    fn on_tiptoe(&self, radians: f32) -> (Point, Turn) {
        let pivot = self.carry(self.pose.toe.map_or(self.pose.points[2], |toe| toe.position));
        let (ankle, turn) = (
            self.carry(self.pose.ankle.position),
            Turn::about(self.turn * self.pose.side, radians),
        );
        (ankle + (turn * (ankle - pivot) - (ankle - pivot)), turn)
    }

    pub fn bend(
        &mut self,
        leg: &LegLayout,
        max_heel_lift: f32,
        up: Point,
        view: &mut View,
    ) -> Result<(), BadInput> {
        let space = view.space_of(leg.limb.top());
        let hip = space.point(view.local(leg.limb.top()).translation);
        // The least lift of the heel that brings the ankle within easy reach, as near as one line gives it.
        let most = self.most_heel_lift(max_heel_lift);
        let [flat, lifted] = [0.0, most].map(|radians| (self.on_tiptoe(radians).0 - hip).length());
        let share = (flat - self.reach(EASY_REACH)) / (flat - lifted).max(0.02 * self.pose.length);
        let (ankle, tiptoe) = self.on_tiptoe(most * share.clamp(0.0, 1.0));
        // What the hips have not given yet comes off the height, which slides nothing.
        let ankle = ankle + up * shortfall(hip, ankle, self.reach(FULL_REACH), up).max(0.0);

        let axes = Axes::from_rotation(tiptoe * self.turn) * self.pose.axes;
        leg.limb.reach(&mut self.limb, &space, (ankle, Point::default(), Some(axes)), view)?;
        if let Some(toe) = leg.toe.filter(|_| share > 0.0) {
            view.turn(toe, tiptoe.inverse());
        }
        Ok(())
    }
}
