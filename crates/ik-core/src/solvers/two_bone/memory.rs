//! What a limb remembers: the way that it bends, and where its middle joint was.

use std::f32::consts::PI;

use super::Limb;
use crate::math::{Lane, Vec3, lanewise, select};
use crate::reflect::record_lanewise;

/// The sine of a bend (6°) that shows a limb's hinge beyond doubt. Less may be capture noise, or
/// a knee pushed a little past straight.
const CLEAR_BEND: f32 = 0.1;
/// The sine of the least bend (0.1°) that is taken as a hint when nothing better is known.
const FAINT_BEND: f32 = 0.002;
/// Where its side is unstable, the middle joint swivels at most this many radians a second, plus
/// this many for each radian that the target moves.
const SWIVEL_PER_SECOND: f32 = PI;
const SWIVEL_PER_RADIAN: f32 = 3.0;
/// How strongly the remembered hinge outweighs a slight bend. At this a knee 5° past straight is
/// pushed only 2° further before it comes forward.
const HINGE_PULL: f32 = 20.0;

lanewise! {
    pub(crate) struct LimbMemory<F> {
        /// The axis that the limb bends about, in the upper bone's axes.
        hinge: Vec3<F>,
        /// The sine of the least bend that may replace `hinge`.
        trust: F,
        /// Last frame's direction to the target, in limb space; zero at the start.
        along: Vec3<F>,
        /// Last frame's direction from that line to the middle joint.
        side: Vec3<F>,
        /// 1 while `side` is still swivelling to where it belongs.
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
    /// With the hinge that `limb` shows, unless it is straight.
    pub fn shown_by(limb: &Limb<f32>) -> Option<Self> {
        let (upper, lower) = limb.directions();
        let bend = upper.cross(lower);
        (bend.length() > FAINT_BEND).then(|| Self::about(bend.normalize(), CLEAR_BEND, limb))
    }

    /// With a hinge that bends a straight `limb` toward `side`, until any bend shows a better one.
    pub fn guessed(limb: &Limb<f32>, side: Vec3) -> Self {
        let (upper, _) = limb.directions();
        let side = upper.perpendicular_near(side.normalize());
        let side = if side.length_squared().finite() { side } else { upper.any_perpendicular() };
        Self::about(side.cross(upper), FAINT_BEND, limb)
    }

    /// The same, but only a clear bend shows a better one.
    pub fn toward(limb: &Limb<f32>, side: Vec3) -> Self {
        Self { trust: CLEAR_BEND, ..Self::guessed(limb, side) }
    }

    fn about(hinge: Vec3, trust: f32, limb: &Limb<f32>) -> Self {
        Self { hinge: limb.turns.upper.inverse() * hinge, trust, ..Self::default() }
    }
}

impl<F: Lane> LimbMemory<F> {
    /// The axis to bend about, given how much bend the solve adds, as a chord.
    #[inline(always)]
    pub(super) fn hinge(
        &mut self,
        limb: &Limb<F>,
        upper: Vec3<F>,
        lower: Vec3<F>,
        added: F,
    ) -> Vec3<F> {
        let bend = upper.cross(lower);
        let sine = bend.length();
        let (shown, clear) = (self.trust.less_than(sine), sine.splat(CLEAR_BEND));
        self.hinge =
            select::<F, _>(shown, limb.turns.upper.inverse() * bend.normalize(), self.hinge);
        self.trust = select::<F, _>(clear.less_than(sine), clear, self.trust);
        // A slight bend keeps its own plane, but whatever the solve adds goes the remembered way.
        // The constant decides for a dead straight limb, far above the rounding in `bend`.
        let added = added * HINGE_PULL + 1e-4;
        let doubt = (-sine * (1.0 / CLEAR_BEND) + 1.0).non_negative();
        let remembered = limb.turns.upper * self.hinge;
        (bend + remembered * (added * doubt)).normalize_or(remembered)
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
        let (zero, bounded) = (along.x.splat(0.0), unstable | self.lagging.over(0.0));
        let (mut side, mut lagging) = (ideal, zero);
        if F::any(bounded) {
            let allowed =
                (along - self.along).length() * SWIVEL_PER_RADIAN + dt * SWIVEL_PER_SECOND;
            let held = along.perpendicular_toward(self.side, ideal);
            let (turned, short) = held.rotate_toward(
                ideal,
                select::<F, _>(undecided, zero, allowed),
                along.cross(held),
            );
            side =
                select::<F, _>(bounded & short, along.perpendicular_toward(turned, ideal), ideal);
            lagging = select::<F, _>(bounded & short, zero + 1.0, zero);
        }
        (self.along, self.side, self.lagging) = (along, side, lagging);
        side
    }
}
