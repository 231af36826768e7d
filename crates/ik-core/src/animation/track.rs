//! Keys as a file gives them, interpolated exactly as glTF defines it.

use glam::{Vec3, Vec4};

use crate::math::Quat;
use crate::skeleton::ModelError;

/// How a track moves between its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Linear interpolation, or slerp for rotations.
    #[default]
    Linear,
    /// A Hermite spline. Each key has three values: its in-tangent, itself and its out-tangent.
    CubicSpline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Translation,
    Rotation,
    Scale,
}

/// The keys of one property of one node. It holds its first and last values outside them.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub(super) node: usize,
    pub(super) channel: Channel,
    pub(super) interpolation: Interpolation,
    pub(super) times: Vec<f32>,
    pub(super) values: Vec<Vec4>,
}

impl Track {
    /// Keys of a node's translation, at times in seconds.
    pub fn translation(
        node: usize,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: &[Vec3],
    ) -> Self {
        let values = values.iter().map(|value| value.extend(0.0)).collect();
        Self { node, channel: Channel::Translation, interpolation, times, values }
    }

    /// Keys of a node's rotation, at times in seconds.
    pub fn rotation(
        node: usize,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: &[glam::Quat],
    ) -> Self {
        let values = values.iter().map(|&value| value.into()).collect();
        Self { node, channel: Channel::Rotation, interpolation, times, values }
    }

    /// Keys of a node's scale, at times in seconds.
    pub fn scale(
        node: usize,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: &[Vec3],
    ) -> Self {
        Self { channel: Channel::Scale, ..Self::translation(node, interpolation, times, values) }
    }

    pub(super) fn check(&self) -> Result<(), ModelError> {
        let per_key = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let finite = self.times.iter().all(|time| time.is_finite())
            && self.values.iter().all(|value| value.is_finite());
        if self.times.is_empty() || self.values.len() != self.times.len() * per_key {
            Err(ModelError::UnevenKeys(self.node))
        } else if !finite {
            Err(ModelError::KeysNotFinite(self.node))
        } else if self.times[0] < 0.0 || !self.times.is_sorted() {
            Err(ModelError::KeysOutOfOrder(self.node))
        } else {
            Ok(())
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        let first = self.key(0);
        match self.interpolation {
            Interpolation::CubicSpline => {
                self.values.chunks(3).all(|key| key == [Vec4::ZERO, first, Vec4::ZERO])
            }
            _ => self.values.iter().all(|&value| value == first),
        }
    }

    /// The value at `time`. At a discontinuity, it is the value after the jump.
    pub(super) fn at(&self, time: f32) -> Vec4 {
        self.evaluate(self.times.partition_point(|&key| key <= time), time)
    }

    /// The value just before `time`: the limit from the left.
    pub(super) fn just_before(&self, time: f32) -> Vec4 {
        self.evaluate(self.times.partition_point(|&key| key < time), time)
    }

    /// The value at `time`, given the index of the next key.
    fn evaluate(&self, next: usize, time: f32) -> Vec4 {
        let value =
            if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
                self.key(next.saturating_sub(1))
            } else if time == self.times[next] {
                self.key(next)
            } else if time == self.times[next - 1] {
                self.key(next - 1)
            } else {
                self.interpolate(next - 1, next, time)
            };
        if self.channel == Channel::Rotation {
            glam::Quat::from(rotation(value)).into()
        } else {
            value
        }
    }

    fn interpolate(&self, previous: usize, next: usize, time: f32) -> Vec4 {
        let span = self.times[next] - self.times[previous];
        let t = (time - self.times[previous]) / span;
        let (from, to) = (self.key(previous), self.key(next));
        if self.interpolation == Interpolation::CubicSpline {
            let out_tangent = self.values[previous * 3 + 2];
            let in_tangent = self.values[next * 3];
            let tangents = (out_tangent * (1.0 - t) - in_tangent * t) * (span * t * (1.0 - t));
            from + (to - from) * (t * t * (3.0 - 2.0 * t)) + tangents
        } else if self.channel == Channel::Rotation {
            glam::Quat::from(rotation(from).blend(rotation(to), t)).into()
        } else {
            from + (to - from) * t
        }
    }

    fn key(&self, key: usize) -> Vec4 {
        match self.interpolation {
            Interpolation::CubicSpline => self.values[key * 3 + 1],
            _ => self.values[key],
        }
    }
}

/// Converts a key to a unit quaternion.
pub(super) fn rotation(value: Vec4) -> Quat {
    Quat::from(glam::Quat::from_vec4(value)).sanitize()
}
