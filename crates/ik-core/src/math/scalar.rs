//! What only solvers that work on one character need: they may branch.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{Axes, Frame, Lane, Lanewise, Local, Rot, V3, atan2};

/// A point or a direction of one character.
pub(crate) type Point = V3<f32>;
/// A rotation of one character.
pub(crate) type Turn = Rot<f32>;

impl Point {
    pub const UP: Self = Self { x: 0.0, y: 1.0, z: 0.0 };

    pub fn at_height(self, y: f32) -> Self {
        Self { y, ..self }
    }

    pub fn level(self) -> Self {
        self.at_height(0.0)
    }

    /// The axis, or its opposite, that is nearest to this direction. Up for zero.
    pub fn nearest_axis(self) -> Self {
        let along = Vec3::from(self);
        if along == Vec3::ZERO {
            return Self::UP;
        }
        (Vec3::AXES[along.abs().max_position()] * along.signum()).into()
    }

    /// The side of this unit vector that `ideal` lies on, but at most `radians` from `last`, which
    /// it replaces. With `ideal` on the line it stays at `last`, or if that is zero takes `fallback`.
    pub fn swivel(self, last: &mut Self, ideal: Self, fallback: Self, radians: f32) -> Self {
        let fallback = self.perpendicular_near(fallback);
        let held = self.perpendicular_toward(*last, fallback);
        // Within 0.06° of the line, no side is better than the one it has.
        let is_undecided = self.cross(ideal).square() < 1e-6;
        let ideal = if is_undecided { held } else { self.perpendicular_toward(ideal, held) };
        *last = if last.is_zero() {
            ideal
        } else {
            held.turn_toward(ideal, radians, self.cross(held)).0
        };
        *last
    }
}

impl Turn {
    pub const IDENTITY: Self = Self { v: V3 { x: 0.0, y: 0.0, z: 0.0 }, w: 1.0 };

    /// Its axis times its angle, which is at most π.
    pub fn scaled_axis(self) -> Point {
        self.v.direction_or(self.v) * (self.w.sign() * atan2(self.v.length(), self.w.abs()) * 2.0)
    }

    /// Its twist about a unit axis, from −π to π.
    pub fn angle_about(self, axis: Point) -> f32 {
        let sine = self.v.dot(axis) * self.w.sign();
        atan2(sine.abs(), self.w.abs()) * 2.0 * sine.sign()
    }
}

impl Frame<f32> {
    /// A frame that is given in this one, in the space that this one is in.
    pub fn around(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, position: self.point(inner.position) }
    }
}

impl Axes<f32> {
    /// The length of the longest.
    pub fn greatest_scale(&self) -> f32 {
        self.x.square().max(self.y.square()).max(self.z.square()).sqrt()
    }
}

impl Local<f32> {
    /// The squares are where a huge but finite input overflows.
    pub fn is_sound(&self) -> bool {
        (self.translation.square() + self.scale.square() + self.rotation.total()).is_finite()
    }

    pub fn frame(&self) -> Frame<f32> {
        Frame { axes: self.axes(), position: self.translation }
    }
}

/// The same angle, as near to `last` as whole turns bring it.
pub(crate) fn unwrapped(radians: f32, last: f32) -> f32 {
    radians + ((last - radians) / TAU).round() * TAU
}

/// From 0 to 1 as `share` goes from 0 to 1, with no speed at either end.
pub(crate) fn smoothstep(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
