//! The order in which characters are solved: in waves, by who needs whom.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::turns::{Needs, Turn};
use crate::bind::{Bindings, Reading, Slot};

/// A character's place in the order.
#[derive(Debug, PartialEq)]
pub(super) struct Seat {
    pub slot: Slot,
    pub rig: usize,
    /// Its loans, among those of all characters.
    pub joints: Range<u32>,
    pub holders: Range<u32>,
    pub is_on_cycle: bool,
    /// Its inputs are read before its turn: it is on a cycle, or has a joint that nothing drives
    /// above another's target or root.
    pub is_early: bool,
}

/// Characters that need nothing of each other. Those that share a rig are neighbours.
#[derive(Debug)]
pub(super) struct Wave {
    pub seats: Range<usize>,
    pub mounts: Vec<Reading>,
}

/// Characters whose targets are all in earlier stages, or on a cycle with them.
///
/// Without a cycle it is one wave. On one, targets are read from the animated pose, while a rider
/// still waits for its mount: parents alone never form a cycle.
#[derive(Debug)]
pub(super) struct Stage {
    pub has_cycle: bool,
    pub targets: Vec<Reading>,
    pub waves: Vec<Wave>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(super) seats: Vec<Seat>,
    pub(super) stages: Vec<Stage>,
    /// One character of each rig.
    pub(super) specimens: Vec<Slot>,
    /// Indices into `seats`: of the early ones, and by slot.
    pub(super) early: Vec<usize>,
    ranks: Vec<u32>,
}

impl Plan {
    pub fn new(bindings: &mut Bindings) -> Self {
        let needs = Needs::new(bindings);
        let turns = needs.turns(bindings);
        let mut plan = Self { ranks: vec![0; bindings.slots.len()], ..Self::default() };
        plan.seats.reserve_exact(turns.len());
        for &Turn { slot, rig, on_cycle, .. } in &turns {
            let Some(brief) = bindings.briefs[slot as usize] else { continue };
            let [joints, holders] = [plan.joint_count(), plan.holder_count()].map(|it| it as u32);
            let is_early = on_cycle || needs.undriven.contains(&slot);
            plan.early.extend(is_early.then_some(plan.seats.len()));
            plan.ranks[slot as usize] = plan.seats.len() as u32;
            plan.seats.push(Seat {
                slot,
                rig,
                joints: joints..joints + brief.joints,
                holders: holders..holders + brief.holders,
                is_on_cycle: on_cycle,
                is_early,
            });
        }
        let alike =
            turns.chunk_by(|a, b| a.rig == b.rig).map(|alike| (alike[0].rig, alike[0].slot));
        plan.specimens = BTreeMap::from_iter(alike).into_values().collect();

        // With one wave it reads everything, and no character need be looked at.
        let (is_one_wave, mut next) = (needs.is_empty(), 0);
        for turns in turns.chunk_by(|a, b| a.stage == b.stage) {
            let bounds =
                |turns: &'_ [Turn]| Vec::from_iter(turns.iter().map(|it| bindings.bound(it.slot)));
            let wave = |turns: &[Turn]| {
                next += turns.len();
                let mounts = match is_one_wave {
                    true => bindings.mounts.all().collect(),
                    false => distinct(bounds(turns).iter().filter_map(|bound| bound.mount)),
                };
                Wave { seats: next - turns.len()..next, mounts }
            };
            let waves = turns.chunk_by(|a, b| a.wave == b.wave).map(wave).collect();
            let targets = match is_one_wave {
                true => bindings.targets.all().collect(),
                false => distinct(bounds(turns).iter().flat_map(|it| it.targets.iter().copied())),
            };
            plan.stages.push(Stage {
                has_cycle: turns.iter().any(|it| it.on_cycle),
                targets,
                waves,
            });
        }
        plan
    }

    #[inline]
    pub(super) fn rank(&self, slot: Slot) -> usize {
        self.ranks[slot as usize] as usize
    }

    #[inline]
    pub(super) fn seat(&self, slot: Slot) -> &Seat {
        &self.seats[self.rank(slot)]
    }

    pub(super) fn character_count(&self) -> usize {
        self.seats.len()
    }

    /// Of those that are entities, in all characters together.
    pub(super) fn joint_count(&self) -> usize {
        self.seats.last().map_or(0, |seat| seat.joints.end as usize)
    }

    pub(super) fn holder_count(&self) -> usize {
        self.seats.last().map_or(0, |seat| seat.holders.end as usize)
    }

    pub fn wave_count(&self) -> usize {
        self.stages.iter().map(|stage| stage.waves.len()).sum()
    }

    pub fn seats_like(&self, other: &Self) -> bool {
        self.seats == other.seats
    }
}

fn distinct(readings: impl Iterator<Item = Reading>) -> Vec<Reading> {
    Vec::from_iter(BTreeSet::from_iter(readings))
}
