//! A foot as the clip has it, and how that is kept above the clip's own floor.

use crate::math::{Mat3, Quat, Vec3, smoothstep};
use crate::reflect::record;

/// Indices into a sole's points.
pub(super) const HEEL: usize = 0;
pub(super) const BALL: usize = 1;
pub(super) const TIP: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FootPose {
    pub hip: Vec3,
    pub ankle: Vec3,
    /// From the hip to the ankle, before the foot was laid on the floor.
    pub span: Vec3,
    /// The ankle's axes, with no scale of its own.
    pub axes: Mat3,
    /// The toe's joint, and how much further it is bent.
    pub toe: Option<Vec3>,
    pub toe_turn: Quat,
    /// On the clip's floor, under the ankle.
    pub base: Vec3,
    /// Away from that floor, along it, and the axis that the heel rises about.
    pub up: Vec3,
    pub front: Vec3,
    pub side: Vec3,
    /// The heel, the ball and the tip of the toe: their places, their heights in the clip, and how
    /// far they lie ahead of the ankle on a flat foot.
    pub points: [Vec3; 3],
    pub lifts: [f32; 3],
    pub along: [f32; 3],
    /// Of the ankle at rest.
    pub height: f32,
    /// Of the leg.
    pub length: f32,
}

record!(FootPose {
    hip,
    ankle,
    span,
    axes,
    toe,
    toe_turn,
    base,
    up,
    front,
    side,
    points,
    lifts,
    along,
    height,
    length
});

impl FootPose {
    /// Of its lowest point, in the clip.
    pub fn lift(&self) -> f32 {
        self.lifts.into_iter().fold(f32::MAX, f32::min)
    }

    fn height_of(&self, point: Vec3) -> f32 {
        self.up.dot(point - self.base)
    }

    /// The clip's floor under one of its points.
    pub fn floor_under(&self, point: usize) -> Vec3 {
        self.points[point] - self.up * self.height_of(self.points[point])
    }

    /// Where `base` would be if the foot were laid flat about one of its points.
    pub fn flat_base(&self, about: usize) -> Vec3 {
        self.floor_under(about) - self.front * self.along[about]
    }

    /// How much lower than in the clip the ankle is.
    pub fn lowered(&self) -> f32 {
        self.up.dot(self.hip + self.span - self.ankle)
    }

    /// Lowers a lifted foot by up to `give`. Whatever is under the floor then comes out of it: a
    /// toe by bending, since raising a long foot for its tip would fold the leg.
    pub fn lay(&mut self, give: f32) {
        let rigid = if self.toe.is_some() { &self.lifts[..TIP] } else { &self.lifts[..] };
        self.raise(-rigid.iter().copied().fold(give, f32::min));
        if let Some(joint) = self.toe.filter(|_| self.height_of(self.points[TIP]) < 0.0) {
            self.bend_toe(joint);
            let heights = self.points.map(|point| self.height_of(point));
            self.raise(-heights.into_iter().fold(0.0, f32::min));
        }
    }

    fn raise(&mut self, by: f32) {
        let points = self.points.iter_mut().chain([&mut self.ankle]).chain(&mut self.toe);
        points.for_each(|point| *point = *point + self.up * by);
    }

    fn bend_toe(&mut self, joint: Vec3) {
        let toe = self.points[TIP] - joint;
        let toe = toe - self.side * self.side.dot(toe);
        let sine = (self.height_of(joint) / toe.length().max(1e-6)).clamp(-1.0, 1.0);
        let on_floor = self.front * (1.0 - sine * sine).sqrt() - self.up * sine;
        let toe = toe.normalize_or(on_floor);
        // A toe that points backward would have to flip over, so it stays, and the foot rises.
        let share = smoothstep(toe.dot(self.front) * 3.0 + 1.2);
        self.toe_turn =
            Quat::IDENTITY.blend(Quat::from_rotation_arc(toe, on_floor, self.side), share);
        for point in &mut self.points[BALL..] {
            *point = joint + self.toe_turn * (*point - joint);
        }
    }

    /// A sum that is finite if it all is.
    pub fn check(&self) -> f32 {
        self.points.iter().map(|point| point.length_squared()).sum::<f32>()
            + self.front.length_squared()
            + self.length * self.length
    }
}
