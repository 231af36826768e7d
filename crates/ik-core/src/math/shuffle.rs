//! SIMD shuffles for transposing between per-character quads and lanes.

use fearless_simd::{Simd, SimdBase, f32x4, f32x8};

#[inline(always)]
pub(super) fn join<S: Simd>(simd: S, low: [f32; 4], high: [f32; 4]) -> f32x8<S> {
    simd.combine_f32x4(f32x4::load_array(simd, low), f32x4::load_array(simd, high))
}

/// Transposes the low halves as one 4×4 matrix, and the high halves as another. Shuffles that stay
/// within a half cost a third of those that cross.
#[inline(always)]
pub(super) fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ac_low, ac_high) = zip_halves(a, c);
    let (bd_low, bd_high) = zip_halves(b, d);
    let (p, q) = zip_halves(ac_low, bd_low);
    let (r, s) = zip_halves(ac_high, bd_high);
    [p, q, r, s]
}

/// Interleaves each half of `a` with the same half of `b`, in two instructions.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let simd = a.simd;
    // The compiler does not merge the portable version's 128-bit shuffles into 256-bit ones.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use fearless_simd::SimdInto;
        let (low, high) = x86::zip_halves(avx2, a.into(), b.into());
        return (low.simd_into(simd), high.simd_into(simd));
    }
    let (a0, a1) = simd.split_f32x8(a);
    let (b0, b1) = simd.split_f32x8(b);
    (
        simd.combine_f32x4(simd.zip_low_f32x4(a0, b0), simd.zip_low_f32x4(a1, b1)),
        simd.combine_f32x4(simd.zip_high_f32x4(a0, b0), simd.zip_high_f32x4(a1, b1)),
    )
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn zip_halves(avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
            (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
        }
    );
}
