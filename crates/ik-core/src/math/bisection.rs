//! Bisection: finds where a condition stops holding, by halving an interval.

use super::{Lane, Lanewise, select};

/// Halves the interval between `inside`, where `is_inside` holds, and `outside`, where it does
/// not, `steps` times. Returns the narrowed `[inside, outside]`.
#[inline(always)]
pub(crate) fn bisect(ends: [f32; 2], steps: usize, is_inside: impl FnMut(f32) -> bool) -> [f32; 2] {
    bisect_with::<f32, f32>(ends, steps, |inside, outside| (inside + outside) * 0.5, is_inside)
}

/// [`bisect`] for any lane value, such as a direction, given how to find the midpoint of two.
#[inline(always)]
pub(crate) fn bisect_with<F: Lane, T: Lanewise<F>>(
    [mut inside, mut outside]: [T; 2],
    steps: usize,
    midpoint: impl Fn(T, T) -> T,
    mut is_inside: impl FnMut(T) -> F::Mask,
) -> [T; 2] {
    for _ in 0..steps {
        let middle = midpoint(inside, outside);
        let holds = is_inside(middle);
        inside = select::<F, _>(holds, middle, inside);
        outside = select::<F, _>(holds, outside, middle);
    }
    [inside, outside]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interval_closes_on_the_boundary_from_either_side() {
        let root = std::f32::consts::SQRT_2;
        assert_eq!(bisect([0.0, 2.0], 3, |x| x < root), [1.25, 1.5]);
        assert_eq!(bisect([2.0, 0.0], 3, |x| x > root), [1.5, 1.25]);
    }
}
