//! The hips' offset: as near to the clip's height as the legs allow, on a damped spring.

use super::context::Context;
use super::foot::Foot;
use super::tune;
use crate::constraint::ScalarView;
use crate::constraints::common::Damped;
use crate::constraints::foot_ik::MAX_HIP_DROP;
use crate::constraints::foot_ik::layout::{Layout, LegLayout};
use crate::math::{Quat, Vec3};
use crate::reflect::record;

/// The spring's rate at the default `smoothing`, in radians a second: this, plus this much for each
/// leg length a second of speed, since a runner meets the stairs sooner.
const RATE: f32 = 14.0;
const RATE_PER_SPEED: f32 = 2.2;
/// The shares of `max_hip_drop` that a body uses while it walks, and until it has come to rest.
const WALKING_DROP: f32 = 0.58;
const STOPPING_DROP: f32 = 0.68;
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
    count: f32,
    /// The rises at which a leg would be too folded, and would not reach.
    lowest: f32,
    highest: f32,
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
        if motion.is_airborne { 0.0 } else { context.up.dot(motion.step) - motion.gradient.dot(motion.step.lerp(motion.velocity * context.view.dt, tune("ff", 0.5))) }
    }

    pub fn update(&mut self, layout: &Layout, feet: &[Foot], context: &Context) -> BodyMotion {
        let (up, motion) = (context.up, &context.motion);
        if layout.hips.is_none() {
            return BodyMotion { pivot: Vec3::ZERO, pitch: None, translation: Vec3::ZERO };
        }
        let empty = Girdle { hip_sum: Vec3::ZERO, count: 0.0, lowest: f32::MIN, highest: f32::MAX };
        let mut girdles = [empty; 2];
        for (foot, leg) in feet.iter().zip(&layout.legs) {
            let (girdle, [lowest, highest]) =
                (&mut girdles[usize::from(leg.is_front)], foot.hip_range(context));
            girdle.hip_sum = girdle.hip_sum + foot.pose.hip;
            girdle.count += 1.0;
            (girdle.lowest, girdle.highest) =
                (girdle.lowest.max(lowest), girdle.highest.min(highest));
        }
        let has_front = girdles[1].count > 0.0;
        let girdles = if has_front { girdles } else { [girdles[0]; 2] };

        // The middle of the body stays at the clip's height or under it. Where one leg would fold
        // too far, the other gives up its foot instead.
        let crouch = tune("crouch", 0.2) * feet[0].pose.leg_length * motion.gradient.length() * motion.walking;
        let above_clip = (0.5 * (girdles[0].highest + girdles[1].highest) + crouch).max(0.0);
        let max_drop = context.metres(context.settings.max_hip_drop, MAX_HIP_DROP).max(0.0);
        // Until it rests, a foot far below is given up: it may be about to step, or to find a better tread.
        let share = if motion.is_resting { 1.0 } else { STOPPING_DROP + (WALKING_DROP - STOPPING_DROP) * motion.walking };
        let budget = max_drop * share;
        let speed = motion.velocity.length() / feet[0].pose.leg_length;
        let damping = context.damping(tune("hips", RATE) + tune("hipsv", RATE_PER_SPEED) * speed);
        for (rise, girdle) in self.rises.iter_mut().zip(&girdles) {
            let may_rise = if has_front { f32::MAX } else { motion.walking * max_drop };
            let target = (girdle.highest - above_clip).max(girdle.lowest.min(may_rise));
            let target = if motion.is_airborne { 0.0 } else { target.max(-budget) };
            rise.value -= Self::hop(context);
            rise.follow(target, damping);
            rise.value = rise.value.max(-max_drop);
        }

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

    pub fn apply(&self, hips: usize, view: &mut ScalarView) {
        let (space, mut local) = (view.parent_transform(hips), view.local(hips));
        let mut shift = self.translation;
        if let Some(pitch) = self.pitch {
            let position = space.transform_point(local.translation);
            shift = self.transform_point(position) - position;
            local.rotation = space.axes.inverse_transform_rotation(pitch) * local.rotation;
        }
        local.translation = local.translation + space.axes.inverse_transform_vector(shift);
        view.set_local(hips, local);
    }
}
