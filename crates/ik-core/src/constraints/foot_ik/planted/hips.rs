//! The hips' offset: as near to the clip's height as the legs allow, on a damped spring.

use super::context::Context;
use super::foot::Foot;
use super::reach::UNLIMITED;
use crate::constraints::common::Damped;
use crate::constraints::foot_ik::MAX_HIP_DROP;
use crate::math::{Affine, Lane, Local, Quat, Vec3, each, lanewise, select, smoothstep, zeroed};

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

lanewise! {
    pub(super) struct Hips<F> {
        /// How far the body is raised over its hind legs and over its front legs, in metres.
        pub rises: [Damped<F>; 2],
    }
}

/// A rigid motion of the body: a pitch about the middle of its hip joints, and a rise.
pub(super) struct BodyMotion<F> {
    pivot: Vec3<F>,
    /// `None` for a body with no front legs.
    pub pitch: Option<Quat<F>>,
    rise: F,
}

/// The legs at one end of the body.
#[derive(Clone, Copy)]
pub(super) struct Girdle<F> {
    hip_sum: Vec3<F>,
    /// The sum of the heights of the ground under each hip, above the root.
    ground_sum: F,
    count: f32,
    /// The rises at which a leg would be too folded, and would not reach.
    lowest: F,
    highest: F,
}

impl<F: Lane> Girdle<F> {
    #[inline(always)]
    pub fn empty(lanes: F) -> Self {
        let (lowest, highest) = (lanes.splat(-UNLIMITED), lanes.splat(UNLIMITED));
        Self { hip_sum: zeroed(lanes), ground_sum: lanes.splat(0.0), count: 0.0, lowest, highest }
    }

    #[inline(always)]
    pub fn add(&mut self, foot: &Foot<F>, context: &Context<F>) {
        let ([lowest, highest], motion) = (foot.hip_range(context), &context.motion);
        let slope = motion.gradient * motion.walking;
        self.hip_sum = self.hip_sum + foot.pose.hip;
        self.ground_sum =
            self.ground_sum + foot.heights.ground + slope.dot(foot.pose.hip - foot.pose.ankle);
        self.count += 1.0;
        (self.lowest, self.highest) = (self.lowest.at_least(lowest), self.highest.at_most(highest));
    }
}

impl<F: Lane> Hips<F> {
    /// About how far the hip of a hind or a front leg will be raised, from the last frame.
    #[inline(always)]
    pub fn last_rise(&self, is_front: bool, context: &Context<F>) -> F {
        let rise = self.rises[usize::from(is_front)].value - Self::hop(context);
        rise.masked(!context.motion.is_reset.get())
    }

    /// How much more the root has risen than its recent slope explains. The body stays behind by that.
    #[inline(always)]
    fn hop(context: &Context<F>) -> F {
        let motion = &context.motion;
        // Half of it is smoothed, so that a sudden stop on stairs does not stop the hips dead.
        let travel =
            motion.step.lerp(motion.velocity * context.splat(context.dt), context.splat(0.5));
        (motion.step.y - motion.gradient.dot(travel)).masked(!motion.is_airborne.get())
    }

    /// `girdles` are the hind legs and the front legs, and `leg` is the length of one.
    #[inline(always)]
    pub fn update(
        &mut self,
        girdles: [Girdle<F>; 2],
        leg: F,
        context: &Context<F>,
    ) -> BodyMotion<F> {
        let (motion, has_front) = (&context.motion, girdles[1].count > 0.0);
        let girdles = if has_front { girdles } else { [girdles[0]; 2] };

        // Each end of an animal keeps to its own ground, even while its feet are off it.
        let highest = each!(girdles, |it| match has_front {
            true => it.highest.at_most(it.ground_sum * it.count.recip()),
            false => it.highest,
        });
        // The middle of the body stays at the clip's height or under it, and lower on a slope.
        let crouch = leg * CROUCH * motion.gradient.length() * motion.walking;
        let max_drop =
            context.metres(context.params.max_hip_drop, MAX_HIP_DROP).clamp_to(0.0, UNLIMITED);
        // Until it rests, a foot far below is given up: it may be about to step, or to find a better tread.
        let moving_share = motion.walking * (WALKING_DROP - STOPPING_DROP) + STOPPING_DROP;
        let budget = F::choose(motion.is_resting.get(), max_drop, max_drop * moving_share);
        let mean = (highest[0] + highest[1]) * 0.5;
        let excess = mean - mean.at_most(-crouch).at_least(-budget);
        let may_rise = if has_front { leg.splat(UNLIMITED) } else { motion.walking * max_drop };

        let rate = motion.velocity.length() * RATE_PER_SPEED / leg + RATE;
        let (hop, is_grounded) = (Self::hop(context), !motion.is_airborne.get());
        for end in 0..1 + usize::from(has_front) {
            // Where one leg would fold too far, the other gives up its foot instead.
            let (rise, lowest) = (&mut self.rises[end], girdles[end].lowest.at_most(may_rise));
            rise.value = rise.value - hop;
            let target = (highest[end] - excess).at_least(lowest).masked(is_grounded);
            let strain = ((lowest - rise.value) * FOLD_LAG.recip())
                .at_least((rise.value - highest[end]) * REACH_LAG.recip());
            let urgency = smoothstep(strain / leg).masked(is_grounded);
            rise.follow(target, context.damping(rate + urgency * URGENT_RATE));
        }
        self.rises[1] = self.rises[usize::from(has_front)];
        let [hind, front] = &mut self.rises;
        let too_low = (-max_drop - (hind.value + front.value) * 0.5).non_negative();
        (hind.value, front.value) = (hind.value + too_low, front.value + too_low);

        let (rise, lean) = ((hind.value + front.value) * 0.5, front.value - hind.value);
        let [hind, front] = each!(girdles, |it| it.hip_sum * leg.splat(it.count.recip()));
        let (span, mut pitch) = (front - hind, None);
        if has_front {
            let limit = span.length() * MAX_PITCH;
            let turn = Quat::swing(span, span.raised(lean.clamp_to(-limit, limit)));
            pitch = Some(select::<F, _>(lean.differs_from(0.0), turn, Quat::identity(leg)));
        }
        BodyMotion { pivot: hind + span * leg.splat(0.5), pitch, rise }
    }
}

impl<F: Lane> BodyMotion<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { pivot: zeroed(lanes), pitch: None, rise: lanes.splat(0.0) }
    }

    #[inline(always)]
    fn displacement(&self, point: Vec3<F>) -> Vec3<F> {
        match self.pitch {
            Some(pitch) => pitch.displacement(point - self.pivot).raised(self.rise),
            None => Vec3::up(self.rise),
        }
    }

    #[inline(always)]
    pub fn transform_point(&self, point: Vec3<F>) -> Vec3<F> {
        point + self.displacement(point)
    }

    /// The local transform of the hips after the motion. `space` is their parent's transform.
    #[inline(always)]
    pub fn moved(&self, mut hips: Local<F>, space: &Affine<F>) -> Local<F> {
        let shift = self.displacement(space.transform_point(hips.translation));
        if let Some(pitch) = self.pitch {
            hips.rotation = space.axes.inverse_transform_rotation(pitch) * hips.rotation;
        }
        Local { translation: hips.translation + space.axes.inverse_transform_vector(shift), ..hips }
    }
}
