//! The rotation limit constraint: keeps a bone within a swing cone and a twist range, or on a
//! hinge.

use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, LaneStep, Link, Order, RestField,
    SavedState, SetupError, SolveLanes, Stage,
};
use crate::math::{Lane, Lanewise, cells_of};
use crate::pose::Pose;
use crate::query::Gizmo;
use crate::reflect::serde_settings;
use crate::solvers::{SwingTwistBounds, SwingTwistRange, TwistCrossing};

serde_settings! {
    /// Limits the local rotation of the bone it is on, measured from `rest`.
    ///
    /// The rotation is split into a swing and a twist, and each is clamped separately: an
    /// over-twisted forearm keeps pointing where it pointed.
    ///
    /// Clamping the twist of a tilted bone rolls it, so a turret that must stay level needs two
    /// hinges: a mount and a gun. The twist range may cross 180°, as 150 to 210 does. A bone swung
    /// by exactly 180° counts as having no twist.
    pub struct RotationLimit {
        /// The local rotation that the limits are measured from. Left empty, it is set to the
        /// bone's when the component is first bound.
        #[cfg_attr(feature = "serde", serde(with = "crate::reflect::optional_euler"))]
        rest: Option<glam::Quat> as impl Into<Option<glam::Quat>> = None,
        /// The direction along the bone, in its own space.
        twist_axis: glam::Vec3 = glam::Vec3::Y,
        /// The maximum angle between `twist_axis` and its direction at rest, in degrees.
        swing_limit: f32 = 60.0,
        /// The minimum twist about that axis, in degrees. A twist outside the range goes to the
        /// nearer limit around the circle, and takes 0.4 s to change limits.
        twist_min: f32 = -30.0,
        /// The maximum twist, in degrees.
        twist_max: f32 = 30.0,
        /// Lets the bone rotate about one axis only. It replaces the four fields above.
        hinge: Option<Hinge> as impl Into<Option<Hinge>> = None,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

serde_settings! {
    /// The single axis of a knee, an elbow or a robot's joint, and its range of angles from rest.
    pub struct Hinge {
        /// In the bone's own space.
        axis: glam::Vec3 = glam::Vec3::X,
        /// The minimum angle, in degrees. Positive angles are counter-clockwise, seen from the
        /// axis's tip.
        min: f32 = -180.0,
        /// The maximum angle, in degrees.
        max: f32 = 180.0,
    }
}

impl RotationLimit {
    #[inline(always)]
    fn bounds(&self) -> SwingTwistBounds<f32> {
        let (axis, swing, min, max) = match self.hinge {
            Some(Hinge { axis, min, max }) => (axis, 0.0, min, max),
            None => (self.twist_axis, self.swing_limit, self.twist_min, self.twist_max),
        };
        SwingTwistBounds {
            rest: self.rest.unwrap_or_default().into(),
            axis: axis.into(),
            swing,
            min,
            max,
        }
    }

    /// The range that a chain solve must respect. `None` if the limit is off, or is not finite.
    pub(super) fn range(&self) -> Option<SwingTwistRange<f32>> {
        Some(self.bounds().range())
            .filter(|range| self.weight > 0.0 && range.element_sum().is_finite())
    }
}

impl Bind for RotationLimit {
    /// The joint.
    type Layout = usize;

    const REST: Option<RestField<Self>> =
        Some(RestField { get: |settings| settings.rest, get_mut: |settings| &mut settings.rest });

    fn order(&self) -> Order {
        Order::during(Stage::Limits)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        std::iter::empty()
    }

    fn layout(&self, context: &BindContext) -> Result<(usize, JointAccess), SetupError> {
        Ok((context.joint, JointAccess::new(vec![context.joint], None, &[])))
    }

    fn state_version(&self) -> u8 {
        2
    }

    /// Version 1 remembered nothing.
    fn migrate_state(&self, _: &usize, _: u8, saved: SavedState) -> Option<SavedState> {
        let memory = vec![0.0; cells_of::<TwistCrossing>()];
        (saved.memory.len() == 1).then_some(SavedState { memory, ..saved })
    }

    fn draw(&self, &joint: &usize, gizmos: &mut GizmoContext) {
        let position = gizmos.position(joint);
        let size = gizmos.size;
        let posed = gizmos.transform(joint);
        let rest = self.rest.unwrap_or_default();
        let at_rest = gizmos.parent_transform(joint) * glam::Affine3A::from_quat(rest);
        let ray =
            |bone: glam::Affine3A, local| bone.transform_vector3(local).normalize_or_zero() * size;
        let Some(Hinge { axis, min, max }) = self.hinge else {
            let swing = self.swing_limit.clamp(0.0, 180.0);
            gizmos.draw.cone(Gizmo::Limit, position, ray(at_rest, self.twist_axis), swing);
            return gizmos.draw.line(
                Gizmo::Chain,
                position,
                position + ray(posed, self.twist_axis),
            );
        };
        // A fan over the range, and a pointer on it that follows the bone where it can.
        let axis = axis.normalize_or(glam::Vec3::X);
        let spoke = gizmos.first_child_offset(joint).reject_from_normalized(axis).try_normalize();
        let spoke = spoke.unwrap_or(axis.any_orthonormal_vector());
        let span = (max - min).abs().min(360.0);
        let min = min.min(max);
        // One line of the rim for every 12°.
        let steps = (span / 12.0).ceil().max(1.0);
        let rim = (0..=steps as u8).map(|step| (min + span * f32::from(step) / steps).to_radians());
        #[allow(clippy::disallowed_methods, reason = "it only draws")]
        let rim = rim
            .map(|angle| position + ray(at_rest, glam::Quat::from_axis_angle(axis, angle) * spoke));
        rim.chain([position]).fold(position, |from, to| {
            gizmos.draw.line(Gizmo::Limit, from, to);
            to
        });
        gizmos.draw.line(Gizmo::Chain, position, position + ray(posed, spoke));
    }
}

impl SolveLanes for RotationLimit {
    type Memory<F> = TwistCrossing<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    #[inline(always)]
    fn solve<F: Lane>(
        &joint: &usize,
        step: &LaneStep<F, Self>,
        crossing: &mut TwistCrossing<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let range = step.gather::<SwingTwistBounds<F>>(Self::bounds).range();
        let (limited, is_limited) = range.follow(pose.local(joint).rotation, crossing, step.dt);
        let applies = step.active & (limited.element_sum() + range.element_sum()).finite_mask();
        // A blend that is unwinding must finish, even back within the limits.
        let blends = is_limited | pose.blends.remembers(step.lanes);
        pose.blend_rotation(0, joint, limited, step.weight, applies & blends);
        applies
    }
}
