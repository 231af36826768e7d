//! From a placed foot to a bent leg, which neither snaps straight nor folds up.

use super::foot::Foot;
use super::footing::Surroundings;
use super::pose::{BALL, HEEL, TIP};
use crate::constraint::{BadInput, ScalarView};
use crate::constraints::common::LimbState;
use crate::constraints::foot_ik::LegLayout;
use crate::math::{DEGREE, Mat3, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Shares of its length: a leg is comfortable up to the first, and never straighter than the
/// second, unless the clip has it so. Past that a knee snaps.
const EASY_REACH: f32 = 0.965;
const FULL_REACH: f32 = 0.99;
/// An ankle that is nearer than this to the height of its hip gives up some of the clip's lift.
const FOLDED: f32 = 0.55;
/// The hips never sink so far that a leg is shorter than this. The other foot hovers instead.
const CRAMPED: f32 = 0.45;
/// A foot this many legs behind its hip can lift its heel in full.
const TRAILING: f32 = 0.25;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Leg {
    limb: LimbState,
    /// In radians, on top of the clip's.
    heel_lift: f32,
    /// How much lower than in the clip the foot would like to be.
    pub give: f32,
    /// How much more than in the clip the leg fell short.
    strain: f32,
}

record!(Leg { limb, heel_lift, give, strain });

impl Leg {
    /// Keeps only the limb's memory, which is room to work in.
    pub fn forget(&mut self) {
        *self = Self { limb: std::mem::take(&mut self.limb), ..Self::default() };
    }
}

/// How much nearer a hip and an ankle must come along `up` for a leg to span them.
fn shortfall(span: Vec3, reach: f32, up: Vec3) -> f32 {
    let height = -up.dot(span);
    // Near level, any height is too much, and the answer would run away.
    let out = (span.length_squared() - height * height).min(0.7 * reach * reach);
    height - (reach * reach - out).sqrt()
}

impl Foot {
    fn reach(&self, share: f32) -> f32 {
        (self.pose.length * share).max(self.pose.span.length())
    }

    /// How far a hip at that place should sink for this leg, `foresight` seconds from now.
    pub fn need(&mut self, hip: Vec3, foresight: f32, around: &Surroundings) -> f32 {
        let (reach, dt) = (self.reach(EASY_REACH), around.view.dt);
        let ankle = self.on_tiptoe(self.most_heel_lift(around)).0;
        let lack = shortfall(ankle - hip, reach, around.up);
        // The clip's own reaching is left out, or the hips would bob for it on level ground.
        let strain = lack - shortfall(self.pose.span, reach, around.up);
        let growth = strain - std::mem::replace(&mut self.leg.strain, strain);
        let ahead = if around.is_placing { 0.0 } else { growth * foresight / dt.max(1e-3) };
        let need = (lack + ahead.clamp(0.0, 0.15 * self.pose.length)) * self.load();
        let Some(vault) = self.vault() else { return need };

        // Its landing is known, and by then the hips will have followed half of its way down.
        let landing = around.spot_of(&vault.to).point;
        let descent = around.up.dot(landing - around.spot_of(&self.floor).point).min(0.0);
        let hip = hip + around.velocity * vault.time_left() + around.up * (0.5 * descent);
        let lack = shortfall(
            landing + around.up * self.pose.height - hip,
            EASY_REACH * self.pose.length,
            around.up,
        );
        let is_descending = smoothstep(-descent / (0.05 * self.pose.length));
        need.max(lack * smoothstep(vault.progress() * 1.7 - 0.3) * is_descending)
    }

    /// How far a hip at that place may sink before this leg is cramped.
    pub fn room(&self, hip: Vec3, up: Vec3) -> f32 {
        let least = (CRAMPED * self.pose.length).min(self.pose.span.length());
        let ankle = self.carry(self.pose.ankle);
        shortfall(ankle - hip, least, up).max(0.0)
    }

    /// In radians. Only a foot that the clip trails rises on its toes, and in a walk not before the
    /// clip lifts its heel: until then it must not move at all.
    fn most_heel_lift(&self, around: &Surroundings) -> f32 {
        let pose = &self.pose;
        let trails = smoothstep(-pose.span.dot(pose.front) / (TRAILING * pose.length) * 1.5 - 0.5);
        let has_begun = smoothstep((pose.lifts[HEEL] - pose.lifts[BALL]) / (0.08 * pose.length));
        let stands = 1.0 - smoothstep(around.velocity.length() / (0.3 * pose.length));
        let most = if pose.along[TIP] > 0.0 { around.settings.max_heel_lift } else { 0.0 };
        most.clamp(0.0, 90.0) * DEGREE * trails * has_begun.max(stands)
    }

    /// The ankle's place and the foot's extra turn, with the heel raised by that angle: about the
    /// toe's joint, or else the tip of the foot.
    fn on_tiptoe(&self, radians: f32) -> (Vec3, Quat) {
        let pivot = self.carry(self.pose.toe.unwrap_or(self.pose.points[TIP]));
        let ankle = self.carry(self.pose.ankle);
        let turn = Quat::from_axis_angle(self.turn * self.pose.side, radians);
        (ankle + (turn * (ankle - pivot) - (ankle - pivot)), turn)
    }

    /// Settles how the leg gives way, with its hip at that place.
    pub fn yield_to(&mut self, hip: Vec3, around: &Surroundings) {
        // The least lift of the heel that brings the ankle within easy reach, as near as one line gives it.
        let (most, pose) = (self.most_heel_lift(around), &self.pose);
        let [flat, lifted] = [0.0, most].map(|radians| (self.on_tiptoe(radians).0 - hip).length());
        let share = (flat - self.reach(EASY_REACH)) / (flat - lifted).max(0.002 * pose.length);
        let heel_lift = most * share.clamp(0.0, 1.0);

        let room = around.up.dot(hip - self.carry(pose.ankle)) - pose.lowered().max(0.0);
        let give = ((-pose.up.dot(pose.span)).min(FOLDED * pose.length) - room).max(0.0);
        self.leg.heel_lift += (heel_lift - self.leg.heel_lift) * around.closing(1.5);
        self.leg.give += (give - self.leg.give) * around.closing(2.0);
    }

    pub fn bend(
        &mut self,
        leg: &LegLayout,
        up: Vec3,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let space = view.parent_transform(leg.limb.top());
        let hip = space.transform_point(view.local(leg.limb.top()).translation);
        let (ankle, tiptoe) = self.on_tiptoe(self.leg.heel_lift);
        // What the hips have not given comes off the height, which slides nothing.
        let reach = self.reach(EASY_REACH + (FULL_REACH - EASY_REACH) * self.load());
        let ankle = ankle + up * shortfall(ankle - hip, reach, up).max(0.0);

        let axes = Mat3::from_rotation(tiptoe * self.turn) * self.pose.axes;
        self.leg.limb.front = Some(self.pose.front);
        leg.limb.reach(&mut self.leg.limb, &space, (ankle, Vec3::default(), Some(axes)), view)?;
        let is_bent = self.leg.heel_lift > 0.0 || self.pose.toe_turn != Quat::IDENTITY;
        if let Some(toe) = leg.toe.filter(|_| is_bent) {
            let bent = self.turn * self.pose.toe_turn * self.turn.inverse();
            view.rotate(toe, bent * tiptoe.inverse());
        }
        Ok(())
    }
}
