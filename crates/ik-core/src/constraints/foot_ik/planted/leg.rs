//! Bends a leg, lifts its heel and bends its toe, to put its foot in place.

use super::context::{Context, Level};
use super::foot::{Foot, ROUNDING};
use super::hips::BodyMotion;
use super::reach::{MAX_REACH, RELAXED_REACH};
use super::sole::{BALL, FootPose, HEEL, TIP};
use crate::constraint::{BadInput, ScalarView};
use crate::constraints::common::{Damped, LimbRequest, LimbState};
use crate::constraints::foot_ik::layout::LegLayout;
use crate::math::{DEGREE, Mat3, Quat, Vec3, rough_atan2, smoothstep};
use crate::reflect::record;
use crate::solvers::LimbGoal;

// Lengths are in leg lengths.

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
    limb: Option<Box<LimbState>>,
    /// The heel's lift beyond the clip's, in radians.
    pub heel_lift: Damped<f32>,
    /// The last frame's distance from hip to ankle, as solved and as animated, in leg lengths.
    pub last_reach: Option<[f32; 2]>,

    // The rest is of this frame alone.
    pub clip_reach: f32,
    /// About how far the hip will be raised, and how far the foot is raised out of the clip's floor.
    pub hip_rise: f32,
    pub raised: f32,
    toe_bend: f32,
}

record!(Leg { limb, heel_lift, last_reach; skip clip_reach, hip_rise, raised, toe_bend });

impl Leg {
    /// A fresh leg that reuses this one's buffers.
    pub fn take_reset(&mut self) -> Self {
        Self { limb: self.limb.take(), ..Self::default() }
    }

    /// Starts a frame, and lifts a walking foot out of the clip's floor if a clip or a blend has put it
    /// through. A toe bends instead, since raising a long foot for its tip would fold the leg.
    pub fn begin(&mut self, pose: &mut FootPose, hip_rise: f32, context: &Context) {
        self.clip_reach = (pose.ankle - pose.hip).length() / pose.leg_length;
        (self.hip_rise, self.toe_bend, self.raised) = (hip_rise, 0.0, 0.0);
        let (up, share) = (context.clip_floor.normal, context.motion.walking);
        if pose.lift() >= -UNMOVED * pose.leg_length || share == 0.0 {
            return;
        }
        let (toe, floor) = (pose.points[TIP] - pose.toe, pose.heights[BALL].min(0.0));
        if pose.heights[TIP] < floor && !toe.is_zero() {
            // The lever shrinks to nothing as the toe points down, where bending would not raise it.
            let lever = toe.dot(pose.front).max(0.0);
            let angle = rough_atan2(floor - pose.heights[TIP], lever).min(MAX_TOE_BEND);
            self.toe_bend = angle * smoothstep(2.0 * lever / toe.length()) * share;
            let bend = Quat::from_axis_angle(pose.front.cross(up), self.toe_bend);
            for point in [BALL, TIP] {
                pose.points[point] = pose.toe + bend * (pose.points[point] - pose.toe);
                pose.heights[point] = up.dot(pose.points[point] - context.root.position);
            }
        }
        self.raised = (-pose.lift()).min(pose.room_to_fold()).max(0.0) * share;
        pose.points.iter_mut().for_each(|point| point.y += self.raised);
        pose.heights = pose.heights.map(|height| height + self.raised);
    }
}

impl Foot {
    /// The heel lift that is allowed now, in radians. Only a trailing foot rises on its toes, and in
    /// a walk only once the clip has begun to lift its heel.
    pub fn max_heel_lift(&self, context: &Context) -> f32 {
        let pose = &self.pose;
        let behind = (pose.hip - pose.ankle - self.shift.value).dot(pose.front) / pose.leg_length;
        let heel_off = (pose.heights[HEEL] - pose.heights[BALL]) / (HEEL_OFF * pose.leg_length);
        let share = smoothstep(behind / TRAILING_DISTANCE * 1.5 - 0.5)
            * smoothstep(heel_off).max(1.0 - context.motion.walking);
        let has_toes = pose.offsets[TIP] > 0.0;
        context.settings.max_heel_lift.clamp(0.0, 90.0) * DEGREE * share * f32::from(has_toes)
    }

    /// The foot's rotation with its heel raised.
    fn rotation_with(&self, heel_lift: f32) -> Quat {
        let side = Vec3::UP.cross(self.pose.front).normalize_or(Vec3::LEFT);
        self.turned.rotation * Quat::from_axis_angle(side, heel_lift)
    }

    /// Where the ankle is with the heel raised about the toe joint.
    pub fn ankle_with(&self, heel_lift: f32) -> Vec3 {
        let ankle = self.pose.ankle + self.offset() + Vec3::UP * self.leg.raised;
        if heel_lift <= 0.0 {
            return ankle;
        }
        let arm = self.pose.ankle - self.pose.toe;
        ankle + (self.rotation_with(heel_lift) * arm - self.turned.rotation * arm)
    }

    /// Lifts the heel by the least that brings the ankle within relaxed reach.
    pub fn lift_heel(&mut self, body: &BodyMotion, context: &Context) {
        let (hip, leg) = (body.transform_point(self.pose.hip), self.pose.leg_length);
        let short_at = |lift| self.beyond_reach(self.ankle_with(lift) - hip, RELAXED_REACH);
        let (flat, mut target) = (short_at(0.0), 0.0);
        if flat > ROUNDING * leg {
            // The minimum keeps the divisor positive where a lift does not bring the ankle nearer.
            let most = self.max_heel_lift(context);
            target = most * (flat / (flat - short_at(most)).max(0.002 * leg)).min(1.0);
        }
        self.leg.heel_lift.follow(target, context.damping(HEEL_RATE));
    }

    /// How far a leg that cannot span this gives up its foot. The foot goes straight up, so that it
    /// neither slides nor sinks, and the knee eases into its last bit of slack, where it turns fastest.
    fn given_up(&self, span: Vec3) -> f32 {
        let [relaxed, taut] =
            [RELAXED_REACH, MAX_REACH].map(|reach| self.beyond_reach(span, reach));
        let (slack, into) = (relaxed - taut, (0.5 * (relaxed + taut)).max(0.0));
        if into >= slack { taut.max(0.0) } else { 0.5 * into * into / slack }
    }

    /// Puts the leg, the foot and the toe in their final pose.
    pub fn solve_leg(
        &mut self,
        leg: &LegLayout,
        body: &BodyMotion,
        level: Level,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (pose, top, heel_lift) =
            (&self.pose, leg.limb.top(), self.leg.heel_lift.value.max(0.0));
        let hip = body.transform_point(pose.hip);
        let mut span = self.ankle_with(heel_lift) - hip;
        span.y += self.given_up(span);
        self.leg.last_reach =
            Some([span.length() / pose.leg_length, self.leg.clip_reach].map(|it| it.min(1.0)));
        let mut rotation =
            if heel_lift > 0.0 { self.rotation_with(heel_lift) } else { self.turned.rotation };
        if let Some(toe) = leg.toe.filter(|_| heel_lift + self.leg.toe_bend > 0.0) {
            let side = pose.front.cross(Vec3::UP).normalize_or(Vec3::LEFT);
            let bend = Quat::from_axis_angle(side, heel_lift + self.leg.toe_bend);
            view.set_rotation(
                toe,
                pose.toe_space.inverse_transform_rotation(bend) * view.local(toe).rotation,
            );
        }
        let is_unmoved = (span - (pose.ankle - pose.hip)).length() < UNMOVED * pose.leg_length;
        if is_unmoved && rotation == Quat::IDENTITY && body.pitch.is_none() {
            return Ok(());
        }

        // The foot has turned with the body already, and is about to turn with the thigh.
        let mut space = pose.space;
        if let Some(pitch) = body.pitch {
            (space, rotation) = (Mat3::from_rotation(pitch) * space, rotation * pitch.inverse());
        }
        if self.yaw.value != 0.0 {
            let twist = Quat::from_axis_angle(Vec3::UP, self.yaw.value * KNEE_YAW_SHARE);
            view.set_rotation(
                top,
                space.inverse_transform_rotation(twist) * view.local(top).rotation,
            );
            rotation = rotation * twist.inverse();
        }
        let Some(chain) = &leg.limb.two_bone else {
            let (end, state) = (leg.limb.end(), self.leg.limb.get_or_insert_default());
            let axes =
                view.parent_transform(end).axes * Mat3::from_rotation(view.local(end).rotation);
            let rotation = Quat { v: level.in_world(rotation.v), ..rotation };
            let (target, end_axes) =
                (level.in_world(hip + span), Some(Mat3::from_rotation(rotation) * axes));
            state.front = Some(level.in_world(pose.front));
            let request = LimbRequest { target, pole: Vec3::ZERO, end_axes };
            return leg.limb.reach(state, &view.parent_transform(top), request, view);
        };
        let (limb, offset) = (chain.measure(view.locals()), space.inverse_transform_vector(span));
        let goal = LimbGoal { offset, reach: offset.length() / limb.length(), pole: Vec3::ZERO };
        // With a fresh memory and a long frame, nothing that the knee did before can hold it back.
        let bend = limb.bend(&goal, &mut self.sole.hinge.clone(), 1.0);
        let (bent, rotation) =
            (limb.local_rotations(&bend), space.inverse_transform_rotation(rotation));
        view.set_rotation(top, bent.upper);
        view.set_rotation(chain.mid, bent.mid);
        view.set_rotation(chain.end, limb.end_rotated_by(rotation, &bend, &bent));
        Ok(())
    }
}
