//! What a leg allows of its foot and its hip: how far it stretches and folds, and how fast.

use super::context::Context;
use super::foot::{Foot, ROUNDING};
use super::sole::FootPose;
use crate::math::Vec3;

// Lengths are in leg lengths. None of these limits holds against the clip's own pose.

/// The hips and the heel keep a leg within `RELAXED_REACH`. Past `MAX_REACH` a knee would snap.
pub(super) const RELAXED_REACH: f32 = 0.97;
pub(super) const MAX_REACH: f32 = 0.99;
/// The shortest that a leg is folded to: a knee at 140° while it stands, and 110° while it walks.
const MIN_REACH: [f32; 2] = [0.34, 0.57];
/// Rather than fold a knee past 150°, a foot goes into the ground.
const MAX_FOLD_REACH: f32 = 0.26;
/// The least that an ankle stays under its hip.
const MIN_DEPTH: f32 = 0.3;
/// The fastest that a knee turns beyond the clip's own speed, in radians a second.
const KNEE_SPEED: f32 = 15.0;
/// The most that the hips drop so that a leg reaches a locked foot.
const LOCK_DROP: f32 = 0.04;
/// The hips may leave a swinging foot by this much more, once it moves at `SWING_SPEED` a second.
const SWING_SLACK: f32 = 0.4;
const SWING_SPEED: f32 = 2.0;
/// The hips may be this much too high for a foot that is about to land, since its knee straightens.
const LANDING_SLACK: f32 = 0.03;
/// No clip lands a foot further ahead of its hip than this.
const MAX_LEAD: f32 = 0.42;
/// The hips lag, so they sink this many seconds early for a foot that a climb leaves behind.
const CLIMB_LEAD: f32 = 0.04;

/// How far the ankle must rise for the `span` from its hip to be `reach` long.
fn shortfall(span: Vec3, reach: f32) -> f32 {
    // Near full reach sideways, the result would change without bound.
    -span.y - (reach * reach - span.horizontal().length_squared().min(0.85 * reach * reach)).sqrt()
}

impl FootPose {
    /// How far the animated ankle may rise before its leg is too folded for a walk.
    pub fn room_to_fold(&self) -> f32 {
        shortfall(self.ankle - self.hip, MIN_REACH[1] * self.leg_length)
    }
}

impl Foot {
    /// From the hip to the ankle, with the last frame's rise of the hip and lift of the heel.
    pub fn lifted_span(&self) -> Vec3 {
        self.ankle_with(self.leg.heel_lift.value) - self.pose.hip - Vec3::UP * self.leg.hip_rise
    }

    /// How far the ankle must rise for `span` to be within `reach` leg lengths.
    pub fn beyond_reach(&self, span: Vec3, reach: f32) -> f32 {
        shortfall(span, reach.max(self.leg.clip_reach) * self.pose.leg_length)
    }

    /// How far the ankle must sink for the leg to be no more folded than it may be.
    fn beyond_fold(&self, span: Vec3, context: &Context) -> f32 {
        let reach = MIN_REACH[0] + (MIN_REACH[1] - MIN_REACH[0]) * context.motion.walking;
        let (reach, leg) = (reach.min(self.leg.clip_reach), self.pose.leg_length);
        let excess = |span: Vec3| (-shortfall(span, reach * leg)).max(MIN_DEPTH * leg + span.y);
        excess(span) - excess(self.pose.ankle - self.pose.hip).max(0.0)
    }

    /// Cuts a rise out of the ground short, so that the knee folds no further than `MAX_FOLD_REACH`.
    pub fn rise_within_fold_limit(&self, rise: f32) -> f32 {
        if rise <= 0.0 {
            return 0.0;
        }
        let reach = MAX_FOLD_REACH.min(self.leg.clip_reach) * self.pose.leg_length;
        let span = self.lifted_span();
        if span.horizontal().length() < reach {
            rise.min(shortfall(span, reach)).max(0.0)
        } else {
            rise
        }
    }

    /// The least and the most that the ankle may rise in this frame, if its knee is not to snap. There
    /// is no limit where nothing is smoothed.
    pub fn rise_range(&self, span: Vec3, context: &Context) -> Option<[f32; 2]> {
        // A leg's reach is the cosine of half of its knee's bend.
        let [solved, was] = self.leg.last_reach.filter(|_| context.settings.smoothing > 0.0)?;
        let (now, step) = (self.leg.clip_reach.min(1.0), 0.5 * KNEE_SPEED * context.view.dt);
        let [sine, sine_was, sine_now] =
            [solved, was, now].map(|it| (1.0 - it * it).max(0.0).sqrt());
        let of_clip = sine_now * was - now * sine_was;
        Some([(of_clip.min(0.0) - step).max(-sine), of_clip.max(0.0) + step].map(|turn| {
            let reach = (solved - sine * turn).max(0.0) / (1.0 + turn * turn).sqrt();
            shortfall(span, reach * self.pose.leg_length)
        }))
    }

    /// Keeps the knee from snapping, and a lifted foot between the heights at which its leg would be
    /// straight and too folded.
    pub fn stay_within_reach(&mut self, context: &Context) {
        let rounding = ROUNDING * self.pose.leg_length;
        if context.motion.is_reset || self.is_down && self.hover.value <= rounding {
            return;
        }
        let span = self.lifted_span();
        let [least, most] = self.rise_range(span, context).unwrap_or([f32::MIN, f32::MAX]);
        let rise = if self.is_down {
            least.min(self.hover.value).max(0.0)
        } else {
            let least = least.max(self.beyond_reach(span, RELAXED_REACH)).max(0.0);
            least.min(most).min(-self.beyond_fold(span, context))
        };
        self.raise(if rise.abs() > rounding { rise } else { 0.0 });
    }

    /// The least and the most that this leg lets its hip rise, in metres.
    pub fn hip_range(&self, context: &Context) -> [f32; 2] {
        let (hip, leg, motion) = (self.pose.hip, self.pose.leg_length, &context.motion);
        let lowest =
            self.beyond_fold(self.ankle_with(0.0) - hip, context) - self.clearance.min(leg);

        // A body that stands keeps its legs as the clip has them. One that walks straightens them.
        let span = self.ankle_with(self.max_heel_lift(context) * motion.walking) - hip;
        let height = self.height + self.leg.raised;
        let slack = -self.beyond_reach(span, RELAXED_REACH) - height;
        let mut highest = height + slack.min(slack * motion.walking).max(-LOCK_DROP * leg);
        highest += match self.is_down {
            true => -CLIMB_LEAD * motion.gradient.dot(motion.velocity).max(0.0),
            false => {
                SWING_SLACK
                    * (self.contact.velocity.length() / SWING_SPEED).min(leg)
                    * motion.walking
            }
        };
        if let Some((offset, time)) = self.landing {
            // By the time that the foot lands, the body will have gone part of the way down to it.
            let landing = context.plane_of(&self.floor).point + offset;
            let (distance, rise) =
                ((landing - hip).dot(motion.way), landing.y - context.root.position.y);
            let lead = distance - motion.velocity.dot(motion.way) * time;
            if lead > 0.0 && rise < 0.0 {
                highest =
                    highest.min(rise * lead.min(MAX_LEAD * leg) / distance + LANDING_SLACK * leg);
            }
        }
        [lowest, highest]
    }
}
