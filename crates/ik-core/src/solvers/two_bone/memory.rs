//! A limb's state between frames: its hinge axis, and the side that its middle joint was on.

use std::f32::consts::PI;

use super::Limb;
use crate::math::{Lane, Mat3, Vec3, lanewise, select};
use crate::reflect::record_lanewise;

/// The sine of a bend (6°) that reliably defines a limb's hinge. A smaller one may be
/// motion-capture noise, or a knee pushed a little past straight.
const CLEAR_BEND: f32 = 0.1;
/// The sine of the smallest bend (0.1°) that is used as a hint when nothing better is known.
const FAINT_BEND: f32 = 0.002;
/// Where its side is unstable, the middle joint swivels at most this many radians a second, plus
/// this many for each radian that the target moves.
const SWIVEL_PER_SECOND: f32 = PI;
const SWIVEL_PER_RADIAN: f32 = 3.0;
/// How strongly the remembered hinge outweighs a slight bend. At this a knee 5° past straight is
/// pushed only 2° further before it comes forward.
const HINGE_WEIGHT: f32 = 20.0;
/// A limb hangs down if the Y of its direction is below this: within 26° of straight down.
const HANGING_Y: f32 = -0.9;

lanewise! {
    pub(crate) struct LimbMemory<F> {
        /// The axis that the limb bends about, in the upper bone's axes.
        hinge: Vec3<F>,
        /// The sine of the smallest bend that may replace `hinge`.
        min_bend_sine: F,
        /// Last frame's direction to the target, in limb space; zero at the start.
        along: Vec3<F>,
        /// Last frame's direction from that line to the middle joint.
        side: Vec3<F>,
        /// 1 while `side` is still swivelling toward the ideal side, else 0.
        lagging: F,
    }
}

record_lanewise!(LimbMemory);

impl Limb<f32> {
    pub fn is_clearly_bent(&self) -> bool {
        let (upper, lower) = self.directions();
        upper.cross(lower).length() > CLEAR_BEND
    }
}

impl LimbMemory<f32> {
    /// Takes the hinge from the limb's bend. `None` if the limb is straight.
    pub fn from_bent_limb(limb: &Limb<f32>) -> Option<Self> {
        let (upper, lower) = limb.directions();
        let bend = upper.cross(lower);
        (bend.length() > FAINT_BEND).then(|| Self::with_hinge(bend.normalize(), CLEAR_BEND, limb))
    }

    /// Guesses the hinge of a straight limb: knees point forward and elbows back. `to_root` takes
    /// limb space to the character's, where a limb that hangs down counts as a leg.
    pub fn for_straight_limb(limb: &Limb<f32>, to_root: Mat3) -> Self {
        let hangs_down = (to_root * (limb.upper + limb.lower)).normalize().y < HANGING_Y;
        let side = to_root.inverse_transform_vector(Vec3::from(if hangs_down {
            glam::Vec3::Z
        } else {
            glam::Vec3::NEG_Z
        }));
        Self::guessed(limb, side)
    }

    /// Guesses a hinge that bends a straight `limb` toward `side`. Even a faint bend replaces it.
    pub fn guessed(limb: &Limb<f32>, side: Vec3) -> Self {
        let (upper, _) = limb.directions();
        let side = upper.perpendicular_near(side.normalize());
        let side =
            if side.length_squared().finite_mask() { side } else { upper.any_perpendicular() };
        Self::with_hinge(side.cross(upper), FAINT_BEND, limb)
    }

    /// Like [`guessed`](Self::guessed), but only a clear bend replaces the hinge.
    pub fn toward(limb: &Limb<f32>, side: Vec3) -> Self {
        Self { min_bend_sine: CLEAR_BEND, ..Self::guessed(limb, side) }
    }

    fn with_hinge(hinge: Vec3, min_bend_sine: f32, limb: &Limb<f32>) -> Self {
        Self { hinge: limb.rotations.upper.inverse() * hinge, min_bend_sine, ..Self::default() }
    }
}

impl<F: Lane> LimbMemory<F> {
    /// The axis to bend about. `added_bend` is the bend that the solve adds, as a chord of the unit
    /// circle.
    #[inline(always)]
    pub(super) fn hinge(
        &mut self,
        limb: &Limb<F>,
        upper: Vec3<F>,
        lower: Vec3<F>,
        added_bend: F,
    ) -> Vec3<F> {
        let bend = upper.cross(lower);
        let sine = bend.length();
        let defines_hinge = self.min_bend_sine.less_than(sine);
        let clear = sine.splat(CLEAR_BEND);
        self.hinge = select::<F, _>(
            defines_hinge,
            limb.rotations.upper.inverse() * bend.normalize(),
            self.hinge,
        );
        self.min_bend_sine = select::<F, _>(clear.less_than(sine), clear, self.min_bend_sine);
        // A slight bend keeps its own plane, but the added bend uses the remembered hinge. The
        // epsilon decides for a perfectly straight limb, and is far above the rounding in `bend`.
        let added_bend = added_bend * HINGE_WEIGHT + 1e-4;
        let uncertainty = (-sine * (1.0 / CLEAR_BEND) + 1.0).non_negative();
        let remembered_hinge = limb.rotations.upper * self.hinge;
        (bend + remembered_hinge * (added_bend * uncertainty)).normalize_or(remembered_hinge)
    }

    /// The side to put the middle joint on: `ideal`, but at a bounded speed where that is unstable,
    /// and last frame's where it is undecided.
    #[inline(always)]
    pub(super) fn swivel(
        &mut self,
        along: Vec3<F>,
        ideal: Vec3<F>,
        unstable: F::Mask,
        undecided: F::Mask,
        dt: f32,
    ) -> Vec3<F> {
        let zero = along.x.splat(0.0);
        let bounded = unstable | self.lagging.over(0.0);
        let mut side = ideal;
        let mut lagging = zero;
        if F::any(bounded) {
            let max_swivel =
                (along - self.along).length() * SWIVEL_PER_RADIAN + dt * SWIVEL_PER_SECOND;
            let last_side = along.perpendicular_toward(self.side, ideal);
            let (rotated, falls_short) = last_side.rotate_toward(
                ideal,
                select::<F, _>(undecided, zero, max_swivel),
                along.cross(last_side),
            );
            side = select::<F, _>(
                bounded & falls_short,
                along.perpendicular_toward(rotated, ideal),
                ideal,
            );
            lagging = select::<F, _>(bounded & falls_short, zero + 1.0, zero);
        }
        self.along = along;
        self.side = side;
        self.lagging = lagging;
        side
    }
}
