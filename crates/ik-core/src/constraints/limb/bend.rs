//! Bends a limb so that its end gets as close to a goal as it can.

use std::f32::consts::PI;

use glam::Vec3;

use super::chain::Limb;
use crate::math::{Lane, Rot, V3, lanewise, select};

/// The sine of a bend (6°) that shows a limb's hinge beyond doubt. Less may be capture noise, or
/// a knee pushed a little past straight.
const CLEAR_BEND: f32 = 0.1;
/// The sine of the least bend (0.1°) that is taken as a hint when nothing better is known.
const FAINT_BEND: f32 = 0.002;
/// A bone under this share of the limb has no direction that rounding would not swamp.
const NO_BONE: f32 = 1e-5;
/// Within 15° of its pole, or 28° of the opposite of its animated direction, a limb's side swings
/// over four times as fast as its target. These are that sine and that cosine.
const NEAR_POLE: f32 = 0.25;
const NEAR_OPPOSITE: f32 = -0.88;
/// There the middle joint swivels at most this many radians a second, plus this many for each
/// radian that the target moves.
const SWIVEL_PER_SECOND: f32 = PI;
const SWIVEL_PER_RADIAN: f32 = 3.0;

/// In limb space.
pub(crate) struct Goal<F> {
    /// Where the target is.
    pub offset: V3<F>,
    /// How far to reach toward it, as a share of the limb's length.
    pub reach: F,
    /// Where the middle joint should point; zero keeps the animation's bend plane.
    pub pole: V3<F>,
}

/// How each bone turns, in limb space.
pub(crate) struct Bend<F> {
    pub upper: Rot<F>,
    pub lower: Rot<F>,
}

lanewise! {
    pub(crate) struct LimbMemory<F> {
        /// The axis that the limb bends about, in the upper bone's axes.
        hinge: V3<F>,
        /// The sine of the least bend that may replace `hinge`.
        trust: F,
        /// Last frame's direction to the target, in limb space; zero at the start.
        along: V3<F>,
        /// Last frame's direction from that line to the middle joint.
        side: V3<F>,
        /// 1 while `side` is still swivelling to where it belongs.
        lagging: F,
    }
}

impl LimbMemory<f32> {
    /// Takes the hinge from `limb`, or if that is straight, bends it toward `guessed_side`.
    pub fn start(limb: &Limb<f32>, guessed_side: V3<f32>) -> Self {
        let (upper, lower) = directions(limb);
        let bend = upper.cross(lower);
        let (hinge, trust) = if bend.length() > FAINT_BEND {
            (bend.direction(), CLEAR_BEND)
        } else {
            let side =
                upper.perpendicular_toward(guessed_side.direction(), upper.any_perpendicular());
            let side = if side.square().finite() { side } else { upper.any_perpendicular() };
            (side.cross(upper), FAINT_BEND)
        };
        Self { hinge: limb.turns.upper.inverse() * hinge, trust, ..Self::default() }
    }
}

/// The direction of each bone. One of no length borrows the other's.
#[inline(always)]
fn directions<F: Lane>(limb: &Limb<F>) -> (V3<F>, V3<F>) {
    let lower = limb.lower.direction_or(V3::splat(limb.lower.x, Vec3::Y));
    let upper = limb.upper.direction_or(lower);
    (upper, select::<F, _>(limb.lower.is_zero(), upper, lower))
}

impl<F: Lane> Limb<F> {
    /// A goal too far or too near stops at the closest point in reach. A goal on the upper joint
    /// folds the limb along its animated line, and a bone of no length leaves the aiming to the
    /// other. The middle joint only ever bends about its hinge; the upper bone rolls to suit.
    #[inline(always)]
    pub fn bend(&self, goal: &Goal<F>, memory: &mut LimbMemory<F>, dt: f32) -> Bend<F> {
        let (upper, lower) = directions(self);
        let length = self.length();
        // From here on, lengths are shares of the limb: the bones are `a` and `b`, the reach `r`.
        let a = self.upper.length() / length;
        let b = -a + 1.0;
        let gap = (a - b).magnitude();
        let r = goal.reach.at_least(gap).within(NO_BONE, 1.0);
        // Three roundings of slack would leave a straight knee trembling by 0.3 mm.
        let slack = (-r + (1.0 - 3e-7)).non_negative() * (r + 1.0);

        let hinge = memory.hinge(self, upper, lower, (slack / (a * b + NO_BONE)).sqrt());
        let line = upper * a + lower * b;
        let was_along =
            select::<F, _>(line.square().under(1e-8), hinge.cross(upper), line).direction_or(upper);
        let was_side = was_along.cross(hinge);
        let was_side = select::<F, _>(
            was_side.square().under(1e-8),
            was_along.any_perpendicular(),
            was_side.direction(),
        );
        let was_normal = was_side.cross(was_along);

        let along = select::<F, _>(
            (goal.offset.length() / length).under(NO_BONE),
            was_along,
            goal.offset.direction(),
        );
        let carried = Rot::arc(was_along, along, was_normal) * was_side;
        let (free, pole) = (goal.pole.is_zero(), goal.pole.direction());
        let ideal = select::<F, _>(free, carried, along.perpendicular_toward(pole, carried));
        let unstable = (free & was_along.dot(along).under(NEAR_OPPOSITE))
            | (!free & along.cross(pole).square().under(NEAR_POLE * NEAR_POLE));
        let side = memory.swivel(along, ideal, unstable, dt);
        let normal = side.cross(along);

        // The law of cosines: the middle joint lies `x` along the target line and `h` off it.
        let x = ((a - b) / r + r) * 0.5;
        let h = (slack * ((r - gap) * (r + gap)).non_negative()).sqrt() / (r + r);
        let new_upper = select::<F, _>(a.under(NO_BONE), along, (along * x + side * h).direction());
        let new_lower =
            select::<F, _>(b.under(NO_BONE), along, (along * (r - x) - side * h).direction());
        let (still, collapsed) = (Rot::identity(r), self.upper.is_zero() & self.lower.is_zero());
        Bend {
            upper: select::<F, _>(
                collapsed,
                still,
                align((upper, was_normal), (new_upper, normal)),
            ),
            lower: select::<F, _>(
                collapsed,
                still,
                align((lower, was_normal), (new_lower, normal)),
            ),
        }
    }
}

/// The turn that takes a bone's direction to another, and the normal of its bend plane with it.
#[inline(always)]
fn align<F: Lane>((from, from_normal): (V3<F>, V3<F>), (to, to_normal): (V3<F>, V3<F>)) -> Rot<F> {
    let from_normal = from.perpendicular_toward(from_normal, from.any_perpendicular());
    let swing = Rot::arc(from, to, from_normal);
    Rot::twist(swing * from_normal, to_normal, to) * swing
}

impl<F: Lane> LimbMemory<F> {
    /// The axis to bend about, given the chord between the bones' directions once they are solved.
    #[inline(always)]
    fn hinge(&mut self, limb: &Limb<F>, upper: V3<F>, lower: V3<F>, solved_chord: F) -> V3<F> {
        let bend = upper.cross(lower);
        let sine = bend.length();
        let (shown, clear) = (self.trust.below(sine), sine.splat(CLEAR_BEND));
        self.hinge =
            select::<F, _>(shown, limb.turns.upper.inverse() * bend.direction(), self.hinge);
        self.trust = select::<F, _>(clear.below(sine), clear, self.trust);
        // A slight bend keeps its own plane, but whatever the solve adds goes the remembered way.
        // The constant decides for a dead straight limb, far above the rounding in `bend`.
        let added = (solved_chord - (upper - lower).length()).non_negative() + 1e-4;
        let doubt = (-sine * (1.0 / CLEAR_BEND) + 1.0).non_negative();
        let remembered = limb.turns.upper * self.hinge;
        (bend + remembered * (added * doubt)).direction_or(remembered)
    }

    /// The side to put the middle joint on: `ideal`, but at a bounded speed where that is unstable.
    #[inline(always)]
    fn swivel(&mut self, along: V3<F>, ideal: V3<F>, unstable: F::Mask, dt: f32) -> V3<F> {
        let (zero, bounded) = (along.x.splat(0.0), unstable | self.lagging.over(0.0));
        let (mut side, mut lagging) = (ideal, zero);
        if F::any(bounded) {
            let allowed =
                (along - self.along).length() * SWIVEL_PER_RADIAN + dt * SWIVEL_PER_SECOND;
            let held = along.perpendicular_toward(self.side, ideal);
            let (turned, short) = held.turn_toward(ideal, allowed, along.cross(held));
            side =
                select::<F, _>(bounded & short, along.perpendicular_toward(turned, ideal), ideal);
            lagging = select::<F, _>(bounded & short, zero + 1.0, zero);
        }
        (self.along, self.side, self.lagging) = (along, side, lagging);
        side
    }
}
