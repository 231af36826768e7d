//! Chooses the entities of a rig, and their order.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ik_core::{Node, Resolved, Skeleton, Transform};

use super::names::Found;
use super::watch::Watch;
use crate::ModelInstance;
use crate::entity::id_of;
use crate::hierarchy::{Hierarchy, Id};

pub(super) struct Joints {
    pub ids: Vec<Id>,
    index: HashMap<Id, usize>,
}

impl Joints {
    /// The actors, their models' nodes and what they `read`, as far as those are in the scope, and
    /// the ancestors of them all.
    pub fn choose(
        hierarchy: &Hierarchy,
        scope: Id,
        actors: &BTreeSet<Id>,
        read: impl Iterator<Item = Id>,
        watches: &mut Vec<Watch>,
    ) -> Self {
        let mut nodes = HashMap::new();
        for model in models_in_use(hierarchy, actors).values() {
            for (node, &entity) in model.nodes().iter().enumerate() {
                match hierarchy.id_of(entity).filter(|&id| hierarchy.scope(id) == scope) {
                    Some(id) => _ = nodes.insert(id, node),
                    // It may come back.
                    None => watches.push(Watch::Entity(entity.id())),
                }
            }
        }
        let wanted = nodes.keys().chain(actors).copied().chain(read);
        let mut members = BTreeSet::new();
        for id in wanted.filter(|&id| hierarchy.scope(id) == scope) {
            _ = hierarchy.lineage_in_scope(id).all(|above| members.insert(above));
        }
        // An order that ignores how they were spawned, so that characters alike share a rig.
        let mut ids = Vec::from_iter(members);
        ids.sort_by_cached_key(|&id| {
            (nodes.get(&id), hierarchy.depth(id), hierarchy.record(id).name.as_str())
        });
        Self { index: ids.iter().copied().zip(0..).collect(), ids }
    }

    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.index.get(&id).copied()
    }

    /// Its rest pose is not used: the authored pose is read in every frame.
    pub fn skeleton(&self, hierarchy: &Hierarchy) -> Skeleton {
        let node = |&id: &Id| {
            let parent = hierarchy.parent(id).and_then(|parent| self.index_of(parent));
            Node::new(hierarchy.record(id).name.clone(), parent, Transform::IDENTITY)
        };
        Skeleton::new(self.ids.iter().map(node).collect()).expect("the hierarchy has no cycles")
    }

    pub fn resolved(&self, hierarchy: &Hierarchy, found: Found) -> Resolved {
        match found {
            Found::Unset => Resolved::Unset,
            Found::Missing => Resolved::Missing,
            Found::Entity(id) => match self.index_of(id) {
                Some(joint) => Resolved::Joint(joint),
                None => Resolved::Outside(id_of(hierarchy.record(id).entity)),
            },
        }
    }
}

/// By holder, the models that an actor holds or is a node of. Any other in the scope is a prop.
fn models_in_use<'a>(
    hierarchy: &'a Hierarchy,
    actors: &BTreeSet<Id>,
) -> BTreeMap<Id, &'a ModelInstance> {
    let mut models = BTreeMap::new();
    for &actor in actors {
        let entity = hierarchy.record(actor).entity;
        for holder in hierarchy.lineage_in_scope(actor) {
            if let Some(model) = hierarchy.model(holder)
                && !models.contains_key(&holder)
                && (holder == actor || model.node_of(entity).is_some())
            {
                models.insert(holder, model);
            }
        }
    }
    models
}
