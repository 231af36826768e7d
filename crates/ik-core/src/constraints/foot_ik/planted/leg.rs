//! What a leg allows of its hip and its foot, and the IK that bends it.

use super::context::Context;
use super::foot::Foot;
use super::hips::BodyMotion;
use super::sole::{BALL, FootPose, HEEL, TIP};
use crate::constraint::{BadInput, ScalarView};
use crate::constraints::common::{Damped, LimbRequest, LimbState};
use crate::constraints::foot_ik::layout::LegLayout;
use crate::math::{DEGREE, Mat3, Quat, Vec3, rough_atan2, sin_cos, smoothstep};
use crate::reflect::record;
use crate::solvers::LimbGoal;

// Lengths are in leg lengths. None of these limits holds against the clip's own pose.

/// The hips and the heel keep a leg within `RELAXED_REACH`. Past `MAX_REACH` a knee would snap.
const RELAXED_REACH: f32 = 0.97;
const MAX_REACH: f32 = 0.99;
/// The shortest that a leg is folded to: a knee at 140° while it stands, and 110° while it walks.
const MIN_REACH: [f32; 2] = [0.34, 0.57];
/// The fastest that a knee turns beyond the clip's own speed, in radians a second.
const KNEE_SPEED: f32 = 15.0;
const MAX_BEND: f32 = 179.0 * DEGREE;
/// The least that an ankle stays under its hip.
const MIN_DEPTH: f32 = 0.3;
/// The most that the hips drop so that a leg reaches a locked foot.
const LOCK_DROP: f32 = 0.04;
/// The hips may leave a swinging foot by this much more, once it moves at `SWING_SPEED`.
const SWING_SLACK: f32 = 0.4;
const SWING_SPEED: f32 = 2.0;
/// The hips may be this much too high for a foot that is about to land, since its knee straightens.
const LANDING_SLACK: f32 = 0.03;
/// No clip lands a foot further ahead of its hip than this.
const MAX_LEAD: f32 = 0.42;
/// The hips lag, so they sink this many seconds early for a foot that a climb leaves behind.
const CLIMB_LEAD: f32 = 0.04;
/// A foot this far behind its hip may lift its heel fully, if the clip has lifted it by `HEEL_OFF`.
const TRAILING_DISTANCE: f32 = 0.25;
const HEEL_OFF: f32 = 0.04;
/// The rate of the heel's spring at the default `smoothing`, in radians a second.
const HEEL_RATE: f32 = 45.0;
/// The most that a toe bends to stay above the floor.
const MAX_TOE_BEND: f32 = 45.0 * DEGREE;
/// A foot this near to its animated place keeps the clip's leg, which rounding would bend.
const UNMOVED: f32 = 1e-5;
/// The share of a locked foot's yaw that its knee follows.
const KNEE_YAW_SHARE: f32 = 0.6;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Leg {
    /// For a leg of more than two bones.
    limb: LimbState,
    /// The heel's lift beyond the clip's, in radians.
    heel_lift: Damped<f32>,
    /// The knee's bend in the last frame, as it was solved and as it was animated, in radians.
    last_bends: Option<[f32; 2]>,
    /// Of this frame alone: the toe's bend in radians, and how far the foot is raised out of the
    /// clip's floor in metres.
    toe_bend: f32,
    raised: f32,
}

record!(Leg { limb, heel_lift, last_bends; skip toe_bend, raised });

impl Leg {
    /// A fresh leg that reuses this one's buffers.
    pub fn take_reset(&mut self) -> Self {
        Self { limb: std::mem::take(&mut self.limb), ..Self::default() }
    }

    /// Lifts a walking foot out of the clip's floor, where a clip or a blend has put it through. A toe
    /// bends instead, since raising a long foot for its tip would fold the leg.
    pub fn fit_to_clip_floor(&mut self, pose: &mut FootPose, context: &Context) {
        (self.toe_bend, self.raised) = (0.0, 0.0);
        let (up, share) = (context.clip_up, context.motion.walking);
        if pose.lift() >= 0.0 || share == 0.0 {
            return;
        }
        let (toe, floor) = (pose.points[TIP] - pose.toe, pose.heights[BALL].min(0.0));
        if pose.heights[TIP] < floor && !toe.is_zero() {
            // The lever shrinks to nothing as the toe points down, where bending would not raise it.
            let (lever, length) = (toe.dot(pose.front).max(0.0), toe.length());
            let angle = rough_atan2(floor - pose.heights[TIP], lever).min(MAX_TOE_BEND);
            self.toe_bend = angle * smoothstep(2.0 * lever / length) * share;
            let bend = Quat::from_axis_angle(pose.front.cross(up), self.toe_bend);
            for point in [BALL, TIP] {
                pose.points[point] = pose.toe + bend * (pose.points[point] - pose.toe);
                pose.heights[point] = up.dot(pose.points[point] - context.root.position);
            }
        }
        self.raised = (-pose.lift()).max(0.0) * share;
        let moved = pose.points.iter_mut().chain([&mut pose.toe]);
        moved.for_each(|point| *point = *point + up * self.raised);
        pose.heights = pose.heights.map(|height| height + self.raised);
    }
}

/// How much closer a hip and an ankle must come along `up` to be within `reach` of each other.
fn shortfall(hip_to_ankle: Vec3, reach: f32, up: Vec3) -> f32 {
    let depth = -up.dot(hip_to_ankle);
    let across_squared = hip_to_ankle.length_squared() - depth * depth;
    // Near full reach sideways, the result would change without bound.
    depth - (reach * reach - across_squared.min(0.85 * reach * reach)).sqrt()
}

impl Foot {
    fn ankle(&self, up: Vec3) -> Vec3 {
        self.transform_point(self.pose.ankle + up * self.leg.raised)
    }

    /// The ankle with the last frame's heel lift.
    fn lifted_ankle(&self, up: Vec3) -> Vec3 {
        self.with_heel_lift(self.leg.heel_lift.value.max(0.0), up).0
    }

    /// How far the ankle must rise to be within `reach` leg lengths of `hip`.
    fn beyond_reach(&self, hip: Vec3, ankle: Vec3, reach: f32, up: Vec3) -> f32 {
        let animated = self.pose.ankle - self.pose.hip;
        let reach = (reach * self.pose.leg_length).max(animated.length());
        shortfall(ankle - hip, reach, up) - shortfall(animated, reach, up).max(0.0)
    }

    /// How far the foot must rise for its leg to reach it without straightening.
    pub fn out_of_reach(&self, hip: Vec3, context: &Context) -> f32 {
        self.beyond_reach(hip, self.lifted_ankle(context.up), RELAXED_REACH, context.up)
    }

    /// The bend that a knee needs to span this vector, in radians.
    fn bend_for(&self, span: Vec3) -> f32 {
        let share = (span.length() / self.pose.leg_length).min(1.0);
        2.0 * rough_atan2((1.0 - share * share).sqrt(), share)
    }

    /// The least and the most that the ankle may rise in this frame, if its knee is not to snap.
    pub fn rise_range(&self, hip: Vec3, context: &Context) -> [f32; 2] {
        let is_smoothed = context.settings.smoothing > 0.0;
        let Some([solved, animated]) = self.leg.last_bends.filter(|_| is_smoothed) else {
            return [f32::MIN, f32::MAX];
        };
        let of_clip = self.bend_for(self.pose.ankle - self.pose.hip) - animated;
        let (span, step) = (self.lifted_ankle(context.up) - hip, KNEE_SPEED * context.view.dt);
        [of_clip.min(0.0) - step, of_clip.max(0.0) + step].map(|change| {
            let (_, share) = sin_cos(0.5 * (solved + change).clamp(0.0, MAX_BEND));
            shortfall(span, share * self.pose.leg_length, context.up)
        })
    }

    /// How far the ankle must sink for the leg to be no more folded than it may be.
    pub fn beyond_fold(&self, hip: Vec3, context: &Context) -> f32 {
        let (leg, up) = (self.pose.leg_length, context.up);
        let animated = self.pose.ankle - self.pose.hip;
        let reach = MIN_REACH[0] + (MIN_REACH[1] - MIN_REACH[0]) * context.motion.walking;
        let reach = (reach * leg).min(animated.length());
        let excess = |span: Vec3| (-shortfall(span, reach, up)).max(MIN_DEPTH * leg + up.dot(span));
        excess(self.ankle(up) - hip) - excess(animated).max(0.0)
    }

    /// The least and the most that this leg lets its hip rise, in metres.
    pub fn hip_range(&self, context: &Context) -> [f32; 2] {
        let (pose, up, motion) = (&self.pose, context.up, &context.motion);
        let leg = pose.leg_length;
        let lowest = self.beyond_fold(pose.hip, context) - self.clearance.min(leg);

        // A body that stands keeps its legs as the clip has them. One that walks straightens them.
        let (ankle, _) = self.with_heel_lift(self.max_heel_lift(context) * motion.walking, up);
        let height = up.dot(self.ankle(up) - pose.ankle);
        let slack = -self.beyond_reach(pose.hip, ankle, RELAXED_REACH, up) - height;
        let slack = slack.min(slack * motion.walking).max(-LOCK_DROP * leg);
        let swinging = if self.is_down {
            0.0
        } else {
            (self.contact.velocity.length() / SWING_SPEED).min(leg)
        };
        let mut highest = height + slack + SWING_SLACK * swinging * motion.walking;
        if self.is_down {
            highest -= motion.gradient.dot(motion.velocity).max(0.0) * CLIMB_LEAD;
        }
        if let Some(landing) = self.landing {
            // By the time that the foot lands, the body will have gone part of the way down to it.
            let way = motion.velocity.normalize_or(Vec3::ZERO);
            let point = context.plane_of(&self.floor).point + landing.point;
            let distance = (point - pose.hip).dot(way);
            let lead = distance - motion.velocity.length() * landing.time;
            let is_ahead = lead > 0.0;
            let descent = up.dot(point - context.root.position);
            let height = descent * lead.min(MAX_LEAD * leg) / distance
                + LANDING_SLACK * leg
                + if descent > 0.0 { leg } else { 0.0 };
            highest = if is_ahead { highest.min(height) } else { highest };
        }
        [lowest, highest]
    }

    /// The heel lift that is allowed now, in radians. Only a trailing foot rises on its toes, and in
    /// a walk only once the clip has begun to lift its heel.
    fn max_heel_lift(&self, context: &Context) -> f32 {
        let pose = &self.pose;
        let behind = (pose.hip - pose.ankle - self.shift.value).dot(pose.front) / pose.leg_length;
        let heel_off = (pose.heights[HEEL] - pose.heights[BALL]) / (HEEL_OFF * pose.leg_length);
        let share = smoothstep(behind / TRAILING_DISTANCE * 1.5 - 0.5)
            * smoothstep(heel_off).max(1.0 - context.motion.walking);
        let has_toes = pose.offsets[TIP] > 0.0;
        context.settings.max_heel_lift.clamp(0.0, 90.0) * DEGREE * share * f32::from(has_toes)
    }

    /// The ankle, and the foot's whole rotation, with the heel raised about the toe joint.
    fn with_heel_lift(&self, radians: f32, up: Vec3) -> (Vec3, Quat) {
        let ankle = self.ankle(up);
        if radians == 0.0 {
            return (ankle, self.rotation);
        }
        let lift = Quat::from_axis_angle(self.rotation * up.cross(self.pose.front), radians);
        let arm = ankle - self.transform_point(self.pose.toe);
        (ankle + (lift * arm - arm), lift * self.rotation)
    }

    /// Lifts the heel by the least that brings the ankle within relaxed reach.
    pub fn lift_heel(&mut self, body: &BodyMotion, context: &Context) {
        let (hip, up) = (body.transform_point(self.pose.hip), context.up);
        let short_at =
            |radians| self.beyond_reach(hip, self.with_heel_lift(radians, up).0, RELAXED_REACH, up);
        let (flat, max_angle) = (short_at(0.0), self.max_heel_lift(context));
        let mut target = 0.0;
        if flat > 1e-4 * self.pose.leg_length && max_angle > 0.0 {
            // The minimum keeps the divisor positive where a lift does not bring the ankle nearer.
            let gain = (flat - short_at(max_angle)).max(0.002 * self.pose.leg_length);
            target = max_angle * (flat / gain).min(1.0);
        }
        self.leg.heel_lift.follow(target, context.damping(HEEL_RATE));
    }

    /// Puts the leg, the foot and the toe in their final pose.
    pub fn solve_leg(
        &mut self,
        leg: &LegLayout,
        body: &BodyMotion,
        up: Vec3,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (hip, heel_lift) =
            (body.transform_point(self.pose.hip), self.leg.heel_lift.value.max(0.0));
        let (ankle, rotation) = self.with_heel_lift(heel_lift, up);
        // A leg that cannot reach gives up its foot. Straight up, so that it neither slides nor sinks.
        let [relaxed, taut] =
            [RELAXED_REACH, MAX_REACH].map(|reach| self.beyond_reach(hip, ankle, reach, up));
        // The knee eases into its last bit of slack, where it turns fastest.
        let (slack, into) = (relaxed - taut, 0.5 * (relaxed + taut));
        let given_up = if into >= slack {
            taut.max(0.0)
        } else {
            0.5 * into.max(0.0) * into / slack.max(f32::MIN_POSITIVE)
        };
        let ankle = ankle + up * given_up;
        self.leg.last_bends =
            Some([ankle - hip, self.pose.ankle - self.pose.hip].map(|span| self.bend_for(span)));
        let moved = (ankle - hip) - (self.pose.ankle - self.pose.hip);
        let is_turned =
            rotation != Quat::IDENTITY || body.pitch.is_some() || self.leg.toe_bend > 0.0;
        if !is_turned && moved.length() < UNMOVED * self.pose.leg_length {
            return Ok(());
        }
        if let Some(toe) = leg.toe.filter(|_| heel_lift + self.leg.toe_bend > 0.0) {
            let side = body.pitch.unwrap_or(Quat::IDENTITY) * self.pose.front.cross(up);
            view.rotate(
                toe,
                Quat::from_axis_angle(side.normalize_or(up), heel_lift + self.leg.toe_bend),
            );
        }
        // The foot has already turned with the body, and is about to turn with the thigh.
        let mut rotation = body.pitch.map_or(rotation, |pitch| rotation * pitch.inverse());
        let space = body
            .pitch
            .map_or(self.pose.space, |pitch| Mat3::from_rotation(pitch) * self.pose.space);
        if self.yaw.value != 0.0 {
            let (top, twist) =
                (leg.limb.top(), Quat::from_axis_angle(up, self.yaw.value * KNEE_YAW_SHARE));
            view.set_rotation(
                top,
                space.inverse_transform_rotation(twist) * view.local(top).rotation,
            );
            rotation = rotation * twist.inverse();
        }

        let Some(chain) = &leg.limb.two_bone else {
            let end = leg.limb.end();
            let axes =
                view.parent_transform(end).axes * Mat3::from_rotation(view.local(end).rotation);
            let end_axes = Some(Mat3::from_rotation(rotation) * axes);
            self.leg.limb.front = Some(self.pose.front);
            let space = view.parent_transform(leg.limb.top());
            let request = LimbRequest { target: ankle, pole: Vec3::ZERO, end_axes };
            return leg.limb.reach(&mut self.leg.limb, &space, request, view);
        };
        let (limb, offset) =
            (chain.measure(view.locals()), space.inverse_transform_vector(ankle - hip));
        let goal = LimbGoal { offset, reach: offset.length() / limb.length(), pole: Vec3::ZERO };
        // With a fresh memory and a long frame, nothing that the knee did before can hold it back.
        let bend = limb.bend(&goal, &mut self.sole.hinge.clone(), 1.0);
        let bent = limb.local_rotations(&bend);
        view.set_rotation(chain.upper, bent.upper);
        view.set_rotation(chain.mid, bent.mid);
        view.set_rotation(
            chain.end,
            limb.end_rotated_by(space.inverse_transform_rotation(rotation), &bend, &bent),
        );
        Ok(())
    }
}
