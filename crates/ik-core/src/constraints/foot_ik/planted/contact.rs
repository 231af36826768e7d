//! Tells from the animated pose alone whether a foot bears weight, and how far it has yet to swing.
//!
//! It reads no clip, so it is the same under a blend, a layer or a pose that the host writes.

use super::context::Context;
use super::foot_pose::FootPose;
use super::sole::{HEEL, TIP};
use crate::constraints::common::{Damping, MIN_DT};
use crate::math::{Flag, Lane, Lanewise, Vec3, each, lanewise, select};

// Lengths are in leg lengths, and speeds in leg lengths a second.

/// A foot takes weight once it is under all of these, and keeps it until it is over one of the next.
const PLANT: Thresholds = Thresholds { height: 0.03, speed: 0.14, share_of_root: 0.45 };
const RELEASE: Thresholds = Thresholds { height: 0.05, speed: 0.23, share_of_root: 0.7 };
/// A foot that the clip drags backward still bears weight, up to this multiple of the root's speed.
const MAX_DRAG: f32 = 5.0;
/// If a clip's feet never reach the floor, their lowest recent height stands for it, up to this.
const MAX_FLOOR_HEIGHT: f32 = 0.1;
/// That height is forgotten at this speed.
const FLOOR_RISE: f32 = 0.02;
/// The pivot counts as this much lower, so that it stays when the points are almost level.
const PIVOT_BIAS: f32 = 1e-4;
/// A swing is taken to be as long as the last, but to end between these many seconds of its speed
/// from here. With no last swing, it is the middle one.
const LOOK_AHEAD: [f32; 3] = [0.01, 0.08, MAX_LOOK_AHEAD_TIME];
pub(super) const MAX_LOOK_AHEAD_TIME: f32 = 0.17;
/// The farthest that a foot looks ahead.
const MAX_LOOK_AHEAD: f32 = 1.2;
/// A shorter swing is a scuff, and says nothing of the next.
const MIN_STRIDE: f32 = 0.2;
/// A foot ahead of its hip is in its final descent once it is slower than this multiple of the root.
const DESCENT_SPEED: f32 = 2.5;
/// It goes on slowing, so it travels for only this share of the time that its heel needs to come
/// down, or that it needs to halt.
const DESCENT_SHARE: f32 = 0.8;
/// The smoothing rate of the speed that braking is read from, per second. A clip's own speed changes
/// in jumps, at its keys.
const SPEED_SMOOTHING: f32 = 50.0;

struct Thresholds {
    height: f32,
    /// The speed over the ground, plus this share of the root's: no clip matches its travel exactly.
    speed: f32,
    share_of_root: f32,
}

lanewise! {
    pub(super) struct ContactDetector<F> {
        pub bears_weight: Flag<F>,
        /// The index of the sole point that has stayed lowest through the last frame.
        pub pivot: F,
        /// The animated foot's horizontal velocity over the ground.
        pub velocity: Vec3<F>,
        /// Whether there was a last frame, its sole points in the root's space, and their heights.
        has_last: Flag<F>,
        last_points: [Vec3<F>; 3],
        last_heights: [F; 3],
        /// The height that stands for the clip's floor, in metres.
        floor: F,
        /// The length of the last swing, and of this one so far, in metres.
        stride: F,
        swung: F,
        /// In a final descent, the seconds of its present velocity that are left. Otherwise zero.
        descent_time: F,
        /// The length of `velocity`, smoothed.
        smooth_speed: F,
    }
}

impl ContactDetector {
    pub fn resumed(bears_weight: bool) -> Self {
        Self { bears_weight: bears_weight.into(), ..Self::default() }
    }
}

impl<F: Lane> ContactDetector<F> {
    /// The pivot's item, of one for each sole point.
    #[inline(always)]
    pub fn at_pivot<T: Lanewise<F>>(&self, [heel, ball, tip]: [T; 3]) -> T {
        select::<F, _>(
            self.pivot.under(0.5),
            heel,
            select::<F, _>(self.pivot.under(1.5), ball, tip),
        )
    }

    #[inline(always)]
    pub fn update(&mut self, pose: &FootPose<F>, context: &Context<F>) {
        let before = *self;
        self.advance(pose, context);
        if context.dt == 0.0 {
            *self = select::<F, _>(before.has_last.get(), before, *self);
        }
    }

    #[inline(always)]
    fn advance(&mut self, pose: &FootPose<F>, context: &Context<F>) {
        let (root, leg, had_last) = (&context.root, pose.leg_length, self.has_last.get());
        let to_root = root.axes.inverse();
        let points = each!(pose.points, |point| to_root * (point - root.position));
        let last_points = select::<F, _>(had_last, self.last_points, points);
        let last_heights = select::<F, _>(had_last, self.last_heights, pose.heights);
        (self.last_points, self.last_heights) = (points, pose.heights);
        self.has_last.set(context.active);

        let [heel, ball, tip] = each!([0, 1, 2], |point| {
            let is_pivot = !self.pivot.differs_from(point as f32);
            pose.heights[point].at_least(last_heights[point]) - (leg * PIVOT_BIAS).masked(is_pivot)
        });
        let back = leg.splat(1.0).masked(ball.under(heel));
        self.pivot = F::choose(tip.under(heel.at_most(ball)), leg.splat(2.0), back);
        let risen = F::choose(had_last, self.floor + leg * (FLOOR_RISE * context.dt), leg);
        self.floor = risen.at_most(leg * MAX_FLOOR_HEIGHT).at_most(pose.lift()).non_negative();

        let before = *self;
        self.weigh(self.at_pivot(points) - self.at_pivot(last_points), pose, context);
        self.time_descent(last_heights[HEEL] - pose.heights[HEEL], pose, context);
        // A foot from an older snapshot has no speed yet.
        let is_unknown = !(had_last | context.motion.is_reset.get());
        if F::any(is_unknown) {
            *self = select::<F, _>(is_unknown, before, *self);
        }
    }

    /// Decides whether it bears weight. `step` is the pivot's, in the root's space.
    #[inline(always)]
    fn weigh(&mut self, step: Vec3<F>, pose: &FootPose<F>, context: &Context<F>) {
        let (motion, leg, was_bearing) =
            (&context.motion, pose.leg_length, self.bears_weight.get());
        // The root's turning is left out, since that is for the lock to resist.
        let rate = leg.splat(context.dt.max(MIN_DT).recip());
        let own = (context.root.axes * step).horizontal() * rate;
        let travel = motion.step.horizontal() * rate;
        self.velocity = own + travel;
        let [height, speed, share_of_root] =
            select::<F, _>(was_bearing, RELEASE.in_lanes(leg), PLANT.in_lanes(leg));
        let low = self.floor + height * leg;
        let drag = self.velocity.dot(travel) / travel.length_squared().at_least(f32::MIN_POSITIVE);
        let slip = (self.velocity - travel * drag.clamp_to(-MAX_DRAG, 0.0)).length();
        let is_still = !slip.over(speed * leg + share_of_root * travel.length());
        // A clip that stands flat on a foot means it to stay, though the root may have set off.
        let stands = pose.heights[HEEL].at_least(pose.heights[TIP]).under(low)
            & own.length().under(speed * leg);
        let bears = pose.lift().under(low) & (is_still | (stands & was_bearing));
        self.bears_weight.set(bears);

        let has_landed = bears & !was_bearing & self.swung.over(leg * MIN_STRIDE);
        let forgets = bears & motion.is_resting.get();
        self.stride = F::choose(has_landed, self.swung, self.stride.masked(!forgets));
        let step = (self.velocity.length() * context.dt).masked(!bears);
        self.swung = (self.swung + step).masked(!(has_landed | forgets));
    }

    /// Times the landing by the heel, which has sunk by `drop` in this frame, and by the foot's braking.
    /// The last swing misleads when the stride changes, as it does at either end of a flight of stairs.
    #[inline(always)]
    fn time_descent(&mut self, drop: F, pose: &FootPose<F>, context: &Context<F>) {
        let speed = self.velocity.length();
        let share = 1.0 - Damping::new(SPEED_SMOOTHING, context.dt).remaining;
        let braking = (self.smooth_speed - speed) * share;
        self.smooth_speed = self.smooth_speed - braking;
        let descends = (pose.ankle - pose.hip).dot(self.velocity).over(0.0)
            & speed.under(context.motion.velocity.length() * DESCENT_SPEED);
        let to_floor = [(pose.heights[HEEL] - self.floor) * DESCENT_SHARE, drop];
        let to_halt = [speed * DESCENT_SHARE, braking];
        let [to_floor, to_halt] = each!([to_floor, to_halt], |pair| {
            let [left, step] = pair;
            F::choose(step.over(0.0), left * context.dt / step, step.splat(MAX_LOOK_AHEAD_TIME))
        });
        let seconds = to_floor.at_most(to_halt).clamp_to(LOOK_AHEAD[0], MAX_LOOK_AHEAD_TIME);
        self.descent_time = seconds.masked(descends);
    }

    /// The seconds of its present velocity that take the foot to where it will land, or as far as it
    /// looks ahead.
    #[inline(always)]
    pub fn look_ahead(&self, leg_length: F) -> F {
        let (speed, [least, usual, most]) = (self.velocity.length(), LOOK_AHEAD);
        let seconds = F::choose(
            self.stride.over(0.0),
            (self.stride - self.swung) / speed,
            speed.splat(usual),
        );
        let most = F::choose(self.descent_time.over(0.0), self.descent_time, speed.splat(most));
        let seconds = seconds.at_most(most).at_most(leg_length * MAX_LOOK_AHEAD / speed);
        seconds.at_least(least).masked(!self.bears_weight.get() & speed.over(0.0))
    }
}

impl Thresholds {
    #[inline(always)]
    fn in_lanes<F: Lane>(&self, lanes: F) -> [F; 3] {
        [lanes.splat(self.height), lanes.splat(self.speed), lanes.splat(self.share_of_root)]
    }
}
