//! The bones of packed models. They have no records: a model's one index answers for all its holders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ik_core::{Model, Name, Node};

use super::Id;

#[derive(Debug)]
pub(super) struct Pack {
    pub model: Arc<Model>,
    /// For each node, how many ancestors it has in the model, and the key of its name.
    pub depths: Vec<u32>,
    pub keys: Vec<Option<u64>>,
    /// Sorted pairs of (key, node), and of (parent, node).
    by_key: Vec<(u64, usize)>,
    by_parent: Vec<(Option<usize>, usize)>,
}

impl Pack {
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

    /// With no parent, the model's roots.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        with_key(&self.by_parent, parent)
    }
}

fn with_key<K: Copy + Ord>(sorted: &[(K, usize)], key: K) -> impl Iterator<Item = usize> + Clone {
    let onward = &sorted[sorted.partition_point(|&(other, _)| other < key)..];
    onward.iter().map_while(move |&(other, node)| (other == key).then_some(node))
}

/// Models are told by their addresses.
#[derive(Debug, Default)]
pub(super) struct Packs {
    by_model: BTreeMap<usize, Arc<Pack>>,
    /// The holders that have a place, as (model, holder) and as (scope, holder).
    holders: BTreeSet<(usize, Id)>,
    in_scopes: BTreeSet<(Id, Id)>,
}

impl Packs {
    pub fn share(&mut self, model: &Arc<Model>) -> Arc<Pack> {
        let known = self.by_model.entry(Arc::as_ptr(model).addr());
        Arc::clone(known.or_insert_with(|| Arc::new(Pack::new(model))))
    }

    pub fn prune(&mut self) {
        self.by_model.retain(|_, pack| Arc::strong_count(pack) > 1);
    }

    pub fn enter(&mut self, pack: &Pack, scope: Id, holder: Id) {
        self.holders.insert((Arc::as_ptr(&pack.model).addr(), holder));
        self.in_scopes.insert((scope, holder));
    }

    pub fn leave(&mut self, pack: &Pack, scope: Id, holder: Id) {
        self.holders.remove(&(Arc::as_ptr(&pack.model).addr(), holder));
        self.in_scopes.remove(&(scope, holder));
    }

    pub fn holders_in(&self, scope: Id) -> impl Iterator<Item = Id> {
        self.in_scopes.range((scope, Id::MIN)..=(scope, Id::MAX)).map(|&(_, holder)| holder)
    }

    /// The bones in the whole world whose names have this key.
    pub fn named(&self, key: u64) -> impl Iterator<Item = Id> {
        self.by_model.iter().flat_map(move |(&model, pack)| {
            pack.named(key).flat_map(move |node| {
                let holders = self.holders.range((model, Id::MIN)..=(model, Id::MAX));
                holders.map(move |(_, holder)| holder.bone(node))
            })
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.by_model.values().flat_map(|pack| pack.nodes()).map(|node| &node.name)
    }
}
