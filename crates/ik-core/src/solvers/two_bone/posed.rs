//! A limb in its animated pose, and the conversion of a solved bend back to local rotations.

use super::{Bend, LimbRotations};
use crate::math::{Lane, Mat3, Quat, Vec3, select, select_unlikely};

/// A limb before the solve, in limb space.
pub(crate) struct Limb<F: Lane> {
    /// From the upper joint to the middle one.
    pub upper: Vec3<F>,
    /// From the middle joint to the end.
    pub lower: Vec3<F>,
    pub(super) mid_parent: Mat3<F>,
    pub(super) end_parent: Mat3<F>,
    pub(super) rotations: LimbRotations<F>,
    /// The lanes in which a joint above the end has a non-uniform scale, so that a rotation below
    /// it is not rigid.
    pub(super) stretched: F::Mask,
}

impl<F: Lane> Limb<F> {
    /// The length of both bones together. Never zero, so it is safe to divide by.
    #[inline(always)]
    pub fn length(&self) -> F {
        (self.upper.length() + self.lower.length()).at_least(self.upper.x.splat(1e-12))
    }

    /// The direction of each bone. A bone of zero length takes the other's.
    #[inline(always)]
    pub(super) fn directions(&self) -> (Vec3<F>, Vec3<F>) {
        let lower = self.lower.normalize_or(Vec3::splat(self.lower.x, glam::Vec3::Y));
        let upper = self.upper.normalize_or(lower);
        (upper, select_unlikely::<F, _>(self.lower.is_zero(), upper, lower))
    }

    /// The local rotations after `bend`. The end bone's is unchanged.
    #[inline(always)]
    pub fn local_rotations(&self, bend: &Bend<F>) -> LimbRotations<F> {
        let mut mid_delta =
            self.mid_parent.inverse_transform_rotation(bend.upper.inverse() * bend.lower);
        if F::any(self.stretched) {
            let (from, to) = self.lower_in_mid_parent(bend);
            let from = mid_delta * from.normalize();
            let exact =
                Quat::from_rotation_arc(from, to.normalize(), from.any_perpendicular()) * mid_delta;
            mid_delta = select::<F, _>(self.stretched, exact, mid_delta);
        }
        LimbRotations {
            upper: (bend.upper * self.rotations.upper).normalize(),
            mid: mid_delta * self.rotations.mid,
            end: self.rotations.end,
        }
    }

    /// The local rotation that leaves the end bone rotated by `delta` from its animated orientation
    /// in limb space. `bent` is the result of [`local_rotations`](Self::local_rotations) for
    /// `bend`.
    #[inline(always)]
    pub fn end_rotated_by(
        &self,
        delta: Quat<F>,
        bend: &Bend<F>,
        bent: &LimbRotations<F>,
    ) -> Quat<F> {
        let rigid = self.end_parent.inverse_transform_rotation(bend.lower.inverse() * delta)
            * self.rotations.end;
        if !F::any(self.stretched) {
            return rigid;
        }
        let axes =
            Mat3::from_rotation(delta) * self.end_parent * Mat3::from_rotation(self.rotations.end);
        select::<F, _>(self.stretched, self.end_with_axes(axes, bend, bent), rigid)
    }

    /// The local rotation that gives the end bone these axes in limb space. `bent` is the result of
    /// [`local_rotations`](Self::local_rotations) for `bend`.
    #[inline(always)]
    pub fn end_with_axes(&self, axes: Mat3<F>, bend: &Bend<F>, bent: &LimbRotations<F>) -> Quat<F> {
        let mut parent = Mat3::from_rotation(bend.lower) * self.end_parent;
        if F::any(self.stretched) {
            let mid_delta = Mat3::from_rotation(bent.mid * self.rotations.mid.inverse());
            let below_mid = mid_delta * self.mid_parent.inverse_mul(self.end_parent);
            let exact = Mat3::from_rotation(bend.upper) * self.mid_parent * below_mid;
            parent = select::<F, _>(self.stretched, exact, parent);
        }
        parent.inverse_mul(axes).rotation()
    }

    /// The lower bone's length under non-uniform scale, after `bend`.
    #[inline(always)]
    pub(super) fn lower_length_after(&self, bend: &Bend<F>) -> F {
        let (from, to) = self.lower_in_mid_parent(bend);
        self.lower.length() * (from.length_squared() / to.length_squared()).sqrt()
    }

    /// The lower bone's direction before and after `bend`, in the space where it rotates rigidly.
    #[inline(always)]
    fn lower_in_mid_parent(&self, bend: &Bend<F>) -> (Vec3<F>, Vec3<F>) {
        let (_, lower) = self.directions();
        let rotated = bend.upper.inverse() * (bend.lower * lower);
        (
            self.mid_parent.inverse_transform_vector(lower),
            self.mid_parent.inverse_transform_vector(rotated),
        )
    }
}
