//! Chooses the joints of a rig, and their order.

use std::collections::{BTreeSet, HashMap};

use ik_core::{Node, Resolved, Skeleton, Transform};

use super::names::Found;
use super::watch::Watch;
use crate::hierarchy::{Hierarchy, Id};

pub(super) struct Joints {
    /// Entities, and then the bones of packed models.
    pub ids: Vec<Id>,
    /// Those of the models in use.
    pub holders: Vec<Id>,
    rests: Vec<Transform>,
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
        let holders = models_in_use(hierarchy, actors);
        // Each node with its holder's rank, its index and its transform at rest.
        let mut nodes = HashMap::new();
        for (rank, &holder) in holders.iter().enumerate() {
            let model = hierarchy.model(holder).map_or(&[][..], |model| model.skeleton().nodes());
            for (index, node) in model.iter().enumerate() {
                if let Some(id) =
                    hierarchy.node(holder, index).filter(|&id| hierarchy.scope(id) == scope)
                {
                    nodes.insert(id, ((rank, index), node.rest));
                } else if let Some(&entity) =
                    hierarchy.instance(holder).and_then(|it| it.nodes().get(index))
                {
                    // It may come back.
                    watches.push(Watch::Entity(Id::of(entity)));
                }
            }
        }
        let wanted = nodes.keys().chain(actors).copied().chain(read);
        let mut members = BTreeSet::new();
        for id in wanted.filter(|&id| hierarchy.scope(id) == scope) {
            _ = hierarchy.lineage_in_scope(id).all(|above| members.insert(above));
        }
        // An order that ignores how they were spawned, so that characters alike share a rig. Nodes
        // come last, since those are what a character most often leaves at rest.
        let mut ids = Vec::from_iter(members);
        ids.sort_by_cached_key(|&id| {
            let place = nodes.get(&id).map(|(place, _)| place);
            (id.node().is_some(), place, hierarchy.depth(id), hierarchy.name(id).as_str())
        });
        let rest = |id| nodes.get(id).map_or(Transform::IDENTITY, |&(_, rest)| rest);
        let rests = ids.iter().map(rest).collect();
        Self { index: ids.iter().copied().zip(0..).collect(), ids, holders, rests }
    }

    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.index.get(&id).copied()
    }

    pub fn skeleton(&self, hierarchy: &Hierarchy) -> Skeleton {
        let node = |(&id, &rest): (&Id, &Transform)| {
            let parent = hierarchy.parent(id).and_then(|parent| self.index_of(parent));
            Node::new(hierarchy.name(id).clone(), parent, rest)
        };
        let nodes = self.ids.iter().zip(&self.rests).map(node);
        Skeleton::new(nodes.collect()).expect("the hierarchy has no cycles")
    }

    pub fn resolved(&self, found: Found) -> Resolved {
        match found {
            Found::Unset => Resolved::Unset,
            Found::Missing => Resolved::Missing,
            Found::Entity(id) => {
                self.index_of(id).map_or(Resolved::Outside(id.into()), Resolved::Joint)
            }
        }
    }
}

/// The holders of the models that an actor holds or is a node of. Any other in the scope is a prop.
fn models_in_use(hierarchy: &Hierarchy, actors: &BTreeSet<Id>) -> Vec<Id> {
    let mut holders = BTreeSet::new();
    for &actor in actors {
        for holder in hierarchy.lineage_in_scope(actor) {
            if hierarchy.model(holder).is_some()
                && !holders.contains(&holder)
                && (holder == actor || hierarchy.node_index(holder, actor).is_some())
            {
                holders.insert(holder);
            }
        }
    }
    let mut holders = Vec::from_iter(holders);
    holders.sort_by_key(|&holder| (hierarchy.depth(holder), hierarchy.name(holder).as_str()));
    holders
}
