//! The lane types: a number for one character (`f32`), or for eight in a SIMD vector (`f32x8`).

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x8, mask32x8};

use super::shuffle::{join, transpose_halves};

/// The width of the widest lane type.
pub(crate) const MAX_LANES: usize = 8;

/// The `lanes` argument for scalar code. It selects `f32` as the lane type; its value is unused.
pub(crate) const ONE_LANE: f32 = 0.0;

/// A lane value, or a constant for all lanes.
pub(crate) trait Operand<F> {
    fn in_lanes(self, lanes: F) -> F;
}

impl<F: Lane> Operand<F> for f32 {
    #[inline(always)]
    fn in_lanes(self, lanes: F) -> F {
        lanes.splat(self)
    }
}

impl<S: Simd> Operand<Self> for f32x8<S> {
    #[inline(always)]
    fn in_lanes(self, _: Self) -> Self {
        self
    }
}

/// A number for each character of a batch.
///
/// A constant goes on the right (`x * 0.5`), or is `x.splat(0.5)`. Methods that build a value take
/// `self` only as proof that the CPU supports the instruction set.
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
    + Operand<Self>
{
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// The plain form stored in scratch memory, which does not depend on the instruction set.
    type Stored: Copy;
    /// Proof that the CPU supports the instruction set, which takes no space.
    type Token: Copy;
    const WIDTH: usize;

    fn token(self) -> Self::Token;
    fn zero(token: Self::Token) -> Self;
    fn splat(self, value: f32) -> Self;
    /// Builds a value by calling `value` with each lane's index.
    fn per_lane(self, value: impl Fn(usize) -> f32) -> Self;
    fn get(&self, lane: usize) -> f32;
    /// Views scratch memory as cells, each of which holds one lane value.
    fn as_cells(scratch: &mut [f32]) -> &mut [Self::Stored];
    /// The same memory as floats, if there is only one lane.
    #[inline(always)]
    fn as_one_lane(_cells: &mut [Self::Stored]) -> Option<&mut [f32]> {
        None
    }
    fn load(self, stored: &Self::Stored) -> Self;
    fn store(self) -> Self::Stored;
    fn as_floats(stored: &Self::Stored) -> &[f32];
    fn as_floats_mut(stored: &mut Self::Stored) -> &mut [f32];
    /// Loads four floats from each character without transposing them. Only `transpose` knows the
    /// order of the result.
    fn join_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4];
    fn transpose(quads: [Self; 4]) -> [Self; 4];
    /// The inverse of `load_quads`. Entries past `WIDTH` are unspecified.
    fn store_quads(values: [Self; 4]) -> [[f32; 4]; MAX_LANES];
    /// Runs `body`, an `#[inline(always)]` closure, as a separate function that is compiled for
    /// this instruction set.
    fn outline<R>(self, body: impl FnOnce() -> R) -> R;

    fn sqrt(self) -> Self;
    /// False for NaN.
    fn less_than(self, other: Self) -> Self::Mask;
    /// `yes` in the lanes where the mask is set, else `no`. This is the single-value form of
    /// [`select`](super::select), which takes whole structs.
    fn choose(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether the mask is set in any lane. Use it only to skip work whose result `select` would
    /// drop. Any other use makes a character's result depend on the rest of its batch.
    fn any(mask: Self::Mask) -> bool;
    /// A bit for each lane, the first lowest.
    fn bits(mask: Self::Mask) -> u32;

    #[inline(always)]
    fn is_set_in(mask: Self::Mask, lane: usize) -> bool {
        Self::bits(mask) >> lane & 1 == 1
    }

    /// The index of each lane in the mask, for work that is done one character at a time.
    #[inline(always)]
    fn lanes_in(mask: Self::Mask) -> SetBits {
        SetBits(Self::bits(mask))
    }

    /// Transposes four floats from each character into four lane values.
    #[inline(always)]
    fn load_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        Self::transpose(self.join_quads(quad))
    }

    /// Truncates each lane's slice to `len`. Unrolled so that the compiler knows the lengths, and
    /// drops the bounds checks in a loop over all of them.
    #[inline(always)]
    fn truncate_all<T>(slices: [&[T]; MAX_LANES], len: usize) -> [&[T]; MAX_LANES] {
        let truncate = |lane: usize| &slices[lane.min(Self::WIDTH - 1)][..len];
        [
            truncate(0),
            truncate(1),
            truncate(2),
            truncate(3),
            truncate(4),
            truncate(5),
            truncate(6),
            truncate(7),
        ]
    }

    /// Builds a mask by calling `is_set` with each lane's index.
    #[inline(always)]
    fn mask(self, is_set: impl Fn(usize) -> bool) -> Self::Mask {
        self.per_lane(|lane| if is_set(lane) { 1.0 } else { 0.0 }).over(0.0)
    }

    #[inline(always)]
    fn under(self, bound: impl Operand<Self>) -> Self::Mask {
        self.less_than(bound.in_lanes(self))
    }

    #[inline(always)]
    fn over(self, bound: impl Operand<Self>) -> Self::Mask {
        bound.in_lanes(self).less_than(self)
    }

    /// False for NaN.
    #[inline(always)]
    fn differs_from(self, other: impl Operand<Self>) -> Self::Mask {
        let other = other.in_lanes(self);
        self.under(other) | self.over(other)
    }

    /// Itself in the lanes of `mask`, and 0 in the others.
    #[inline(always)]
    fn masked(self, mask: Self::Mask) -> Self {
        Self::choose(mask, self, self.splat(0.0))
    }

    /// The maximum. Built on `choose`, since native `min` and `max` differ between CPUs on NaN and
    /// -0. NaN stays NaN.
    #[inline(always)]
    fn at_least(self, min: impl Operand<Self>) -> Self {
        let min = min.in_lanes(self);
        Self::choose(self.less_than(min), min, self)
    }

    #[inline(always)]
    fn at_most(self, max: impl Operand<Self>) -> Self {
        let max = max.in_lanes(self);
        Self::choose(max.less_than(self), max, self)
    }

    #[inline(always)]
    fn clamp_to(self, min: impl Operand<Self>, max: impl Operand<Self>) -> Self {
        self.at_least(min).at_most(max)
    }

    #[inline(always)]
    fn non_negative(self) -> Self {
        self.at_least(0.0)
    }

    /// The absolute value, except that -0 stays -0. It is not called `abs`, because `f32`'s
    /// inherent method would shadow it in scalar code, and that one turns -0 into 0.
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
    fn finite_mask(self) -> Self::Mask {
        // x * 0 is NaN for infinity and NaN, and zero for any other x.
        (self * 0.0).under(1.0)
    }
}

pub(crate) struct SetBits(u32);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % MAX_LANES);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

impl Lane for f32 {
    type Mask = bool;
    type Stored = f32;
    type Token = ();
    const WIDTH: usize = 1;

    #[inline(always)]
    fn token(self) {}
    #[inline(always)]
    fn zero((): ()) -> f32 {
        0.0
    }
    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn per_lane(self, value: impl Fn(usize) -> f32) -> f32 {
        value(0)
    }
    #[inline(always)]
    fn get(&self, _: usize) -> f32 {
        *self
    }
    #[inline(always)]
    fn as_cells(scratch: &mut [f32]) -> &mut [f32] {
        scratch
    }
    #[inline(always)]
    fn as_one_lane(cells: &mut [f32]) -> Option<&mut [f32]> {
        Some(cells)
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
    fn as_floats(stored: &f32) -> &[f32] {
        std::slice::from_ref(stored)
    }
    #[inline(always)]
    fn as_floats_mut(stored: &mut f32) -> &mut [f32] {
        std::slice::from_mut(stored)
    }
    #[inline(always)]
    fn join_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [f32; 4] {
        quad(0)
    }
    #[inline(always)]
    fn transpose(quads: [f32; 4]) -> [f32; 4] {
        quads
    }
    #[inline(always)]
    fn store_quads(values: [f32; 4]) -> [[f32; 4]; MAX_LANES] {
        [values; MAX_LANES]
    }
    #[inline(never)]
    fn outline<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
    #[inline(always)]
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn less_than(self, other: f32) -> bool {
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
    fn bits(mask: bool) -> u32 {
        mask.into()
    }
}

impl<S: Simd> Lane for f32x8<S> {
    type Mask = mask32x8<S>;
    type Stored = [f32; 8];
    type Token = S;
    const WIDTH: usize = 8;

    #[inline(always)]
    fn token(self) -> S {
        self.simd
    }
    #[inline(always)]
    fn zero(simd: S) -> Self {
        SimdBase::splat(simd, 0.0)
    }
    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        SimdBase::splat(self.simd, value)
    }
    #[inline(always)]
    fn per_lane(self, value: impl Fn(usize) -> f32) -> Self {
        let v = value;
        Self::load_array(self.simd, [v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)])
    }
    #[inline(always)]
    fn get(&self, lane: usize) -> f32 {
        self.as_array()[lane]
    }
    #[inline(always)]
    fn as_cells(scratch: &mut [f32]) -> &mut [[f32; 8]] {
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
    fn as_floats(stored: &[f32; 8]) -> &[f32] {
        stored
    }
    #[inline(always)]
    fn as_floats_mut(stored: &mut [f32; 8]) -> &mut [f32] {
        stored
    }
    #[inline(always)]
    fn join_quads(self, quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let simd = self.simd;
        let q = quad;
        [
            join(simd, q(0), q(4)),
            join(simd, q(1), q(5)),
            join(simd, q(2), q(6)),
            join(simd, q(3), q(7)),
        ]
    }
    #[inline(always)]
    fn transpose(quads: [Self; 4]) -> [Self; 4] {
        transpose_halves(quads)
    }
    #[inline(always)]
    fn store_quads(values: [Self; 4]) -> [[f32; 4]; MAX_LANES] {
        let [p, q, r, s] = transpose_halves(values);
        let (a, e) = p.simd.split_f32x8(p);
        let (b, f) = p.simd.split_f32x8(q);
        let (c, g) = p.simd.split_f32x8(r);
        let (d, h) = p.simd.split_f32x8(s);
        [*a, *b, *c, *d, *e, *f, *g, *h]
    }
    #[inline(never)]
    fn outline<R>(self, body: impl FnOnce() -> R) -> R {
        self.simd.vectorize(body)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }
    #[inline(always)]
    fn less_than(self, other: Self) -> mask32x8<S> {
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
    fn bits(mask: mask32x8<S>) -> u32 {
        mask.to_bitmask() as u32
    }
}
