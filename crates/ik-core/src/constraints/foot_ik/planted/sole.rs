//! The underside of a foot: measured at rest, and posed by the clip.

use super::pose::FootPose;
use crate::constraints::foot_ik::LegLayout;
use crate::math::{Axes, Frame, Point, Turn};
use crate::pipeline::View;
use crate::record::record;

/// Where nothing says otherwise: the foot's length over the ball's distance, and the heel's share of it.
const TOE_TO_BALL: f32 = 1.45;
const HEEL: f32 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sole {
    foot: Tread,
    toe: Option<Tread>,
    /// From under the ankle to under the toe, in the foot's own space.
    to_ball: Point,
    /// On the floor under the ankle at rest, in the root's space.
    pub home: Point,
}

record!(Sole { foot, toe, to_ball, home });

/// In a joint's own space: the floor under it, and the ways to the front and to the side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tread {
    floor: Point,
    front: Point,
    side: Point,
}

record!(Tread { floor, front, side });

impl Sole {
    /// `up` and `front` are in the root's space. A foot with a toe points at that instead.
    pub fn measure(
        leg: &LegLayout,
        root: Option<usize>,
        [up, front]: [Point; 2],
        view: &View,
    ) -> Self {
        let (ankle, toe) =
            (view.rest_frame(root, leg.limb.end()), leg.toe.map(|toe| view.rest_frame(root, toe)));
        let front = toe.map_or(front, |toe| {
            up.perpendicular_toward((toe.position - ankle.position).direction_or(front), front)
        });
        let tread = |joint: Frame<f32>| {
            let [floor, front, side] = [up * -up.dot(joint.position), front, up.cross(front)]
                .map(|way| joint.axes.to_inner(way));
            Tread { floor, front, side }
        };
        let to_toe = toe.map_or(Point::default(), |toe| toe.position - ankle.position);
        Self {
            to_ball: ankle.axes.to_inner(to_toe - up * up.dot(to_toe)),
            foot: tread(ankle),
            toe: toe.map(tread),
            home: ankle.position - up * up.dot(ankle.position),
        }
    }

    /// `lengths` are the settings' for the foot and the heel.
    pub fn posed(
        &self,
        leg: &LegLayout,
        lengths: (f32, Option<f32>),
        (root, own_up): (&Frame<f32>, Point),
        view: &View,
    ) -> FootPose {
        let mut ankle = view.frame(leg.limb.top());
        let (hip, mut length, mut axes) = (ankle.position, 0.0, ankle.axes);
        // A leg that bends at its knee alone is no longer than its two spans.
        let mut last = hip;
        for &joint in &leg.limb.joints[1..] {
            let local = view.local(joint);
            (axes, ankle) = (ankle.axes * Axes::from_rotation(local.rotation), ankle.then(&local));
            if leg
                .limb
                .two_bones
                .as_ref()
                .is_none_or(|chain| joint == chain.mid || joint == chain.end)
            {
                length += (ankle.position - std::mem::replace(&mut last, ankle.position)).length();
            }
        }
        let (toe, up) = (leg.toe.map(|toe| view.frame(toe)), (root.axes * own_up).direction());
        let (under, ahead) =
            (ankle.point(self.foot.floor), (ankle.axes * self.foot.front).direction());
        let ball = toe
            .zip(self.toe)
            .map(|(toe, tread)| (toe.point(tread.floor), (toe.axes * tread.front).direction()));
        let to_ball = (ankle.axes * self.to_ball).length();
        let to_tip = if lengths.0 > 0.0 {
            (lengths.0 * view.length_scale()).max(to_ball)
        } else {
            to_ball * TOE_TO_BALL
        };
        let to_heel = lengths.1.map_or(to_tip * HEEL, |heel| heel.max(0.0) * view.length_scale());
        let to_ball = if ball.is_some() { to_ball } else { to_tip * 0.5 };
        let (ball, onward) = ball.unwrap_or((under + ahead * to_ball, ahead));

        let points = [under - ahead * to_heel, ball, ball + onward * (to_tip - to_ball)];
        let height = |point: Point| up.dot(point - root.position);
        // The side keeps its heading while a foot points straight down. Its sign undoes a mirror.
        let side =
            ankle.axes * self.foot.side * root.axes.x.cross(root.axes.y).dot(root.axes.z).signum();
        let front = side.cross(up).direction_or(up.any_perpendicular());
        FootPose {
            hip,
            ankle: ankle.position,
            span: ankle.position - hip,
            axes,
            toe: toe.map(|toe| toe.position),
            toe_turn: Turn::IDENTITY,
            up,
            height: (ankle.position - under).length(),
            base: ankle.position - up * height(ankle.position),
            front,
            side: up.cross(front),
            points,
            lifts: points.map(height),
            along: [-to_heel, to_ball, to_tip],
            length: length.max(1e-6),
        }
    }
}
