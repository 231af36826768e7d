//! A limb as it is posed, and the way from its bend back to local rotations.

use super::{Bend, LimbRotations};
use crate::math::{Lane, Mat3, Quat, Vec3, select, select_seldom};

/// In limb space.
pub(crate) struct Limb<F: Lane> {
    /// From the upper joint to the middle one.
    pub upper: Vec3<F>,
    /// From the middle joint to the end.
    pub lower: Vec3<F>,
    pub(super) mid_parent: Mat3<F>,
    pub(super) end_parent: Mat3<F>,
    pub(super) turns: LimbRotations<F>,
    /// Where a joint above the end has a non-uniform scale, so that a turn below it is not rigid.
    pub(super) stretched: F::Mask,
}

impl<F: Lane> Limb<F> {
    /// Never zero, so that it can be divided by.
    #[inline(always)]
    pub fn length(&self) -> F {
        (self.upper.length() + self.lower.length()).at_least(self.upper.x.splat(1e-12))
    }

    /// The direction of each bone. One of no length borrows the other's.
    #[inline(always)]
    pub(super) fn directions(&self) -> (Vec3<F>, Vec3<F>) {
        let lower = self.lower.normalize_or(Vec3::splat(self.lower.x, glam::Vec3::Y));
        let upper = self.upper.normalize_or(lower);
        (upper, select_seldom::<F, _>(self.lower.is_zero(), upper, lower))
    }

    /// The local rotations after `bend`, with the end bone's as it was.
    #[inline(always)]
    pub fn bent(&self, bend: &Bend<F>) -> LimbRotations<F> {
        let mut mid_turn =
            self.mid_parent.inverse_transform_rotation(bend.upper.inverse() * bend.lower);
        if F::any(self.stretched) {
            let (from, to) = self.lower_in_mid_parent(bend);
            let from = mid_turn * from.normalize();
            let exact =
                Quat::from_rotation_arc(from, to.normalize(), from.any_perpendicular()) * mid_turn;
            mid_turn = select::<F, _>(self.stretched, exact, mid_turn);
        }
        LimbRotations {
            upper: (bend.upper * self.turns.upper).normalize(),
            mid: mid_turn * self.turns.mid,
            end: self.turns.end,
        }
    }

    /// The end bone's local rotation that, after `bend` has given `bent`, leaves it turned by
    /// `turn` from where it was in limb space.
    #[inline(always)]
    pub fn end_turned_by(&self, turn: Quat<F>, bend: &Bend<F>, bent: &LimbRotations<F>) -> Quat<F> {
        let rigid = self.end_parent.inverse_transform_rotation(bend.lower.inverse() * turn)
            * self.turns.end;
        if !F::any(self.stretched) {
            return rigid;
        }
        let axes =
            Mat3::from_rotation(turn) * self.end_parent * Mat3::from_rotation(self.turns.end);
        select::<F, _>(self.stretched, self.end_along(axes, bend, bent), rigid)
    }

    /// The end bone's local rotation that, after `bend` has given `bent`, gives it these axes in
    /// limb space.
    #[inline(always)]
    pub fn end_along(&self, axes: Mat3<F>, bend: &Bend<F>, bent: &LimbRotations<F>) -> Quat<F> {
        let mut parent = Mat3::from_rotation(bend.lower) * self.end_parent;
        if F::any(self.stretched) {
            let mid_turn = Mat3::from_rotation(bent.mid * self.turns.mid.inverse());
            let below_mid = mid_turn * self.mid_parent.inverse_mul(self.end_parent);
            let exact = Mat3::from_rotation(bend.upper) * self.mid_parent * below_mid;
            parent = select::<F, _>(self.stretched, exact, parent);
        }
        parent.inverse_mul(axes).rotation()
    }

    /// The length that stretch gives the lower bone once it points as `bend` says.
    #[inline(always)]
    pub(super) fn lower_length_after(&self, bend: &Bend<F>) -> F {
        let (from, to) = self.lower_in_mid_parent(bend);
        self.lower.length() * (from.length_squared() / to.length_squared()).sqrt()
    }

    /// The lower bone's direction before and after `bend`, in the space where it turns rigidly.
    #[inline(always)]
    fn lower_in_mid_parent(&self, bend: &Bend<F>) -> (Vec3<F>, Vec3<F>) {
        let (_, lower) = self.directions();
        let turned = bend.upper.inverse() * (bend.lower * lower);
        (
            self.mid_parent.inverse_transform_vector(lower),
            self.mid_parent.inverse_transform_vector(turned),
        )
    }
}
