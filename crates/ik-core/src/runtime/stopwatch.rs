//! Times the phases of a solve.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

/// The time that a [`Solver`](crate::Solver) has spent on each part of its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolverTimes {
    /// Sampling and blending clips, and moving the result into lanes.
    pub sampling: Duration,
    /// Forward kinematics.
    pub kinematics: Duration,
    /// Constraints, with their casts at the ground.
    pub constraints: Duration,
    /// Moving poses out of the lanes.
    pub output: Duration,
}

impl AddAssign for SolverTimes {
    fn add_assign(&mut self, other: Self) {
        self.sampling += other.sampling;
        self.kinematics += other.kinematics;
        self.constraints += other.constraints;
        self.output += other.output;
    }
}

/// Accumulates [`SolverTimes`]. It reads no clock unless it is on.
#[derive(Debug, Default)]
pub(super) struct Stopwatch {
    pub is_on: bool,
    pub times: SolverTimes,
    last: Option<Instant>,
}

impl Stopwatch {
    pub fn start(&mut self) {
        self.last = self.is_on.then(Instant::now);
    }

    /// Adds the time since the start or the last lap to one part.
    #[inline]
    pub fn lap(&mut self, part: fn(&mut SolverTimes) -> &mut Duration) {
        if let Some(last) = &mut self.last {
            let now = Instant::now();
            *part(&mut self.times) += now - std::mem::replace(last, now);
        }
    }
}
