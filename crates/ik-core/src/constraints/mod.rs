//! The constraints. Each has a file with its settings, its state and its solver.

mod error;
mod foot_ik;
mod foot_probe;
mod limb;
mod link;
mod look_at;
mod soft;
mod two_bone;

use std::fmt;

use arrayvec::ArrayVec;

pub use error::SetupError;
pub use foot_ik::FootIk;
pub use link::{EntityId, Field, Link, Resolved, Target};
pub use look_at::LookAt;
pub use soft::Soft;
pub use two_bone::{Reach, TwoBoneIk};

use crate::math::Lane;
use crate::pipeline::{Batch, Pose, Source, Step};
use crate::{Skeleton, Transform};

/// The most fields of one constraint that refer to bones or entities.
pub(crate) const MAX_LINKS: usize = 4;
pub(crate) type Links<'a> = ArrayVec<(Field, Link<'a>), MAX_LINKS>;

/// When in the frame a constraint runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[non_exhaustive]
pub enum Run {
    /// Before everything else: a spine that turns before the hands reach.
    Early,
    /// With its kind: foot IK, then two-bone IK, then look-at.
    #[default]
    InOrder,
    /// After the others: a prop that follows a solved hand.
    Late,
}

/// The joints that a step touches, from which its place in the order and the forward kinematics
/// around it follow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    /// Whose frames must be up to date when it starts.
    pub reads: Vec<usize>,
    /// Those of `reads` that it should see after the other steps of its stage have moved them.
    pub follows: Vec<usize>,
    /// Whose local transforms it changes, the highest first.
    pub moves: Vec<usize>,
}

/// What is known of a character when one of its constraints starts.
pub(crate) struct Outset<'a> {
    pub parents: &'a [Option<usize>],
    pub rest: &'a [Transform],
    pub authored: &'a [Transform],
}

/// What the pipeline needs of a kind of constraint.
pub(crate) trait Solve: Settings {
    /// The joints that it works on. Characters that share a rig share this.
    type Layout;
    /// All that it carries from one frame to the next.
    type Memory<F>;

    fn weight(&self) -> f32;

    fn run(&self) -> Run {
        Run::InOrder
    }

    fn links(&self) -> Links<'_>;

    /// `sources` has an entry for each of `links`.
    fn layout(
        joint: usize,
        sources: &[Source],
        skeleton: &Skeleton,
    ) -> Result<(Self::Layout, Footprint), SetupError>;

    /// The memory that it starts with, and starts afresh with.
    fn start(layout: &Self::Layout, outset: &Outset) -> Self::Memory<f32>;

    /// Changes the pose in those active lanes where the result is finite, and returns them.
    fn solve<F: Lane>(
        layout: &Self::Layout,
        step: &Step<F, Self>,
        memory: &mut Self::Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask;
}

/// One of the constraint types, for code that is generic over them.
pub trait Settings:
    Clone + PartialEq + Into<Constraint> + Send + Sync + 'static + sealed::Sealed
{
    /// Which one.
    const KIND: ConstraintKind;

    /// The settings inside `constraint`, if it is of this kind.
    fn within(constraint: &Constraint) -> Option<&Self>;

    /// As [`within`](Self::within), to change them.
    fn within_mut(constraint: &mut Constraint) -> Option<&mut Self>;

    /// Whether the two name the same things and run at the same time, so that a character can
    /// go from one to the other without being built again.
    fn binds_like(&self, other: &Self) -> bool;
}

mod sealed {
    pub trait Sealed {}
}

/// Where a kind of constraint keeps its memory among those of all kinds.
pub(crate) trait Remember: Solve {
    fn recall(memory: &Memory) -> Option<&Self::Memory<f32>>;
    fn keep(memory: Self::Memory<f32>) -> Memory;
}

/// Declares the enums over all kinds. The list is in the order that they run.
macro_rules! constraints {
    ($($kind:ident),+) => {
        /// A constraint of any kind.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Constraint {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind($kind),)+
        }

        /// The kinds of constraint, in the order that they run. It displays as the type's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum ConstraintKind {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind,)+
        }

        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Layout {
            $($kind(<$kind as Solve>::Layout),)+
        }

        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Memory {
            $($kind(<$kind as Solve>::Memory<f32>),)+
        }

        impl Constraint {
            /// Which kind it is.
            pub fn kind(&self) -> ConstraintKind {
                match self { $(Self::$kind(_) => ConstraintKind::$kind,)+ }
            }

            /// Its fields that refer to bones or entities, empty ones too.
            pub fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
                match self { $(Self::$kind(settings) => settings.links().into_iter(),)+ }
            }

            pub(crate) fn run(&self) -> Run {
                match self { $(Self::$kind(settings) => Solve::run(settings),)+ }
            }

            pub(crate) fn layout(&self, joint: usize, sources: &[Source], skeleton: &Skeleton) -> Result<(Layout, Footprint), SetupError> {
                match self {
                    $(Self::$kind(_) => $kind::layout(joint, sources, skeleton)
                        .map(|(layout, footprint)| (Layout::$kind(layout), footprint)),)+
                }
            }
        }

        impl Layout {
            /// Runs the constraint in this slot of every character of the batch.
            #[inline(always)]
            pub(crate) fn solve<F: Lane>(&self, slot: usize, batch: &mut Batch, pose: &mut Pose<F>) {
                match self {
                    $(Self::$kind(layout) => pose.lanes.stage(
                        #[inline(always)]
                        || batch.run::<F, $kind>(slot, layout, pose),
                    ),)+
                }
            }
        }

        $(
            impl From<$kind> for Constraint {
                fn from(settings: $kind) -> Self {
                    Self::$kind(settings)
                }
            }

            impl sealed::Sealed for $kind {}

            impl Settings for $kind {
                const KIND: ConstraintKind = ConstraintKind::$kind;

                #[inline]
                fn within(constraint: &Constraint) -> Option<&Self> {
                    if let Constraint::$kind(settings) = constraint { Some(settings) } else { None }
                }

                #[inline]
                fn within_mut(constraint: &mut Constraint) -> Option<&mut Self> {
                    if let Constraint::$kind(settings) = constraint { Some(settings) } else { None }
                }

                fn binds_like(&self, other: &Self) -> bool {
                    Solve::run(self) == Solve::run(other) && self.links() == other.links()
                }
            }

            impl Remember for $kind {
                #[inline]
                fn recall(memory: &Memory) -> Option<&Self::Memory<f32>> {
                    if let Memory::$kind(memory) = memory { Some(memory) } else { None }
                }

                #[inline]
                fn keep(memory: Self::Memory<f32>) -> Memory {
                    Memory::$kind(memory)
                }
            }
        )+
    };
}

constraints!(FootIk, TwoBoneIk, LookAt);

impl fmt::Display for ConstraintKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
