//! What the pipeline needs of a kind of constraint.

use super::{Field, Link, Memory, Moment, Settings, SetupError};
use crate::math::Lane;
use crate::pipeline::{Batch, Pose, Source, Step};
use crate::{CharacterSettings, Skeleton, Transform};

/// Where a constraint is put.
pub(crate) struct Site<'a> {
    pub joint: usize,
    /// One for each of its links.
    pub sources: &'a [Source],
    pub skeleton: &'a Skeleton,
    /// The slot and the joint of each of the character's `SpringCollider`s.
    pub colliders: &'a [(usize, usize)],
}

/// What a step touches, from which its place in the order and the forward kinematics around it
/// follow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    /// The joints whose frames must be up to date when it starts.
    pub reads: Vec<usize>,
    /// Those of `reads` that it should see after the other steps of its stage have moved them.
    pub follows: Vec<usize>,
    /// The joints whose local transforms it changes, the highest first. With none it never runs.
    pub moves: Vec<usize>,
    /// The numbers for each character that it needs in `Pose::work`.
    pub work: usize,
}

impl Footprint {
    /// Of a step that moves these joints after reading `parent` and those sources that are joints.
    pub fn new(moves: Vec<usize>, parent: Option<usize>, sources: &[Source]) -> Self {
        let follows: Vec<_> = sources.iter().copied().filter_map(Source::joint).collect();
        Self { reads: follows.iter().copied().chain(parent).collect(), follows, moves, work: 0 }
    }
}

/// What is known of a character when one of its constraints starts.
pub(crate) struct Outset<'a> {
    pub parents: &'a [Option<usize>],
    pub rest: &'a [Transform],
    pub authored: &'a [Transform],
}

/// How a constraint becomes part of a rig.
pub(crate) trait Bind: Settings {
    /// The joints that it works on. Characters that share a rig share this.
    type Layout;

    fn moment(&self) -> Moment;

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        std::iter::empty()
    }

    /// Whatever its layout depends on besides its links.
    fn shape(&self) -> [bool; 2] {
        [false; 2]
    }

    fn layout(&self, site: &Site) -> Result<(Self::Layout, Footprint), SetupError>;
}

/// A constraint that is solved for a whole batch at once.
pub(crate) trait Solve: Bind {
    /// What it carries from one frame to the next.
    type Memory<F>;

    fn weight(&self) -> f32;

    /// What the character's settings leave of that weight.
    fn share(character: &CharacterSettings) -> f32 {
        character.weight.within(0.0, 1.0)
    }

    /// For memory whose size depends on the layout: how many numbers at the start of `Pose::work`
    /// are carried too.
    fn trail_len(_: &Self::Layout) -> usize {
        0
    }

    /// The memory that it starts with, and starts afresh with.
    fn start(_: &Self::Layout, _: &Outset) -> Self::Memory<f32>
    where
        Self::Memory<f32>: Default,
    {
        Default::default()
    }

    /// Changes the pose in those active lanes where the result is finite, and returns them.
    fn solve<F: Lane>(
        layout: &Self::Layout,
        step: &Step<F, Self>,
        memory: &mut Self::Memory<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask;
}

/// A constraint that goes through a batch in a way of its own.
pub(crate) trait SolveApart: Bind {
    fn solve<F: Lane>(layout: &Self::Layout, slot: usize, batch: &mut Batch, pose: &mut Pose<F>);
}

/// Where a kind of constraint keeps its memory among those of all kinds.
pub(crate) trait Remember: Solve {
    fn recall(memory: &Memory) -> Option<&Self::Memory<f32>>;
    fn keep(memory: Self::Memory<f32>) -> Memory;
}

crate::math::lanewise! {
    /// The memory of a constraint that needs none.
    pub(crate) struct Stateless<F> {
        unused: F,
    }
}
