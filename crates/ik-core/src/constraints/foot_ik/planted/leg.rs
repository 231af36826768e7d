//! Bends a leg to its placed foot, without letting the knee snap straight or fold up.

use super::context::{FootContext, WALKING_SPEED};
use super::foot::Foot;
use super::pose::{BALL, HEEL, TIP};
use crate::constraint::{BadInput, ScalarView};
use crate::constraints::common::{LimbRequest, LimbState};
use crate::constraints::foot_ik::LegLayout;
use crate::math::{DEGREE, Mat3, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Leg extension as a fraction of its length. The hips and heel adjust to keep it within
/// `RELAXED_REACH`. Past `MAX_REACH` a knee snaps, so only the clip itself may go further.
const RELAXED_REACH: f32 = 0.965;
const MAX_REACH: f32 = 0.99;
/// An ankle less than this many leg lengths below its hip loses some of the clip's lift.
const MIN_ANKLE_DEPTH: f32 = 0.55;
/// The hips never drop so far that a leg is compressed below this fraction of its length. The other
/// foot hovers instead.
const MIN_REACH: f32 = 0.45;
/// A foot this many leg lengths behind its hip can lift its heel fully.
const TRAILING_DISTANCE: f32 = 0.25;
/// The most that the look-ahead adds to a hip drop, in leg lengths.
const MAX_PREDICTED_DROP: f32 = 0.15;
/// A step that descends by this many leg lengths drops the hips fully for its landing.
const FULL_DESCENT: f32 = 0.05;
/// A heel that the clip has raised this many leg lengths above the ball can lift fully.
const FULL_HEEL_OFF: f32 = 0.08;
/// The heel lift and the lift reduction are smoothed at these multiples of the `smoothing` rate.
const HEEL_LIFT_RATE_SCALE: f32 = 1.5;
const LIFT_REDUCTION_RATE_SCALE: f32 = 2.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Leg {
    limb: LimbState,
    /// Heel lift added to the clip's, in radians.
    heel_lift: f32,
    /// How far to lower a lifted foot from its height in the clip, in metres.
    pub lift_reduction: f32,
    /// The last frame's shortfall minus the shortfall of the clip's own pose, in metres.
    extra_shortfall: f32,
}

record!(Leg { limb, heel_lift, lift_reduction, extra_shortfall });

impl Leg {
    /// Resets everything but `limb`, whose buffers are reused.
    pub fn reset(&mut self) {
        *self = Self { limb: std::mem::take(&mut self.limb), ..Self::default() };
    }
}

/// How much closer a hip and an ankle must come along `up` to be within `reach` of each other.
fn shortfall(hip_to_ankle: Vec3, reach: f32, up: Vec3) -> f32 {
    let height = -up.dot(hip_to_ankle);
    // Limit the horizontal part: near full reach, the result would change without bound.
    let horizontal_squared =
        (hip_to_ankle.length_squared() - height * height).min(0.7 * reach * reach);
    height - (reach * reach - horizontal_squared).sqrt()
}

impl Foot {
    /// `fraction` of the leg's length, or the clip's hip-to-ankle distance if it is longer.
    fn reach(&self, fraction: f32) -> f32 {
        (self.pose.leg_length * fraction).max(self.pose.hip_to_ankle.length())
    }

    /// How far a hip at `hip` must drop for this leg to reach its foot `lookahead` seconds from
    /// now.
    pub fn required_hip_drop(&mut self, hip: Vec3, lookahead: f32, context: &FootContext) -> f32 {
        let reach = self.reach(RELAXED_REACH);
        let dt = context.view.dt;
        let (ankle, _) = self.with_heel_lift(self.max_heel_lift(context));
        let leg_shortfall = shortfall(ankle - hip, reach, context.up);
        // Subtract the clip's own shortfall, or the hips would bob on level ground.
        let extra_shortfall = leg_shortfall - shortfall(self.pose.hip_to_ankle, reach, context.up);
        let growth = extra_shortfall - self.leg.extra_shortfall;
        self.leg.extra_shortfall = extra_shortfall;
        // Under a millisecond, rounding would count as growth.
        let predicted = if context.is_resetting { 0.0 } else { growth * lookahead / dt.max(1e-3) };
        let drop = (leg_shortfall
            + predicted.clamp(0.0, MAX_PREDICTED_DROP * self.pose.leg_length))
            * self.support_weight();
        let Some(trajectory) = self.trajectory() else { return drop };

        // The landing is known. By touchdown the hips will have followed half of the foot's
        // descent.
        let landing = context.plane_of(&trajectory.to).point;
        let descent = context.up.dot(landing - context.plane_of(&self.floor).point).min(0.0);
        let hip = hip + context.velocity * trajectory.time_left() + context.up * (0.5 * descent);
        let leg_shortfall = shortfall(
            landing + context.up * self.pose.ankle_height - hip,
            RELAXED_REACH * self.pose.leg_length,
            context.up,
        );
        let descent_weight = smoothstep(-descent / (FULL_DESCENT * self.pose.leg_length));
        // Fades in over 18–76% of the trajectory.
        let approach_weight = smoothstep(trajectory.progress() * 1.7 - 0.3);
        drop.max(leg_shortfall * approach_weight * descent_weight)
    }

    /// How far a hip at `hip` may drop before this leg is compressed to `MIN_REACH`.
    pub fn allowed_hip_drop(&self, hip: Vec3, up: Vec3) -> f32 {
        let min_reach = (MIN_REACH * self.pose.leg_length).min(self.pose.hip_to_ankle.length());
        let ankle = self.transform_point(self.pose.ankle);
        shortfall(ankle - hip, min_reach, up).max(0.0)
    }

    /// The heel lift allowed now, in radians. Only a trailing foot rises on its toes. In a walk it
    /// must stay still until the clip starts to lift its heel.
    fn max_heel_lift(&self, context: &FootContext) -> f32 {
        let pose = &self.pose;
        // Fades in from a third of `TRAILING_DISTANCE` to all of it.
        let trailing_weight = smoothstep(
            -pose.hip_to_ankle.dot(pose.front) / (TRAILING_DISTANCE * pose.leg_length) * 1.5 - 0.5,
        );
        let heel_off_weight = smoothstep(
            (pose.clip_heights[HEEL] - pose.clip_heights[BALL]) / (FULL_HEEL_OFF * pose.leg_length),
        );
        let standing_weight =
            1.0 - smoothstep(context.velocity.length() / (WALKING_SPEED * pose.leg_length));
        let max_angle =
            if pose.forward_offsets[TIP] > 0.0 { context.settings.max_heel_lift } else { 0.0 };
        max_angle.clamp(0.0, 90.0) * DEGREE * trailing_weight * heel_off_weight.max(standing_weight)
    }

    /// The ankle's position and the foot's extra rotation with the heel raised by `radians`. The
    /// foot pivots about the toe joint, or about its tip if it has none.
    fn with_heel_lift(&self, radians: f32) -> (Vec3, Quat) {
        let pivot = self.transform_point(self.pose.toe.unwrap_or(self.pose.points[TIP]));
        let ankle = self.transform_point(self.pose.ankle);
        let rotation = Quat::from_axis_angle(self.rotation * self.pose.side, radians);
        (ankle + (rotation * (ankle - pivot) - (ankle - pivot)), rotation)
    }

    /// Updates the heel lift and the lift reduction for a hip at `hip`.
    pub fn adapt_leg(&mut self, hip: Vec3, context: &FootContext) {
        // The smallest heel lift that brings the ankle within relaxed reach, by linear
        // interpolation.
        let max_angle = self.max_heel_lift(context);
        let pose = &self.pose;
        let [flat, lifted] = [0.0, max_angle].map(|radians| {
            let (ankle, _) = self.with_heel_lift(radians);
            (ankle - hip).length()
        });
        // The minimum keeps the divisor positive where a lift does not bring the ankle nearer.
        let fraction =
            (flat - self.reach(RELAXED_REACH)) / (flat - lifted).max(0.002 * pose.leg_length);
        let heel_lift = max_angle * fraction.clamp(0.0, 1.0);

        let ankle_depth =
            context.up.dot(hip - self.transform_point(pose.ankle)) - pose.lowered().max(0.0);
        let lift_reduction = ((-pose.up.dot(pose.hip_to_ankle))
            .min(MIN_ANKLE_DEPTH * pose.leg_length)
            - ankle_depth)
            .max(0.0);
        self.leg.heel_lift += (heel_lift - self.leg.heel_lift)
            * context.scaled_smoothing_factor(HEEL_LIFT_RATE_SCALE);
        self.leg.lift_reduction += (lift_reduction - self.leg.lift_reduction)
            * context.scaled_smoothing_factor(LIFT_REDUCTION_RATE_SCALE);
    }

    /// Runs IK to put the leg, the foot and the toe in their final pose.
    pub fn solve_leg(
        &mut self,
        leg: &LegLayout,
        up: Vec3,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let space = view.parent_transform(leg.limb.top());
        let hip = space.transform_point(view.local(leg.limb.top()).translation);
        let (ankle, heel_rotation) = self.with_heel_lift(self.leg.heel_lift);
        // Raise the ankle by any shortfall left after the hip drop: a vertical move causes no
        // sliding.
        let reach = self.reach(RELAXED_REACH + (MAX_REACH - RELAXED_REACH) * self.support_weight());
        let ankle = ankle + up * shortfall(ankle - hip, reach, up).max(0.0);

        let axes = Mat3::from_rotation(heel_rotation * self.rotation) * self.pose.axes;
        let knee = leg.knee_direction().map(|direction| (space.axes * direction).normalize());
        self.leg.limb.front = Some(knee.unwrap_or(self.pose.front));
        let request = LimbRequest { target: ankle, pole: Vec3::default(), end_axes: Some(axes) };
        leg.limb.reach(&mut self.leg.limb, &space, request, view)?;
        let is_bent = self.leg.heel_lift > 0.0 || self.pose.toe_bend != Quat::IDENTITY;
        if let Some(toe) = leg.toe.filter(|_| is_bent) {
            let bent = self.rotation * self.pose.toe_bend * self.rotation.inverse();
            view.rotate(toe, bent * heel_rotation.inverse());
        }
        Ok(())
    }
}
