//! The look-at constraint: points a head, an eye or a turret at a target, with the aim solver.

use std::f32::consts::PI;

use glam::Affine3A;

use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, JointAccess, LaneStep, Link, Order, Run, SetupError,
    SolveLanes, Source, Stage,
};
use crate::math::{DEGREE, Lane, Lanewise, Quat, Vec3, atan2, lanewise, select};
use crate::pose::Pose;
use crate::query::{Gizmo, Target};
use crate::reflect::serde_settings;
use crate::solvers::Cone;

/// A target nearer than this many metres gives no direction, so the bone keeps its animated aim.
const MIN_TARGET_DISTANCE: f32 = 1e-5;

serde_settings! {
    /// Rotates the bone it is on so that one of its axes points at a target.
    pub struct LookAt {
        /// What to look at. If empty, `target_position` is used.
        target: Target as impl Into<Target> = Target::None,
        /// In world space.
        target_position: glam::Vec3 = glam::Vec3::ZERO,
        /// The direction to point at the target, in the bone's own space.
        aim_axis: glam::Vec3 = glam::Vec3::Z,
        /// The direction that `world_up` keeps upright, in the bone's own space.
        up_axis: glam::Vec3 = glam::Vec3::Y,
        /// `up_axis` is kept toward this. Zero keeps the animated roll.
        world_up: glam::Vec3 = glam::Vec3::ZERO,
        /// The maximum angle between the aim and its direction before this constraint, in degrees.
        /// A target outside this cone is followed to the cone's edge, and `weight` applies
        /// afterwards.
        max_angle: f32 = 70.0,
        /// The aim's maximum speed in world space, in degrees per second, or 0 for no limit. With a
        /// limit it starts from the animated aim, and a target that passes behind causes no snap.
        turn_speed: f32 = 0.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    parent: Option<usize>,
    joint: usize,
    target: Source,
}

lanewise! {
    pub(crate) struct Memory<F> {
        /// Last frame's aim in world axes; zero at the start.
        aim: Vec3<F>,
    }
}

impl Bind for LookAt {
    type Layout = Layout;

    const USES_GROUND: bool = false;

    fn order(&self) -> Order {
        self.run.or(Stage::Looks)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [("target", Link::Target(&self.target))].into_iter()
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let (joint, target) = (context.joint, context.source(&self.target));
        let parent = context.skeleton.nodes()[joint].parent;
        Ok((Layout { parent, joint, target }, JointAccess::new(vec![joint], parent, &[target])))
    }

    fn draw(&self, &Layout { joint, target, .. }: &Layout, gizmos: &mut GizmoContext) {
        let (eye, target) =
            (gizmos.position(joint), gizmos.linked(target).unwrap_or(self.target_position));
        let aim = |bone: Affine3A| bone.transform_vector3(self.aim_axis).normalize_or_zero();
        let animated = aim(gizmos.parent_transform(joint) * gizmos.local_before(joint).to_affine());
        if self.max_angle < 180.0 {
            gizmos.draw.cone(Gizmo::Limit, eye, animated * gizmos.size, self.max_angle.max(0.0));
        }
        // The line of sight ends on the target unless the cone or the weight holds it back.
        let sight = aim(gizmos.transform(joint)) * eye.distance(target);
        gizmos.draw.line(Gizmo::Target, eye, eye + sight);
        gizmos.draw.point(Gizmo::Target, target);
    }
}

impl SolveLanes for LookAt {
    type Memory<F> = Memory<F>;

    fn weight(&self) -> f32 {
        self.weight
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &LaneStep<F, Self>,
        memory: &mut Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let (parent, local) = (pose.transform_or_base(layout.parent), pose.local(layout.joint));
        // `aim`, `up` and `pivot` are in the parent's space, where the bone's rotation acts.
        let forward = local.rotation * step.vector(|look| look.aim_axis).mul_elements(local.scale);
        let aim = forward.normalize();
        let up = local.rotation * step.vector(|look| look.up_axis).mul_elements(local.scale);
        let pivot = aim.perpendicular_near(up.normalize_or(aim));

        let axis = (parent.axes * aim).normalize();
        let max_angle = step.number(|look| look.max_angle);
        let sideways = (parent.axes * pivot).cross(axis).normalize();
        let cone = Cone { axis, sideways, angle: (max_angle * DEGREE).clamp_to(0.0, PI) };
        let target = step.position_or(layout.target, |look| look.target_position, pose);
        let offset = target - parent.transform_point(local.translation);
        let mut direction = cone.clamp(select::<F, _>(
            offset.length().under(MIN_TARGET_DISTANCE),
            axis,
            offset.normalize(),
        ));

        let world_up = step.vector(|look| look.world_up);
        // An up axis that is parallel to the aim, to within rounding, cannot define a roll.
        let keeps_upright =
            !world_up.is_zero() & aim.cross(up.normalize_or(aim)).length_squared().over(1e-10);

        // A speed limit must act after the weight: at half weight, a target that passes behind
        // would otherwise throw the aim from one side to the other.
        let (speed, one) = (step.number(|look| look.turn_speed), pose.lanes.splat(1.0));
        let limited = speed.over(0.0);
        if F::any(limited) {
            let angle = atan2(axis.cross(direction).length(), axis.dot(direction));
            let weighted = Cone { angle: angle * step.weight, ..cone }.clamp(direction);
            let cone = Cone { angle: cone.angle * step.weight, ..cone };
            let last = select::<F, _>(memory.aim.is_zero(), axis, cone.clamp(memory.aim));
            direction = select::<F, _>(
                limited,
                cone.rotate_limiting_roll(
                    last,
                    weighted,
                    speed * (DEGREE * step.dt),
                    !keeps_upright,
                ),
                direction,
            );
        }
        memory.aim = direction;

        let new_aim = parent.axes.inverse_transform_vector(direction).normalize();
        let mut delta = Quat::from_rotation_arc(aim, new_aim, pivot);
        if F::any(keeps_upright) {
            let rolled = delta * pivot;
            let upright = new_aim.perpendicular_toward(
                parent.axes.inverse_transform_vector(world_up).normalize(),
                rolled,
            );
            let roll = Quat::identity(one).blend(
                Quat::twist(rolled, upright, new_aim),
                select::<F, _>(limited, step.weight, one),
            );
            delta = select::<F, _>(keeps_upright, roll * delta, delta);
        }

        let rotation = (delta * local.rotation).normalize();
        // An infinite cone or speed is no limit, but NaN is bad input.
        let limits = max_angle.clamp_to(0.0, 1.0) + speed.clamp_to(0.0, 1.0);
        // Squaring makes a huge but finite input overflow.
        let squares = offset.length_squared()
            + forward.length_squared()
            + up.length_squared()
            + world_up.length_squared();
        let applies = step.active & (rotation.element_sum() + squares + limits).finite();
        pose.blend_rotation(
            layout.joint,
            rotation,
            select::<F, _>(limited, one, step.weight),
            applies,
        );
        applies
    }
}
