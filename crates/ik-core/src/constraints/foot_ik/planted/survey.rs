//! The rays of a foot that is not locked: under its sole, and where it will land.

use super::contact::MAX_LOOK_AHEAD_TIME;
use super::context::Context;
use super::foot::Foot;
use super::foothold::{Approach, EDGE_MARGIN, Foothold, Footprint};
use super::plane::{Plane, Sample};
use crate::math::{Lane, Vec3, each, select, zeroed};

// Lengths are in leg lengths.

/// The room that a foot wants behind its heel, when it comes down from `DESCENT` above its tread.
const HEEL_ROOM: f32 = 0.075;
const DESCENT: f32 = 0.15;

/// What a foot finds under it and ahead of it.
pub(super) struct Survey<F> {
    /// Its footprint's base when it lands, in about `time` seconds.
    pub there: Vec3<F>,
    pub time: F,
    pub foothold: Foothold<F>,
    /// The plane under the sole, if there is no edge between it and the foothold.
    pub even: Sample<F>,
    /// The heights of the highest ground under the sole, and of the highest of all.
    pub under: F,
    pub highest: F,
}

impl<F: Lane> Foot<F> {
    /// Looks under the sole, and where it would land with a shift of `home`, in the lanes of `mask`.
    #[inline(always)]
    pub fn survey(
        &self,
        home: Vec3<F>,
        last_floor: &Plane<F>,
        mask: F::Mask,
        context: &Context<F>,
    ) -> Survey<F> {
        let (size, here) = (self.pose.size(), self.footprint());
        let time = self.contact.look_ahead(size.leg);
        let there = here.base + (home - self.shift.value) + self.contact.velocity * time;
        let (ahead, approach) =
            (Footprint { base: there, ..here }, self.approach(time, last_floor, context));
        let [heel, _, tip] = each!(self.turned.points, |point| point + self.shift.value);
        let [back, front] = ahead.ends(&approach, size);
        let [heel, tip, back, front] =
            self.sample([heel, tip, back, front], last_floor, mask, context);

        let mut foothold = ahead.foothold_on([back, front], approach, size, context);
        let narrows = context.motion.is_resting.get() & !context.is_simple;
        foothold = ahead.narrowed(foothold, size, narrows, context);
        let is_even = heel.found()
            & tip.found()
            & back.found()
            & front.found()
            & foothold.nudge.is_zero()
            & heel.plane.is_parallel_to(&tip.plane)
            & !heel.plane.has_edge_to(&tip.plane, size.leg)
            & !tip.plane.has_edge_to(&back.plane, size.leg)
            & !back.plane.has_edge_to(&front.plane, size.leg);
        let even = Sample::new(heel.plane.through(&tip.plane, size.leg), is_even);
        let under = heel.height().at_least(tip.height());
        let highest = under.at_least(back.height()).at_least(front.height());
        Survey { there, time, foothold, even, under, highest }
    }

    #[inline(always)]
    fn approach(&self, time: F, last_floor: &Plane<F>, context: &Context<F>) -> Approach<F> {
        let (leg, motion) = (self.pose.leg_length, &context.motion);
        // Going down, a heel that lands hard by the riser would have to drop from the tread above.
        let descent = (motion.gradient.dot(self.turned.front) * -2.0)
            .at_least(self.hover.value / (leg * DESCENT));
        let walking = Approach {
            height: last_floor.point.y + self.landing.offset.y,
            lateness: time * -MAX_LOOK_AHEAD_TIME.recip() + 1.0,
            heel_room: descent.clamp_to(0.0, 1.0).masked(!self.is_down.get()) * HEEL_ROOM
                + EDGE_MARGIN,
            has_landed: self.is_down,
        };
        select::<F, _>(motion.walking.over(0.5), walking, Approach::standing(context))
    }

    /// The ground under the heel and the tip, now and at the landing, with as few rays as will do.
    ///
    /// A simple foot casts one, under its middle. One that swings toe first, well clear of even ground,
    /// casts those of its tip, which has passed over the ground that its heel comes to.
    #[inline(always)]
    fn sample(
        &self,
        points: [Vec3<F>; 4],
        last_floor: &Plane<F>,
        mask: F::Mask,
        context: &Context<F>,
    ) -> [Sample<F>; 4] {
        let ([heel, tip, back, front], leg) = (points, self.pose.leg_length);
        let velocity = self.contact.velocity;
        let is_toe_first = velocity.dot(self.turned.front).over(velocity.length() * 0.9);
        let mut is_whole = mask & !context.is_simple;
        let mut samples = [zeroed(leg); 4];

        let skims =
            is_whole & self.is_clear.get() & is_toe_first & !self.contact.bears_weight.get();
        if F::any(skims) {
            let [near, far] = context.ground_under([tip, front], leg, skims);
            let is_even = near.found()
                & far.found()
                & !last_floor.has_edge_to(&near.plane, leg)
                & last_floor.is_parallel_to(&near.plane)
                & !near.plane.has_edge_to(&far.plane, leg);
            let [behind_near, behind_far] = [near.plane.at(heel), far.plane.at(back)];
            samples =
                [Sample::new(behind_near, is_even), near, Sample::new(behind_far, is_even), far];
            is_whole = is_whole & !is_even;
        }
        if F::any(is_whole) {
            samples =
                select::<F, _>(is_whole, context.ground_under(points, leg, is_whole), samples);
        }
        let is_simple = mask & context.is_simple;
        if F::any(is_simple) {
            let [middle] = context.ground_under([heel.lerp(tip, leg.splat(0.5))], leg, is_simple);
            let on_plane =
                each!(points, |point| Sample { plane: middle.plane.at(point), ..middle });
            samples = select::<F, _>(is_simple, on_plane, samples);
        }
        samples
    }
}
