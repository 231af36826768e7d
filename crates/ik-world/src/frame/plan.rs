//! The order in which characters are solved: in waves, by who needs whom.

use std::collections::{BTreeMap, BTreeSet};

use arrayvec::ArrayVec;
use ik_core::Solver;

use super::cycles;
use crate::bind::{Bindings, Role, Slot};
use crate::hierarchy::Id;

/// Characters that share a rig.
pub(super) type Batch = ArrayVec<Slot, { Solver::BATCH }>;

/// Characters that need nothing of each other.
#[derive(Debug)]
pub(super) struct Wave(pub Vec<Batch>);

/// Characters whose targets are all in earlier stages, or on a cycle with them.
///
/// Without a cycle it is one wave. On one, targets are read from the animated pose, while a rider
/// still waits for its mount: parents alone never form a cycle.
#[derive(Debug)]
pub(super) struct Stage {
    /// Those on a cycle, to be animated before any target is read.
    pub previews: Vec<Wave>,
    pub waves: Vec<Wave>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(super) stages: Vec<Stage>,
    /// One character of each rig.
    pub(super) specimens: Vec<Slot>,
    /// Of all characters together.
    pub(super) joint_count: usize,
    /// By slot, where its joints start when all are laid out in the order of the waves.
    first_joints: Vec<usize>,
    /// Characters whose authored pose is needed before their turn: those on a cycle, and those
    /// with a joint that nothing drives above another's target or root.
    pub(super) read_early: Vec<Slot>,
}

/// Where one character goes. Sorting these gives the plan's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    stage: usize,
    /// How many characters of its own cycle it rides on.
    wave: usize,
    rig: usize,
    slot: Slot,
    on_cycle: bool,
}

impl Plan {
    pub fn new(bindings: &mut Bindings) -> Self {
        let count = bindings.slots.len();
        let slots: Vec<_> = bindings.characters().map(|(slot, _)| slot).collect();
        let (mut mounts, mut needs) = (vec![None; count], vec![Vec::new(); count]);
        let mut read_early = BTreeSet::new();
        for &slot in &slots {
            let parent = bindings.hierarchy.parent(bindings.bound(slot).root);
            mounts[slot as usize] =
                parent.and_then(|parent| bindings.mover_of(parent)).map(|mount| mount as usize);
            let targets = bindings.bound(slot).outside.clone();
            for &read in targets.iter().chain(&parent) {
                add_undriven_above(bindings, read, &mut read_early);
            }
            let movers = targets
                .into_iter()
                .filter_map(|target| bindings.mover_of(target))
                .map(|mover| mover as usize);
            needs[slot as usize] = movers.chain(mounts[slot as usize]).collect();
        }

        let (mut stages, mut turns) = (vec![None; count], Vec::with_capacity(slots.len()));
        for group in cycles::groups(&needs) {
            // Whoever has no stage yet is in this group, since groups come after those they need.
            let needed =
                || group.iter().flat_map(|&member| &needs[member]).map(|&needed| stages[needed]);
            let stage = needed().flatten().map(|stage: usize| stage + 1).max().unwrap_or(0);
            let on_cycle = needed().any(|stage| stage.is_none());
            for &member in &group {
                let Some(bound) = &mut bindings.slots[member] else { continue };
                let below = std::iter::successors(mounts[member], |&mount| mounts[mount]);
                let wave = below.take_while(|&mount| stages[mount].is_none()).count();
                turns.push(Turn {
                    stage,
                    wave,
                    rig: bound.character().rig_key(),
                    slot: member as Slot,
                    on_cycle,
                });
            }
            group.iter().for_each(|&member| stages[member] = Some(stage));
        }
        turns.sort_unstable();

        let stage = |turns: &[Turn]| {
            let on_cycles: Vec<_> = turns.iter().copied().filter(|turn| turn.on_cycle).collect();
            Stage { previews: waves(&on_cycles), waves: waves(turns) }
        };
        let (mut first_joints, mut joint_count) = (vec![0; count], 0);
        for turn in &turns {
            first_joints[turn.slot as usize] = joint_count;
            joint_count += bindings.bound(turn.slot).joints.len();
        }
        let specimens = BTreeMap::from_iter(turns.iter().map(|turn| (turn.rig, turn.slot)))
            .into_values()
            .collect();
        read_early.extend(turns.iter().filter(|turn| turn.on_cycle).map(|turn| turn.slot));
        let stages = turns.chunk_by(|a, b| a.stage == b.stage).map(stage).collect();
        Self {
            stages,
            specimens,
            joint_count,
            first_joints,
            read_early: Vec::from_iter(read_early),
        }
    }

    #[inline]
    pub(super) fn first_joint(&self, slot: Slot) -> usize {
        self.first_joints[slot as usize]
    }

    pub fn wave_count(&self) -> usize {
        self.stages.iter().map(|stage| stage.waves.len()).sum()
    }
}

/// Adds the characters with a joint between `id` and the nearest that is driven.
fn add_undriven_above(bindings: &mut Bindings, id: Id, slots: &mut BTreeSet<Slot>) {
    let mut next = Some(id);
    while let Some(id) = next {
        if let Role::Joint { slot, joint } = bindings.roles[id as usize] {
            if bindings.character(slot).drives(joint as usize) {
                return;
            }
            slots.insert(slot);
        }
        next = bindings.hierarchy.parent(id);
    }
}

fn waves(turns: &[Turn]) -> Vec<Wave> {
    let wave = |turns: &[Turn]| {
        let batches =
            turns.chunk_by(|a, b| a.rig == b.rig).flat_map(|alike| alike.chunks(Solver::BATCH));
        Wave(batches.map(|batch| batch.iter().map(|turn| turn.slot).collect()).collect())
    };
    turns.chunk_by(|a, b| a.wave == b.wave).map(wave).collect()
}

impl Wave {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.0.iter().flatten().copied()
    }
}
