//! The snapshot keys that a character would have if its whole scope were one character.

use std::collections::{BTreeSet, HashMap};

use ik_core::integration::CharacterExt;

use super::joints::Joints;
use super::keys::SnapshotKeys;
use super::{Bindings, Slot};
use crate::hierarchy::{Id, Region};

impl Bindings {
    /// Maps each key that the undivided scope would have to the character and the key that have
    /// that state now.
    pub fn keys_if_undivided(&self, scope: Id) -> HashMap<u64, (Slot, u64)> {
        let tree = &self.hierarchy;
        let slots = Vec::from_iter(self.slot_at(scope).into_iter().chain(self.slots_under(scope)));
        let all = || slots.iter().map(|&slot| self.bound(slot));
        let actors = all().flat_map(|bound| bound.actors()).map(Id::of);
        let actors = BTreeSet::from_iter(actors);
        let targets = all().flat_map(|bound| &bound.targets).map(|&input| self.targets.id(input));
        let members = all().flat_map(|bound| bound.joints.iter().copied()).chain(targets);
        let joints = Joints::choose(tree, Region::Scope(scope), &actors, members, &mut Vec::new());
        let keys = SnapshotKeys::new(&joints.skeleton(tree));

        let mut current = HashMap::new();
        for (&slot, bound) in slots.iter().zip(all()) {
            let shared = |joint: usize| joints.index_of(bound.id_of(joint)?);
            for model in &bound.models {
                let key = shared(model.joint as usize).map(|joint| keys.of_player(joint as u32));
                current.extend(key.map(|key| (key, (slot, model.key))));
            }
            for (binding, id) in bound.running() {
                let moved = bound.character.joints_moved_by(id).iter();
                let moved = Vec::from_iter(moved.filter_map(|&joint| shared(joint)));
                let key = shared(binding.joint as usize)
                    .map(|joint| keys.of_constraint(joint as u32, binding.kind, &moved));
                current.extend(key.map(|key| (key, (slot, binding.key))));
            }
        }
        current
    }
}
