//! The hips ride on the feet's floors, and sink ahead of time for a leg that would not reach.

use super::foot::Foot;
use super::footing::Surroundings;
use crate::constraints::foot_ik::Layout;
use crate::math::{Quat, Vec3};
use crate::reflect::record;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Hips {
    /// How far the hips and the shoulders are below the mean floor of their feet: eased once, and
    /// again, so that their speed never jumps.
    drops: [[f32; 2]; 2],
    /// How far below the root its eased height is, which `max_hip_drop` counts from.
    lag: f32,
}

record!(Hips { drops, lag });

/// A rigid motion of the body: a rise, and a pitch about the hind legs' tops.
pub(super) struct Ride {
    pivot: Vec3,
    pub turn: Quat,
    rise: Vec3,
}

impl Ride {
    /// `ends` are the middles of the hind and of the front legs' tops, which rise by `heights`.
    fn new([hind, front]: [Vec3; 2], heights: [f32; 2], up: Vec3) -> Self {
        let span = front - hind;
        let pitched = (span + up * (heights[1] - heights[0])).normalize_or(up);
        let turn = if span.is_zero() {
            Quat::IDENTITY
        } else {
            Quat::from_rotation_arc(span.normalize(), pitched, up)
        };
        Self { pivot: hind, turn, rise: up * heights[0] }
    }

    /// How far it takes a point.
    pub fn moved(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pivot;
        (self.turn * arm - arm) + self.rise
    }
}

impl Hips {
    pub fn follow(&mut self, layout: &Layout, feet: &mut [Foot], around: &Surroundings) -> Ride {
        // The hind legs, and the front ones. Without shoulders, all count as both.
        let has_front = layout.legs.iter().any(|leg| leg.is_front);
        let is_at =
            |leg: usize, end: usize| !has_front || usize::from(layout.legs[leg].is_front) == end;
        let [(hind, hind_floor), (front, front_floor)] = [0, 1].map(|end| {
            let group = || feet.iter().enumerate().filter(|&(leg, _)| is_at(leg, end));
            let (hips, floors) = group().fold((Vec3::default(), 0.0), |sum, (_, foot)| {
                (sum.0 + foot.pose.hip, sum.1 + foot.height)
            });
            let share = (group().count() as f32).recip();
            (hips * share, floors * share)
        });
        let (up, settings) = (around.up, around.settings);
        let (ends, floors) = ([hind, front], [hind_floor, front_floor]);

        // As long as the easing below delays it.
        let foresight =
            if settings.smoothing > 0.0 { settings.smoothing.recip().min(0.1) } else { 0.0 };
        let on_floors = Ride::new(ends, floors, up);
        let mut bounds = [(0.0f32, f32::MAX); 2];
        for (leg, foot) in feet.iter_mut().enumerate() {
            let hip = foot.pose.hip + on_floors.moved(foot.pose.hip);
            let (need, room) = (foot.need(hip, foresight, around), foot.room(hip, up));
            for end in (0..2).filter(|&end| is_at(leg, end)) {
                bounds[end] = (bounds[end].0.max(need), bounds[end].1.min(room));
            }
        }
        // One who stands may squat, since nothing then moves fast.
        let is_walking = around.velocity.length() > 0.3 * feet[0].pose.length;
        let needs = bounds.map(|(need, room)| if is_walking { need.min(room) } else { need });

        self.lag = (self.lag + up.dot(around.moved)) * (1.0 - around.closing(0.5));
        let lowest = -self.lag - (settings.max_hip_drop * around.view.length_scale()).max(0.0);
        let heights = [0, 1].map(|end| {
            let [eased, drop] = &mut self.drops[end];
            *eased +=
                (needs[end] - *eased) * around.closing(if needs[end] > *eased { 2.0 } else { 1.0 });
            *drop += (*eased - *drop) * around.closing(2.0);
            (floors[end] - *drop).max(lowest)
        });
        let ride = Ride::new(ends, heights, up);
        for foot in feet {
            foot.yield_to(foot.pose.hip + ride.moved(foot.pose.hip), around);
        }
        ride
    }
}
