//! A foot in the air: where and when it will land, and what it must clear on the way.
//!
//! A clip does not tell its future, so each step is expected to be like the one before.

use super::footing::{Spot, Surroundings};
use super::sole::FootPose;
use crate::constraints::anchor::Anchor;
use crate::math::{Point, smoothstep};

/// Seconds, for a leg of a metre: of a swing and of the lead at its end, until one has been seen;
/// and of a shuffle. They go by the root of the leg's length.
const USUAL_SWING: f32 = 0.45;
const USUAL_LEAD: f32 = 0.2;
const SHUFFLE: f32 = 0.25;
/// Of a shuffle's arc, in legs.
const SHUFFLE_HEIGHT: f32 = 0.05;
/// The places between a foot and its landing where the ground is looked at.
const LOOKS: usize = 10;

/// What the last step was like.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Habit {
    swing_time: f32,
    /// It landed this many seconds of travel ahead of `place`, which is in the root's space.
    lead: f32,
    place: Point,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Swing {
    time: f32,
    duration: f32,
    /// The clip has the foot planted, but its lock has let go.
    pub is_shuffle: bool,
    /// It began with the lift, and so tells how long one takes.
    is_whole: bool,
    /// How far above the straight way it must pass, once that has been looked at.
    clearance: Option<f32>,
    pub landing: Anchor,
}

impl Habit {
    pub fn usual(home: Point, length: f32) -> Self {
        Self {
            swing_time: USUAL_SWING * length.sqrt(),
            lead: USUAL_LEAD * length.sqrt(),
            place: home,
        }
    }

    /// The foot has landed with its ankle over `base`.
    pub fn learn(&mut self, swing: &Swing, base: Point, home: Point, around: &Surroundings) {
        // A scuff is no step, and a foot that was held up for long says little of the next one.
        if swing.is_shuffle || !(0.1..2.0).contains(&swing.time) {
            return;
        }
        let (root, velocity) = (&around.root, around.velocity);
        self.lead =
            ((base - root.point(home)).dot(velocity) / (velocity.square() + 0.01)).clamp(0.0, 1.0);
        self.place = root.axes.to_inner(base - velocity * self.lead - root.position);
        if swing.is_whole {
            self.swing_time = swing.time;
        }
    }
}

impl Swing {
    pub fn step(habit: &Habit, from: Anchor, is_whole: bool) -> Self {
        Self {
            time: 0.0,
            duration: habit.swing_time,
            is_shuffle: false,
            is_whole,
            clearance: None,
            landing: from,
        }
    }

    pub fn shuffle(from: Anchor, length: f32) -> Self {
        let clearance = Some(SHUFFLE_HEIGHT * length);
        Self {
            time: 0.0,
            duration: SHUFFLE * length.sqrt(),
            is_shuffle: true,
            is_whole: false,
            clearance,
            landing: from,
        }
    }

    /// From 0, past 1 once it is overdue.
    pub fn progress(&self) -> f32 {
        self.time / self.duration
    }

    /// Moves on by a frame. `base` is where the animated foot would lie flat, and `floor` is the
    /// ground that the foot has come to. Returns where the former will be when it lands.
    pub fn plan(
        &mut self,
        habit: &Habit,
        (base, floor): (Point, Point),
        pose: &FootPose,
        around: &Surroundings,
    ) -> Point {
        self.time += around.view.dt;
        self.landing.ride(around.view);
        let left = (self.duration - self.time).max(0.0);
        let expected = around.root.point(habit.place) + around.velocity * (left + habit.lead);
        // Toward the end the foot itself is the better guide.
        let expected = expected.lerp(
            base,
            if self.is_shuffle { 1.0 } else { smoothstep((self.progress() - 0.8) * 5.0) },
        );

        let mut near = around.spot_of(&self.landing).point;
        if self.clearance.is_none() && around.view.dt > 0.0 {
            (near, self.clearance) = look_along(floor, expected, pose, around);
        }
        let on_clip_floor = Spot { point: expected, normal: around.clip_up, body: None };
        let spot =
            around.stand(near + around.level(expected - near), pose).unwrap_or(on_clip_floor);
        self.landing = around.anchor(spot.point, spot.normal, spot.body);
        expected
    }

    /// How far above the straight way it should be now.
    pub fn arc(&self) -> f32 {
        let (progress, edge) = (self.progress(), if self.is_shuffle { 0.5 } else { 0.4 });
        self.clearance.unwrap_or(0.0)
            * smoothstep(progress / edge)
            * smoothstep((1.0 - progress) / edge)
    }
}

/// Follows the ground from one place toward another. Returns where that ends, and the clearance.
fn look_along(
    from: Point,
    to: Point,
    pose: &FootPose,
    around: &Surroundings,
) -> (Point, Option<f32>) {
    let stride = around.level(to - from) * (LOOKS as f32).recip();
    let mut ground = [from; LOOKS + 1];
    for look in 1..=LOOKS {
        let next = ground[look - 1] + stride;
        ground[look] = around.under(next, pose.length).map_or(next, |spot| spot.point);
    }
    let end = ground[LOOKS];
    let over_the_way = (0..=LOOKS)
        .map(|look| around.up.dot(ground[look] - from.lerp(end, look as f32 / LOOKS as f32)));
    let (least, most) = over_the_way
        .fold((0.0f32, 0.0f32), |(least, most), over| (least.min(over), most.max(over)));
    // On stairs a sole stays level, so its ends reach into the slope, and the looks miss each nosing by a little.
    let slope =
        around.up.dot(end - from).abs() / (stride.length() * LOOKS as f32).max(pose.length * 0.2);
    let ends = (slope * (pose.along[2] - pose.along[0]) * 0.5).min(most - least);
    (end, Some(most + (most - least) * 0.2 + ends))
}
