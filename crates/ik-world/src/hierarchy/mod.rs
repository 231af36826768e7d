//! A mirror of the world's parents and names, kept up to date by what changed.

mod record;
mod search;

use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use ik_core::Name;

pub(crate) use record::{Change, Record};

use crate::{Diagnostic, ModelInstance, Problem};

/// An entity's id without its generation, which indexes our tables.
pub(crate) type Id = u32;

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
    /// Apart from the records, which every frame reads through.
    models: Vec<Option<ModelInstance>>,
    glimpses: Vec<Option<record::Glimpse>>,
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
        let Some(highest) = changes.iter().map(|change| change.id as usize).max() else { return };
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
            if self.records[id as usize].is_some() {
                self.enter(id, &mut touched);
            }
        }
    }

    fn leave(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        if self.is_placed(id) {
            touched(self, id);
            let place = &mut self.places[id as usize];
            place.progress = Progress::Unplaced;
            if let Some(key) = place.key {
                self.names.remove(&(key, place.scope, id));
            }
            self.faults.remove(&id);
        }
    }

    fn replace(&mut self, Change { id, record, model }: Change) {
        let link = |record: &Option<Record>| Some((record.as_ref()?.parent?.id(), id));
        let slot = &mut self.records[id as usize];
        if let Some(old) = link(slot) {
            self.children.remove(&old);
        }
        self.children.extend(link(&record));
        self.living = self.living + usize::from(record.is_some()) - usize::from(slot.is_some());
        *slot = record;
        self.models[id as usize] = model;
    }

    /// Places `id`, and first whichever of its ancestors have no place.
    fn enter(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        let (mut path, mut next) = (Vec::new(), Some(id));
        while let Some(id) =
            next.filter(|&id| self.places[id as usize].progress == Progress::Unplaced)
        {
            self.places[id as usize].progress = Progress::Climbing;
            path.push(id);
            next = self.record(id).parent.and_then(|parent| self.id_of(parent));
        }
        // Every entity on a cycle is cut loose, so the result does not depend on where we began.
        let cycle_start = path.iter().position(|&id| Some(id) == next).unwrap_or(path.len());
        for (step, &id) in path.iter().enumerate().rev() {
            let (record, in_cycle) = (self.record(id), step >= cycle_start);
            let parent = record.parent.filter(|_| !in_cycle).and_then(|parent| self.id_of(parent));
            let is_cut = record.parent.is_some() && parent.is_none();
            let scope = parent
                .filter(|_| !record.is_character_root())
                .map_or(id, |parent| self.scope(parent));
            let key = (record.has_transform() && !record.name.is_empty())
                .then(|| Name::match_key(&record.name));
            let depth = parent.map_or(0, |parent| self.depth(parent) + 1);
            self.places[id as usize] =
                Place { parent, scope, depth, key, progress: Progress::Placed };
            self.names.extend(key.map(|key| (key, scope, id)));
            if is_cut {
                let problem = if in_cycle { Problem::ParentCycle } else { Problem::ParentGone };
                self.faults.insert(id, self.diagnostic(id, problem));
            }
            touched(self, id);
        }
    }

    fn is_placed(&self, id: Id) -> bool {
        self.places[id as usize].progress == Progress::Placed
    }

    fn claimed_children(&self, id: Id) -> impl Iterator<Item = Id> {
        self.children.range((id, 0)..=(id, Id::MAX)).map(|&(_, child)| child)
    }
}

/// Questions. An `Id` must be that of a living entity.
impl Hierarchy {
    /// One past the highest id.
    pub fn id_limit(&self) -> usize {
        self.records.len()
    }

    /// `None` if the entity is despawned.
    #[inline]
    pub fn id_of(&self, entity: Entity) -> Option<Id> {
        let record = self.records.get(entity.id() as usize)?.as_ref()?;
        (record.entity == entity).then_some(entity.id())
    }

    pub fn record(&self, id: Id) -> &Record {
        self.records[id as usize].as_ref().expect("ids are those of living entities")
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Option<Id> {
        self.places[id as usize].parent
    }

    #[inline]
    pub fn scope(&self, id: Id) -> Id {
        self.places[id as usize].scope
    }

    pub fn depth(&self, id: Id) -> u32 {
        self.places[id as usize].depth
    }

    pub fn model(&self, id: Id) -> Option<&ModelInstance> {
        self.models[id as usize].as_ref()
    }

    /// Whether `id` is `above`, or hangs under it.
    pub fn is_under(&self, id: Id, above: Id) -> bool {
        let steps = self.depth(id).checked_sub(self.depth(above));
        steps.is_some_and(|steps| self.lineage(id).nth(steps as usize) == Some(above))
    }

    /// The depth of the lowest entity that both are under.
    pub fn shared_depth(&self, mut a: Id, mut b: Id) -> Option<u32> {
        while a != b {
            let deeper = if self.depth(a) > self.depth(b) { &mut a } else { &mut b };
            *deeper = self.parent(*deeper)?;
        }
        Some(self.depth(a))
    }

    pub fn name_key(&self, id: Id) -> Option<u64> {
        self.places[id as usize].key
    }

    /// The entity and its ancestors.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// The entity and its ancestors within its character.
    pub fn lineage_in_scope(&self, id: Id) -> impl Iterator<Item = Id> {
        self.lineage(id).take_while(move |&above| self.scope(above) == self.scope(id))
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        self.claimed_children(id).filter(move |&child| self.parent(child) == Some(id))
    }

    /// The entity and all under it, the nearest first.
    pub fn subtree(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut queue = std::collections::VecDeque::from([id]);
        std::iter::from_fn(move || {
            let id = queue.pop_front()?;
            queue.extend(self.children(id));
            Some(id)
        })
    }

    /// The entities whose names have this key, in one character or in the whole world.
    pub fn named(&self, key: u64, scope: Option<Id>) -> impl Iterator<Item = Id> {
        let (low, high) = scope.map_or((0, Id::MAX), |scope| (scope, scope));
        self.names.range((key, low, 0)..=(key, high, Id::MAX)).map(|&(_, _, id)| id)
    }

    /// One of each name in the world.
    pub fn distinct_names(&self) -> impl Iterator<Item = &Name> {
        let next_key =
            |&&(key, ..): &&(u64, Id, Id)| self.names.range((key.checked_add(1)?, 0, 0)..).next();
        std::iter::successors(self.names.first(), next_key).map(|&(_, _, id)| &self.record(id).name)
    }

    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.faults.values()
    }

    pub fn diagnostic(&self, id: Id, problem: Problem) -> Diagnostic {
        let (record, scope) = (self.record(id), self.scope(id));
        let character = if scope == id { Name::default() } else { self.record(scope).name.clone() };
        Diagnostic {
            entity: Some(record.entity),
            name: record.name.clone(),
            character,
            ..Diagnostic::of_frame(problem)
        }
    }
}
