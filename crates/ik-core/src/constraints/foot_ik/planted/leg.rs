//! Bends a leg, lifts its heel and bends its toe, to put its foot in place.

use super::context::Context;
use super::foot::{Foot, ROUNDING};
use super::foot_pose::UNMOVED;
use super::hips::BodyMotion;
use super::reach::{MAX_REACH, RELAXED_REACH};
use super::sole::{BALL, HEEL, TIP};
use crate::constraints::common::Damped;
use crate::constraints::foot_ik::layout::LegLayout;
use crate::math::{Flag, Lane, Mat3, Quat, Vec3, lanewise, select, smoothstep, zeroed};
use crate::pose::Pose;
use crate::solvers::{FoldingLeg, LimbGoal, LimbMemory};

// Lengths are in leg lengths.

/// A foot this far behind its hip may lift its heel fully, if the clip has lifted it by `HEEL_OFF`.
const TRAILING_DISTANCE: f32 = 0.25;
const HEEL_OFF: f32 = 0.04;
/// The rate of the heel's spring at the default `smoothing`, in radians a second.
const HEEL_RATE: f32 = 45.0;
/// The share of a locked foot's yaw that its knee follows.
const KNEE_YAW_SHARE: f32 = 0.6;

lanewise! {
    pub(super) struct Leg<F> {
        /// The heel's lift beyond the clip's, in radians.
        pub heel_lift: Damped<F>,
        /// The last frame's distance from hip to ankle, as solved and as animated, in leg lengths.
        pub last_reach: [F; 2],
        pub has_last_reach: Flag<F>,
    }
}

impl<F: Lane> Foot<F> {
    /// The heel lift that is allowed now, in radians. Only a trailing foot rises on its toes, and in
    /// a walk only once the clip has begun to lift its heel.
    #[inline(always)]
    pub fn max_heel_lift(&self, context: &Context<F>) -> F {
        let pose = &self.pose;
        let behind = (pose.hip - pose.ankle - self.shift.value).dot(pose.front) / pose.leg_length;
        let heel_off = (pose.heights[HEEL] - pose.heights[BALL]) / (pose.leg_length * HEEL_OFF);
        let share = smoothstep(behind * (1.5 / TRAILING_DISTANCE) - 0.5)
            * smoothstep(heel_off).at_least(-context.motion.walking + 1.0);
        (context.params.max_heel_lift * share).masked(pose.offsets[TIP].over(0.0))
    }

    /// Where the ankle is with the heel as the clip has it.
    #[inline(always)]
    pub fn flat_ankle(&self) -> Vec3<F> {
        (self.pose.ankle + self.offset()).raised(self.pose.raised)
    }

    /// Where the ankle is with the heel raised about the toe joint.
    #[inline(always)]
    pub fn ankle_with(&self, heel_lift: F) -> Vec3<F> {
        let (ankle, lifts) = (self.flat_ankle(), heel_lift.over(0.0));
        if !F::any(lifts) {
            return ankle;
        }
        let lift = Quat::from_axis_angle(self.pose.side, heel_lift);
        let step = self.turned.rotation * lift.displacement(self.pose.ankle - self.pose.toe);
        select::<F, _>(lifts, ankle + step, ankle)
    }

    /// Lifts the heel by the least that brings the ankle within relaxed reach.
    #[inline(always)]
    fn lift_heel(&mut self, hip: Vec3<F>, context: &Context<F>) {
        let (pose, leg) = (&self.pose, self.pose.leg_length);
        let flat = pose.beyond_reach(self.flat_ankle() - hip, RELAXED_REACH);
        let (is_short, mut target) = (flat.over(leg * ROUNDING), leg.splat(0.0));
        if F::any(is_short) {
            let most = self.max_heel_lift(context);
            let lifted = pose.beyond_reach(self.ankle_with(most) - hip, RELAXED_REACH);
            // The minimum keeps the divisor positive where a lift does not bring the ankle nearer.
            target = (most * (flat / (flat - lifted).at_least(leg * 0.002)).at_most(1.0))
                .masked(is_short);
        }
        self.leg.heel_lift.follow(target, context.damping(HEEL_RATE));
    }

    /// How far a leg that cannot span this gives up its foot. The foot goes straight up, so that it
    /// neither slides nor sinks, and the knee eases into its last bit of slack, where it turns fastest.
    #[inline(always)]
    fn given_up(&self, span: Vec3<F>) -> F {
        let relaxed = self.pose.beyond_reach(span, RELAXED_REACH);
        let taut = self.pose.beyond_reach(span, MAX_REACH);
        let (slack, into) = (relaxed - taut, ((relaxed + taut) * 0.5).non_negative());
        F::choose(into.under(slack), into * into * 0.5 / slack, taut.non_negative())
    }

    /// Settles the heel under a body that has moved, and returns the span from the hip to the ankle.
    #[inline(always)]
    pub fn final_span(&mut self, body: &BodyMotion<F>, context: &Context<F>) -> Vec3<F> {
        let hip = body.transform_point(self.pose.hip);
        self.lift_heel(hip, context);
        let span = self.ankle_with(self.leg.heel_lift.value) - hip;
        let span = span.raised(self.given_up(span));
        let reach = span.length() / self.pose.leg_length;
        self.leg.last_reach = [reach.at_most(1.0), self.pose.reach.at_most(1.0)];
        self.leg.has_last_reach.set(context.active);
        span
    }

    /// Puts the leg, the foot and the toe in their final pose. `knee` is the hinge of a straight knee.
    #[inline(always)]
    pub fn bend_leg(
        &self,
        layout: &LegLayout,
        span: Vec3<F>,
        knee: LimbMemory<F>,
        body: &BodyMotion<F>,
        context: &Context<F>,
        pose: &mut Pose<F>,
    ) {
        let (foot, top) = (&self.pose, layout.limb.top());
        let (lift, mut rotation) = (self.leg.heel_lift.value.non_negative(), self.turned.rotation);
        if F::any(lift.over(0.0)) {
            let lifted = rotation * Quat::from_axis_angle(foot.side, lift);
            rotation = select::<F, _>(lift.over(0.0), lifted, rotation);
        }
        let toe_bend = lift + foot.toe_bend;
        if let Some((toe, parent)) = layout.toe.filter(|_| F::any(toe_bend.over(0.0))) {
            let space = context.level.transform(pose.transform(parent)).axes;
            let bend =
                space.inverse_transform_rotation(Quat::from_axis_angle(-foot.side, toe_bend));
            pose.rotations.set_where(toe_bend.over(0.0), toe, bend * pose.rotations.get(toe));
        }
        let mut moves = !(span - (foot.ankle - foot.hip)).length().under(foot.leg_length * UNMOVED)
            | !rotation.v.is_zero();

        // The foot has turned with the body already, and is about to turn with the thigh.
        let mut space = context.level.transform(pose.transform_or_base(layout.parent)).axes;
        if let Some(pitch) = body.pitch {
            (space, rotation) = (Mat3::from_rotation(pitch) * space, rotation * pitch.inverse());
            moves = moves | !pitch.v.is_zero();
        }
        if !F::any(moves) {
            return;
        }
        let twists = moves & self.yaw.value.differs_from(0.0);
        if F::any(twists) {
            let twist =
                Quat::from_axis_angle(Vec3::up(lift.splat(1.0)), self.yaw.value * KNEE_YAW_SHARE);
            let twisted = space.inverse_transform_rotation(twist) * pose.rotations.get(top);
            pose.rotations.set_where(twists, top, twisted);
            rotation = select::<F, _>(twists, rotation * twist.inverse(), rotation);
        }
        let (offset, rotation) =
            (space.inverse_transform_vector(span), space.inverse_transform_rotation(rotation));
        let Some(chain) = &layout.limb.two_bone else {
            let front = space.inverse_transform_vector(foot.front);
            return lift.outline(
                #[inline(always)]
                move || fold_leg(&layout.limb.joints, [offset, front], rotation, moves, pose),
            );
        };
        let limb = chain.measure(pose);
        let goal = LimbGoal { offset, reach: offset.length() / limb.length(), pole: zeroed(lift) };
        // With a fresh memory and a long frame, nothing that the knee did before can hold it back.
        let bend = limb.bend(&goal, &mut { knee }, 1.0);
        let bent = limb.local_rotations(&bend);
        pose.rotations.set_where(moves, top, bent.upper);
        pose.rotations.set_where(moves, chain.mid, bent.mid);
        pose.rotations.set_where(moves, chain.end, limb.end_rotated_by(rotation, &bend, &bent));
    }
}

/// Folds a leg of more than two bones toward `target`, and leaves its end turned by `turn` from the
/// animation. All are in the space of the top joint's parent.
#[inline(always)]
fn fold_leg<F: Lane>(
    joints: &[usize],
    [target, front]: [Vec3<F>; 2],
    turn: Quat<F>,
    mask: F::Mask,
    pose: &mut Pose<F>,
) {
    let (&end, bones) = joints.split_last().expect("a leg has joints");
    let animated = axes_below(bones, pose) * Mat3::from_rotation(pose.rotations.get(end));
    let leg = FoldingLeg::new(joints, front, pose);
    let fold = leg.fold_for(target.length());
    for (hinge, &joint) in bones[1..].iter().enumerate().take(leg.hinge_count()) {
        pose.rotations.set_where(mask, joint, leg.rotation(hinge, fold));
    }
    let aim = Quat::swing(leg.span(fold)[0], target);
    pose.rotations.set_where(mask, bones[0], aim * pose.rotations.get(bones[0]));
    let solved = axes_below(bones, pose).inverse_mul(Mat3::from_rotation(turn) * animated);
    pose.rotations.set_where(mask, end, solved.rotation());
}

/// The axes of the last of a path of joints, in the space of the first one's parent.
#[inline(always)]
fn axes_below<F: Lane>(path: &[usize], pose: &Pose<F>) -> Mat3<F> {
    let mut axes = pose.local(path[0]).axes();
    for &joint in &path[1..] {
        axes = axes * pose.local(joint).axes();
    }
    axes
}
