//! Hip adjustment: the hips follow the mean height of the feet's floors, and drop ahead of time for
//! a leg that would not reach.

use super::context::{FootContext, WALKING_SPEED};
use super::foot::Foot;
use crate::constraints::foot_ik::Layout;
use crate::math::{Quat, Vec3};
use crate::reflect::record;

/// The furthest ahead that a leg's shortfall is predicted, in seconds.
const MAX_LOOKAHEAD: f32 = 0.1;
/// The hips drop at this multiple of the `smoothing` rate.
const DROP_RATE_SCALE: f32 = 2.0;
/// The root's height is smoothed at this multiple of the `smoothing` rate.
const LAG_RATE_SCALE: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Hips {
    /// How far the hips and the shoulders are below the mean floor of their feet, in metres. Each
    /// is smoothed twice, so that its speed is continuous, and both stages are stored.
    drops: [[f32; 2]; 2],
    /// How far the root's smoothed height is below the root, in metres. `max_hip_drop` is measured
    /// from that height.
    lag: f32,
}

record!(Hips { drops, lag });

/// A rigid motion of the body: a vertical offset, and a pitch about the hind legs' hip joints.
pub(super) struct BodyMotion {
    pivot: Vec3,
    pub rotation: Quat,
    rise: Vec3,
}

impl BodyMotion {
    /// Takes the mean hip positions of the hind and front legs, and how far each rises.
    fn new([hind, front]: [Vec3; 2], [hind_rise, front_rise]: [f32; 2], up: Vec3) -> Self {
        let span = front - hind;
        let pitched = (span + up * (front_rise - hind_rise)).normalize_or(up);
        let rotation = if span.is_zero() {
            Quat::IDENTITY
        } else {
            Quat::from_rotation_arc(span.normalize(), pitched, up)
        };
        Self { pivot: hind, rotation, rise: up * hind_rise }
    }

    /// How far the motion moves `point`.
    pub fn displacement(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pivot;
        (self.rotation * arm - arm) + self.rise
    }
}

impl Hips {
    /// Returns the body's motion for this frame, and adapts each leg to it.
    pub fn update(
        &mut self,
        layout: &Layout,
        feet: &mut [Foot],
        context: &FootContext,
    ) -> BodyMotion {
        // Group 0 is the hind legs and group 1 the front legs. Without shoulders, every leg is in
        // both.
        let has_front = layout.legs.iter().any(|leg| leg.is_front);
        let is_in_group = |leg: usize, group: usize| {
            !has_front || usize::from(layout.legs[leg].is_front) == group
        };
        let [(hind, hind_floor), (front, front_floor)] = [0, 1].map(|group| {
            let members = || feet.iter().enumerate().filter(|&(leg, _)| is_in_group(leg, group));
            let (hips, floors) = members()
                .fold((Vec3::default(), 0.0), |(hips, floors), (_, foot)| {
                    (hips + foot.pose.hip, floors + foot.height)
                });
            let weight = (members().count() as f32).recip();
            (hips * weight, floors * weight)
        });
        let up = context.up;
        let settings = context.settings;
        let centres = [hind, front];
        let floors = [hind_floor, front_floor];

        // Look ahead by the delay that the smoothing below adds.
        let lookahead = if settings.smoothing > 0.0 {
            settings.smoothing.recip().min(MAX_LOOKAHEAD)
        } else {
            0.0
        };
        let on_floors = BodyMotion::new(centres, floors, up);
        let mut required_drops = [0.0f32; 2];
        let mut allowed_drops = [f32::MAX; 2];
        for (leg, foot) in feet.iter_mut().enumerate() {
            let hip = foot.pose.hip + on_floors.displacement(foot.pose.hip);
            let required = foot.required_hip_drop(hip, lookahead, context);
            let allowed = foot.allowed_hip_drop(hip, up);
            for group in (0..2).filter(|&group| is_in_group(leg, group)) {
                required_drops[group] = required_drops[group].max(required);
                allowed_drops[group] = allowed_drops[group].min(allowed);
            }
        }
        // A standing character may squat deeply, since nothing moves fast then.
        let is_walking = context.velocity.length() > WALKING_SPEED * feet[0].pose.leg_length;
        let target_drops = [0, 1].map(|group| {
            let required = required_drops[group];
            if is_walking { required.min(allowed_drops[group]) } else { required }
        });

        self.lag = (self.lag + up.dot(context.root_delta))
            * (1.0 - context.scaled_smoothing_factor(LAG_RATE_SCALE));
        let lowest = -self.lag - (settings.max_hip_drop * context.view.length_scale()).max(0.0);
        let heights = [0, 1].map(|group| {
            let [eased, drop] = &mut self.drops[group];
            let rate_scale = if target_drops[group] > *eased { DROP_RATE_SCALE } else { 1.0 };
            *eased += (target_drops[group] - *eased) * context.scaled_smoothing_factor(rate_scale);
            *drop += (*eased - *drop) * context.scaled_smoothing_factor(DROP_RATE_SCALE);
            (floors[group] - *drop).max(lowest)
        });
        let motion = BodyMotion::new(centres, heights, up);
        for foot in feet {
            foot.adapt_leg(foot.pose.hip + motion.displacement(foot.pose.hip), context);
        }
        motion
    }
}
