//! The hips' offset: as near to the clip's height as the legs allow, on a damped spring.

use super::context::Context;
use super::foot::Foot;
use crate::constraints::common::Damped;
use crate::constraints::foot_ik::MAX_HIP_DROP;
use crate::constraints::foot_ik::layout::{Layout, LegLayout};
use crate::math::{Affine, Local, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// The spring's rate at the default `smoothing`, in radians a second: this, plus this much for each
/// leg length a second of speed, since a runner meets the stairs sooner.
const RATE: f32 = 14.0;
const RATE_PER_SPEED: f32 = 2.2;
/// The shares of `max_hip_drop` that a body uses while it walks, and until it has come to rest.
const WALKING_DROP: f32 = 0.58;
const STOPPING_DROP: f32 = 0.68;
/// A body walks this many leg lengths lower on a slope of 45°, so that its trailing leg reaches.
const CROUCH: f32 = 0.2;
/// The rate rises by `URGENT_RATE` as a leg gets this many leg lengths too folded, or too short.
const FOLD_LAG: f32 = 0.25;
const REACH_LAG: f32 = 0.2;
const URGENT_RATE: f32 = 18.0;
/// The sine of the most that a four-legged body pitches: 40°.
const MAX_PITCH: f32 = 0.64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Hips {
    /// How far the body is raised over its hind legs and over its front legs, in metres.
    pub rises: [Damped<f32>; 2],
}

record!(Hips { rises });

/// A rigid motion of the body: a pitch about the hind legs' hip joints, and a translation.
pub(super) struct BodyMotion {
    pivot: Vec3,
    pub pitch: Option<Quat>,
    translation: Vec3,
}

/// The legs at one end of the body.
#[derive(Clone, Copy)]
struct Girdle {
    hip_sum: Vec3,
    /// The sum of the heights of the ground under each hip, above the root.
    ground_sum: f32,
    count: f32,
    /// The rises at which a leg would be too folded, and would not reach.
    lowest: f32,
    highest: f32,
}

impl Girdle {
    /// The hind legs, and the front legs.
    fn gather(layout: &Layout, feet: &[Foot], context: &Context) -> [Self; 2] {
        let empty = Self {
            hip_sum: Vec3::ZERO,
            ground_sum: 0.0,
            count: 0.0,
            lowest: f32::MIN,
            highest: f32::MAX,
        };
        let (mut girdles, slope) = ([empty; 2], context.motion.gradient * context.motion.walking);
        for (foot, leg) in feet.iter().zip(&layout.legs) {
            let (girdle, [lowest, highest]) =
                (&mut girdles[usize::from(leg.is_front)], foot.hip_range(context));
            girdle.hip_sum = girdle.hip_sum + foot.pose.hip;
            girdle.ground_sum += foot.ground_height + slope.dot(foot.pose.hip - foot.pose.ankle);
            girdle.count += 1.0;
            (girdle.lowest, girdle.highest) =
                (girdle.lowest.max(lowest), girdle.highest.min(highest));
        }
        girdles
    }
}

impl Hips {
    /// About how far the hip of this leg will be raised, from the last frame.
    pub fn last_rise(&self, leg: &LegLayout, context: &Context) -> f32 {
        let rise = self.rises[usize::from(leg.is_front)].value - Self::hop(context);
        if context.motion.is_reset { 0.0 } else { rise }
    }

    /// How much more the root has risen than its recent slope explains. The body stays behind by that.
    fn hop(context: &Context) -> f32 {
        let motion = &context.motion;
        // Half of it is smoothed, so that a sudden stop on stairs does not stop the hips dead.
        let travel = motion.step.lerp(motion.velocity * context.view.dt, 0.5);
        if motion.is_airborne { 0.0 } else { motion.step.y - motion.gradient.dot(travel) }
    }

    pub fn update(&mut self, layout: &Layout, feet: &[Foot], context: &Context) -> BodyMotion {
        let (up, motion) = (Vec3::UP, &context.motion);
        if layout.hips.is_none() {
            return BodyMotion { pivot: Vec3::ZERO, pitch: None, translation: Vec3::ZERO };
        }
        let girdles = Girdle::gather(layout, feet, context);
        let (has_front, leg) = (girdles[1].count > 0.0, feet[0].pose.leg_length);
        let girdles = if has_front { girdles } else { [girdles[0]; 2] };
        let mean = |[hind, front]: [f32; 2]| 0.5 * (hind + front);

        // Each end of an animal keeps to its own ground, even while its feet are off it.
        let level =
            |girdle: &Girdle| if has_front { girdle.ground_sum / girdle.count } else { f32::MAX };
        let highest = girdles.each_ref().map(|girdle| girdle.highest.min(level(girdle)));
        // The middle of the body stays at the clip's height or under it, and lower on a slope.
        let crouch = CROUCH * leg * motion.gradient.length() * motion.walking;
        let max_drop = context.metres(context.settings.max_hip_drop, MAX_HIP_DROP).max(0.0);
        // Until it rests, a foot far below is given up: it may be about to step, or to find a better tread.
        let moving_share = STOPPING_DROP + (WALKING_DROP - STOPPING_DROP) * motion.walking;
        let budget = max_drop * if motion.is_resting { 1.0 } else { moving_share };
        let excess = mean(highest) - mean(highest).min(-crouch).max(-budget);
        let may_rise = if has_front { f32::MAX } else { motion.walking * max_drop };

        let rate = RATE + RATE_PER_SPEED * motion.velocity.length() / leg;
        let hop = Self::hop(context);
        for ((rise, girdle), highest) in self.rises.iter_mut().zip(&girdles).zip(highest) {
            // Where one leg would fold too far, the other gives up its foot instead.
            let lowest = girdle.lowest.min(may_rise);
            rise.value -= hop;
            let target = if motion.is_airborne { 0.0 } else { (highest - excess).max(lowest) };
            let strain = ((lowest - rise.value) / FOLD_LAG).max((rise.value - highest) / REACH_LAG);
            let urgency = if motion.is_airborne { 0.0 } else { smoothstep(strain / leg) };
            rise.follow(target, context.damping(rate + urgency * URGENT_RATE));
        }
        let too_low = (-max_drop - mean(self.rises.map(|rise| rise.value))).max(0.0);
        self.rises.iter_mut().for_each(|rise| rise.value += too_low);

        let [hind, front] = girdles.map(|girdle| girdle.hip_sum * girdle.count.recip());
        let [hind_rise, front_rise] = self.rises.map(|rise| rise.value);
        if !has_front || hind_rise == front_rise {
            return BodyMotion { pivot: hind, pitch: None, translation: up * hind_rise };
        }
        let span = front - hind;
        let limit = MAX_PITCH * span.length();
        let lean = (front_rise - hind_rise).min(limit).max(-limit);
        BodyMotion {
            pivot: hind + span * 0.5,
            pitch: Some(Quat::swing(span, span + up * lean)),
            translation: up * (0.5 * (hind_rise + front_rise)),
        }
    }
}

impl BodyMotion {
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pivot;
        self.pitch.map_or(point, |pitch| self.pivot + pitch * arm) + self.translation
    }

    /// The local transform of the hips after the motion. `space` is their parent's transform.
    pub fn moved(&self, mut hips: Local<f32>, space: &Affine) -> Local<f32> {
        let mut shift = self.translation;
        if let Some(pitch) = self.pitch {
            let position = space.transform_point(hips.translation);
            shift = self.transform_point(position) - position;
            hips.rotation = space.axes.inverse_transform_rotation(pitch) * hips.rotation;
        }
        Local { translation: hips.translation + space.axes.inverse_transform_vector(shift), ..hips }
    }
}
