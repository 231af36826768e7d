//! The public transform types: `Transform` in a parent's space, and `Placement` in the world.

use glam::Affine3A;

use super::{Affine, Local, Mirror, Quat, Vec3};

/// A transform in the parent's space: scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[repr(C)]
pub struct Transform {
    /// Normalised when it is read, so it need not be of unit length.
    pub rotation: glam::Quat,
    /// In the parent's units.
    pub translation: glam::Vec3,
    /// May be non-uniform or negative.
    pub scale: glam::Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self {
        rotation: glam::Quat::IDENTITY,
        translation: glam::Vec3::ZERO,
        scale: glam::Vec3::ONE,
    };

    /// A transform that only translates.
    pub const fn at(translation: glam::Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Replaces the rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: glam::Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Replaces the scale.
    #[must_use]
    pub const fn with_scale(self, scale: glam::Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Bitwise equality. Unlike `==`, it tells 0 from −0, and finds NaN equal to itself.
    #[inline]
    pub(crate) fn bitwise_eq(&self, other: &Self) -> bool {
        self.bits().into_iter().zip(other.bits()).fold(0, |differences, (a, b)| differences | a ^ b)
            == 0
    }

    #[inline]
    pub(crate) fn bits(&self) -> [u32; 10] {
        let Self { rotation: r, translation: t, scale: s } = self;
        [r.x, r.y, r.z, r.w, t.x, t.y, t.z, s.x, s.y, s.z].map(f32::to_bits)
    }

    /// Converts to an affine matrix.
    pub fn to_affine(&self) -> Affine3A {
        let local = Local::from(self);
        Affine { axes: local.axes(), position: local.translation }.into()
    }

    /// This transform after `step`, a translation and a rotation in its own space.
    #[must_use]
    pub fn stepped(&self, step: &Self) -> Self {
        let from = Local::from(self);
        let step = Local::from(step);
        // A mirrored body rotates in the opposite direction.
        let delta = Mirror::of_scale(from.scale).apply(step.rotation);
        let translation = from.translation + from.axes() * step.translation;
        Local { translation, rotation: (from.rotation * delta).normalize(), ..from }.into()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Local<f32> {
    /// Converts without normalising the rotation, for a pose that is sanitized later.
    #[inline(always)]
    pub fn unchecked(&Transform { rotation, translation, scale }: &Transform) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}

impl From<&Transform> for Local<f32> {
    #[inline(always)]
    fn from(transform: &Transform) -> Self {
        let local = Self::unchecked(transform);
        Self { rotation: local.rotation.sanitize(), ..local }
    }
}

impl From<Local<f32>> for Transform {
    #[inline(always)]
    fn from(local: Local<f32>) -> Self {
        Self {
            translation: local.translation.into(),
            rotation: local.rotation.into(),
            scale: local.scale.into(),
        }
    }
}

/// The rotation `Ry * Rx * Rz` of an Euler triple in degrees, with the same bits on any platform.
pub fn euler_degrees(angles: glam::Vec3) -> glam::Quat {
    let about = |axis: glam::Vec3, degrees: f32| {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
        Quat { v: Vec3::from(axis) * sin as f32, w: cos as f32 }
    };
    (about(glam::Vec3::Y, angles.y)
        * about(glam::Vec3::X, angles.x)
        * about(glam::Vec3::Z, angles.z))
    .into()
}

/// The inverse of [`euler_degrees`], with the same bits on any platform.
pub(crate) fn to_euler_degrees(rotation: glam::Quat) -> glam::Vec3 {
    let [x, y, z, w] = rotation.to_array();
    let length = ((x * x + z * z) + (y * y + w * w)).sqrt();
    let axes = glam::Mat3::from_quat(rotation / length);
    let (left, up, forward) = (axes.x_axis, axes.y_axis, axes.z_axis);
    let cos_pitch = (up.y * up.y + left.y * left.y).sqrt();
    // Within rounding of straight up or down, yaw and roll share an axis, and yaw takes it all.
    let (yaw, roll) = match cos_pitch > 16.0 * f32::EPSILON {
        true => (libm::atan2f(forward.x, forward.z), libm::atan2f(left.y, up.y)),
        false => (libm::atan2f(-left.z, left.x), 0.0),
    };
    glam::Vec3::new(libm::atan2f(-forward.y, cos_pitch), yaw, roll).map(f32::to_degrees)
}

/// A world transform, kept as a nearby origin and a matrix relative to it.
///
/// A character is solved relative to its own position, so that its pose is as precise 10 km from
/// the world's origin as beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// In world space.
    pub origin: glam::Vec3,
    /// The transform in world axes, relative to `origin`.
    pub relative: Affine3A,
}

impl Placement {
    /// The world transform: `relative` translated by `origin`.
    #[inline]
    pub fn world(&self) -> Affine3A {
        let translation = self.relative.translation + glam::Vec3A::from(self.origin);
        Affine3A { translation, ..self.relative }
    }

    /// The placement of a child, bit for bit as the solver computes a joint's.
    #[must_use]
    #[inline]
    pub fn child(&self, local: &Transform) -> Self {
        let relative = Affine::from(&self.relative).then(&local.into()).into();
        Self { origin: self.origin, relative }
    }

    /// The same transform, with `origin` moved to `point`, which is given in its local space.
    #[must_use]
    pub fn centred_on(&self, point: glam::Vec3) -> Self {
        let Affine { axes, position } = Affine::from(&self.relative);
        let offset = axes * Vec3::from(point);
        Self {
            origin: self.origin + glam::Vec3::from(position + offset),
            relative: Affine { axes, position: -offset }.into(),
        }
    }
}

impl From<Affine3A> for Placement {
    fn from(world: Affine3A) -> Self {
        Self {
            origin: world.translation.into(),
            relative: Affine3A { translation: glam::Vec3A::ZERO, ..world },
        }
    }
}

impl From<Transform> for Placement {
    fn from(world: Transform) -> Self {
        world.to_affine().into()
    }
}
