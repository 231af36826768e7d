//! Bends a limb so that its end gets as close to a goal as it can.

use super::{Limb, LimbMemory};
use crate::math::{Lane, Mat3, Quat, Vec3, lanewise, select, select_seldom};

/// A bone under this share of the limb has no direction that rounding would not swamp.
const NO_BONE: f32 = 1e-5;
/// Within 15° of its pole, or 28° of the opposite of its animated direction, a limb's side swings
/// over four times as fast as its target. These are that sine and that cosine.
const NEAR_POLE: f32 = 0.25;
const NEAR_OPPOSITE: f32 = -0.88;
/// Enough for a thigh that a cartoon jump scales by 0.7 to 1.35 along its length.
const STRETCH_ROUNDS: usize = 6;

/// In limb space.
pub(crate) struct LimbGoal<F> {
    /// Where the target is.
    pub offset: Vec3<F>,
    /// How far to reach toward it, as a share of the limb's length.
    pub reach: F,
    /// Where the middle joint should point; zero keeps the animation's bend plane.
    pub pole: Vec3<F>,
}

lanewise! {
    /// How each bone turns, in limb space.
    pub(crate) struct Bend<F> {
        pub upper: Quat<F>,
        pub lower: Quat<F>,
    }
}

/// The plane that a limb is to lie in, as unit vectors in limb space.
struct Plane<F> {
    /// Toward the target.
    along: Vec3<F>,
    /// From that line toward the middle joint.
    side: Vec3<F>,
    /// The normal of the plane that it comes from.
    was_normal: Vec3<F>,
}

/// The sides of the solved triangle, as shares of the limb's length.
#[derive(Clone, Copy)]
struct Triangle<F> {
    /// The upper bone.
    a: F,
    /// The lower bone.
    b: F,
    /// From the upper joint to the end.
    r: F,
}

impl<F: Lane> Triangle<F> {
    #[inline(always)]
    fn new(a: F, reach: F) -> Self {
        let b = -a + 1.0;
        Self { a, b, r: reach.at_least((a - b).magnitude()).clamp_to(NO_BONE, 1.0) }
    }

    /// 1 − r². Three roundings of it would leave a straight knee trembling by 0.3 mm.
    #[inline(always)]
    fn slack(&self) -> F {
        (-self.r + (1.0 - 3e-7)).non_negative() * (self.r + 1.0)
    }

    /// The distance between the two bones' unit directions.
    #[inline(always)]
    fn chord(&self) -> F {
        (self.slack() / (self.a * self.b + NO_BONE)).sqrt()
    }

    /// The direction of each bone.
    #[inline(always)]
    fn laid_in(&self, &Plane { along, side, .. }: &Plane<F>) -> (Vec3<F>, Vec3<F>) {
        let (Self { a, b, r }, gap) = (*self, (self.a - self.b).magnitude());
        // The law of cosines: the middle joint lies `x` along the target line and `h` off it.
        let x = ((a - b) / r + r) * 0.5;
        let h = (self.slack() * ((r - gap) * (r + gap)).non_negative()).sqrt() / (r + r);
        (
            select_seldom::<F, _>(a.under(NO_BONE), along, (along * x + side * h).normalize()),
            select_seldom::<F, _>(
                b.under(NO_BONE),
                along,
                (along * (r - x) - side * h).normalize(),
            ),
        )
    }
}

impl<F: Lane> Limb<F> {
    /// A goal too far or too near stops at the closest point in reach. A goal on the upper joint
    /// folds the limb along its animated line, and a bone of no length leaves the aiming to the
    /// other. The middle joint only ever bends about its hinge; the upper bone rolls to suit.
    #[inline(always)]
    pub fn bend(&self, goal: &LimbGoal<F>, memory: &mut LimbMemory<F>, dt: f32) -> Bend<F> {
        let (bones, length) = (self.directions(), self.length());
        let triangle = Triangle::new(self.upper.length() / length, goal.reach);
        let plane = self.plane(bones, &triangle, goal, memory, dt);
        let mut bend = self.fit(bones, &triangle, &plane);
        if F::any(self.stretched) {
            bend = select::<F, _>(self.stretched, self.refit(bones, goal, &plane, bend), bend);
        }
        let (still, collapsed) =
            (Quat::identity(length), self.upper.is_zero() & self.lower.is_zero());
        select_seldom::<F, _>(collapsed, Bend { upper: still, lower: still }, bend)
    }

    #[inline(always)]
    fn plane(
        &self,
        (upper, lower): (Vec3<F>, Vec3<F>),
        triangle: &Triangle<F>,
        goal: &LimbGoal<F>,
        memory: &mut LimbMemory<F>,
        dt: f32,
    ) -> Plane<F> {
        let (free, pole) = (goal.pole.is_zero(), goal.pole.normalize());
        // With a pole, a slight bend has no plane to keep: it would only roll the limb over.
        let added = (triangle.chord() - (upper - lower).length()).non_negative();
        let hinge = memory.hinge(self, upper, lower, select::<F, _>(free, added, added.splat(1.0)));
        let line = upper * triangle.a + lower * triangle.b;
        let was_along =
            select_seldom::<F, _>(line.length_squared().under(1e-8), hinge.cross(upper), line)
                .normalize_or(upper);
        let was_side = was_along.cross(hinge);
        let was_side = select_seldom::<F, _>(
            was_side.length_squared().under(1e-8),
            was_along.any_perpendicular(),
            was_side.normalize(),
        );
        let was_normal = was_side.cross(was_along);

        let along = select_seldom::<F, _>(
            (goal.offset.length() / self.length()).under(NO_BONE),
            was_along,
            goal.offset.normalize(),
        );
        let carried = Quat::from_rotation_arc(was_along, along, was_normal) * was_side;
        let mut ideal = carried;
        if F::any(!free) {
            ideal = select::<F, _>(free, carried, along.perpendicular_toward(pole, carried));
        }
        let (from_opposite, from_pole) =
            ((was_along + along).length_squared(), along.cross(pole).length_squared());
        let unstable = (free & was_along.dot(along).under(NEAR_OPPOSITE))
            | (!free & from_pole.under(NEAR_POLE * NEAR_POLE));
        // Within 0.06° of those directions no side is better than the one it has.
        let undecided = select::<F, _>(free, from_opposite, from_pole).under(1e-6);
        Plane { along, side: memory.swivel(along, ideal, unstable, undecided, dt), was_normal }
    }

    /// Under stretch the lower bone's length depends on where it points. The secant method finds
    /// the length that a solve both assumes and gives; plain repetition swings about it.
    #[inline(always)]
    fn refit(
        &self,
        bones: (Vec3<F>, Vec3<F>),
        goal: &LimbGoal<F>,
        plane: &Plane<F>,
        mut bend: Bend<F>,
    ) -> Bend<F> {
        // Lengths are shares of the animated limb.
        let (upper, mut assumed) =
            (self.upper.length() / self.length(), self.lower.length() / self.length());
        let (mut step, mut last_given) = (upper.splat(0.0), assumed);
        for _ in 0..STRETCH_ROUNDS {
            let given = self.lower_length_after(&bend) / self.length();
            // The constant and the bounds keep a step of mere rounding from setting the slope.
            let slope = ((given - last_given) * step / (step * step + 1e-12)).clamp_to(-8.0, 0.8);
            // Going over 2% of the limb past the given length throws a badly squashed limb off.
            let most = (given - assumed).magnitude() + 0.02;
            step = ((given - assumed) / (-slope + 1.0)).at_least(-most).at_most(most);
            (assumed, last_given) = ((assumed + step).non_negative(), given);
            let length = upper + assumed;
            bend = self.fit(bones, &Triangle::new(upper / length, goal.reach / length), plane);
        }
        bend
    }

    #[inline(always)]
    fn fit(
        &self,
        (upper, lower): (Vec3<F>, Vec3<F>),
        triangle: &Triangle<F>,
        plane: &Plane<F>,
    ) -> Bend<F> {
        let ((new_upper, new_lower), normal) =
            (triangle.laid_in(plane), plane.side.cross(plane.along));
        Bend {
            upper: align((upper, plane.was_normal), (new_upper, normal)),
            lower: align((lower, plane.was_normal), (new_lower, normal)),
        }
    }
}

/// The turn that takes a bone's direction to another, and the normal of its bend plane with it.
#[inline(always)]
fn align<F: Lane>(
    (from, from_normal): (Vec3<F>, Vec3<F>),
    (to, to_normal): (Vec3<F>, Vec3<F>),
) -> Quat<F> {
    let from_normal = from.perpendicular_near(from_normal);
    let before = Mat3 { x: from, y: from_normal, z: from.cross(from_normal) };
    let after = Mat3 { x: to, y: to_normal, z: to.cross(to_normal) };
    (after * before.transposed()).orthonormal_rotation()
}
