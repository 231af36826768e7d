//! The data that a constraint's results are read from after a solve.

use std::any::Any;

use super::{CharacterData, ConstraintState, SlotData, SolveLanes, SolveScalar};
use crate::math::{Lanewise, ONE_LANE, Vec3};
use crate::pose::SolvedPose;
use crate::solvers::REACH_TOLERANCE;

/// How close the end of a limb or a chain came to its target, in the frame's final pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// Whether the end is within a millimetre of the target.
    pub reached: bool,
    /// The distance from the end to the target, in world metres.
    pub miss: f32,
}

impl Reach {
    pub(crate) fn new(end: Vec3, target: Vec3) -> Self {
        let miss = (end - target).length();
        Self { reached: miss <= REACH_TOLERANCE, miss }
    }
}

/// One constraint's state after its last frame, and its character's final pose.
#[derive(Clone, Copy)]
pub(crate) struct ResultContext<'a> {
    pub character: &'a CharacterData,
    pub slot: &'a SlotData,
    /// A lane solver's memory. Empty if the constraint has none, or did not run.
    pub memory: &'a [f32],
    /// A lane solver's buffer, if the constraint ran.
    pub buffer: Option<&'a [f32]>,
    /// A scalar solver's state, if the constraint ran.
    pub state: Option<&'a dyn ConstraintState>,
}

impl<'a> ResultContext<'a> {
    /// A lane solver's memory, if it ran. `C` must be the constraint's own kind.
    pub fn memory<C: SolveLanes<Memory<f32>: Lanewise<f32>>>(self) -> Option<C::Memory<f32>> {
        (!self.memory.is_empty()).then(|| Lanewise::read(ONE_LANE, self.memory))
    }

    pub fn state<C: SolveScalar>(self) -> Option<&'a C::State> {
        self.state_as()
    }

    pub fn state_as<S: Any>(self) -> Option<&'a S> {
        (self.state? as &dyn Any).downcast_ref()
    }

    /// The position of its `JointAccess::end`, relative to the character's origin.
    pub fn end(self) -> Vec3 {
        self.slot.end
    }

    pub fn pose(self) -> &'a SolvedPose {
        &self.character.solved
    }
}
