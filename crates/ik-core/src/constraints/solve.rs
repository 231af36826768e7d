//! What the pipeline needs of a kind of constraint.

use super::{Field, Kept, Link, Moment, Settings, SetupError};
use crate::math::Lane;
use crate::pipeline::{Authored, Pose, Sketch, Source, Step, View};
use crate::record::Record;
use crate::{FlatGround, Name, Skeleton};

/// Where a constraint is put.
pub(crate) struct Site<'a> {
    pub joint: usize,
    /// One for each of its links.
    pub sources: &'a [Source],
    pub skeleton: &'a Skeleton,
    /// The slot and the joint of each of the character's `SpringCollider`s.
    pub colliders: &'a [(usize, usize)],
}

impl Site<'_> {
    pub fn name(&self, joint: usize) -> Name {
        self.skeleton.nodes()[joint].name.clone()
    }

    /// The joints from the constraint's own down to `tip`.
    pub fn chain_to(&self, tip: usize) -> Result<Vec<usize>, SetupError> {
        self.path(self.joint, tip)
            .ok_or_else(|| SetupError::NotOnChain { field: Field::Tip, bone: self.name(tip) })
    }

    /// The joints from the one that a `root` field names down to `end`. There are at least two.
    pub fn chain_from(&self, root: Source, end: usize) -> Result<Vec<usize>, SetupError> {
        let root = root.joint().ok_or(SetupError::Unnamed(Field::Root))?;
        let stray = || SetupError::NotAbove {
            field: Field::Root,
            bone: self.name(root),
            lower: self.name(end),
        };
        self.path(root, end).filter(|joints| joints.len() > 1).ok_or_else(stray)
    }

    /// The joints from `top` down to `bottom`, if that is at or under it.
    pub fn path(&self, top: usize, bottom: usize) -> Option<Vec<usize>> {
        let mut joints: Vec<_> =
            [bottom].into_iter().chain(self.skeleton.ancestors(bottom)).collect();
        joints.truncate(joints.iter().position(|&joint| joint == top)? + 1);
        joints.reverse();
        Some(joints)
    }

    /// Each of these joints once, in the order that a footprint lists them.
    pub fn highest_first(&self, joints: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut joints = Vec::from_iter(joints);
        joints.sort_by_cached_key(|&joint| (self.skeleton.ancestors(joint).count(), joint));
        joints.dedup();
        joints
    }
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

    /// Of a step that is solved alone. Its view works out frames for itself.
    pub fn viewed(moves: Vec<usize>, sources: &[Source]) -> Self {
        Self { reads: Vec::new(), ..Self::new(moves, None, sources) }
    }
}

/// What is known of a character when one of its constraints starts.
pub(crate) struct Outset<'a> {
    pub parents: &'a [Option<usize>],
    pub authored: &'a Authored,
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

    /// For a kind that can be solved either way: whether this one is solved alone.
    fn is_solved_alone(_: &Self::Layout) -> bool {
        false
    }

    /// What it stands on where there is no physics.
    fn fallback_floor(&self) -> Option<FlatGround> {
        None
    }

    /// Its gizmos, after a frame in which it ran. Its casts are drawn for it.
    fn draw(&self, _: &Self::Layout, _: &mut Sketch) {}
}

/// A constraint that is solved for a whole batch at once.
pub(crate) trait Solve: Bind {
    /// What it carries from one frame to the next.
    type Memory<F>;

    fn weight(&self) -> f32;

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

/// A constraint that is solved for one character at a time, with ordinary branches.
pub(crate) trait SolveAlone: Bind {
    /// What it carries from one frame to the next, and any room that it needs to work in. It is
    /// not cleared for a fresh start, so that one allocates nothing: see `View::is_first_frame`.
    type State: Default + Record;
    /// Whether it applies `View::weight` itself. Otherwise each joint that it moves is blended.
    const WEIGHS_ITSELF: bool = false;

    fn weight(&self) -> f32;

    /// If it fails, or leaves a joint that is not finite, its changes are dropped.
    fn solve(
        &self,
        layout: &Self::Layout,
        state: &mut Self::State,
        view: &mut View,
    ) -> Result<(), BadInput>;
}

/// A number that a solver was given, or came to, is not finite.
pub(crate) struct BadInput;

impl BadInput {
    /// Give it a sum of squares: 3e30 is a finite input.
    pub fn unless_finite(number: f32) -> Result<(), Self> {
        if number.is_finite() { Ok(()) } else { Err(Self) }
    }
}

/// Where a kind of constraint that is solved alone keeps its state among those of all kinds.
pub(crate) trait Keep: SolveAlone {
    fn state(kept: &Kept) -> Option<&Self::State>;
    fn state_mut(kept: &mut Kept) -> Option<&mut Self::State>;
}

crate::math::lanewise! {
    /// The memory of a constraint that needs none.
    pub(crate) struct Stateless<F> {
        unused: F,
    }
}
