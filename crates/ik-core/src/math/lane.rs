//! One character (`f32`) or eight (`f32x8`). Only this file knows the vector types.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x4, f32x8, mask32x8};

/// The width of the widest lane type.
pub(crate) const MAX_LANES: usize = 8;

/// A number for each character of a batch.
///
/// A constant goes on the right (`x * 0.5`), or is `x.splat(0.5)`. Methods that build a value
/// take `self` only for its proof of the CPU level.
pub(crate) trait Lane:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// The form kept in scratch, which names no CPU level.
    type Stored: Copy;
    const WIDTH: usize;

    fn splat(self, value: f32) -> Self;
    fn each(self, value: impl Fn(usize) -> f32) -> Self;
    fn get(&self, lane: usize) -> f32;
    fn cells(scratch: &mut [f32]) -> &mut [Self::Stored];
    fn load(self, stored: &Self::Stored) -> Self;
    fn store(self) -> Self::Stored;
    /// Transposes four floats from each character into four lane values.
    fn load_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4];
    /// The inverse of `load_quads`. What lies past `WIDTH` means nothing.
    fn store_quads(values: [Self; 4]) -> [[f32; 4]; MAX_LANES];
    /// Runs `body`, an `#[inline(always)]` closure, as a function of its own at this CPU level.
    fn stage<R>(self, body: impl FnOnce() -> R) -> R;

    fn sqrt(self) -> Self;
    /// False for NaN.
    fn below(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Only for skipping work whose result `select` would drop; used otherwise, it lets a
    /// character's neighbours change its bits.
    fn any(mask: Self::Mask) -> bool;
    fn holds(mask: Self::Mask, lane: usize) -> bool;

    #[inline(always)]
    fn mask(self, holds: impl Fn(usize) -> bool) -> Self::Mask {
        self.each(|lane| if holds(lane) { 1.0 } else { 0.0 }).over(0.0)
    }

    #[inline(always)]
    fn under(self, bound: f32) -> Self::Mask {
        self.below(self.splat(bound))
    }

    #[inline(always)]
    fn over(self, bound: f32) -> Self::Mask {
        self.splat(bound).below(self)
    }

    /// Built on `choose`, since native `min` and `max` differ on NaN and -0. NaN stays NaN.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self::choose(self.below(floor), floor, self)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        Self::choose(ceiling.below(self), ceiling, self)
    }

    #[inline(always)]
    fn within(self, floor: f32, ceiling: f32) -> Self {
        self.at_least(self.splat(floor)).at_most(self.splat(ceiling))
    }

    #[inline(always)]
    fn non_negative(self) -> Self {
        self.at_least(self.splat(0.0))
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.at_least(-self)
    }

    /// -1 below zero, else 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::choose(self.under(0.0), self.splat(-1.0), self.splat(1.0))
    }

    #[inline(always)]
    fn reciprocal(self) -> Self {
        self.splat(1.0) / self
    }

    #[inline(always)]
    fn finite(self) -> Self::Mask {
        (self * 0.0).under(1.0)
    }
}

impl Lane for f32 {
    type Mask = bool;
    type Stored = f32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn each(self, value: impl Fn(usize) -> f32) -> f32 {
        value(0)
    }
    #[inline(always)]
    fn get(&self, _: usize) -> f32 {
        *self
    }
    #[inline(always)]
    fn cells(scratch: &mut [f32]) -> &mut [f32] {
        scratch
    }
    #[inline(always)]
    fn load(self, stored: &f32) -> f32 {
        *stored
    }
    #[inline(always)]
    fn store(self) -> f32 {
        self
    }
    #[inline(always)]
    fn load_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [f32; 4] {
        quad(0)
    }
    #[inline(always)]
    fn store_quads(values: [f32; 4]) -> [[f32; 4]; MAX_LANES] {
        [values; MAX_LANES]
    }
    #[inline(never)]
    fn stage<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
    #[inline(always)]
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn below(self, other: f32) -> bool {
        self < other
    }
    #[inline(always)]
    fn choose(mask: bool, yes: f32, no: f32) -> f32 {
        if mask { yes } else { no }
    }
    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }
    #[inline(always)]
    fn holds(mask: bool, _: usize) -> bool {
        mask
    }
}

impl<S: Simd> Lane for f32x8<S> {
    type Mask = mask32x8<S>;
    type Stored = [f32; 8];
    const WIDTH: usize = 8;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        SimdBase::splat(self.simd, value)
    }
    #[inline(always)]
    fn each(self, value: impl Fn(usize) -> f32) -> Self {
        let v = value;
        Self::load_array(self.simd, [v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)])
    }
    #[inline(always)]
    fn get(&self, lane: usize) -> f32 {
        self.as_array()[lane]
    }
    #[inline(always)]
    fn cells(scratch: &mut [f32]) -> &mut [[f32; 8]] {
        scratch.as_chunks_mut().0
    }
    #[inline(always)]
    fn load(self, stored: &[f32; 8]) -> Self {
        Self::load_array_ref(self.simd, stored)
    }
    #[inline(always)]
    fn store(self) -> [f32; 8] {
        self.to_array()
    }
    #[inline(always)]
    fn load_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let (simd, q) = (self.simd, quad);
        transpose_halves([
            join(simd, q(0), q(4)),
            join(simd, q(1), q(5)),
            join(simd, q(2), q(6)),
            join(simd, q(3), q(7)),
        ])
    }
    #[inline(always)]
    fn store_quads(values: [Self; 4]) -> [[f32; 4]; MAX_LANES] {
        let [p, q, r, s] = transpose_halves(values);
        let ((a, e), (b, f)) = (p.simd.split_f32x8(p), p.simd.split_f32x8(q));
        let ((c, g), (d, h)) = (p.simd.split_f32x8(r), p.simd.split_f32x8(s));
        [*a, *b, *c, *d, *e, *f, *g, *h]
    }
    #[inline(never)]
    fn stage<R>(self, body: impl FnOnce() -> R) -> R {
        self.simd.vectorize(body)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }
    #[inline(always)]
    fn below(self, other: Self) -> mask32x8<S> {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn choose(mask: mask32x8<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }
    #[inline(always)]
    fn any(mask: mask32x8<S>) -> bool {
        mask.any_true()
    }
    #[inline(always)]
    fn holds(mask: mask32x8<S>, lane: usize) -> bool {
        mask.to_bitmask() >> lane & 1 == 1
    }
}

#[inline(always)]
fn join<S: Simd>(simd: S, low: [f32; 4], high: [f32; 4]) -> f32x8<S> {
    simd.combine_f32x4(f32x4::load_array(simd, low), f32x4::load_array(simd, high))
}

/// Transposes the low halves as one 4×4 matrix, and the high halves as another. Shuffles that stay
/// within a half cost a third of those that cross.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_halves(a, c), zip_halves(b, d));
    let ((p, q), (r, s)) = (zip_halves(ac_low, bd_low), zip_halves(ac_high, bd_high));
    [p, q, r, s]
}

/// Interleaves each half of `a` with that of `b`: two instructions in all.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let simd = a.simd;
    let ((a0, a1), (b0, b1)) = (simd.split_f32x8(a), simd.split_f32x8(b));
    (
        simd.combine_f32x4(simd.zip_low_f32x4(a0, b0), simd.zip_low_f32x4(a1, b1)),
        simd.combine_f32x4(simd.zip_high_f32x4(a0, b0), simd.zip_high_f32x4(a1, b1)),
    )
}
