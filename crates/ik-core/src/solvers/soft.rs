//! Soft IK: eases a limb's reach along an exponential or sine curve, which removes the snap as the
//! limb straightens.

use std::f32::consts::FRAC_PI_2;

use crate::math::{Lane, Lanewise, lanewise, one_minus_exp, select, sin_cos};

const DEFAULT_START: f32 = 0.8;

/// How a limb eases toward straight. Distances are fractions of the limb's length.
///
/// Up to `start` the limb reaches its target exactly. It never reaches past it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
#[non_exhaustive]
pub enum Soft {
    /// The limb reaches exactly until it is straight.
    #[default]
    Off,
    /// The limb falls further and further behind its target, and never quite straightens.
    Exponential {
        /// The distance at which it begins to fall behind; 0.8 by default.
        #[cfg_attr(feature = "serde", serde(default = "default_start"))]
        start: f32,
    },
    /// The limb straightens along a quarter of a sine wave.
    Sine {
        /// The distance at which it begins to fall behind; 0.8 by default.
        #[cfg_attr(feature = "serde", serde(default = "default_start"))]
        start: f32,
        /// The distance at which it is straight. `None` chooses the one that keeps its speed
        /// continuous.
        #[cfg_attr(feature = "serde", serde(default))]
        end: Option<f32>,
    },
}

#[cfg(feature = "serde")]
fn default_start() -> f32 {
    DEFAULT_START
}

impl Soft {
    /// The exponential curve with its default start.
    pub const EXPONENTIAL: Self = Self::Exponential { start: DEFAULT_START };
    /// The sine curve with its default start and end.
    pub const SINE: Self = Self::Sine { start: DEFAULT_START, end: None };

    /// How far a limb of `length` reaches toward a target at `distance`, as a fraction of that
    /// distance. For rigs that blend an IK handle by this ratio.
    pub fn reach_ratio(self, distance: f32, length: f32) -> f32 {
        match (distance > 0.0, length > 0.0) {
            (false, _) => 1.0,
            (true, false) => 0.0,
            (true, true) => {
                self.curve().reach(distance / length).at_most(1.0) / (distance / length)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn curve(self) -> SoftCurve<f32> {
        match self {
            Self::Off => SoftCurve { start: 1.0, end: 0.0, is_sine: 0.0 },
            Self::Exponential { start } => SoftCurve { start, end: 0.0, is_sine: 0.0 },
            Self::Sine { start, end } => SoftCurve {
                start,
                end: end.unwrap_or(start + FRAC_PI_2 * (1.0 - start)),
                is_sine: 1.0,
            },
        }
    }
}

/// Returns how far a limb of `length` reaches toward a target at `distance`.
///
/// Both are in the same unit, and negative values count as 0. The result never exceeds either of
/// them. It is NaN if an input is NaN, if `length` is infinite, or if a number in `soft` is not
/// finite. An infinite `distance` gives `length`.
///
/// ```
/// use ik_core::solvers::{Soft, soft_reach};
///
/// assert_eq!(soft_reach(0.5, 1.0, Soft::EXPONENTIAL), 0.5);
/// assert!((0.9..0.95).contains(&soft_reach(1.0, 1.0, Soft::EXPONENTIAL)));
/// assert_eq!(soft_reach(3.0, 1.0, Soft::Off), 1.0);
/// ```
#[must_use]
pub fn soft_reach(distance: f32, length: f32, soft: Soft) -> f32 {
    let distance = distance.non_negative();
    let length = length.non_negative();
    let curve = soft.curve();
    if distance.is_nan() || !(length + curve.element_sum()).is_finite() {
        return f32::NAN;
    }
    if length == 0.0 {
        return 0.0;
    }
    // Dividing and multiplying by `length` may round up past `distance`.
    (curve.reach(distance / length).at_most(1.0) * length).at_most(distance)
}

lanewise! {
    /// A [`Soft`] as numbers. A start of 1 or more leaves no room to ease in, which is `Off`.
    pub(crate) struct SoftCurve<F> {
        start: F,
        end: F,
        is_sine: F,
    }
}

impl<F: Lane> SoftCurve<F> {
    /// How far to reach for a target at `distance`, both as fractions of the limb's length.
    #[inline(always)]
    pub fn reach(self, distance: F) -> F {
        let start = self.start.non_negative();
        let eases = start.less_than(distance) & start.under(1.0);
        if !F::any(eases) {
            return distance;
        }
        let excess = distance - start;
        let room = -start + 1.0;
        let span = self.end - start;
        let quarter = select::<F, _>(excess.less_than(span), excess / span, excess.splat(1.0));
        let (sine, _) = sin_cos(quarter * FRAC_PI_2);
        let eased = select::<F, _>(self.is_sine.over(0.0), sine, one_minus_exp(excess / room));
        select::<F, _>(eases, (start + room * eased).at_most(distance), distance)
    }
}
