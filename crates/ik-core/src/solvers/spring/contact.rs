//! Collision of a bone or a link with a solid capsule: closest points, a swept test, and the
//! directions that the capsule blocks.

use super::capsule::Capsule;
use super::cone::{BlockedCone, Bone, Contact};
use crate::math::{Lane, Vec3, lanewise, select};

/// A bone only counts as inside beyond this relative depth, so that one that was just pushed out is
/// not pushed again.
const SKIN: f32 = 1e-4;
/// `SKIN` is a fraction of the radius, or of this many bone lengths if that is less: a floor may be
/// a sphere with a radius of a kilometre.
const SKIN_BONE_LENGTHS: f32 = 10.0;
/// The minimum skin, as a fraction of the radius: a few times the radius's rounding error.
const MIN_SKIN: f32 = 5e-7;
/// A bone that starts deep inside need only end this share of its length further out. Asking for
/// more would leave it almost no direction, and it would chatter.
const EXIT_SHARE: f32 = 0.7;
/// A bone's radius between its joints, as a share of theirs. Were it the same, a bone whose start
/// rests on a collider would have to lie exactly along it, and would magnify each tremor.
pub(crate) const BONE_RADIUS_SHARE: f32 = 0.85;
/// A contact along a bone that turns it by fewer radians than this is not tested again.
const SHALLOW_ANGLE: f32 = 0.05;
/// Segments count as parallel when the squared sine of their angle is below this.
const PARALLEL: f32 = 1e-5;

lanewise! {
    /// A capsule at one instant, in the form that is quickest to test.
    pub(super) struct Solid<F> {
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

lanewise! {
    /// The closest points of a segment and a capsule's axis.
    pub(super) struct Closest<F> {
        /// As fractions of each, from 0 to 1.
        pub on_segment: F,
        on_axis: F,
        /// From the axis to the segment.
        pub outward: Vec3<F>,
    }
}

/// The depth within which a bone of this length counts as touching a surface of this radius.
#[inline(always)]
pub(super) fn skin<F: Lane>(radius: F, length: F) -> F {
    (radius.at_most(length * SKIN_BONE_LENGTHS) * SKIN).at_least(radius * MIN_SKIN)
}

#[inline(always)]
fn is_between_ends<F: Lane>(fraction: F) -> F::Mask {
    fraction.over(0.0) & fraction.under(1.0)
}

impl<F: Lane> Solid<F> {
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

    /// How far the middle of a bone or a link of this radius is kept from its axis.
    #[inline(always)]
    pub fn clearance(&self, radius: F) -> F {
        (self.radius + radius) * self.weight
    }

    /// The nearest point on its axis.
    #[inline(always)]
    pub fn nearest(&self, point: Vec3<F>) -> Vec3<F> {
        self.head + self.axis * (point - self.head).dot(self.gradient).clamp_to(0.0, 1.0)
    }

    #[inline(always)]
    pub fn distance_squared_to(&self, point: Vec3<F>) -> F {
        (point - self.nearest(point)).length_squared()
    }

    /// After Ericson, *Real-Time Collision Detection*, section 5.1.9. Outside the lanes of
    /// `is_whole`, only the segment's end counts.
    #[inline(always)]
    pub fn closest(&self, start: Vec3<F>, span: Vec3<F>, is_whole: F::Mask) -> Closest<F> {
        let from_head = start - self.head;
        let (axis_at_start, axis_rate) = (from_head.dot(self.gradient), span.dot(self.gradient));
        let (overlap, ahead) = (span.dot(self.axis), span.dot(from_head));
        let span_squared = span.length_squared() + f32::MIN_POSITIVE;
        let across = span_squared * (1.0 + PARALLEL) - overlap * axis_rate;
        let one = across.splat(1.0);
        let on_lines = ((overlap * axis_at_start - ahead) / across).clamp_to(0.0, 1.0);
        let on_axis =
            (axis_at_start + axis_rate * F::choose(is_whole, on_lines, one)).clamp_to(0.0, 1.0);
        let on_segment =
            ((overlap * on_axis - ahead) * span_squared.reciprocal()).clamp_to(0.0, 1.0);
        let on_segment = F::choose(is_whole, on_segment, one);
        Closest {
            on_segment,
            on_axis,
            outward: from_head + span * on_segment - self.axis * on_axis,
        }
    }

    /// The directions that put the bone inside, if its own does. A bone that starts inside may go no
    /// deeper, and must point outward.
    #[inline(always)]
    pub fn contact(&self, bone: &Bone<F>, is_whole: F::Mask) -> Option<Contact<F>> {
        let radius = self.clearance(bone.radius);
        let skin = skin(radius, bone.length);
        let outward = bone.end() - self.nearest(bone.end());
        let distance_squared = outward.length_squared();
        let hits_end = distance_squared.less_than(radius * (radius - skin * 2.0));
        let mut contact =
            Contact { cone: BlockedCone::none(radius), is_inside: hits_end, is_exact: hits_end };
        if F::any(hits_end) {
            contact = self.end_contact(bone, outward, radius, hits_end);
        }

        // The side is clear if the start is beyond the tangent plane under the end.
        let side_radius = self.clearance(bone.radius * BONE_RADIUS_SHARE);
        let height = distance_squared - bone.vector().dot(outward);
        let is_beyond =
            (side_radius * side_radius * distance_squared).less_than(height * height.magnitude());
        let may_hit_side = is_whole & !contact.is_inside & !is_beyond;
        if F::any(may_hit_side) {
            let closest = self.closest(bone.start, bone.vector(), is_whole);
            let lever = closest.on_segment * bone.length;
            let depth = side_radius * side_radius - closest.outward.length_squared();
            let hits_side = may_hit_side
                & closest.on_segment.under(1.0)
                & skin.less_than(lever)
                & (lever * skin * 4.0).less_than(depth);
            if F::any(hits_side) {
                let side = self.tangent_plane(bone, closest.on_axis, side_radius);
                contact.cone = select::<F, _>(hits_side, side, contact.cone);
                contact.is_inside = contact.is_inside | hits_side;
                // A shallow push cannot bring another part of the capsule into the way.
                contact.is_exact = contact.is_exact
                    | (hits_side & depth.less_than(lever * side_radius * SHALLOW_ANGLE * 2.0));
            }
        }
        F::any(contact.is_inside).then_some(contact)
    }

    /// For a bone whose end is `outward` from the axis, which is within `radius` in these lanes.
    #[inline(always)]
    fn end_contact(
        &self,
        bone: &Bone<F>,
        outward: Vec3<F>,
        radius: F,
        is_inside: F::Mask,
    ) -> Contact<F> {
        // The tangent plane is a sure way out, and overshoots a shallow contact by less than the skin.
        let distance = outward.length();
        let normal = outward * distance.reciprocal();
        let depth = radius - distance;
        let cos = -bone.direction.dot(normal);
        let max_depth_squared = (-(cos * cos) + 1.0) * radius * skin(radius, bone.length) * 2.0;
        let room = cos * bone.length - depth;
        let is_shallow = is_inside & (depth * depth).less_than(max_depth_squared) & room.over(0.0);
        let cone = BlockedCone::of_plane(bone, normal, room);
        let mut contact = Contact { cone, is_inside, is_exact: is_shallow };
        if F::any(is_inside & !is_shallow) {
            let radius = radius
                .at_most(self.distance_squared_to(bone.start).sqrt() + bone.length * EXIT_SHARE);
            let sphere = BlockedCone::of_sphere(bone, bone.end() - outward, radius);
            contact.cone = select::<F, _>(is_shallow, cone, sphere);
            contact.is_inside =
                is_shallow | (is_inside & distance.less_than(radius - skin(radius, bone.length)));
        }
        contact
    }

    /// The half-space behind the plane through the bone's start that touches the capsule, on the
    /// side that the bone is nearer to.
    #[inline(always)]
    fn tangent_plane(&self, bone: &Bone<F>, on_axis: F, radius: F) -> BlockedCone<F> {
        let from_axis = self.across(bone.start - self.head - self.axis * on_axis, on_axis);
        let away = from_axis.normalize_or(-bone.direction);
        let heading = self.across(bone.direction, on_axis);
        let around = away.cross(self.axis).normalize_or(away.any_perpendicular());
        let aside = away.perpendicular_toward(heading, around);
        let sin = (radius / from_axis.length()).clamp_to(0.0, 1.0);
        let normal = away * sin + aside * (-(sin * sin) + 1.0).sqrt();
        BlockedCone { axis: -normal, cos: radius.splat(0.0) }
    }

    /// `vector` without its part along the axis, unless `on_axis` is at one of the round ends.
    #[inline(always)]
    fn across(&self, vector: Vec3<F>, on_axis: F) -> Vec3<F> {
        select::<F, _>(
            is_between_ends(on_axis),
            vector - self.axis * vector.dot(self.gradient),
            vector,
        )
    }

    /// The lanes in which a point with this travel in one step may pass the capsule's middle.
    #[inline(always)]
    pub fn may_tunnel(&self, travel: Vec3<F>, radius: F) -> F::Mask {
        let radius = self.clearance(radius);
        let fastest = (travel - self.head_travel)
            .length_squared()
            .at_least((travel - self.tail_travel).length_squared());
        radius.over(0.0) & (radius * radius * 0.25).less_than(fastest)
    }

    /// Continuous collision detection for a segment whose ends have moved by `travels` in this step.
    /// Returns the push that puts its closest point back on the side that it came from, and the lanes
    /// that need it.
    #[inline(always)]
    pub fn sweep(
        &self,
        span: Vec3<F>,
        closest: &Closest<F>,
        travels: [Vec3<F>; 2],
        radius: F,
    ) -> (Vec3<F>, F::Mask) {
        let &Closest { on_segment, on_axis, outward: end } = closest;
        let radius = self.clearance(radius);
        let path = travels[0].lerp(travels[1], on_segment)
            - self.head_travel.lerp(self.tail_travel, on_axis);
        // Sliding along the axis or along the segment brings the two no closer.
        let (path, span_across) = (self.across(path, on_axis), self.across(span, on_axis));
        let slack = span.length_squared() * 0.01 + f32::MIN_POSITIVE;
        let slide =
            span_across * (path.dot(span_across) / span_across.length_squared().at_least(slack));
        let path = select::<F, _>(is_between_ends(on_segment), path - slide, path);

        let start = end - path;
        let (path_squared, closing) = (path.length_squared(), -start.dot(path));
        let discriminant =
            closing * closing - path_squared * (start.length_squared() - radius * radius);
        let entry = ((closing - discriminant.sqrt()) / path_squared).non_negative();
        let normal = (start + path * entry).normalize_or(-path.normalize());
        let depth = radius - end.dot(normal);
        let hits = closing.over(0.0) & discriminant.over(0.0) & entry.under(1.0);
        // An ordinary contact mends anything shallower.
        (normal * depth, hits & (radius * 0.5).less_than(depth))
    }
}
