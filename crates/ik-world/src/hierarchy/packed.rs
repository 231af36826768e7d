//! Lookup tables for the bones of packed models. Such bones have no records: all entities with the
//! same model share one index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ik_core::{Model, Name, Node};

use super::Id;

/// Depths, name keys and children of one model's nodes.
#[derive(Debug)]
pub(super) struct PackedIndex {
    pub model: Arc<Model>,
    /// For each node, how many ancestors it has in the model, and the key of its name.
    pub depths: Vec<u32>,
    pub keys: Vec<Option<u64>>,
    /// Sorted pairs of (key, node), and of (parent, node).
    by_key: Vec<(u64, usize)>,
    by_parent: Vec<(Option<usize>, usize)>,
}

impl PackedIndex {
    fn new(model: &Arc<Model>) -> Self {
        let nodes = model.skeleton().nodes();
        let mut depths = vec![0; nodes.len()];
        for &node in model.skeleton().parent_first() {
            depths[node] = nodes[node].parent.map_or(0, |parent| depths[parent] + 1);
        }
        let key = |node: &Node| (!node.name.is_empty()).then(|| Name::match_key(&node.name));
        let keys = Vec::from_iter(nodes.iter().map(key));
        let mut by_key =
            Vec::from_iter(keys.iter().zip(0..).filter_map(|(&key, node)| Some((key?, node))));
        let mut by_parent = Vec::from_iter(nodes.iter().map(|node| node.parent).zip(0..));
        by_key.sort_unstable();
        by_parent.sort_unstable();
        Self { model: Arc::clone(model), depths, keys, by_key, by_parent }
    }

    pub fn nodes(&self) -> &[Node] {
        self.model.skeleton().nodes()
    }

    pub fn named(&self, key: u64) -> impl Iterator<Item = usize> + Clone {
        with_key(&self.by_key, key)
    }

    /// The children of a node, or for `None` the model's root nodes.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        with_key(&self.by_parent, parent)
    }
}

fn with_key<K: Copy + Ord>(sorted: &[(K, usize)], key: K) -> impl Iterator<Item = usize> + Clone {
    let rest = &sorted[sorted.partition_point(|&(other, _)| other < key)..];
    rest.iter().map_while(move |&(other, node)| (other == key).then_some(node))
}

/// The indices of all packed models in use, keyed by the model's address.
#[derive(Debug, Default)]
pub(super) struct PackedIndices {
    by_model: BTreeMap<usize, Arc<PackedIndex>>,
    /// The inserted entities that own a packed model, as (model, owner) and as ((scope, character),
    /// owner).
    owners: BTreeSet<(usize, Id)>,
    in_scopes: BTreeSet<((Id, Id), Id)>,
}

impl PackedIndices {
    pub fn get_or_insert(&mut self, model: &Arc<Model>) -> Arc<PackedIndex> {
        let entry = self.by_model.entry(Arc::as_ptr(model).addr());
        Arc::clone(entry.or_insert_with(|| Arc::new(PackedIndex::new(model))))
    }

    pub fn prune(&mut self) {
        self.by_model.retain(|_, packed| Arc::strong_count(packed) > 1);
    }

    pub fn insert(&mut self, packed: &PackedIndex, scope: Id, character: Id, owner: Id) {
        self.owners.insert((Arc::as_ptr(&packed.model).addr(), owner));
        self.in_scopes.insert(((scope, character), owner));
    }

    pub fn remove(&mut self, packed: &PackedIndex, scope: Id, character: Id, owner: Id) {
        self.owners.remove(&(Arc::as_ptr(&packed.model).addr(), owner));
        self.in_scopes.remove(&((scope, character), owner));
    }

    pub fn owners_in(&self, [low, high]: [(Id, Id); 2]) -> impl Iterator<Item = Id> {
        self.in_scopes.range((low, Id::MIN)..=(high, Id::MAX)).map(|&(_, owner)| owner)
    }

    /// The bones in the whole world whose names have this key.
    pub fn named(&self, key: u64) -> impl Iterator<Item = Id> {
        self.by_model.iter().flat_map(move |(&model, packed)| {
            packed.named(key).flat_map(move |node| {
                let owners = self.owners.range((model, Id::MIN)..=(model, Id::MAX));
                owners.map(move |(_, owner)| owner.bone(node))
            })
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.by_model.values().flat_map(|packed| packed.nodes()).map(|node| &node.name)
    }
}
