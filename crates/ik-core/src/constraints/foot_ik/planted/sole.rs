//! The underside of a foot: measured at rest, and posed by the clip.

use super::pose::FootPose;
use crate::constraint::ScalarView;
use crate::constraints::foot_ik::LegLayout;
use crate::math::{Affine, Mat3, Quat, Vec3};
use crate::reflect::record;

/// Default ratio of the ankle-to-tip distance to the ankle-to-ball distance.
const TIP_TO_BALL_RATIO: f32 = 1.45;
/// Default heel length, as a fraction of the foot's length.
const HEEL_FRACTION: f32 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sole {
    foot: SoleAxes,
    toe: Option<SoleAxes>,
    /// The horizontal offset from the ankle to the toe joint at rest, in the ankle's space.
    to_ball: Vec3,
    /// The point on the floor under the ankle at rest, in the root's space.
    pub rest_position: Vec3,
}

record!(Sole { foot, toe, to_ball, rest_position });

/// The floor point under a joint at rest, and the forward and side directions, in the joint's
/// space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct SoleAxes {
    floor: Vec3,
    front: Vec3,
    side: Vec3,
}

record!(SoleAxes { floor, front, side });

/// The `foot_length` and `heel_length` settings of one leg.
#[derive(Clone, Copy)]
pub(super) struct SoleLengths {
    pub foot: f32,
    pub heel: Option<f32>,
}

impl Sole {
    /// Measures the sole in the rest pose. `up` and `front` are in the root's space. A foot with a
    /// toe joint uses the direction to that joint instead of `front`.
    pub fn measure(
        leg: &LegLayout,
        root: Option<usize>,
        up: Vec3,
        front: Vec3,
        view: &ScalarView,
    ) -> Self {
        let ankle = view.rest_transform(root, leg.limb.end());
        let toe = leg.toe.map(|toe| view.rest_transform(root, toe));
        let front = toe.map_or(front, |toe| {
            up.perpendicular_toward((toe.position - ankle.position).normalize_or(front), front)
        });
        let sole_axes = |joint: Affine| {
            let [floor, front, side] = [up * -up.dot(joint.position), front, up.cross(front)]
                .map(|direction| joint.axes.inverse_transform_vector(direction));
            SoleAxes { floor, front, side }
        };
        let to_toe = toe.map_or(Vec3::default(), |toe| toe.position - ankle.position);
        Self {
            to_ball: ankle.axes.inverse_transform_vector(to_toe - up * up.dot(to_toe)),
            foot: sole_axes(ankle),
            toe: toe.map(sole_axes),
            rest_position: ankle.position - up * up.dot(ankle.position),
        }
    }

    /// The foot as posed in `view`. `local_up` is the normal of the clip's floor, in the root's
    /// space.
    pub fn posed(
        &self,
        leg: &LegLayout,
        lengths: SoleLengths,
        root: &Affine,
        local_up: Vec3,
        view: &ScalarView,
    ) -> FootPose {
        let mut ankle = view.transform(leg.limb.top());
        let hip = ankle.position;
        let mut leg_length = 0.0;
        let mut axes = ankle.axes;
        // A leg that bends only at its knee is measured hip to knee to ankle, skipping twist bones.
        let mut last_position = hip;
        for &joint in &leg.limb.joints[1..] {
            let local = view.local(joint);
            axes = ankle.axes * Mat3::from_rotation(local.rotation);
            ankle = ankle.then(&local);
            if leg
                .limb
                .two_bone
                .as_ref()
                .is_none_or(|chain| joint == chain.mid || joint == chain.end)
            {
                leg_length += (ankle.position - last_position).length();
                last_position = ankle.position;
            }
        }
        let toe = leg.toe.map(|toe| view.transform(toe));
        let up = (root.axes * local_up).normalize();
        let under = ankle.transform_point(self.foot.floor);
        let ahead = (ankle.axes * self.foot.front).normalize();
        let ball = toe.zip(self.toe).map(|(toe, sole_axes)| {
            (toe.transform_point(sole_axes.floor), (toe.axes * sole_axes.front).normalize())
        });
        let to_ball = (ankle.axes * self.to_ball).length();
        let to_tip = if lengths.foot > 0.0 {
            (lengths.foot * view.length_scale()).max(to_ball)
        } else {
            to_ball * TIP_TO_BALL_RATIO
        };
        let to_heel =
            lengths.heel.map_or(to_tip * HEEL_FRACTION, |heel| heel.max(0.0) * view.length_scale());
        let to_ball = if ball.is_some() { to_ball } else { to_tip * 0.5 };
        let (ball, toe_forward) = ball.unwrap_or((under + ahead * to_ball, ahead));

        let points = [under - ahead * to_heel, ball, ball + toe_forward * (to_tip - to_ball)];
        let height = |point: Vec3| up.dot(point - root.position);
        // The side axis gives the heading even when the foot points straight down. The sign undoes
        // mirroring.
        let side =
            ankle.axes * self.foot.side * root.axes.x.cross(root.axes.y).dot(root.axes.z).signum();
        let front = side.cross(up).normalize_or(up.any_perpendicular());
        FootPose {
            hip,
            ankle: ankle.position,
            hip_to_ankle: ankle.position - hip,
            axes,
            toe: toe.map(|toe| toe.position),
            toe_bend: Quat::IDENTITY,
            up,
            ankle_height: (ankle.position - under).length(),
            base: ankle.position - up * height(ankle.position),
            front,
            side: up.cross(front),
            points,
            clip_heights: points.map(height),
            forward_offsets: [-to_heel, to_ball, to_tip],
            leg_length: leg_length.max(1e-6),
        }
    }
}
