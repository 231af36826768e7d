//! A limb as it is posed, and the way from its bend back to local rotations.

use glam::Vec3;

use super::{Bend, Turns};
use crate::math::{Axes, Lane, Rot, V3, select, select_seldom};

/// In limb space.
pub(crate) struct Limb<F: Lane> {
    /// From the upper joint to the middle one.
    pub upper: V3<F>,
    /// From the middle joint to the end.
    pub lower: V3<F>,
    pub(super) mid_parent: Axes<F>,
    pub(super) end_parent: Axes<F>,
    pub(super) turns: Turns<F>,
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
    pub(super) fn directions(&self) -> (V3<F>, V3<F>) {
        let lower = self.lower.direction_or(V3::splat(self.lower.x, Vec3::Y));
        let upper = self.upper.direction_or(lower);
        (upper, select_seldom::<F, _>(self.lower.is_zero(), upper, lower))
    }

    /// The local rotations after `bend`, with the end bone's as it was.
    #[inline(always)]
    pub fn bent(&self, bend: &Bend<F>) -> Turns<F> {
        let mut mid_turn = self.mid_parent.turn_to_inner(bend.upper.inverse() * bend.lower);
        if F::any(self.stretched) {
            let (from, to) = self.lower_in_mid_parent(bend);
            let from = mid_turn * from.direction();
            let exact = Rot::arc(from, to.direction(), from.any_perpendicular()) * mid_turn;
            mid_turn = select::<F, _>(self.stretched, exact, mid_turn);
        }
        Turns {
            upper: (bend.upper * self.turns.upper).normalize(),
            mid: mid_turn * self.turns.mid,
            end: self.turns.end,
        }
    }

    /// The end bone's local rotation that, after `bend` has given `bent`, leaves it turned by
    /// `turn` from where it was in limb space.
    #[inline(always)]
    pub fn end_turned_by(&self, turn: Rot<F>, bend: &Bend<F>, bent: &Turns<F>) -> Rot<F> {
        let rigid = self.end_parent.turn_to_inner(bend.lower.inverse() * turn) * self.turns.end;
        if !F::any(self.stretched) {
            return rigid;
        }
        let axes =
            Axes::from_rotation(turn) * self.end_parent * Axes::from_rotation(self.turns.end);
        select::<F, _>(self.stretched, self.end_along(axes, bend, bent), rigid)
    }

    /// The end bone's local rotation that, after `bend` has given `bent`, gives it these axes in
    /// limb space.
    #[inline(always)]
    pub fn end_along(&self, axes: Axes<F>, bend: &Bend<F>, bent: &Turns<F>) -> Rot<F> {
        let mut parent = Axes::from_rotation(bend.lower) * self.end_parent;
        if F::any(self.stretched) {
            let mid_turn = Axes::from_rotation(bent.mid * self.turns.mid.inverse());
            let below_mid = mid_turn * self.mid_parent.axes_to_inner(self.end_parent);
            let exact = Axes::from_rotation(bend.upper) * self.mid_parent * below_mid;
            parent = select::<F, _>(self.stretched, exact, parent);
        }
        parent.axes_to_inner(axes).rotation()
    }

    /// The length that stretch gives the lower bone once it points as `bend` says.
    #[inline(always)]
    pub(super) fn lower_length_after(&self, bend: &Bend<F>) -> F {
        let (from, to) = self.lower_in_mid_parent(bend);
        self.lower.length() * (from.square() / to.square()).sqrt()
    }

    /// The lower bone's direction before and after `bend`, in the space where it turns rigidly.
    #[inline(always)]
    fn lower_in_mid_parent(&self, bend: &Bend<F>) -> (V3<F>, V3<F>) {
        let (_, lower) = self.directions();
        let turned = bend.upper.inverse() * (bend.lower * lower);
        (self.mid_parent.to_inner(lower), self.mid_parent.to_inner(turned))
    }
}
