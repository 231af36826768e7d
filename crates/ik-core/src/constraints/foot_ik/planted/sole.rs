//! The underside of a foot: measured at rest, and posed by the clip.

use super::pose::FootPose;
use crate::constraint::ScalarView;
use crate::constraints::foot_ik::LegLayout;
use crate::math::{Affine, Mat3, Quat, Vec3};
use crate::reflect::record;

/// Where nothing says otherwise: the foot's length over the ball's distance, and the heel's share of it.
const TOE_TO_BALL: f32 = 1.45;
const HEEL: f32 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sole {
    foot: Tread,
    toe: Option<Tread>,
    /// From under the ankle to under the toe, in the foot's own space.
    to_ball: Vec3,
    /// On the floor under the ankle at rest, in the root's space.
    pub home: Vec3,
}

record!(Sole { foot, toe, to_ball, home });

/// In a joint's own space: the floor under it, and the ways to the front and to the side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tread {
    floor: Vec3,
    front: Vec3,
    side: Vec3,
}

record!(Tread { floor, front, side });

impl Sole {
    /// `up` and `front` are in the root's space. A foot with a toe points at that instead.
    pub fn measure(
        leg: &LegLayout,
        root: Option<usize>,
        [up, front]: [Vec3; 2],
        view: &ScalarView,
    ) -> Self {
        let (ankle, toe) = (
            view.rest_transform(root, leg.limb.end()),
            leg.toe.map(|toe| view.rest_transform(root, toe)),
        );
        let front = toe.map_or(front, |toe| {
            up.perpendicular_toward((toe.position - ankle.position).normalize_or(front), front)
        });
        let tread = |joint: Affine| {
            let [floor, front, side] = [up * -up.dot(joint.position), front, up.cross(front)]
                .map(|way| joint.axes.inverse_transform_vector(way));
            Tread { floor, front, side }
        };
        let to_toe = toe.map_or(Vec3::default(), |toe| toe.position - ankle.position);
        Self {
            to_ball: ankle.axes.inverse_transform_vector(to_toe - up * up.dot(to_toe)),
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
        (root, own_up): (&Affine, Vec3),
        view: &ScalarView,
    ) -> FootPose {
        let mut ankle = view.transform(leg.limb.top());
        let (hip, mut length, mut axes) = (ankle.position, 0.0, ankle.axes);
        // A leg that bends at its knee alone is no longer than its two spans.
        let mut last = hip;
        for &joint in &leg.limb.joints[1..] {
            let local = view.local(joint);
            (axes, ankle) = (ankle.axes * Mat3::from_rotation(local.rotation), ankle.then(&local));
            if leg
                .limb
                .two_bones
                .as_ref()
                .is_none_or(|chain| joint == chain.mid || joint == chain.end)
            {
                length += (ankle.position - std::mem::replace(&mut last, ankle.position)).length();
            }
        }
        let (toe, up) = (leg.toe.map(|toe| view.transform(toe)), (root.axes * own_up).normalize());
        let (under, ahead) =
            (ankle.transform_point(self.foot.floor), (ankle.axes * self.foot.front).normalize());
        let ball = toe.zip(self.toe).map(|(toe, tread)| {
            (toe.transform_point(tread.floor), (toe.axes * tread.front).normalize())
        });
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
        let height = |point: Vec3| up.dot(point - root.position);
        // The side keeps its heading while a foot points straight down. Its sign undoes a mirror.
        let side =
            ankle.axes * self.foot.side * root.axes.x.cross(root.axes.y).dot(root.axes.z).signum();
        let front = side.cross(up).normalize_or(up.any_perpendicular());
        FootPose {
            hip,
            ankle: ankle.position,
            span: ankle.position - hip,
            axes,
            toe: toe.map(|toe| toe.position),
            toe_turn: Quat::IDENTITY,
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
