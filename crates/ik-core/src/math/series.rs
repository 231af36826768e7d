//! Trigonometry, `exp` and easing as polynomials. The Taylor series are on a reduced range, and good
//! to a few parts in 10⁷.

use std::f32::consts::{FRAC_PI_2, PI};

use super::Lane;

/// Horner's rule, with the lowest power's coefficient first.
#[inline(always)]
fn polynomial<F: Lane, const N: usize>(x: F, coefficients: [f32; N]) -> F {
    let mut sum = x.splat(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

#[inline(always)]
fn sin_within_quarter_turn<F: Lane>(x: F) -> F {
    let terms = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
    x * polynomial(x * x, terms)
}

/// The sine and cosine of an angle in 0..=π.
#[inline(always)]
pub(crate) fn sin_cos<F: Lane>(angle: F) -> (F, F) {
    (
        sin_within_quarter_turn(angle.at_most(-angle + PI)),
        sin_within_quarter_turn(-angle + FRAC_PI_2),
    )
}

/// The angle in 0..=π of the point (`x`, `y`), where `y` is not negative. The origin gives 0.
#[inline(always)]
pub(crate) fn atan2<F: Lane>(y: F, x: F) -> F {
    // Halving the angle twice brings its tangent under 0.42, where eight terms are enough.
    // `MIN_POSITIVE` avoids 0 / 0 at the origin.
    let half = y / ((x * x + y * y).sqrt() + x.magnitude() + f32::MIN_POSITIVE);
    let quarter = half / ((half * half + 1.0).sqrt() + 1.0);
    let terms = [1.0, -1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    let acute = quarter * polynomial(quarter * quarter, terms) * 4.0;
    F::choose(x.under(0.0), -acute + PI, acute)
}

/// The angle from −π to π of the point (`x`, `y`), to within 10⁻⁵, for a third of the cost of
/// [`atan2`]. The origin gives 0.
#[inline(always)]
pub(crate) fn rough_atan2<F: Lane>(y: F, x: F) -> F {
    let (rise, run) = (y.magnitude(), x.magnitude());
    let t = rise.at_most(run) / (rise.at_least(run) + f32::MIN_POSITIVE);
    let s = t * t;
    let acute = t
        * ((s * -0.330_299_5 + 0.999_866)
            + s * s * ((s * -0.085_133 + 0.180_141) + s * s * 0.020_835_1));
    let acute = F::choose(rise.over(run), -acute + FRAC_PI_2, acute);
    F::choose(x.under(0.0), -acute + PI, acute) * y.sign()
}

/// Eases from 0 to 1 as `t` does, with zero slope at both ends.
#[inline(always)]
pub(crate) fn smoothstep<F: Lane>(t: F) -> F {
    let t = t.clamp_to(0.0, 1.0);
    t * t * (t * -2.0 + 3.0)
}

/// 1 − exp(−`x`), where `x` is not negative.
#[inline(always)]
pub(crate) fn one_minus_exp<F: Lane>(x: F) -> F {
    // Past 20 the result rounds to 1. The series is taken at x / 2⁶, and x is then doubled six
    // times: with m = 1 − exp(−x), doubling x gives m(2 − m).
    let small = x.at_most(x.splat(20.0)) * (1.0 / 64.0);
    let terms = [1.0, -0.5, 1.0 / 6.0, -1.0 / 24.0, 1.0 / 120.0, -1.0 / 720.0];
    let mut m = small * polynomial(small, terms);
    for _ in 0..6 {
        m = m * (-m + 2.0);
    }
    m
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(got: f32, want: f64) {
        assert!((f64::from(got) - want).abs() < 6e-7, "got {got}, want {want}");
    }

    #[test]
    fn series_match_double_precision() {
        for step in 0..=2000 {
            let angle = PI * step as f32 / 2000.0;
            let (sin, cos) = sin_cos(angle);
            assert_close(sin, f64::from(angle).sin());
            assert_close(cos, f64::from(angle).cos());
            let (y, x) = (angle.sin().abs() * 3.0, angle.cos() * 3.0);
            assert_close(atan2(y, x), f64::from(y).atan2(x.into()));
            let x = angle * angle * 3.0;
            assert_close(one_minus_exp(x), 1.0 - f64::from(-x).exp());
        }
    }
}
