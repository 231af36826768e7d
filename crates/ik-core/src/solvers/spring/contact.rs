//! Collision of a joint's sphere with a capsule: a swept test, and projection out of the capsule
//! that preserves the bone's length.

use super::capsule::Capsule;
use crate::math::{Lane, Vec3, lanewise, select};

/// A joint only counts as inside beyond this relative depth, so that one that was just pushed out
/// is not pushed again.
const SKIN: f32 = 1e-4;
/// `SKIN` is a fraction of the radius, or of this many bone lengths if that is less: a floor may be
/// a sphere with a radius of a kilometre.
const SKIN_BONE_LENGTHS: f32 = 10.0;
/// The minimum skin, as a fraction of the radius: a few times the radius's rounding error.
const MIN_SKIN: f32 = 5e-7;

lanewise! {
    /// A collider at one instant, in the form that is quickest to test.
    pub(crate) struct PreparedCollider<F> {
        head: Vec3<F>,
        /// From its head to its tail.
        axis: Vec3<F>,
        /// The axis divided by its squared length.
        gradient: Vec3<F>,
        radius: F,
        /// From 0 to 1.
        weight: F,
        /// How far each end moved during the last step.
        head_travel: Vec3<F>,
        tail_travel: Vec3<F>,
    }
}

impl<F: Lane> PreparedCollider<F> {
    #[inline(always)]
    pub fn new(
        previous: Capsule<F>,
        Capsule { head, tail, radius }: Capsule<F>,
        weight: F,
    ) -> Self {
        let axis = tail - head;
        Self {
            head,
            axis,
            gradient: axis * (axis.length_squared() + f32::MIN_POSITIVE).reciprocal(),
            radius,
            weight,
            head_travel: head - previous.head,
            tail_travel: tail - previous.tail,
        }
    }

    /// How far a joint's centre is kept from its axis.
    #[inline(always)]
    fn clearance(&self, joint_radius: F) -> F {
        (self.radius + joint_radius) * self.weight
    }

    /// The nearest point on the axis, as a fraction from head to tail, and the vector from there to
    /// `point`.
    #[inline(always)]
    fn nearest(&self, point: Vec3<F>) -> (F, Vec3<F>) {
        let fraction = (point - self.head).dot(self.gradient).clamp_to(0.0, 1.0);
        (fraction, point - self.head - self.axis * fraction)
    }

    /// The directions that would put a bone's end inside, and the lanes in which `direction` does.
    /// `None` if it does in no lane.
    ///
    /// The cone's rim is the circle where the sphere of the bone's length meets the collider. A
    /// bone that is rotated onto the rim keeps its length and just touches.
    #[inline(always)]
    pub fn blocked_cone(
        &self,
        parent: Vec3<F>,
        direction: Vec3<F>,
        length: F,
        joint_radius: F,
    ) -> Option<(BlockedCone<F>, F::Mask)> {
        let (fraction, outward) = self.nearest(parent + direction * length);
        let radius = self.clearance(joint_radius);
        let skin = (radius.at_most(length * SKIN_BONE_LENGTHS) * SKIN).at_least(radius * MIN_SKIN);
        let is_inside = outward.length_squared().less_than(radius * (radius - skin * 2.0));
        if !F::any(is_inside) {
            return None;
        }
        let inward = self.head + self.axis * fraction - parent;
        let distance = inward.length();
        let axis = inward.normalize_or(-direction);
        let cos =
            (length * length + distance * distance - radius * radius) / (length * distance * 2.0);
        Some((BlockedCone { axis, cos: cos.clamp_to(-1.0, 1.0) }, is_inside))
    }

    /// Continuous collision detection: keeps a joint that moves from `from` to `to` in one step on
    /// the side that it came from, so that it cannot tunnel through the collider.
    #[inline(always)]
    pub fn sweep(&self, from: Vec3<F>, to: Vec3<F>, joint_radius: F) -> Vec3<F> {
        let (past_head, past_tail) = (to - from - self.head_travel, to - from - self.tail_travel);
        let radius = self.clearance(joint_radius);
        // A joint that moves less than half a radius in a step cannot pass the middle.
        let threshold = radius * radius * 0.25;
        let passes_an_end = radius.over(0.0)
            & (threshold.less_than(past_head.length_squared())
                | threshold.less_than(past_tail.length_squared()));
        if !F::any(passes_an_end) {
            return to;
        }
        let (fraction, end) = self.nearest(to);
        let path = past_head.lerp(past_tail, fraction);
        let start = end - path;
        let path_squared = path.length_squared();
        let closing = -start.dot(path);
        let is_fast = passes_an_end & threshold.less_than(path_squared) & closing.over(0.0);
        let discriminant =
            closing * closing - path_squared * (start.length_squared() - radius * radius);
        let entry = ((closing - discriminant.sqrt()) / path_squared).non_negative();
        let normal = (start + path * entry).normalize_or(-path.normalize());
        let stopped = to + normal * (radius - end.dot(normal)).non_negative();
        select::<F, _>(is_fast & discriminant.over(0.0) & entry.under(1.0), stopped, to)
    }
}

lanewise! {
    /// The directions that a collider blocks: those whose dot product with `axis` exceeds `cos`.
    pub(crate) struct BlockedCone<F> {
        pub axis: Vec3<F>,
        cos: F,
    }
}

impl<F: Lane> BlockedCone<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { axis: Vec3::splat(lanes, glam::Vec3::ZERO), cos: lanes.splat(1.0) }
    }

    /// The nearest direction on the rim. If that lies in the `other` cone too, returns the nearer
    /// point where the two rims cross: alternating between them would leave a narrow wedge very
    /// slowly.
    #[inline(always)]
    pub fn push_out(&self, direction: Vec3<F>, other: &Self) -> Vec3<F> {
        let aside = self.axis.perpendicular_near(direction);
        let on_rim = self.axis * self.cos + aside * (-(self.cos * self.cos) + 1.0).sqrt();
        let is_wedged = other.cos.less_than(other.axis.dot(on_rim));
        if !F::any(is_wedged) {
            return on_rim;
        }
        let normal = self.axis.cross(other.axis);
        let overlap = self.axis.dot(other.axis);
        let self_weight = (self.cos - other.cos * overlap) / normal.length_squared();
        let other_weight = (other.cos - self.cos * overlap) / normal.length_squared();
        let between = self.axis * self_weight + other.axis * other_weight;
        let height = ((-between.length_squared() + 1.0) / normal.length_squared()).sqrt();
        let crossing = between + normal * (height * normal.dot(direction).sign());
        // Axes within 2° of each other belong to one capsule, hit again a little further along.
        select::<F, _>(
            is_wedged & normal.length_squared().over(1e-3) & height.finite_mask(),
            crossing,
            on_rim,
        )
    }
}
