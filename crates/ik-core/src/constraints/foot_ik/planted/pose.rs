//! The animated pose of a foot, and the correction that keeps it above the clip's floor.

use crate::math::{Mat3, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Indices into a sole's points.
pub(super) const HEEL: usize = 0;
pub(super) const BALL: usize = 1;
pub(super) const TIP: usize = 2;

/// Positions are in world axes, relative to the character's origin. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FootPose {
    pub hip: Vec3,
    pub ankle: Vec3,
    /// The vector from the hip to the ankle, before `fit_to_floor`.
    pub hip_to_ankle: Vec3,
    /// The ankle's axes, without its local scale.
    pub axes: Mat3,
    /// Position of the toe joint.
    pub toe: Option<Vec3>,
    /// Rotation added to the toe to keep it above the floor.
    pub toe_bend: Quat,
    /// The point on the clip's floor under the ankle.
    pub base: Vec3,
    /// Normal of the clip's floor.
    pub up: Vec3,
    /// The foot's heading along the clip's floor.
    pub front: Vec3,
    /// The axis that the heel lifts about.
    pub side: Vec3,
    /// Positions of the heel, the ball and the tip of the toe.
    pub points: [Vec3; 3],
    /// Height of each point above the floor, as animated.
    pub clip_heights: [f32; 3],
    /// How far each point lies ahead of the ankle when the foot is flat.
    pub forward_offsets: [f32; 3],
    /// Height of the ankle above the sole in the rest pose.
    pub ankle_height: f32,
    /// Length of the leg from hip to ankle.
    pub leg_length: f32,
}

record!(FootPose {
    hip,
    ankle,
    hip_to_ankle,
    axes,
    toe,
    toe_bend,
    base,
    up,
    front,
    side,
    points,
    clip_heights,
    forward_offsets,
    ankle_height,
    leg_length
});

impl FootPose {
    /// Animated height of the lowest sole point.
    pub fn min_clip_height(&self) -> f32 {
        self.clip_heights.into_iter().fold(f32::MAX, f32::min)
    }

    fn height_of(&self, point: Vec3) -> f32 {
        self.up.dot(point - self.base)
    }

    /// The point on the clip's floor under a sole point.
    pub fn floor_under(&self, point: usize) -> Vec3 {
        self.points[point] - self.up * self.height_of(self.points[point])
    }

    /// Where `base` would be if the foot were rotated flat about the sole point `pivot`.
    pub fn flat_base(&self, pivot: usize) -> Vec3 {
        self.floor_under(pivot) - self.front * self.forward_offsets[pivot]
    }

    /// How far the ankle is below its animated position.
    pub fn lowered(&self) -> f32 {
        self.up.dot(self.hip + self.hip_to_ankle - self.ankle)
    }

    /// Lowers a lifted foot by up to `lift_reduction`, then lifts out any part that is below the
    /// floor. A toe bends instead, since raising a long foot for its tip would fold the leg.
    pub fn fit_to_floor(&mut self, lift_reduction: f32) {
        let rigid =
            if self.toe.is_some() { &self.clip_heights[..TIP] } else { &self.clip_heights[..] };
        self.raise(-rigid.iter().copied().fold(lift_reduction, f32::min));
        if let Some(joint) = self.toe.filter(|_| self.height_of(self.points[TIP]) < 0.0) {
            self.bend_toe(joint);
            let heights = self.points.map(|point| self.height_of(point));
            self.raise(-heights.into_iter().fold(0.0, f32::min));
        }
    }

    fn raise(&mut self, distance: f32) {
        let points = self.points.iter_mut().chain([&mut self.ankle]).chain(&mut self.toe);
        points.for_each(|point| *point = *point + self.up * distance);
    }

    fn bend_toe(&mut self, joint: Vec3) {
        let toe = self.points[TIP] - joint;
        let toe = toe - self.side * self.side.dot(toe);
        let sine = (self.height_of(joint) / toe.length().max(1e-6)).clamp(-1.0, 1.0);
        let on_floor = self.front * (1.0 - sine * sine).sqrt() - self.up * sine;
        let toe = toe.normalize_or(on_floor);
        // A toe that points backward would have to flip over, so it stays, and the foot rises.
        // The bend fades out as the toe goes from 94° to 114° away from the foot's heading.
        let fraction = smoothstep(toe.dot(self.front) * 3.0 + 1.2);
        self.toe_bend =
            Quat::IDENTITY.blend(Quat::from_rotation_arc(toe, on_floor, self.side), fraction);
        for point in &mut self.points[BALL..] {
            *point = joint + self.toe_bend * (*point - joint);
        }
    }

    /// A sum that is finite only if the pose is finite.
    pub fn finite_check_sum(&self) -> f32 {
        self.points.iter().map(|point| point.length_squared()).sum::<f32>()
            + self.front.length_squared()
            + self.leg_length * self.leg_length
    }
}
