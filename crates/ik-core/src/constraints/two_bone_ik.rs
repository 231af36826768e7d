//! The two-bone IK constraint: puts a hand or foot on a target.

use super::common::find_limb;
use crate::constraint::{
    Bind, BindContext, Field, GizmoContext, InitContext, JointAccess, LaneStep, Link, Order, Reach,
    Renumber, ResultContext, Run, SetupError, SolveLanes, Source, Stage,
};
use crate::math::{Lane, Lanewise, Mat3, Quat, Vec3, lanewise, select};
use crate::pose::Pose;
use crate::query::{Name, Target};
use crate::reflect::serde_settings;
use crate::solvers::{LimbJoints, LimbMemory, Soft, SoftCurve, TwoBoneRequest};

serde_settings! {
    /// Bends an arm or a leg so that the bone it is on reaches a target.
    ///
    /// The bone's parent is the elbow or knee, and its grandparent the shoulder or thigh. A target
    /// too far or too near is approached as closely as the limb allows.
    ///
    /// # Edge cases
    ///
    /// - A limb within 6° of straight bends about the hinge of its last clear bend, or else of its
    ///   rest pose or first authored pose. With no such hinge, a limb that hangs down bends toward
    ///   the model's +Z, and any other toward −Z.
    /// - While the target is within 15° of the pole's line or, with no pole, within 28° of the
    ///   opposite of the animated end, the middle joint swivels at a limited speed and catches up
    ///   afterwards. A pole on the target's line counts as none.
    /// - A target on the upper joint folds the limb along its animated line.
    /// - If one bone has no length, the other points at the target. If neither has, nothing
    ///   rotates.
    /// - A target of zero scale is reached, but its rotation is not matched. A mirrored end bone
    ///   matches the target's Y and Z axes.
    /// - Under non-uniform scale, soft reach and the nearest point are measured in the space of the
    ///   upper bone's parent.
    /// - Zero scale in or above the limb, or a number that is not finite, leaves the pose alone
    ///   with [`Status::BadInput`](crate::Status::BadInput). The next good frame starts afresh.
    pub struct TwoBoneIk {
        /// What to reach. If empty, `target_position` is used.
        target: Target as impl Into<Target> = Target::None,
        /// Where the target is if `target` is empty, in metres in world space.
        target_position: glam::Vec3 = glam::Vec3::ZERO,
        /// In world space; used by `match_target_rotation` where there is no target entity.
        #[cfg_attr(feature = "serde", serde(with = "crate::reflect::euler"))]
        target_rotation: glam::Quat = glam::Quat::IDENTITY,
        /// An offset from a target entity's position, in metres along its axes.
        target_offset: glam::Vec3 = glam::Vec3::ZERO,
        /// What the middle joint points toward. Overrides `pole_direction`.
        pole_target: Target as impl Into<Target> = Target::None,
        /// Where the middle joint points, in the space of the upper bone's parent. Zero keeps the
        /// animation's bend plane.
        pole_direction: glam::Vec3 = glam::Vec3::ZERO,
        /// True keeps the end bone's animated world rotation; false keeps its local one.
        keep_end_rotation: bool = true,
        /// Gives the end bone the target's world rotation. Overrides `keep_end_rotation`.
        match_target_rotation: bool = false,
        /// The shoulder or thigh, for rigs with twist bones. Empty is the middle joint's parent.
        upper: Name as impl Into<Name> = Name::default(),
        /// The elbow or knee, for rigs with twist or wrist bones. Empty is the end bone's parent.
        mid: Name as impl Into<Name> = Name::default(),
        /// How the limb eases toward straight.
        soft: Soft = Soft::Off,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    joints: LimbJoints,
    target: Source,
    pole: Source,
}

lanewise! {
    pub(crate) struct Memory<F> {
        limb: LimbMemory<F>,
        /// The target's position in the last frame, relative to the character's origin.
        pub target: Vec3<F>,
    }
}

impl Bind for TwoBoneIk {
    type Layout = Layout;

    fn order(&self) -> Order {
        self.run.or(Stage::Limbs)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [
            ("target", Link::Target(&self.target)),
            ("pole_target", Link::Target(&self.pole_target)),
            ("upper", Link::BoneAbove(&self.upper)),
            ("mid", Link::BoneAbove(&self.mid)),
        ]
        .into_iter()
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let target = context.source(&self.target);
        let pole = context.source(&self.pole_target);
        let named_joints = [context.bone(&self.upper), context.bone(&self.mid)];
        let joints = find_limb(context, None, named_joints, context.joint)?;
        let access = JointAccess::new(
            vec![joints.upper, joints.mid, joints.end],
            joints.parent,
            &[target, pole],
        );
        Ok((Layout { joints, target, pole }, JointAccess { end: Some(context.joint), ..access }))
    }

    fn reach(&self, result: ResultContext) -> Option<Reach> {
        Some(Reach::new(result.end(), result.memory::<Self>()?.target))
    }

    fn draw(&self, Layout { joints, pole, .. }: &Layout, gizmos: &mut GizmoContext) {
        gizmos.chain(&[joints.upper, joints.mid, joints.end]);
        gizmos.pole(joints.upper, joints.mid, *pole, self.pole_direction);
        if let Some(memory) = gizmos.memory::<Self>() {
            gizmos.reach(joints.end, gizmos.origin() + glam::Vec3::from(memory.target));
        }
    }
}

impl SolveLanes for TwoBoneIk {
    type Memory<F> = Memory<F>;

    const RENUMBERED: Option<Renumber<Layout>> = Some(|layout, number| Layout {
        joints: layout.joints.renumbered(number),
        target: layout.target.renumbered(&mut *number),
        pole: layout.pole.renumbered(number),
    });

    fn weight(&self) -> f32 {
        self.weight
    }

    fn start(layout: &Layout, init_context: &InitContext) -> Memory<f32> {
        Memory {
            limb: layout.joints.initial_memory(init_context.parents, init_context.authored),
            target: Vec3::default(),
        }
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &LaneStep<F, Self>,
        memory: &mut Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let joints = &layout.joints;
        let space = pose.transform_or_base(joints.parent);
        let root = space.transform_point(pose.local(joints.upper).translation);
        let limb = joints.measure(pose);

        memory.target = target_position(layout.target, step, pose);
        let offset = space.axes.inverse_transform_vector(memory.target - root);
        let mut pole = step.vector(|ik| ik.pole_direction);
        let has_pole = step.is_set(layout.pole);
        if F::any(has_pole) {
            pole = select::<F, _>(
                has_pole,
                space.axes.inverse_transform_vector(step.position(layout.pole, pose) - root),
                pole,
            );
        }
        let mut soft = SoftCurve::broadcast(pose.lanes, &Soft::Off.curve());
        if F::any(step.flag(|ik| !matches!(ik.soft, Soft::Off))) {
            soft = step.gather(|ik| ik.soft.curve());
        }
        let keeps_end = step.flag(|ik| ik.keep_end_rotation);
        let request = TwoBoneRequest { offset, pole, soft, keeps_end };
        let (bend, mut rotations) = request.solve(&limb, &mut memory.limb, step.dt);

        let matches_target = step.flag(|ik| ik.match_target_rotation);
        if F::any(matches_target) {
            let axes = target_axes(layout.target, step, pose);
            let matches_target = matches_target & axes.has_rotation();
            let axes = space.axes.inverse_mul(axes.mirrored_by(pose.local(joints.end).scale));
            rotations.end = select::<F, _>(
                matches_target,
                limb.end_with_axes(axes, &bend, &rotations),
                rotations.end,
            );
        }

        let applies = step.active & request.is_finite(&limb, &rotations);
        joints.apply(0, &rotations, step.weight, applies, pose);
        applies
    }
}

#[inline(always)]
fn target_position<F: Lane>(
    target: Source,
    step: &LaneStep<F, TwoBoneIk>,
    pose: &Pose<F>,
) -> Vec3<F> {
    let position = step.position_or(target, |ik| ik.target_position, pose);
    let is_set = step.is_set(target);
    if !F::any(is_set) {
        return position;
    }
    let offset = step.vector(|ik| ik.target_offset) * step.length_scale();
    let shifts = is_set & !offset.is_zero();
    if !F::any(shifts) {
        return position;
    }
    select::<F, _>(shifts, position + step.axes(target, pose).unscaled() * offset, position)
}

#[inline(always)]
fn target_axes<F: Lane>(target: Source, step: &LaneStep<F, TwoBoneIk>, pose: &Pose<F>) -> Mat3<F> {
    let rotation: Quat<F> = step.gather(|ik| Quat::from(ik.target_rotation));
    select::<F, _>(
        step.is_set(target),
        step.axes(target, pose).unscaled(),
        Mat3::from_rotation(rotation.sanitize()),
    )
}
