//! The order in which a rig's constraints run.

use std::ops::Range;

use super::ConstraintKind;
use crate::constraint::{JointAccess, Order};
use crate::skeleton::Skeleton;

/// A constraint that has been bound to the skeleton, but not yet ordered.
#[derive(Debug)]
pub(super) struct Pending {
    pub slot: usize,
    pub joint: usize,
    pub kind: ConstraintKind,
    pub order: Order,
    pub access: JointAccess,
}

impl Pending {
    /// The highest joint that it moves.
    fn top(&self) -> usize {
        self.access.moves[0]
    }
}

/// Sorts by stage. Within a stage, parents go before children, and a constraint goes after any that
/// moves its target. Where those two rules form a cycle, its highest constraint goes first.
pub(super) fn sort(steps: &mut [Pending], skeleton: &Skeleton) {
    let subtrees = subtrees(skeleton);
    let depth = |joint| skeleton.ancestors(joint).count();
    steps.sort_by_cached_key(|step| {
        (step.order, depth(step.top()), step.kind, depth(step.joint), step.joint)
    });
    let carries =
        |step: &Pending, joint: usize| subtrees[step.top()].contains(&subtrees[joint].start);
    let displaces = |step: &Pending, joint: usize| joint != step.top() && carries(step, joint);
    let must_precede = |first: &Pending, second: &Pending| {
        displaces(first, second.top())
            || second.access.follows.iter().any(|&target| displaces(first, target))
    };
    // A constraint also waits for one that only rotates its target in place, unless in a cycle.
    let should_precede = |first: &Pending, second: &Pending| {
        must_precede(first, second) || second.access.follows.contains(&first.top())
    };
    for stage in steps.chunk_by_mut(|a, b| a.order == b.order) {
        let waits_of = |step: &Pending| {
            stage
                .iter()
                .filter(|other| other.slot != step.slot && should_precede(other, step))
                .count()
        };
        let mut waits: Vec<_> = stage.iter().map(waits_of).collect();
        for next in 0..stage.len() {
            let ready = waits[next..].iter().position(|&waits| waits == 0);
            let ready = ready.unwrap_or_else(|| start_of_loop(&stage[next..], must_precede));
            stage[next..=next + ready].rotate_right(1);
            waits[next..=next + ready].rotate_right(1);
            for later in next + 1..stage.len() {
                waits[later] -= usize::from(should_precede(&stage[next], &stage[later]));
            }
        }
    }
}

/// The first constraint of a cycle that depends on nothing outside itself. As in Kosaraju's
/// algorithm, it is the last one that no search from an earlier constraint reaches.
fn start_of_loop(steps: &[Pending], precedes: impl Fn(&Pending, &Pending) -> bool) -> usize {
    let (mut seen, mut start) = (vec![false; steps.len()], 0);
    while let Some(unseen) = seen.iter().position(|&seen| !seen) {
        (start, seen[unseen]) = (unseen, true);
        let mut open = vec![start];
        while let Some(step) = open.pop() {
            for (other, seen) in seen.iter_mut().enumerate() {
                if !*seen && precedes(&steps[step], &steps[other]) {
                    *seen = true;
                    open.push(other);
                }
            }
        }
    }
    start
}

/// For each joint, the range of indices that its subtree has in depth-first order.
fn subtrees(skeleton: &Skeleton) -> Vec<Range<usize>> {
    let nodes = skeleton.nodes();
    let mut sizes = vec![1; nodes.len()];
    for &joint in skeleton.parent_first().iter().rev() {
        if let Some(parent) = nodes[joint].parent {
            sizes[parent] += sizes[joint];
        }
    }
    // Each range grows to its full size as its children are placed.
    let (mut ranges, mut roots_end) = (vec![0..0; nodes.len()], 0);
    for &joint in skeleton.parent_first() {
        let end = nodes[joint].parent.map_or(&mut roots_end, |parent| &mut ranges[parent].end);
        let start = *end;
        *end += sizes[joint];
        ranges[joint] = start..start + 1;
    }
    ranges
}
