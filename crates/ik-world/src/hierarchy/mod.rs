//! A mirror of the world's parents and names, updated incrementally.

mod characters;
mod id;
mod packed;
mod queries;
mod record;
mod roles;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ik_core::Name;

pub(crate) use characters::{Enclosure, Region};
pub(crate) use id::{DepthRank, Id};
use packed::{PackedIndex, PackedIndices};
pub(crate) use record::Change;
use record::{NewModel, Record};

use crate::components::ModelInstance;
use crate::diagnostics::{Diagnostic, Problem};

/// How an entity stores its model: as an entity for each node, or packed.
#[derive(Clone, Debug)]
enum ModelStorage {
    Entities(ModelInstance),
    Packed(Arc<PackedIndex>),
}

/// An entity's location in the tree, after links to despawned parents and cycles are cut.
#[derive(Clone, Copy, Debug, Default)]
struct Location {
    parent: Option<Id>,
    /// The roots of its scope and of its character.
    scope: Id,
    character: Id,
    enclosure: Enclosure,
    /// The number of its ancestors.
    depth: u32,
    /// The match key of its name, if it can be found by name.
    key: Option<u64>,
    state: InsertState,
}

/// Whether an entity's [`Location`] is up to date. `Visiting` detects cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum InsertState {
    #[default]
    Removed,
    Visiting,
    Inserted,
}

/// The mirror. `records`, `models` and `locations` are indexed by [`Id::index`].
#[derive(Debug, Default)]
pub(crate) struct Hierarchy {
    records: Vec<Option<Record>>,
    models: Vec<Option<ModelStorage>>,
    packed: PackedIndices,
    /// One for each row of the queries that detect changes.
    fingerprints: Vec<u64>,
    alive_count: usize,
    locations: Vec<Location>,
    /// (parent, child) pairs, by the parent that the child names even if it is despawned or makes a
    /// cycle. Any change that could repair the link therefore finds the child.
    children: BTreeSet<(Id, Id)>,
    /// (key of the name, scope, character, entity).
    names: BTreeSet<(u64, Id, Id, Id)>,
    /// (scope, root) for each character that starts below the root of its scope.
    inner_roots: BTreeSet<(Id, Id)>,
    diagnostics: BTreeMap<Id, Diagnostic>,
}

impl Hierarchy {
    /// Applies the changes. Each changed entity and its descendants are removed and inserted again;
    /// `touched` is called for each at its old location and at its new one. Until it is
    /// [assigned](Self::assign) another, each is in its parent's character.
    pub fn apply(&mut self, changes: Vec<Change>, mut touched: impl FnMut(&Self, Id)) {
        let Some(highest) = changes.iter().map(|change| change.id.index()).max() else { return };
        if self.records.len() <= highest {
            self.records.resize(highest + 1, None);
            self.models.resize(highest + 1, None);
            self.locations.resize(highest + 1, Location::default());
        }
        let mut moved: Vec<Id> = Vec::new();
        for &Change { id, .. } in &changes {
            let mut next = moved.len();
            moved.push(id);
            self.remove(id, &mut touched);
            while let Some(&parent) = moved.get(next) {
                let first = moved.len();
                moved.extend(
                    self.declared_children(parent).filter(|&child| self.is_inserted(child)),
                );
                moved[first..].iter().for_each(|&child| self.remove(child, &mut touched));
                next += 1;
            }
        }
        changes.into_iter().for_each(|change| self.replace(change));
        for id in moved {
            if self.records[id.index()].is_some() {
                self.insert(id, &mut touched);
            }
        }
        self.packed.prune();
    }

    fn remove(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        if self.is_inserted(id) {
            touched(self, id);
            self.locations[id.index()].state = InsertState::Removed;
            self.unlist(id);
            self.diagnostics.remove(&id);
        }
    }

    fn replace(&mut self, Change { id, record, model }: Change) {
        let edge = |record: &Option<Record>| Some((Id::of(record.as_ref()?.info.parent?), id));
        let old_record = &mut self.records[id.index()];
        if let Some(old_edge) = edge(old_record) {
            self.children.remove(&old_edge);
        }
        self.children.extend(edge(&record));
        self.alive_count =
            self.alive_count + usize::from(record.is_some()) - usize::from(old_record.is_some());
        *old_record = record;
        self.models[id.index()] = model.map(|model| match model {
            NewModel::Entities(instance) => ModelStorage::Entities(instance),
            NewModel::Packed(model) => ModelStorage::Packed(self.packed.get_or_insert(&model)),
        });
    }

    /// Inserts `id` into the tree, after any of its ancestors that are not yet inserted.
    fn insert(&mut self, id: Id, touched: &mut impl FnMut(&Self, Id)) {
        let mut path = Vec::new();
        let mut next = Some(id);
        while let Some(id) =
            next.filter(|&id| self.locations[id.index()].state == InsertState::Removed)
        {
            self.locations[id.index()].state = InsertState::Visiting;
            path.push(id);
            next = self.info(id).parent.and_then(|parent| self.id_of(parent));
        }
        // Every entity on a cycle loses its parent, so the result does not depend on where the walk
        // began.
        let cycle_start = path.iter().position(|&id| Some(id) == next).unwrap_or(path.len());
        for (step, &id) in path.iter().enumerate().rev() {
            let info = self.info(id);
            let in_cycle = step >= cycle_start;
            let owner = info.parent.filter(|_| !in_cycle).and_then(|parent| self.id_of(parent));
            // `Some(None)` is a socket that names no node.
            let socket = info.socket.map(|node| {
                owner
                    .filter(|&owner| self.is_packed(owner))
                    .and_then(|owner| self.node(owner, node as usize))
            });
            let parent = socket.flatten().or(owner);
            let inside = parent.filter(|_| !info.is_character_root);
            let scope = inside.map_or(id, |parent| self.scope(parent));
            let character = inside.map_or(id, |parent| self.character(parent));
            let enclosure = inside.map_or(Enclosure::None, |parent| self.enclosure(parent));
            let name = self.name(id);
            let key = (info.has_transform && !name.is_empty()).then(|| Name::match_key(name));
            let depth = parent.map_or(0, |parent| self.depth(parent) + 1);
            let state = InsertState::Inserted;
            self.locations[id.index()] =
                Location { parent, scope, character, enclosure, depth, key, state };
            self.list(id);
            let problem = match (info.parent, parent) {
                (Some(_), None) if in_cycle => Some(Problem::ParentCycle),
                (Some(_), None) => Some(Problem::ParentGone),
                _ => (socket == Some(None)).then_some(Problem::NoSuchSocket),
            };
            if let Some(problem) = problem {
                self.diagnostics.insert(id, self.diagnostic(id, problem));
            }
            touched(self, id);
        }
    }

    fn is_inserted(&self, id: Id) -> bool {
        self.locations[id.index()].state == InsertState::Inserted
    }

    /// The entities that name `id` as their parent, whether or not the link is valid. For a packed
    /// bone, the entities that name its owner.
    pub fn declared_children(&self, id: Id) -> impl Iterator<Item = Id> {
        self.children.range((id.owner(), Id::MIN)..=(id.owner(), Id::MAX)).map(|&(_, child)| child)
    }
}
