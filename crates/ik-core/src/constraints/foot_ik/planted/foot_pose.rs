//! A foot as the clip poses it in this frame.

use super::context::Context;
use super::sole::{BALL, HEEL, HEEL_FRACTION, Sole, TIP};
use crate::constraints::foot_ik::FootIk;
use crate::constraints::foot_ik::layout::LegLayout;
use crate::math::{
    DEGREE, Flag, Lane, Quat, Vec3, each, lanewise, rough_atan2, select, smoothstep,
};
use crate::pose::Pose;

/// A foot within this many leg lengths of its animated place counts as unmoved: the rest is rounding.
pub(super) const UNMOVED: f32 = 1e-5;
/// The most that a toe bends to stay above the floor.
const MAX_TOE_BEND: f32 = 45.0 * DEGREE;

lanewise! {
    /// Lengths are in metres.
    pub(super) struct FootPose<F> {
        pub hip: Vec3<F>,
        pub ankle: Vec3<F>,
        /// The toe joint, or the tip if there is none.
        pub toe: Vec3<F>,
        /// The foot's heading along the clip's floor, and the level direction to the left of that.
        pub front: Vec3<F>,
        pub side: Vec3<F>,
        /// The heel, the ball and the tip; their heights above the clip's floor; and how far each lies
        /// ahead of the ankle when the foot is flat.
        pub points: [Vec3<F>; 3],
        pub heights: [F; 3],
        pub offsets: [F; 3],
        pub leg_length: F,
        /// The distance from the hip to the ankle, in leg lengths.
        pub reach: F,
        /// How far the foot is raised out of the clip's floor, and the radians that its toe is bent by.
        pub raised: F,
        pub toe_bend: F,
    }
}

/// What a search for a foothold needs of a [`FootPose`].
#[derive(Clone, Copy)]
pub(super) struct SoleSize<F> {
    pub offsets: [F; 3],
    pub leg: F,
}

lanewise! {
    /// The `foot_length` and the `heel_length` that apply to a leg.
    pub(super) struct SoleLengths<F> {
        pub foot: F,
        pub heel: F,
        has_heel: Flag<F>,
    }
}

impl SoleLengths {
    #[inline(always)]
    pub fn new(settings: &FootIk, leg: usize) -> Self {
        let own = settings.legs.get(leg);
        let foot = own.and_then(|leg| leg.foot_length).unwrap_or(settings.foot_length);
        let heel = own.and_then(|leg| leg.heel_length).or(settings.heel_length);
        Self { foot, heel: heel.unwrap_or(0.0), has_heel: heel.is_some().into() }
    }
}

impl<F: Lane> FootPose<F> {
    #[inline(always)]
    pub fn new(
        leg: &LegLayout,
        sole: &Sole<F>,
        lengths: SoleLengths<F>,
        context: &Context<F>,
        pose: &Pose<F>,
    ) -> Self {
        let (level, root, zero) = (&context.level, &context.root, context.splat(0.0));
        let (top, ankle) = (
            pose.transform(leg.limb.top()).position,
            level.transform(pose.transform(leg.limb.end())),
        );
        let (mut bend, mut leg_length) = (top, zero);
        for &joint in &leg.limb.joints[1..] {
            // A leg that bends only at its knee is measured without its twist bones.
            if leg.limb.two_bone.as_ref().is_none_or(|it| joint == it.mid || joint == it.end) {
                let position = pose.transform(joint).position;
                (leg_length, bend) = (leg_length + (position - bend).length(), position);
            }
        }

        let ahead = ankle.axes * sole.foot.front;
        let scale = ahead.length();
        let measured = each!(sole.lengths, |length| length * scale);
        let tip = lengths.foot * context.length_scale;
        let ball = if leg.toe.is_some() { measured[BALL] } else { tip * 0.5 };
        let given = [tip * HEEL_FRACTION, ball, tip.at_least(ball)];
        let [heel, ball, tip] = select::<F, _>(lengths.foot.over(0.0), given, measured);
        let heel = F::choose(
            lengths.has_heel.get(),
            lengths.heel.non_negative() * context.length_scale,
            heel,
        );

        let (under, ahead) = (ankle.transform_point(sole.foot.floor), ahead * scale.reciprocal());
        let mut points = [under - ahead * heel, under + ahead * ball, under + ahead * tip];
        let mut toe = points[TIP];
        if let Some((joint, _)) = leg.toe {
            let joint = level.transform(pose.transform(joint));
            points[BALL] = joint.transform_point(sole.toe.floor);
            points[TIP] = points[BALL] + (joint.axes * sole.toe.front).normalize() * (tip - ball);
            toe = joint.position;
        }

        // The side axis gives the heading even when the foot points straight down. The sign undoes
        // mirroring.
        let up = context.clip_floor.normal;
        let front = (ankle.axes * sole.foot.side * root.axes.determinant().sign()).cross(up);
        let front = front.normalize_or(up.any_perpendicular());
        let (hip, leg_length) = (level.of_world(top), leg_length.at_least(1e-6));
        Self {
            hip,
            ankle: ankle.position,
            toe,
            front,
            side: Vec3::new(front.z, zero, -front.x).normalize_or(Vec3::splat(zero, glam::Vec3::X)),
            points,
            heights: each!(points, |point| up.dot(point - root.position)),
            offsets: [-heel, ball, tip],
            leg_length,
            reach: (ankle.position - hip).length() / leg_length,
            raised: zero,
            toe_bend: zero,
        }
    }

    /// A sum that is finite if it is usable.
    #[inline(always)]
    pub fn finite_sum(&self) -> F {
        let ends = self.points[HEEL] + self.points[TIP];
        ends.length_squared() + self.front.length_squared() + self.leg_length * self.leg_length
    }

    #[inline(always)]
    pub fn size(&self) -> SoleSize<F> {
        SoleSize { offsets: self.offsets, leg: self.leg_length }
    }

    /// The height of the lowest sole point above the clip's floor.
    #[inline(always)]
    pub fn lift(&self) -> F {
        self.heights[HEEL].at_most(self.heights[BALL]).at_most(self.heights[TIP])
    }

    /// Lifts a walking foot out of the clip's floor if a clip or a blend has put it through. A toe bends
    /// instead, since raising a long foot for its tip would fold the leg.
    #[inline(always)]
    pub fn lift_out_of_floor(&mut self, context: &Context<F>) {
        let (up, share) = (context.clip_floor.normal, context.motion.walking);
        let is_sunk = self.lift().under(self.leg_length * -UNMOVED) & share.over(0.0);
        if !F::any(is_sunk) {
            return;
        }
        let mut lifted = *self;
        let (toe, floor) = (self.points[TIP] - self.toe, self.heights[BALL].at_most(0.0));
        let bends = is_sunk & self.heights[TIP].under(floor) & !toe.is_zero();
        if F::any(bends) {
            // The lever shrinks to nothing as the toe points down, where bending would not raise it.
            let lever = toe.dot(self.front).non_negative();
            let angle = rough_atan2(floor - self.heights[TIP], lever).at_most(MAX_TOE_BEND);
            lifted.toe_bend = angle * smoothstep(lever * 2.0 / toe.length()) * share;
            let bend = Quat::from_axis_angle(self.front.cross(up), lifted.toe_bend);
            for point in [BALL, TIP] {
                lifted.points[point] = self.toe + bend * (self.points[point] - self.toe);
                lifted.heights[point] = up.dot(lifted.points[point] - context.root.position);
            }
            lifted = select::<F, _>(bends, lifted, *self);
        }
        let raised = (-lifted.lift()).at_most(lifted.room_to_fold()).non_negative() * share;
        let points = each!(lifted.points, |point| point.raised(raised));
        let heights = each!(lifted.heights, |height| height + raised);
        *self = select::<F, _>(is_sunk, Self { points, heights, raised, ..lifted }, *self);
    }
}
