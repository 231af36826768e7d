//! A mirror of the world's parents and names, kept up to date by what changed.

mod id;
mod packs;
mod questions;
mod record;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ik_core::Name;

pub(crate) use id::Id;
use packs::{Pack, Packs};
pub(crate) use record::Change;
use record::{NewModel, Record};

use crate::components::ModelInstance;
use crate::diagnostics::{Diagnostic, Problem};

#[derive(Clone, Debug)]
enum Holding {
    Loose(ModelInstance),
    Packed(Arc<Pack>),
}

/// Where an entity hangs, once dead parents and cycles are cut.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    parent: Option<Id>,
    /// The root of its character.
    scope: Id,
    /// How many ancestors it has.
    depth: u32,
    /// Of its name, if it can be found by it.
    key: Option<u64>,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Progress {
    #[default]
    Unplaced,
    Climbing,
    Placed,
}

#[derive(Debug, Default)]
pub(crate) struct Hierarchy {
    records: Vec<Option<Record>>,
    models: Vec<Option<Holding>>,
    packs: Packs,
    /// By the rows of the query that looks for changes.
    glimpses: Vec<u64>,
    living: usize,
    places: Vec<Place>,
    /// (parent, child), by the id that the child gives even if that is dead or makes a cycle: so
    /// whatever could mend the link also finds the child.
    children: BTreeSet<(Id, Id)>,
    /// (key of the name, scope, entity).
    names: BTreeSet<(u64, Id, Id)>,
    faults: BTreeMap<Id, Diagnostic>,
}

impl Hierarchy {
    /// Applies the changes. Each changed entity and all under it leave their place and take one
    /// anew; `touched` sees each of them in the old place and in the new.
    pub fn apply(&mut self, changes: Vec<Change>, mut touched: impl FnMut(&Self, Id)) {
        let Some(highest) = changes.iter().map(|change| change.id.index()).max() else { return };
        if self.records.len() <= highest {
            self.records.resize(highest + 1, None);
            self.models.resize(highest + 1, None);
            self.places.resize(highest + 1, Place::default());
        }
        let mut moved: Vec<Id> = Vec::new();
        for &Change { id, .. } in &changes {
            let mut next = moved.len();
            moved.push(id);
            self.leave(id, &mut touched);
            while let Some(&parent) = moved.get(next) {
                let first = moved.len();
                moved.extend(self.claimed_children(parent).filter(|&child| self.is_placed(child)));
                moved[first..].iter().for_each(|&child| self.leave(child, &mut touched));
                next += 1;
            }
        }
        changes.into_iter().for_each(|change| self.replace(change));
        for id in moved {
            if self.records[id.index()].is_some() {
                self.enter(id, &mut touched);
            }
        }
        self.packs.prune();
    }

    fn leave(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        if self.is_placed(id) {
            touched(self, id);
            let place = &mut self.places[id.index()];
            place.progress = Progress::Unplaced;
            if let Some(key) = place.key {
                self.names.remove(&(key, place.scope, id));
            }
            if let Some(Holding::Packed(pack)) = &self.models[id.index()] {
                self.packs.leave(pack, place.scope, id);
            }
            self.faults.remove(&id);
        }
    }

    fn replace(&mut self, Change { id, record, model }: Change) {
        let link = |record: &Option<Record>| Some((Id::of(record.as_ref()?.facts.parent?), id));
        let slot = &mut self.records[id.index()];
        if let Some(old) = link(slot) {
            self.children.remove(&old);
        }
        self.children.extend(link(&record));
        self.living = self.living + usize::from(record.is_some()) - usize::from(slot.is_some());
        *slot = record;
        self.models[id.index()] = model.map(|model| match model {
            NewModel::Loose(instance) => Holding::Loose(instance),
            NewModel::Packed(model) => Holding::Packed(self.packs.share(&model)),
        });
    }

    /// Places `id`, and first whichever of its ancestors have no place.
    fn enter(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        let (mut path, mut next) = (Vec::new(), Some(id));
        while let Some(id) =
            next.filter(|&id| self.places[id.index()].progress == Progress::Unplaced)
        {
            self.places[id.index()].progress = Progress::Climbing;
            path.push(id);
            next = self.facts(id).parent.and_then(|parent| self.id_of(parent));
        }
        // Every entity on a cycle is cut loose, so the result does not depend on where we began.
        let cycle_start = path.iter().position(|&id| Some(id) == next).unwrap_or(path.len());
        for (step, &id) in path.iter().enumerate().rev() {
            let (facts, in_cycle) = (self.facts(id), step >= cycle_start);
            let holder = facts.parent.filter(|_| !in_cycle).and_then(|parent| self.id_of(parent));
            let socket = facts.socket.map(|node| {
                holder.filter(|&it| self.is_packed(it)).and_then(|it| self.node(it, node as usize))
            });
            let parent = socket.flatten().or(holder);
            let scope = parent.filter(|_| !facts.is_character_root).map_or(id, |it| self.scope(it));
            let name = self.name(id);
            let key = (facts.has_transform && !name.is_empty()).then(|| Name::match_key(name));
            let depth = parent.map_or(0, |parent| self.depth(parent) + 1);
            self.places[id.index()] =
                Place { parent, scope, depth, key, progress: Progress::Placed };
            self.names.extend(key.map(|key| (key, scope, id)));
            if let Some(Holding::Packed(pack)) = &self.models[id.index()] {
                self.packs.enter(pack, scope, id);
            }
            let problem = match (facts.parent, parent) {
                (Some(_), None) if in_cycle => Some(Problem::ParentCycle),
                (Some(_), None) => Some(Problem::ParentGone),
                _ => (socket == Some(None)).then_some(Problem::NoSuchSocket),
            };
            if let Some(problem) = problem {
                self.faults.insert(id, self.diagnostic(id, problem));
            }
            touched(self, id);
        }
    }

    fn is_placed(&self, id: Id) -> bool {
        self.places[id.index()].progress == Progress::Placed
    }

    /// The entities that call that one their parent, or for a bone its holder.
    pub fn claimed_children(&self, id: Id) -> impl Iterator<Item = Id> {
        self.children
            .range((id.holder(), Id::MIN)..=(id.holder(), Id::MAX))
            .map(|&(_, child)| child)
    }
}
