//! The chain IK constraint: puts the end of a chain of any length on a target.

use super::common::{solve_chain_in, target_transform};
use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Reach,
    ResultContext, Run, ScalarView, SetupError, SolveScalar, Source, Stage,
};
use crate::math::{Affine, Vec3};
use crate::query::{Name, Target};
use crate::reflect::{record, serde_settings};
use crate::solvers::{ChainMethod, ChainRequest, ChainSolver, Soft, end_rotation};

serde_settings! {
    /// Bends the chain from `root` down to the bone it is on, so that this bone reaches a target.
    ///
    /// It respects the [`RotationLimit`](super::RotationLimit) of each joint while it solves. A target
    /// out of reach is approached as closely as the chain allows.
    pub struct ChainIk {
        /// The first bone that rotates. Required.
        root: Name as impl Into<Name> = Name::default(),
        /// What to reach. If empty, `target_position` is used.
        target: Target as impl Into<Target> = Target::None,
        /// Where the target is if `target` is empty, in metres in world space.
        target_position: glam::Vec3 = glam::Vec3::ZERO,
        /// In world space; used by `match_target_rotation` where there is no target entity.
        #[cfg_attr(feature = "serde", serde(with = "crate::reflect::euler"))]
        target_rotation: glam::Quat = glam::Quat::IDENTITY,
        /// An offset from a target entity's position, in metres along its axes.
        target_offset: glam::Vec3 = glam::Vec3::ZERO,
        /// What the middle of the chain bows toward. Overrides `pole_direction`.
        pole_target: Target as impl Into<Target> = Target::None,
        /// Where the middle bows, in the space of `root`'s parent. Zero keeps the animation's side.
        pole_direction: glam::Vec3 = glam::Vec3::ZERO,
        /// True keeps the end bone's animated world rotation; false keeps its local one.
        keep_end_rotation: bool = true,
        /// Gives the end bone the target's world rotation. Overrides `keep_end_rotation`.
        match_target_rotation: bool = false,
        /// How the chain eases toward straight.
        soft: Soft = Soft::Off,
        /// How the bend is distributed among the joints.
        method: ChainMethod = ChainMethod::Fabrik,
        /// The maximum number of passes of that method, and of damped least squares steps in each
        /// refinement after it.
        iterations: u32 = 20,
        /// The solve stops once the end is within this many metres of the target.
        tolerance: f32 = 0.0001,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// From the root to the end.
    joints: Vec<usize>,
    target: Source,
    pole: Source,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    solver: ChainSolver,
    /// The target's position in the last frame, relative to the character's origin.
    pub target: Vec3,
}

record!(State { solver, target });

impl Bind for ChainIk {
    type Layout = Layout;

    fn order(&self) -> Order {
        self.run.or(Stage::Chains)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [
            ("target", Link::Target(&self.target)),
            ("pole_target", Link::Target(&self.pole_target)),
            ("root", Link::BoneAbove(&self.root)),
        ]
        .into_iter()
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let target = context.source(&self.target);
        let pole = context.source(&self.pole_target);
        let joints = context.chain_from(&self.root, context.joint)?;
        let access = JointAccess::scalar(joints.clone(), &[target, pole]);
        Ok((Layout { joints, target, pole }, JointAccess { end: Some(context.joint), ..access }))
    }

    fn reach(&self, result: ResultContext) -> Option<Reach> {
        Some(Reach::new(result.end(), result.state::<Self>()?.target))
    }

    fn draw(&self, Layout { joints, pole, .. }: &Layout, gizmos: &mut GizmoContext) {
        gizmos.chain(joints);
        gizmos.pole(joints[0], joints[joints.len() / 2], *pole, self.pole_direction);
        if let Some(state) = gizmos.state::<Self>() {
            gizmos
                .reach(joints[joints.len() - 1], gizmos.origin() + glam::Vec3::from(state.target));
        }
    }
}

impl SolveScalar for ChainIk {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (first, end) = (layout.joints[0], layout.joints[layout.joints.len() - 1]);
        let Affine { axes: target_axes, position: target } = target_transform(
            view,
            layout.target,
            self.target_offset,
            self.target_position,
            self.target_rotation,
        );
        state.target = target;

        let space = view.parent_transform(first);
        let root = space.transform_point(view.local(first).translation);
        let to_chain_space = |point: Vec3| space.axes.inverse_transform_vector(point - root);
        let request = ChainRequest {
            target: to_chain_space(target),
            pole: view
                .linked(layout.pole)
                .map_or(self.pole_direction.into(), |pole| to_chain_space(pole.position)),
            soft: self.soft,
            method: self.method,
            passes: self.iterations,
            dls_steps: self.iterations,
            tolerance: self.tolerance * view.length_scale() / space.axes.max_scale(),
        };
        let end_parent = solve_chain_in(view, &layout.joints, &request, &mut state.solver)?;

        let local = view.local(end);
        let matches_target = self.match_target_rotation && target_axes.has_rotation();
        let axes =
            matches_target.then(|| space.axes.inverse_mul(target_axes.mirrored_by(local.scale)));
        if let Some(rotation) =
            end_rotation(end_parent, local.rotation, axes, self.keep_end_rotation)
        {
            view.set_rotation(end, rotation);
        }
        Ok(())
    }
}
