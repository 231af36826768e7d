//! Spheres and capsules that spring joints stay out of.

use glam::{Affine3A, Vec3};

use crate::constraints::{Bind, Footprint, Moment, SetupError, Site, Stage};
use crate::math::{Frame, Lane, V3, lanewise, select};
use crate::settings::settings;
use crate::{DebugDraw, Gizmo};

/// A joint counts as inside only this share deep, so that one just pushed out is left in peace.
const SKIN: f32 = 1e-4;
/// It is a share of the radius, or of this many bone lengths if that is less: a floor may be a
/// sphere of a kilometre.
const SKIN_BONES: f32 = 10.0;
/// But no thinner than this share of the radius, which is a few times its rounding error.
const THINNEST_SKIN: f32 = 5e-7;

settings! {
    /// Keeps the spring joints of the same character out of a sphere or a capsule.
    pub struct SpringCollider {
        /// In metres.
        radius: f32 = 0.1,
        /// The centre, in metres along the entity's axes.
        offset: Vec3 = Vec3::ZERO,
        /// Makes it a capsule from `offset` to here.
        tail: Option<Vec3> as impl Into<Option<Vec3>> = None,
    }
}

/// It moves nothing, and so never runs: each chain reads it.
impl Bind for SpringCollider {
    type Layout = ();

    fn moment(&self) -> Moment {
        Moment::during(Stage::Springs)
    }

    fn layout(&self, _: &Site) -> Result<((), Footprint), SetupError> {
        Ok(((), Footprint::default()))
    }
}

impl SpringCollider {
    pub(crate) fn draw_at(&self, place: Affine3A, length_scale: f32, draw: &mut dyn DebugDraw) {
        let Capsule { head, tail, radius } =
            self.capsule().placed(&Frame::from(&place), length_scale);
        draw.capsule(Gizmo::Collider, head.into(), tail.into(), radius);
    }

    #[inline(always)]
    pub(super) fn capsule(&self) -> Capsule<f32> {
        Capsule {
            head: self.offset.into(),
            tail: self.tail.unwrap_or(self.offset).into(),
            radius: self.radius,
        }
    }
}

lanewise! {
    /// A sphere is one whose ends are the same.
    pub(super) struct Capsule<F> {
        pub head: V3<F>,
        pub tail: V3<F>,
        pub radius: F,
    }
}

impl<F: Lane> Capsule<F> {
    /// From the settings' space, which has the entity's axes without their scale.
    #[inline(always)]
    pub fn placed(self, on: &Frame<F>, length_scale: F) -> Self {
        let frame = Frame { axes: on.axes.unscaled(), position: on.position };
        Self {
            head: frame.point(self.head * length_scale),
            tail: frame.point(self.tail * length_scale),
            radius: (self.radius * length_scale).non_negative(),
        }
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, share: F) -> Self {
        Self {
            head: self.head.lerp(to.head, share),
            tail: self.tail.lerp(to.tail, share),
            radius: to.radius,
        }
    }

    /// How far along its axis the point nearest to `point` lies.
    #[inline(always)]
    fn share_nearest(&self, point: V3<F>) -> F {
        let axis = self.tail - self.head;
        ((point - self.head).dot(axis) / (axis.square() + f32::MIN_POSITIVE)).within(0.0, 1.0)
    }

    /// The directions that would put a bone's end inside, and the lanes where its own does.
    ///
    /// Their rim is the circle where the sphere of the bone's length meets the collider. A bone
    /// that is swung onto it has its length and its contact together.
    #[inline(always)]
    pub fn shadow(
        &self,
        base: V3<F>,
        direction: V3<F>,
        length: F,
        joint_radius: F,
    ) -> Option<(Shadow<F>, F::Mask)> {
        let (end, radius) = (base + direction * length, self.radius + joint_radius);
        let centre = self.head.lerp(self.tail, self.share_nearest(end));
        let skin = (radius.at_most(length * SKIN_BONES) * SKIN).at_least(radius * THINNEST_SKIN);
        let is_inside = (end - centre).square().below(radius * (radius - skin * 2.0));
        if !F::any(is_inside) {
            return None;
        }
        let (distance, axis) = ((centre - base).length(), (centre - base).direction_or(-direction));
        let cos =
            (length * length + distance * distance - radius * radius) / (length * distance * 2.0);
        Some((Shadow { axis, cos: cos.within(-1.0, 1.0) }, is_inside))
    }

    /// Stops a joint that goes `from` one place `to` another in a step, while this comes from
    /// `before`, on the side that it came from. Without it the two could pass through each other.
    #[inline(always)]
    pub fn catch(&self, before: &Self, from: V3<F>, to: V3<F>, joint_radius: F) -> V3<F> {
        let (share, radius) = (self.share_nearest(to), self.radius + joint_radius);
        let start = from - before.head.lerp(before.tail, share);
        let end = to - self.head.lerp(self.tail, share);
        let path = end - start;
        let (speed, closing) = (path.square(), -start.dot(path));
        // Less than half a radius in a step cannot get past the middle.
        let is_fast = (radius * radius * 0.25).below(speed) & closing.over(0.0);
        if !F::any(is_fast) {
            return to;
        }
        let discriminant = closing * closing - speed * (start.square() - radius * radius);
        let entry = ((closing - discriminant.sqrt()) / speed).non_negative();
        let normal = (start + path * entry).direction_or(-path.direction());
        let caught = to + normal * (radius - end.dot(normal)).non_negative();
        select::<F, _>(is_fast & discriminant.over(0.0) & entry.under(1.0), caught, to)
    }
}

lanewise! {
    /// A cone of directions: those within the angle of this cosine of the axis.
    pub(super) struct Shadow<F> {
        pub axis: V3<F>,
        cos: F,
    }
}

impl<F: Lane> Shadow<F> {
    #[inline(always)]
    pub fn none(lanes: F) -> Self {
        Self { axis: V3::splat(lanes, Vec3::ZERO), cos: lanes.splat(1.0) }
    }

    /// The nearest direction on the rim. If that lies in the `other` shadow too, it is the nearer
    /// place where the rims cross: taking turns between them would creep out of a narrow wedge.
    #[inline(always)]
    pub fn escape(&self, direction: V3<F>, other: &Self) -> V3<F> {
        let aside = self.axis.perpendicular_near(direction);
        let on_rim = self.axis * self.cos + aside * (-(self.cos * self.cos) + 1.0).sqrt();
        let is_wedged = other.cos.below(other.axis.dot(on_rim));
        if !F::any(is_wedged) {
            return on_rim;
        }
        let (normal, overlap) = (self.axis.cross(other.axis), self.axis.dot(other.axis));
        let own_share = (self.cos - other.cos * overlap) / normal.square();
        let other_share = (other.cos - self.cos * overlap) / normal.square();
        let between = self.axis * own_share + other.axis * other_share;
        let height = ((-between.square() + 1.0) / normal.square()).sqrt();
        let crossing = between + normal * (height * normal.dot(direction).sign());
        // Axes within 2° are those of one capsule, met again a little further along.
        select::<F, _>(is_wedged & normal.square().over(1e-3) & height.finite(), crossing, on_rim)
    }
}
