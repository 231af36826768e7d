//! How a joint meets a collider.

use super::capsule::Capsule;
use crate::math::{Lane, Vec3, lanewise, select};

/// A joint counts as inside only this share deep, so that one just pushed out is left in peace.
const SKIN: f32 = 1e-4;
/// It is a share of the radius, or of this many bone lengths if that is less: a floor may be a
/// sphere of a kilometre.
const SKIN_BONES: f32 = 10.0;
/// But no thinner than this share of the radius, which is a few times its rounding error.
const THINNEST_SKIN: f32 = 5e-7;

lanewise! {
    /// A collider at one instant, in the form that is quickest to test.
    pub(crate) struct Obstacle<F> {
        head: Vec3<F>,
        /// From its head to its tail.
        axis: Vec3<F>,
        /// The axis over its squared length.
        gradient: Vec3<F>,
        radius: F,
        /// From 0 to 1.
        weight: F,
        /// How far each end has come in the step that led here.
        head_travel: Vec3<F>,
        tail_travel: Vec3<F>,
    }
}

impl<F: Lane> Obstacle<F> {
    #[inline(always)]
    pub fn new(before: Capsule<F>, Capsule { head, tail, radius }: Capsule<F>, weight: F) -> Self {
        let axis = tail - head;
        Self {
            head,
            axis,
            gradient: axis * (axis.length_squared() + f32::MIN_POSITIVE).reciprocal(),
            radius,
            weight,
            head_travel: head - before.head,
            tail_travel: tail - before.tail,
        }
    }

    /// How far a joint's centre is kept from its axis.
    #[inline(always)]
    fn clearance(&self, joint_radius: F) -> F {
        (self.radius + joint_radius) * self.weight
    }

    /// How far along its axis the point nearest to `point` lies, and the way from there to `point`.
    #[inline(always)]
    fn nearest(&self, point: Vec3<F>) -> (F, Vec3<F>) {
        let share = (point - self.head).dot(self.gradient).clamp_to(0.0, 1.0);
        (share, point - self.head - self.axis * share)
    }

    /// The directions that would put a bone's end inside, and the lanes where its own does.
    ///
    /// Their rim is the circle where the sphere of the bone's length meets the collider. A bone
    /// that is swung onto it has its length and its contact together.
    #[inline(always)]
    pub fn shadow(
        &self,
        base: Vec3<F>,
        direction: Vec3<F>,
        length: F,
        joint_radius: F,
    ) -> Option<(Shadow<F>, F::Mask)> {
        let (share, outward) = self.nearest(base + direction * length);
        let radius = self.clearance(joint_radius);
        let skin = (radius.at_most(length * SKIN_BONES) * SKIN).at_least(radius * THINNEST_SKIN);
        let is_inside = outward.length_squared().less_than(radius * (radius - skin * 2.0));
        if !F::any(is_inside) {
            return None;
        }
        let inward = self.head + self.axis * share - base;
        let (distance, axis) = (inward.length(), inward.normalize_or(-direction));
        let cos =
            (length * length + distance * distance - radius * radius) / (length * distance * 2.0);
        Some((Shadow { axis, cos: cos.clamp_to(-1.0, 1.0) }, is_inside))
    }

    /// Stops a joint that goes `from` one place `to` another in a step on the side that it came
    /// from. Without it the two could pass through each other.
    #[inline(always)]
    pub fn catch(&self, from: Vec3<F>, to: Vec3<F>, joint_radius: F) -> Vec3<F> {
        let (past_head, past_tail) = (to - from - self.head_travel, to - from - self.tail_travel);
        let radius = self.clearance(joint_radius);
        // Less than half a radius in a step cannot get past the middle.
        let slow = radius * radius * 0.25;
        let passes_an_end = radius.over(0.0)
            & (slow.less_than(past_head.length_squared())
                | slow.less_than(past_tail.length_squared()));
        if !F::any(passes_an_end) {
            return to;
        }
        let (share, end) = self.nearest(to);
        let path = past_head.lerp(past_tail, share);
        let start = end - path;
        let (speed, closing) = (path.length_squared(), -start.dot(path));
        let is_fast = passes_an_end & slow.less_than(speed) & closing.over(0.0);
        let discriminant = closing * closing - speed * (start.length_squared() - radius * radius);
        let entry = ((closing - discriminant.sqrt()) / speed).non_negative();
        let normal = (start + path * entry).normalize_or(-path.normalize());
        let caught = to + normal * (radius - end.dot(normal)).non_negative();
        select::<F, _>(is_fast & discriminant.over(0.0) & entry.under(1.0), caught, to)
    }
}

lanewise! {
    /// A cone of directions: those within the angle of this cosine of the axis.
    pub(crate) struct Shadow<F> {
        pub axis: Vec3<F>,
        cos: F,
    }
}

impl<F: Lane> Shadow<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { axis: Vec3::splat(lanes, glam::Vec3::ZERO), cos: lanes.splat(1.0) }
    }

    /// The nearest direction on the rim. If that lies in the `other` shadow too, it is the nearer
    /// place where the rims cross: taking turns between them would creep out of a narrow wedge.
    #[inline(always)]
    pub fn escape(&self, direction: Vec3<F>, other: &Self) -> Vec3<F> {
        let aside = self.axis.perpendicular_near(direction);
        let on_rim = self.axis * self.cos + aside * (-(self.cos * self.cos) + 1.0).sqrt();
        let is_wedged = other.cos.less_than(other.axis.dot(on_rim));
        if !F::any(is_wedged) {
            return on_rim;
        }
        let (normal, overlap) = (self.axis.cross(other.axis), self.axis.dot(other.axis));
        let own_share = (self.cos - other.cos * overlap) / normal.length_squared();
        let other_share = (other.cos - self.cos * overlap) / normal.length_squared();
        let between = self.axis * own_share + other.axis * other_share;
        let height = ((-between.length_squared() + 1.0) / normal.length_squared()).sqrt();
        let crossing = between + normal * (height * normal.dot(direction).sign());
        // Axes within 2° are those of one capsule, met again a little further along.
        select::<F, _>(
            is_wedged & normal.length_squared().over(1e-3) & height.finite(),
            crossing,
            on_rim,
        )
    }
}
