//! Keeps a bone within a cone and a range of twist, or on a hinge.

use glam::{Quat, Vec3};

use super::range::Range;
use super::{Bind, Footprint, Moment, SetupError, Site, Solve, Stage, Stateless};
use crate::Gizmo;
use crate::math::{Lane, Lanewise, Rot, V3, lanewise};
use crate::pipeline::{Pose, Sketch, Step};
use crate::settings::settings;

settings! {
    /// Limits the local rotation of the bone it is on, measured from `rest`.
    ///
    /// The rotation is split into a swing and a twist, and each is clamped alone: an over-twisted
    /// forearm keeps pointing where it pointed.
    pub struct RotationLimit {
        /// The local rotation that the limits are measured from. Left empty, it is set to the
        /// bone's when the component is first bound.
        #[cfg_attr(feature = "serde", serde(with = "crate::text::optional_euler"))]
        rest: Option<Quat> as impl Into<Option<Quat>> = None,
        /// The bone's length, in its own space.
        twist_axis: Vec3 = Vec3::Y,
        /// The most degrees that `twist_axis` leaves its direction at rest.
        swing_limit: f32 = 60.0,
        /// The least twist about that axis, in degrees. A twist outside the range goes to the
        /// nearer limit around the circle.
        twist_min: f32 = -30.0,
        /// The most twist, in degrees.
        twist_max: f32 = 30.0,
        /// Lets the bone turn about one axis only. It replaces the four fields above.
        hinge: Option<Hinge> as impl Into<Option<Hinge>> = None,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

settings! {
    /// The one axis of a knee, an elbow or a robot's joint, and how far it turns from rest.
    pub struct Hinge {
        /// In the bone's own space.
        axis: Vec3 = Vec3::X,
        /// The least angle, in degrees. Positive angles are counter-clockwise, seen from the axis's tip.
        min: f32 = -180.0,
        /// The greatest angle.
        max: f32 = 180.0,
    }
}

lanewise! {
    /// Either form of a limit, as numbers. A hinge is a twist with no swing.
    struct Bounds<F> {
        rest: Rot<F>,
        axis: V3<F>,
        swing: F,
        min: F,
        max: F,
    }
}

impl<F: Lane> Bounds<F> {
    #[inline(always)]
    fn range(self) -> Range<F> {
        // An axis too long to square comes to zero the first time, and to NaN the second.
        let axis = self.axis.direction().direction();
        Range::new(self.rest.sanitize(), axis, self.swing, [self.min, self.max])
    }
}

impl RotationLimit {
    #[inline(always)]
    fn bounds(&self) -> Bounds<f32> {
        let (axis, swing, min, max) = match self.hinge {
            Some(Hinge { axis, min, max }) => (axis, 0.0, min, max),
            None => (self.twist_axis, self.swing_limit, self.twist_min, self.twist_max),
        };
        Bounds { rest: self.rest.unwrap_or_default().into(), axis: axis.into(), swing, min, max }
    }

    /// What a chain must keep to. A limit that is off, or that is bad input itself, asks nothing.
    pub(super) fn range(&self) -> Option<Range<f32>> {
        Some(self.bounds().range()).filter(|range| self.weight > 0.0 && range.total().is_finite())
    }
}

impl Bind for RotationLimit {
    /// The joint.
    type Layout = usize;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Limits)
    }

    fn layout(&self, site: &Site) -> Result<(usize, Footprint), SetupError> {
        Ok((site.joint, Footprint::new(vec![site.joint], None, &[])))
    }

    fn draw(&self, &joint: &usize, sketch: &mut Sketch) {
        let (at, size) = (sketch.position(joint), sketch.size);
        let (posed, rest) = (sketch.place(joint), self.rest.unwrap_or_default());
        let at_rest = sketch.space_of(joint) * glam::Affine3A::from_quat(rest);
        let way = |of: glam::Affine3A, own| of.transform_vector3(own).normalize_or_zero() * size;
        let Some(Hinge { axis, min, max }) = self.hinge else {
            let swing = self.swing_limit.clamp(0.0, 180.0);
            sketch.draw.cone(Gizmo::Limit, at, way(at_rest, self.twist_axis), swing);
            return sketch.draw.line(Gizmo::Chain, at, at + way(posed, self.twist_axis));
        };
        // A fan over the range, and a pointer on it that follows the bone where it can.
        let axis = axis.normalize_or(Vec3::X);
        let spoke = sketch.bone_of(joint).reject_from_normalized(axis).try_normalize();
        let spoke = spoke.unwrap_or(axis.any_orthonormal_vector());
        let (min, span) = (min.min(max), (max - min).abs().min(360.0));
        let steps = (span / 12.0).ceil().max(1.0);
        let rim = (0..=steps as u8).map(|step| (min + span * f32::from(step) / steps).to_radians());
        let rim = rim.map(|angle| at + way(at_rest, Quat::from_axis_angle(axis, angle) * spoke));
        rim.chain([at]).fold(at, |from, to| {
            sketch.draw.line(Gizmo::Limit, from, to);
            to
        });
        sketch.draw.line(Gizmo::Chain, at, at + way(posed, spoke));
    }
}

impl Solve for RotationLimit {
    type Memory<F> = Stateless<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    #[inline(always)]
    fn solve<F: Lane>(
        &joint: &usize,
        step: &Step<F, Self>,
        _: &mut Stateless<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let range = step.gather::<Bounds<F>>(Self::bounds).range();
        let (limited, [over_swung, over_twisted]) = range.clamp(pose.local(joint).rotation);
        let applies = step.active & (limited.total() + range.total()).finite();
        pose.blend_rotation(joint, limited, step.weight, applies & (over_swung | over_twisted));
        applies
    }
}
