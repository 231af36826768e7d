//! What the mirror tells of entities and packed bones alike. An `Id` must be a living one.

use std::sync::Arc;

use hecs::Entity;
use ik_core::{Model, Name};

use super::packs::Pack;
use super::record::{Facts, Record};
use super::{Hierarchy, Holding, Id};
use crate::components::ModelInstance;
use crate::diagnostics::{Diagnostic, Problem};

impl Hierarchy {
    /// One past the highest index.
    pub fn id_limit(&self) -> usize {
        self.records.len()
    }

    /// `None` if the entity is despawned.
    #[inline]
    pub fn id_of(&self, entity: Entity) -> Option<Id> {
        let record = self.records.get(entity.id() as usize)?.as_ref()?;
        (record.facts.entity == entity).then_some(Id::of(entity))
    }

    pub fn is_alive(&self, id: Id) -> bool {
        self.records[id.index()].is_some()
    }

    fn record(&self, id: Id) -> &Record {
        self.records[id.index()].as_ref().expect("ids are those of living entities")
    }

    pub(super) fn facts(&self, id: Id) -> Facts {
        self.record(id).facts
    }

    /// The entity that it is, or is a bone of.
    pub fn entity(&self, id: Id) -> Entity {
        self.facts(id).entity
    }

    pub(super) fn pack(&self, holder: Id) -> Option<&Pack> {
        match &self.models[holder.index()] {
            Some(Holding::Packed(pack)) => Some(pack),
            _ => None,
        }
    }

    #[inline]
    fn bone(&self, id: Id) -> Option<(&Pack, usize)> {
        id.node().and_then(|node| Some((self.pack(id)?, node)))
    }

    pub fn name(&self, id: Id) -> &Name {
        self.bone(id).map_or(&self.record(id).name, |(pack, node)| &pack.nodes()[node].name)
    }

    pub fn has_transform(&self, id: Id) -> bool {
        id.node().is_some() || self.facts(id).has_transform
    }

    pub fn has_physics(&self, id: Id) -> bool {
        id.node().is_none() && self.facts(id).has_physics
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Option<Id> {
        let Some((pack, node)) = self.bone(id) else { return self.places[id.index()].parent };
        Some(pack.nodes()[node].parent.map_or(id.holder(), |parent| id.bone(parent)))
    }

    #[inline]
    pub fn scope(&self, id: Id) -> Id {
        self.places[id.index()].scope
    }

    pub fn depth(&self, id: Id) -> u32 {
        self.places[id.index()].depth
            + self.bone(id).map_or(0, |(pack, node)| pack.depths[node] + 1)
    }

    pub fn name_key(&self, id: Id) -> Option<u64> {
        self.bone(id).map_or(self.places[id.index()].key, |(pack, node)| pack.keys[node])
    }

    /// The keys of an entity's name and of its packed bones'.
    pub fn name_keys(&self, id: Id) -> impl Iterator<Item = u64> {
        let of_bones = self.pack(id).into_iter().flat_map(|pack| pack.keys.iter().flatten());
        self.name_key(id).into_iter().chain(of_bones.copied())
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

    /// It and its ancestors.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// It and its ancestors within its character.
    pub fn lineage_in_scope(&self, id: Id) -> impl Iterator<Item = Id> {
        self.lineage(id).take_while(move |&above| self.scope(above) == self.scope(id))
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let entities = self.claimed_children(id).filter(move |&it| self.parent(it) == Some(id));
        self.child_bones(id).chain(entities)
    }

    pub(super) fn child_bones(&self, id: Id) -> impl Iterator<Item = Id> {
        let nodes = self.pack(id).into_iter().flat_map(move |pack| pack.children(id.node()));
        nodes.map(move |node| id.bone(node))
    }

    /// It and all under it, the nearest first.
    pub fn subtree(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut queue = std::collections::VecDeque::from([id]);
        std::iter::from_fn(move || {
            let id = queue.pop_front()?;
            queue.extend(self.children(id));
            Some(id)
        })
    }

    /// Those whose names have this key, in one character or in the whole world.
    pub fn named(&self, key: u64, scope: Option<Id>) -> impl Iterator<Item = Id> {
        let (low, high) = scope.map_or((Id::MIN, Id::MAX), |scope| (scope, scope));
        let entities = self.names.range((key, low, Id::MIN)..=(key, high, Id::MAX)).map(|it| it.2);
        let in_scope = scope.into_iter().flat_map(|scope| self.packs.holders_in(scope));
        let in_scope = in_scope.flat_map(move |holder| {
            let nodes = self.pack(holder).into_iter().flat_map(move |pack| pack.named(key));
            nodes.map(move |node| holder.bone(node))
        });
        let anywhere = scope.is_none().then(|| self.packs.named(key));
        entities.chain(in_scope).chain(anywhere.into_iter().flatten())
    }

    /// One of each entity's name in the world, and then those of each packed model.
    pub fn distinct_names(&self) -> impl Iterator<Item = &Name> {
        let next_key = |&&(key, ..): &&(u64, Id, Id)| {
            self.names.range((key.checked_add(1)?, Id::MIN, Id::MIN)..).next()
        };
        let entities = std::iter::successors(self.names.first(), next_key);
        entities.map(|&(_, _, id)| self.name(id)).chain(self.packs.names())
    }

    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.faults.values()
    }

    pub fn diagnostic(&self, id: Id, problem: Problem) -> Diagnostic {
        let scope = self.scope(id);
        Diagnostic {
            entity: Some(self.entity(id)),
            node: id.node(),
            name: self.name(id).clone(),
            character: if scope == id { Name::default() } else { self.name(scope).clone() },
            ..Diagnostic::of_frame(problem)
        }
    }
}

/// Models, whether their nodes are entities or packed.
impl Hierarchy {
    pub fn model(&self, holder: Id) -> Option<&Arc<Model>> {
        match self.models[holder.index()].as_ref().filter(|_| holder.node().is_none())? {
            Holding::Loose(instance) => Some(instance.model()),
            Holding::Packed(pack) => Some(&pack.model),
        }
    }

    /// `None` for a packed one.
    pub fn instance(&self, holder: Id) -> Option<&ModelInstance> {
        match self.models[holder.index()].as_ref().filter(|_| holder.node().is_none())? {
            Holding::Loose(instance) => Some(instance),
            Holding::Packed(_) => None,
        }
    }

    pub fn is_packed(&self, holder: Id) -> bool {
        holder.node().is_none() && self.pack(holder).is_some()
    }

    /// What stands for a node of that holder's model, if it lives.
    pub fn node(&self, holder: Id, node: usize) -> Option<Id> {
        match self.instance(holder) {
            Some(instance) => self.id_of(*instance.nodes().get(node)?),
            None => (node < self.pack(holder)?.nodes().len()).then(|| holder.bone(node)),
        }
    }

    /// Which node of that holder's model `id` is.
    pub fn node_index(&self, holder: Id, id: Id) -> Option<usize> {
        match id.node() {
            Some(node) => (id.holder() == holder).then_some(node),
            None => self.instance(holder)?.node_of(self.entity(id)),
        }
    }
}
