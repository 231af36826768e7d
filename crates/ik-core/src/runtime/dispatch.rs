//! Static dispatch from a rig's constraints to the code of their kinds.

use super::Constraint;
use super::batch::Batch;
use super::scalar::ScalarJob;
use super::side_by_side::Group;
use super::state::LaneStateLens;
use crate::constraint::{
    Bind, BindContext, ConstraintState, FootEvent, GizmoContext, JointAccess, Listed, Reach,
    ResultContext, SavedState, SetupError, SolveLanes, SolveScalar,
};
use crate::constraints::{self, with_constraints};
use crate::math::{Lane, cells_of};
use crate::pose::Pose;

/// Connects a kind to the solver that the list of constraints gives it.
pub(super) trait Dispatch: Bind {
    const IS_DATA_ONLY: bool = false;

    /// The lengths of the buffer and of the memory, if this layout is solved in lanes.
    fn lane_state_lens(_layout: &Self::Layout) -> Option<LaneStateLens> {
        None
    }

    /// Solves the batch and returns true, if this layout is solved in lanes.
    #[inline(always)]
    fn run_in_lanes<F: Lane>(
        _layout: &Self::Layout,
        _slot: usize,
        _batch: &mut Batch,
        _pose: &mut Pose<F>,
    ) -> bool {
        false
    }

    /// See [`SolveLanes::RENUMBERED`].
    fn renumber(_layout: &Self::Layout, _: &mut dyn FnMut(usize) -> usize) -> Option<Self::Layout> {
        None
    }

    #[inline(always)]
    fn run_group<F: Lane, L: Lane>(
        _: F,
        _: (&Group, &Self::Layout),
        _: &mut Batch,
        _: &mut Pose<L>,
        _: &mut [f32],
    ) -> bool {
        false
    }

    fn new_scalar_state(&self) -> Option<Box<dyn ConstraintState>> {
        None
    }

    fn run_scalar(_layout: &Self::Layout, _job: ScalarJob) -> Option<f32> {
        None
    }
}

/// The methods of [`Dispatch`] for each solver keyword in the list of constraints.
macro_rules! solver_methods {
    (lanes) => {
        fn lane_state_lens(layout: &Self::Layout) -> Option<LaneStateLens> {
            let memory_len = cells_of::<<Self as SolveLanes>::Memory<f32>>();
            let (buffer_len, is_resizable) = (Self::buffer_len(layout), Self::RESIZES_BUFFER);
            Some(LaneStateLens { buffer_len, memory_len, is_resizable })
        }

        #[inline(always)]
        fn run_in_lanes<F: Lane>(
            layout: &Self::Layout,
            slot: usize,
            batch: &mut Batch,
            pose: &mut Pose<F>,
        ) -> bool {
            pose.lanes.outline(
                #[inline(always)]
                || batch.run_in_lanes::<F, Self>(slot, layout, pose),
            );
            true
        }

        fn renumber(
            layout: &Self::Layout,
            number: &mut dyn FnMut(usize) -> usize,
        ) -> Option<Self::Layout> {
            Self::RENUMBERED.map(|renumbered| renumbered(layout, number))
        }

        #[inline(always)]
        fn run_group<F: Lane, L: Lane>(
            lanes: F,
            group: (&Group, &Self::Layout),
            batch: &mut Batch,
            lone: &mut Pose<L>,
            scratch: &mut [f32],
        ) -> bool {
            if const { Self::RENUMBERED.is_none() || F::WIDTH == 1 || L::WIDTH > 1 } {
                return false;
            }
            lanes.outline(
                #[inline(always)]
                || batch.run_group::<F, L, Self>(lanes, group, lone, scratch),
            )
        }
    };
    (scalar) => {
        fn new_scalar_state(&self) -> Option<Box<dyn ConstraintState>> {
            Some(Box::new(SolveScalar::new_state(self)))
        }

        fn run_scalar(layout: &Self::Layout, job: ScalarJob) -> Option<f32> {
            job.solve::<Self>(layout)
        }
    };
    (animation) => {
        fn new_scalar_state(&self) -> Option<Box<dyn ConstraintState>> {
            Some(Box::<constraints::locomotion::State>::default())
        }
    };
    (data_only) => {
        const IS_DATA_ONLY: bool = true;
    };
}

/// Takes a kind's settings out of a [`Constraint`], with no virtual call.
pub(super) trait Variant {
    fn of(constraint: &Constraint) -> &Self;
}

macro_rules! declare_dispatch {
    ($($kind:ident: $solver:ident,)+) => {
        declare_dispatch!(@all $($kind: $solver,)+ Custom: scalar,);
    };
    (@all $($kind:ident: $solver:ident,)+) => {
        /// The `Bind::Layout` of any kind.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Layout {
            $($kind(<constraints::$kind as Bind>::Layout),)+
        }

        $(
            impl Listed for constraints::$kind {}

            impl Dispatch for constraints::$kind {
                solver_methods!($solver);
            }

            impl Variant for constraints::$kind {
                #[inline(always)]
                fn of(constraint: &Constraint) -> &Self {
                    let Constraint::$kind(settings) = constraint else { wrong_kind() };
                    settings
                }
            }
        )+

        impl Layout {
            /// Runs the constraint in this slot of every character of the batch.
            #[inline(always)]
            pub fn solve<F: Lane>(&self, slot: usize, batch: &mut Batch, pose: &mut Pose<F>) {
                let is_done = match self {
                    $(Self::$kind(layout) => constraints::$kind::run_in_lanes(layout, slot, batch, pose),)+
                };
                if !is_done {
                    pose.lanes.outline(
                        #[inline(always)]
                        || batch.run_scalar(slot, self, pose),
                    );
                }
            }

            pub fn renumbered(&self, number: &mut dyn FnMut(usize) -> usize) -> Option<Self> {
                match self {
                    $(Self::$kind(layout) => constraints::$kind::renumber(layout, number).map(Self::$kind),)+
                }
            }

            /// Runs a group with this layout. Returns false if that must be done one by one.
            #[inline(always)]
            pub fn solve_side_by_side<F: Lane, L: Lane>(
                &self,
                lanes: F,
                group: &Group,
                batch: &mut Batch,
                lone: &mut Pose<L>,
                scratch: &mut [f32],
            ) -> bool {
                match self {
                    $(Self::$kind(layout) => {
                        constraints::$kind::run_group(lanes, (group, layout), batch, lone, scratch)
                    })+
                }
            }

            /// Not generic, so that scalar solvers are compiled once and not for each lane type.
            #[inline(never)]
            pub fn solve_scalar(&self, job: ScalarJob) -> Option<f32> {
                match self {
                    $(Self::$kind(layout) => constraints::$kind::run_scalar(layout, job),)+
                }
            }

            /// The lengths of a lane solver's buffer and memory, or zeros.
            pub fn lane_state_lens(&self) -> LaneStateLens {
                let lens = match self {
                    $(Self::$kind(layout) => constraints::$kind::lane_state_lens(layout),)+
                };
                lens.unwrap_or_default()
            }

            pub fn draw(&self, constraint: &Constraint, gizmos: &mut GizmoContext) {
                match self {
                    $(Self::$kind(layout) => constraints::$kind::of(constraint).draw(layout, gizmos),)+
                }
            }

            pub fn legs(&self) -> Vec<&[usize]> {
                match self {
                    $(Self::$kind(layout) => constraints::$kind::leg_joints(layout).collect(),)+
                }
            }

            pub fn migrate_state(
                &self,
                constraint: &Constraint,
                version: u8,
                saved: SavedState,
            ) -> Option<SavedState> {
                match self {
                    $(Self::$kind(layout) => {
                        constraints::$kind::of(constraint).migrate_state(layout, version, saved)
                    })+
                }
            }
        }

        impl Constraint {
            pub(super) fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
                match self {
                    $(Self::$kind(settings) => {
                        let (layout, access) = settings.layout(context)?;
                        Ok((Layout::$kind(layout), access))
                    })+
                }
            }

            pub(super) fn new_scalar_state(&self) -> Option<Box<dyn ConstraintState>> {
                match self {
                    $(Self::$kind(settings) => settings.new_scalar_state(),)+
                }
            }

            pub(super) fn reach(&self, result: ResultContext) -> Option<Reach> {
                match self {
                    $(Self::$kind(settings) => settings.reach(result),)+
                }
            }

            pub(super) fn foot_events<'a>(&self, result: ResultContext<'a>) -> Option<&'a [FootEvent]> {
                match self {
                    $(Self::$kind(settings) => settings.foot_events(result),)+
                }
            }
        }
    };
}
with_constraints!(declare_dispatch);

#[cold]
fn wrong_kind() -> ! {
    unreachable!("characters that share a rig have the same kind in each slot")
}
