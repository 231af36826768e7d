//! Who must wait for whom.

use std::collections::{BTreeMap, BTreeSet};

use ik_core::integration::CharacterExt;

use super::cycles;
use crate::bind::{Bindings, Reading, Role, Slot};
use crate::hierarchy::Id;

/// Where one character goes. Sorting these gives the plan's order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    pub stage: u32,
    /// How many characters of its own cycle it rides on.
    pub wave: u32,
    pub rig: usize,
    pub slot: Slot,
    pub on_cycle: bool,
}

/// For each target and each mount, the character whose solve moves it.
pub(super) struct Needs {
    targets: Vec<Option<Slot>>,
    mounts: Vec<Option<Slot>>,
    /// Characters with a joint that nothing drives above one of those.
    pub undriven: BTreeSet<Slot>,
}

impl Needs {
    /// Also has each joint that is read keep its place.
    pub fn new(bindings: &mut Bindings) -> Self {
        let mut undriven = BTreeSet::new();
        let [targets, mounts] = [false, true].map(|of_mounts| {
            let readings = if of_mounts { &bindings.mounts } else { &bindings.targets };
            let mut movers = vec![None; readings.limit()];
            for (reading, id) in Vec::from_iter(readings.all().map(|it| (it, readings.id(it)))) {
                bindings.watch(id);
                add_undriven_above(bindings, id, &mut undriven);
                movers[reading as usize] = bindings.mover_of(id);
            }
            movers
        });
        Self { targets, mounts, undriven }
    }

    /// Whether no character needs another, as in most crowds.
    pub fn is_empty(&self) -> bool {
        self.movers().next().is_none()
    }

    fn movers(&self) -> impl Iterator<Item = Slot> {
        self.targets.iter().chain(&self.mounts).flatten().copied()
    }

    fn mount_of(&self, bindings: &Bindings, slot: Slot) -> Option<Slot> {
        self.mounts[bindings.bound(slot).mount? as usize]
    }

    fn of(&self, bindings: &Bindings, slot: Slot) -> impl Iterator<Item = Slot> {
        let targets = bindings.bound(slot).targets.iter();
        let movers = targets.filter_map(|&target: &Reading| self.targets[target as usize]);
        movers.chain(self.mount_of(bindings, slot))
    }

    /// Every character's, in order.
    pub fn turns(&self, bindings: &Bindings) -> Vec<Turn> {
        let briefs = (0..).zip(&bindings.briefs);
        let turn = |(slot, brief): (Slot, &Option<_>)| {
            brief.map(|brief: crate::bind::Brief| Turn { rig: brief.rig, slot, ..Turn::default() })
        };
        let mut turns = Vec::from_iter(briefs.filter_map(turn));
        if !self.is_empty() {
            let needed = self.turns_of_needed(bindings);
            for turn in &mut turns {
                let after = || self.of(bindings, turn.slot).map(|it| needed[&it].stage + 1).max();
                let own = needed.get(&turn.slot).copied();
                let own = own.unwrap_or_else(|| Turn { stage: after().unwrap_or(0), ..*turn });
                *turn = Turn { rig: turn.rig, ..own };
            }
        }
        turns.sort_unstable();
        turns
    }

    /// Only a character that another needs can be on a cycle, and those are few.
    fn turns_of_needed(&self, bindings: &Bindings) -> BTreeMap<Slot, Turn> {
        let needed = Vec::from_iter(BTreeSet::from_iter(self.movers()));
        let edges_of = |&slot: &Slot| {
            Vec::from_iter(self.of(bindings, slot).filter_map(|it| needed.binary_search(&it).ok()))
        };
        let edges = Vec::from_iter(needed.iter().map(edges_of));
        let mut turns: BTreeMap<Slot, Turn> = BTreeMap::new();
        for group in cycles::groups(&edges) {
            // Whoever has no turn yet is in this group, since groups come after those they need.
            let awaited =
                || group.iter().flat_map(|&it| &edges[it]).map(|&it| turns.get(&needed[it]));
            let stage = awaited().flatten().map(|turn| turn.stage + 1).max().unwrap_or(0);
            let on_cycle = awaited().any(|turn| turn.is_none());
            let turn = |&member: &usize| {
                let slot = needed[member];
                let below = std::iter::successors(Some(slot), |&it| self.mount_of(bindings, it));
                let wave = below.skip(1).take_while(|mount| !turns.contains_key(mount)).count();
                (slot, Turn { stage, wave: wave as u32, rig: 0, slot, on_cycle })
            };
            let placed = Vec::from_iter(group.iter().map(turn));
            turns.extend(placed);
        }
        turns
    }
}

/// Adds the characters with a joint between `id` and the nearest that is driven.
fn add_undriven_above(bindings: &Bindings, id: Id, slots: &mut BTreeSet<Slot>) {
    for id in bindings.hierarchy.lineage(id) {
        if let Role::Joint { slot, joint } = bindings.role(id) {
            if bindings.bound(slot).character.drives(joint as usize) {
                return;
            }
            slots.insert(slot);
        }
    }
}
