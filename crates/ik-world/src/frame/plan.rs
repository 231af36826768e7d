//! The order in which characters are solved: in waves, sorted by their dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::dependencies::{Dependencies, SolveOrder};
use crate::bind::{Bindings, InputIndex, Slot};

/// One character's entry in the plan.
#[derive(Debug, PartialEq)]
pub(super) struct ScheduleEntry {
    pub slot: Slot,
    pub rig: usize,
    /// Its ranges in the frame's lists of component references.
    pub joints: Range<u32>,
    pub models: Range<u32>,
    pub is_on_cycle: bool,
    /// Whether its inputs are read before any wave runs. That is needed if it is on a cycle, or has
    /// an undriven joint above another character's target or root.
    pub is_early: bool,
}

/// Characters that do not depend on each other. Those that share a rig are adjacent.
#[derive(Debug)]
pub(super) struct Wave {
    pub entries: Range<usize>,
    pub root_parents: Vec<InputIndex>,
}

/// Characters whose targets are all in earlier groups, or on a cycle with them.
///
/// Without a cycle it is one wave. On a cycle, targets are read from the animated pose, but a rider
/// still waits for the character that carries it: parents alone never form a cycle.
#[derive(Debug)]
pub(super) struct WaveGroup {
    pub has_cycle: bool,
    pub targets: Vec<InputIndex>,
    pub waves: Vec<Wave>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(super) entries: Vec<ScheduleEntry>,
    pub(super) groups: Vec<WaveGroup>,
    /// One character of each rig.
    pub(super) rig_examples: Vec<Slot>,
    /// The indices of the entries that are `is_early`.
    pub(super) early: Vec<usize>,
    /// For each slot, its index in `entries`.
    entry_indices: Vec<u32>,
}

impl Plan {
    pub fn new(bindings: &mut Bindings) -> Self {
        let dependencies = Dependencies::new(bindings);
        let orders = dependencies.orders(bindings);
        let mut plan = Self { entry_indices: vec![0; bindings.slots.len()], ..Self::default() };
        plan.entries.reserve_exact(orders.len());
        for &SolveOrder { slot, rig, on_cycle, .. } in &orders {
            let Some(summary) = bindings.summaries[slot as usize] else { continue };
            let first_joint = plan.joint_count() as u32;
            let first_model = plan.model_count() as u32;
            let is_early = on_cycle || dependencies.undriven.contains(&slot);
            plan.early.extend(is_early.then_some(plan.entries.len()));
            plan.entry_indices[slot as usize] = plan.entries.len() as u32;
            plan.entries.push(ScheduleEntry {
                slot,
                rig,
                joints: first_joint..first_joint + summary.joints,
                models: first_model..first_model + summary.models,
                is_on_cycle: on_cycle,
                is_early,
            });
        }
        let examples = orders.chunk_by(|a, b| a.rig == b.rig).map(|run| (run[0].rig, run[0].slot));
        plan.rig_examples = BTreeMap::from_iter(examples).into_values().collect();

        // A single wave reads every input, so there is no need to visit the characters.
        let is_one_wave = dependencies.is_empty();
        let mut entry_count = 0;
        for orders in orders.chunk_by(|a, b| a.group == b.group) {
            let characters = |orders: &'_ [SolveOrder]| {
                Vec::from_iter(orders.iter().map(|order| bindings.bound(order.slot)))
            };
            let wave = |orders: &[SolveOrder]| {
                let first_entry = entry_count;
                entry_count += orders.len();
                let root_parents = match is_one_wave {
                    true => bindings.root_parents.all().collect(),
                    false => {
                        distinct(characters(orders).iter().filter_map(|bound| bound.root_parent))
                    }
                };
                Wave { entries: first_entry..entry_count, root_parents }
            };
            let waves = orders.chunk_by(|a, b| a.wave == b.wave).map(wave).collect();
            let targets = match is_one_wave {
                true => bindings.targets.all().collect(),
                false => distinct(
                    characters(orders).iter().flat_map(|bound| bound.targets.iter().copied()),
                ),
            };
            plan.groups.push(WaveGroup {
                has_cycle: orders.iter().any(|order| order.on_cycle),
                targets,
                waves,
            });
        }
        plan
    }

    #[inline]
    pub(super) fn entry_index(&self, slot: Slot) -> usize {
        self.entry_indices[slot as usize] as usize
    }

    #[inline]
    pub(super) fn entry(&self, slot: Slot) -> &ScheduleEntry {
        &self.entries[self.entry_index(slot)]
    }

    pub(super) fn character_count(&self) -> usize {
        self.entries.len()
    }

    /// The number of joints that are entities, over all characters.
    pub(super) fn joint_count(&self) -> usize {
        self.entries.last().map_or(0, |entry| entry.joints.end as usize)
    }

    pub(super) fn model_count(&self) -> usize {
        self.entries.last().map_or(0, |entry| entry.models.end as usize)
    }

    pub fn wave_count(&self) -> usize {
        self.groups.iter().map(|group| group.waves.len()).sum()
    }

    pub fn has_same_entries(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

fn distinct(inputs: impl Iterator<Item = InputIndex>) -> Vec<InputIndex> {
    Vec::from_iter(BTreeSet::from_iter(inputs))
}
