//! A mirror of the world's parents and names, kept up to date by what changed.

use std::collections::{BTreeMap, BTreeSet};

use hecs::{Entity, Satisfies, World};
use ik_core::{Name, PhysicsHandles};

use crate::{CharacterRoot, Diagnostic, Host, ModelInstance, Problem};

/// An entity's id without its generation, which indexes our tables.
pub(crate) type Id = u32;

/// What the world says of an entity, as far as binding depends on it.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub entity: Entity,
    parent: Option<Entity>,
    pub name: Name,
    marks: Marks,
}

/// Which components an entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Marks(u8);

impl Marks {
    const TRANSFORM: u8 = 1;
    const CHARACTER_ROOT: u8 = 2;
    const PHYSICS: u8 = 4;
    const MODEL: u8 = 8;
}

impl Record {
    pub fn has_transform(&self) -> bool {
        self.marks.0 & Marks::TRANSFORM != 0
    }

    pub fn has_physics(&self) -> bool {
        self.marks.0 & Marks::PHYSICS != 0
    }

    pub fn has_model(&self) -> bool {
        self.marks.0 & Marks::MODEL != 0
    }
}

/// Where an entity hangs, once dead parents and cycles are cut.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    parent: Option<Id>,
    /// The root of its character.
    scope: Id,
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

/// An entity's new record, or `None` for one that is despawned.
pub(crate) type Change = (Id, Option<Record>);

#[derive(Debug, Default)]
pub(crate) struct Hierarchy {
    records: Vec<Option<Record>>,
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
    /// Compares the world with the mirror, which is how every kind of edit is noticed unasked.
    pub fn changes<H: Host>(&self, world: &mut World) -> Vec<Change> {
        type Marked<H> = (
            Satisfies<&'static <H as Host>::Local>,
            Satisfies<&'static CharacterRoot>,
            Satisfies<&'static PhysicsHandles>,
            Satisfies<&'static ModelInstance>,
        );
        let (mut changes, mut met) = (Vec::new(), 0);
        let query = world.query_mut::<(Entity, Option<&H::Parent>, Option<&H::Name>, Marked<H>)>();
        for (entity, parent, name, (transform, root, physics, model)) in query {
            let parent = parent.and_then(H::parent);
            let marks = Marks(
                u8::from(transform) * Marks::TRANSFORM
                    + u8::from(root) * Marks::CHARACTER_ROOT
                    + u8::from(physics) * Marks::PHYSICS
                    + u8::from(model) * Marks::MODEL,
            );
            if let Some(Some(known)) = self.records.get(entity.id() as usize) {
                met += 1;
                let same_place =
                    known.entity == entity && known.parent == parent && known.marks == marks;
                if same_place && known.name == *name.map_or("", H::name) {
                    continue;
                }
            }
            let name = name.map(H::share_name).unwrap_or_default();
            changes.push((entity.id(), Some(Record { entity, parent, name, marks })));
        }
        if met < self.living {
            let gone = self.records.iter().flatten().filter(|known| !world.contains(known.entity));
            // First, since a new entity may have taken over the id.
            changes.splice(..0, gone.map(|known| (known.entity.id(), None)));
        }
        changes
    }

    /// Applies the changes. Each changed entity and all under it leave their place and take one
    /// anew; `touched` sees each of them in the old place and in the new.
    pub fn apply(&mut self, changes: Vec<Change>, mut touched: impl FnMut(&Self, Id)) {
        let Some(highest) = changes.iter().map(|&(id, _)| id as usize).max() else { return };
        if self.records.len() <= highest {
            self.records.resize(highest + 1, None);
            self.places.resize(highest + 1, Place::default());
        }
        let mut moved: Vec<Id> = Vec::new();
        for &(id, _) in &changes {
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
        for (id, record) in changes {
            self.replace(id, record);
        }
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

    fn replace(&mut self, id: Id, record: Option<Record>) {
        let link = |record: &Option<Record>| Some((record.as_ref()?.parent?.id(), id));
        let slot = &mut self.records[id as usize];
        if let Some(old) = link(slot) {
            self.children.remove(&old);
        }
        self.children.extend(link(&record));
        self.living = self.living + usize::from(record.is_some()) - usize::from(slot.is_some());
        *slot = record;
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
                .filter(|_| record.marks.0 & Marks::CHARACTER_ROOT == 0)
                .map_or(id, |parent| self.scope(parent));
            let key = (record.has_transform() && !record.name.is_empty())
                .then(|| Name::match_key(&record.name));
            self.places[id as usize] = Place { parent, scope, key, progress: Progress::Placed };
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

    /// The entity and all under it, the nearest first.
    pub fn subtree(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut queue = std::collections::VecDeque::from([id]);
        std::iter::from_fn(move || {
            let id = queue.pop_front()?;
            queue.extend(self.claimed_children(id).filter(|&child| self.parent(child) == Some(id)));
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
