//! Queries on the hierarchy, for entities and packed bones alike. Each `Id` must be alive.

use std::sync::Arc;

use hecs::Entity;
use ik_core::{Model, Name};

use super::packed::PackedIndex;
use super::record::{EntityInfo, Record};
use super::{DepthRank, Hierarchy, Id, ModelStorage, Region};
use crate::components::{BoneRef, ModelInstance};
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
        (record.info.entity == entity).then_some(Id::of(entity))
    }

    pub fn is_alive(&self, id: Id) -> bool {
        self.records[id.index()].is_some()
    }

    fn record(&self, id: Id) -> &Record {
        self.records[id.index()].as_ref().expect("ids are those of living entities")
    }

    pub(super) fn info(&self, id: Id) -> EntityInfo {
        self.record(id).info
    }

    /// The entity itself, or the entity whose packed model has this bone.
    pub fn entity(&self, id: Id) -> Entity {
        self.info(id).entity
    }

    pub fn bone_ref(&self, id: Id) -> BoneRef {
        BoneRef { entity: self.entity(id), node: id.node() }
    }

    pub(super) fn packed_index(&self, owner: Id) -> Option<&PackedIndex> {
        match &self.models[owner.index()] {
            Some(ModelStorage::Packed(packed)) => Some(packed),
            _ => None,
        }
    }

    #[inline]
    fn bone(&self, id: Id) -> Option<(&PackedIndex, usize)> {
        id.node().and_then(|node| Some((self.packed_index(id)?, node)))
    }

    pub fn name(&self, id: Id) -> &Name {
        self.bone(id).map_or(&self.record(id).name, |(packed, node)| &packed.nodes()[node].name)
    }

    pub fn has_transform(&self, id: Id) -> bool {
        id.node().is_some() || self.info(id).has_transform
    }

    pub fn has_physics(&self, id: Id) -> bool {
        id.node().is_none() && self.info(id).has_physics
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Option<Id> {
        let Some((packed, node)) = self.bone(id) else {
            return self.locations[id.index()].parent;
        };
        Some(packed.nodes()[node].parent.map_or(id.owner(), |parent| id.bone(parent)))
    }

    #[inline]
    pub fn scope(&self, id: Id) -> Id {
        self.locations[id.index()].scope
    }

    pub fn depth(&self, id: Id) -> u32 {
        self.locations[id.index()].depth
            + self.bone(id).map_or(0, |(packed, node)| packed.depths[node] + 1)
    }

    pub fn depth_rank(&self, id: Id) -> DepthRank {
        DepthRank { depth: self.depth(id), id }
    }

    pub fn name_key(&self, id: Id) -> Option<u64> {
        self.bone(id).map_or(self.locations[id.index()].key, |(packed, node)| packed.keys[node])
    }

    /// The match keys of an entity's name and of the names of its packed bones.
    pub fn name_keys(&self, id: Id) -> impl Iterator<Item = u64> {
        let of_bones =
            self.packed_index(id).into_iter().flat_map(|packed| packed.keys.iter().flatten());
        self.name_key(id).into_iter().chain(of_bones.copied())
    }

    /// Whether `id` is `above` or one of its descendants.
    pub fn is_under(&self, id: Id, above: Id) -> bool {
        let steps = self.depth(id).checked_sub(self.depth(above));
        steps.is_some_and(|steps| self.self_and_ancestors(id).nth(steps as usize) == Some(above))
    }

    /// The depth of the lowest common ancestor of `a` and `b`.
    pub fn common_ancestor_depth(&self, mut a: Id, mut b: Id) -> Option<u32> {
        while a != b {
            let deeper = if self.depth(a) > self.depth(b) { &mut a } else { &mut b };
            *deeper = self.parent(*deeper)?;
        }
        Some(self.depth(a))
    }

    /// `id` and its ancestors, nearest first.
    pub fn self_and_ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// `id` and its ancestors within its scope.
    pub fn self_and_ancestors_in_scope(&self, id: Id) -> impl Iterator<Item = Id> {
        self.self_and_ancestors(id).take_while(move |&above| self.scope(above) == self.scope(id))
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let entities =
            self.declared_children(id).filter(move |&child| self.parent(child) == Some(id));
        self.child_bones(id).chain(entities)
    }

    /// The entities under an entity or under its packed bones.
    pub fn child_entities(&self, id: Id) -> impl Iterator<Item = Id> {
        self.declared_children(id).filter(|&child| self.parent(child).is_some())
    }

    pub(super) fn child_bones(&self, id: Id) -> impl Iterator<Item = Id> {
        let nodes =
            self.packed_index(id).into_iter().flat_map(move |packed| packed.children(id.node()));
        nodes.map(move |node| id.bone(node))
    }

    /// `id` and its descendants, breadth first.
    pub fn subtree(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut queue = std::collections::VecDeque::from([id]);
        std::iter::from_fn(move || {
            let id = queue.pop_front()?;
            queue.extend(self.children(id));
            Some(id)
        })
    }

    /// The entities and bones whose names have this key.
    pub fn named(&self, key: u64, region: Region) -> impl Iterator<Item = Id> {
        let [low, high] = region.bounds(self);
        let entities = (key, low.0, low.1, Id::MIN)..=(key, high.0, high.1, Id::MAX);
        let entities = self.names.range(entities).map(|&(.., id)| id);
        let is_world = region == Region::World;
        let in_scope =
            (!is_world).then(|| self.packed.owners_in([low, high])).into_iter().flatten();
        let in_scope = in_scope.flat_map(move |owner| {
            let nodes =
                self.packed_index(owner).into_iter().flat_map(move |packed| packed.named(key));
            nodes.map(move |node| owner.bone(node))
        });
        let anywhere = is_world.then(|| self.packed.named(key));
        entities.chain(in_scope).chain(anywhere.into_iter().flatten())
    }

    /// Each distinct entity name in the world, then the node names of each packed model.
    pub fn distinct_names(&self) -> impl Iterator<Item = &Name> {
        let next_key = |&&(key, ..): &&(u64, Id, Id, Id)| {
            self.names.range((key.checked_add(1)?, Id::MIN, Id::MIN, Id::MIN)..).next()
        };
        let entities = std::iter::successors(self.names.first(), next_key);
        entities.map(|&(.., id)| self.name(id)).chain(self.packed.names())
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.values()
    }

    pub fn diagnostic(&self, id: Id, problem: Problem) -> Diagnostic {
        let root = self.character(id);
        Diagnostic {
            entity: Some(self.entity(id)),
            node: id.node(),
            name: self.name(id).clone(),
            character: if root == id { Name::default() } else { self.name(root).clone() },
            ..Diagnostic::of_frame(problem)
        }
    }
}

/// Models, whether their nodes are entities or packed.
impl Hierarchy {
    pub fn model(&self, owner: Id) -> Option<&Arc<Model>> {
        match self.models[owner.index()].as_ref().filter(|_| owner.node().is_none())? {
            ModelStorage::Entities(instance) => Some(instance.model()),
            ModelStorage::Packed(packed) => Some(&packed.model),
        }
    }

    /// The owner's `ModelInstance`; `None` if its model is packed.
    pub fn instance(&self, owner: Id) -> Option<&ModelInstance> {
        match self.models[owner.index()].as_ref().filter(|_| owner.node().is_none())? {
            ModelStorage::Entities(instance) => Some(instance),
            ModelStorage::Packed(_) => None,
        }
    }

    pub fn is_packed(&self, owner: Id) -> bool {
        owner.node().is_none() && self.packed_index(owner).is_some()
    }

    /// The entity or packed bone for a node of the owner's model, if it is alive.
    pub fn node(&self, owner: Id, node: usize) -> Option<Id> {
        match self.instance(owner) {
            Some(instance) => self.id_of(*instance.nodes().get(node)?),
            None => (node < self.packed_index(owner)?.nodes().len()).then(|| owner.bone(node)),
        }
    }

    /// The index of `id` among the nodes of the owner's model.
    pub fn node_index(&self, owner: Id, id: Id) -> Option<usize> {
        match id.node() {
            Some(node) => (id.owner() == owner).then_some(node),
            None => self.instance(owner)?.node_of(self.entity(id)),
        }
    }
}
