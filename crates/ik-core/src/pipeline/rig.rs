//! What characters of one shape share: a topology, and a program of steps.

use std::collections::HashSet;
use std::sync::Arc;

use super::order::{self, Pending};
use crate::Skeleton;
use crate::constraints::Layout;

/// In `Rig::animated`, a node of the model that is no joint of the rig.
pub(super) const NO_JOINT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub joint: usize,
    pub parent: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// Forward kinematics for these joints, parents first.
    Propagate(Vec<Edge>),
    /// The constraint in this slot of each character.
    Solve { slot: usize, layout: Layout },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Rig {
    pub parents: Vec<Option<usize>>,
    /// The joint whose position is the character's origin.
    pub first_root: Option<usize>,
    /// For each animated model, the joint of each of its nodes.
    pub animated: Vec<Vec<u32>>,
    /// Whether a clip or a constraint can move each joint.
    pub driven: Vec<bool>,
    /// The most numbers for each character that a step needs in `Pose::work`.
    pub work: usize,
    /// For each slot, the joints that its step changes.
    pub moves: Vec<Vec<usize>>,
    pub program: Vec<Op>,
    pub unconstrained: [Op; 1],
}

impl Rig {
    /// Orders the steps, and schedules forward kinematics between them: a frame is computed when
    /// a step first reads it, and again only if a step has moved it since.
    pub fn compile(skeleton: &Skeleton, animated: Vec<Vec<u32>>, mut steps: Vec<Pending>) -> Self {
        let parents: Vec<_> = skeleton.nodes().iter().map(|node| node.parent).collect();
        let edges =
            || skeleton.parent_first().iter().map(|&joint| Edge { joint, parent: parents[joint] });
        let moves = steps.iter().map(|step| step.footprint.moves.clone()).collect();
        steps.retain(|step| !step.footprint.moves.is_empty());
        let work = steps.iter().map(|step| step.footprint.work).max().unwrap_or(0);
        order::sort(&mut steps, skeleton);

        let (mut stale, mut driven) = (vec![true; parents.len()], vec![false; parents.len()]);
        let mut fresh_children = vec![Vec::new(); parents.len()];
        let mut program = Vec::new();
        for Pending { slot, layout, footprint, .. } in steps {
            let mut needed = Vec::new();
            for read in footprint.reads {
                let first = needed.len();
                let path = [read].into_iter().chain(skeleton.ancestors(read));
                let path = path.take_while(|&joint| std::mem::take(&mut stale[joint]));
                needed.extend(path.map(|joint| Edge { joint, parent: parents[joint] }));
                needed[first..].reverse();
            }
            for edge in &needed {
                if let Some(parent) = edge.parent {
                    fresh_children[parent].push(edge.joint);
                }
            }
            if !needed.is_empty() {
                program.push(Op::Propagate(needed));
            }
            program.push(Op::Solve { slot, layout });
            // All under a stale joint are stale already, so a step costs only what it spoils.
            let mut spoiled = footprint.moves;
            spoiled.iter().for_each(|&moved| driven[moved] = true);
            while let Some(joint) = spoiled.pop() {
                if !std::mem::replace(&mut stale[joint], true) {
                    spoiled.append(&mut fresh_children[joint]);
                }
            }
        }
        program.push(Op::Propagate(edges().filter(|edge| stale[edge.joint]).collect()));

        animated
            .iter()
            .flatten()
            .filter(|&&joint| joint != NO_JOINT)
            .for_each(|&joint| driven[joint as usize] = true);
        for Edge { joint, parent } in edges() {
            driven[joint] |= parent.is_some_and(|parent| driven[parent]);
        }
        let unconstrained = [Op::Propagate(edges().collect())];
        let first_root = skeleton.parent_first().first().copied();
        Self { parents, first_root, animated, driven, work, moves, program, unconstrained }
    }
}

/// Lets characters that are built apart share a rig, and so a batch, when they have one shape.
#[derive(Debug, Default)]
pub struct RigCache(HashSet<Arc<Rig>>);

impl RigCache {
    /// The number of different rigs in it.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Forgets the rigs that no character uses any more.
    pub fn prune(&mut self) {
        self.0.retain(|rig| Arc::strong_count(rig) > 1);
    }

    pub(super) fn share(&mut self, rig: Rig) -> Arc<Rig> {
        self.0.get(&rig).cloned().unwrap_or_else(|| {
            let rig = Arc::new(rig);
            self.0.insert(Arc::clone(&rig));
            rig
        })
    }
}
