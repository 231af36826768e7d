//! Chooses the joints of a rig, and their order.

use std::collections::{BTreeSet, HashMap};

use ik_core::{Node, Resolved, Skeleton, Transform};

use super::names::Found;
use super::watch::Watch;
use crate::hierarchy::{Hierarchy, Id, Region};

/// The joints of one rig, in order.
pub(super) struct Joints {
    /// Entities, and then the bones of packed models.
    pub ids: Vec<Id>,
    /// The owners of the models in use.
    pub model_owners: Vec<Id>,
    rests: Vec<Transform>,
    index: HashMap<Id, usize>,
}

/// A joint that is a node of a model.
struct ModelNode {
    /// The index of the model's owner in `Joints::model_owners`.
    owner_index: usize,
    /// The node's index in the model.
    index: usize,
    rest: Transform,
}

impl Joints {
    /// Chooses the actors, their models' nodes and `link_targets`, where those are in the region,
    /// and all their ancestors.
    pub fn choose(
        hierarchy: &Hierarchy,
        region: Region,
        actors: &BTreeSet<Id>,
        link_targets: impl Iterator<Item = Id>,
        watches: &mut Vec<Watch>,
    ) -> Self {
        let model_owners = models_in_use(hierarchy, region, actors);
        let mut nodes = HashMap::new();
        for (owner_index, &owner) in model_owners.iter().enumerate() {
            let model = hierarchy.model(owner).map_or(&[][..], |model| model.skeleton().nodes());
            for (index, node) in model.iter().enumerate() {
                if let Some(id) =
                    hierarchy.node(owner, index).filter(|&id| region.contains(hierarchy, id))
                {
                    nodes.insert(id, ModelNode { owner_index, index, rest: node.rest });
                } else if let Some(&entity) =
                    hierarchy.instance(owner).and_then(|instance| instance.nodes().get(index))
                {
                    // The node is despawned or in another character, but it may come back.
                    watches.push(Watch::Entity(Id::of(entity)));
                }
            }
        }
        let wanted = nodes.keys().chain(actors).copied().chain(link_targets);
        let mut members = BTreeSet::new();
        for id in wanted.filter(|&id| region.contains(hierarchy, id)) {
            for above in upward(hierarchy, region, id) {
                let is_new = members.insert(above);
                if !is_new {
                    // Its ancestors were added with it.
                    break;
                }
            }
        }
        // The order ignores the spawn order, so that similar characters share a rig. Model nodes
        // come last, since a character most often leaves those at rest.
        let mut ids = Vec::from_iter(members);
        ids.sort_by_cached_key(|&id| {
            let node_order = nodes.get(&id).map(|node| (node.owner_index, node.index));
            (id.node().is_some(), node_order, hierarchy.depth(id), hierarchy.name(id).as_str())
        });
        let rest = |id| nodes.get(id).map_or(Transform::IDENTITY, |node| node.rest);
        let rests = ids.iter().map(rest).collect();
        Self { index: ids.iter().copied().zip(0..).collect(), ids, model_owners, rests }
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

/// `id` and its ancestors in the region.
fn upward(hierarchy: &Hierarchy, region: Region, id: Id) -> impl Iterator<Item = Id> {
    hierarchy.self_and_ancestors(id).take_while(move |&above| region.contains(hierarchy, above))
}

/// The owners of the models that an actor owns or is a node of. Other models in the region are
/// props.
fn models_in_use(hierarchy: &Hierarchy, region: Region, actors: &BTreeSet<Id>) -> Vec<Id> {
    let mut owners = BTreeSet::new();
    for &actor in actors {
        for owner in upward(hierarchy, region, actor) {
            if hierarchy.model(owner).is_some()
                && !owners.contains(&owner)
                && (owner == actor || hierarchy.node_index(owner, actor).is_some())
            {
                owners.insert(owner);
            }
        }
    }
    let mut owners = Vec::from_iter(owners);
    owners.sort_by_key(|&owner| (hierarchy.depth(owner), hierarchy.name(owner).as_str()));
    owners
}
