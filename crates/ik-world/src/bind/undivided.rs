//! What the characters of a scope would be in a snapshot, if they were all one.

use std::collections::{BTreeSet, HashMap};

use ik_core::integration::CharacterExt;

use super::joints::Joints;
use super::keys::SnapshotKeys;
use super::{Bindings, Slot};
use crate::hierarchy::{Id, Region};

/// How the characters of a scope map onto the single one that they would otherwise be.
#[derive(Default)]
pub(crate) struct Undivided {
    /// For each of its keys, the character and the key that have that state now.
    pub keys: HashMap<u64, (Slot, u64)>,
    /// For each character, the indices that its joints would have.
    pub joints: HashMap<Slot, Vec<usize>>,
}

impl Bindings {
    pub fn undivided(&self, scope: Id) -> Undivided {
        let tree = &self.hierarchy;
        let slots = Vec::from_iter(self.slot_at(scope).into_iter().chain(self.slots_under(scope)));
        let all = || slots.iter().map(|&slot| self.bound(slot));
        let actors = all().flat_map(|bound| bound.actors()).map(Id::of);
        let actors = BTreeSet::from_iter(actors);
        let targets = all().flat_map(|bound| &bound.targets).map(|&input| self.targets.id(input));
        let members = all().flat_map(|bound| bound.joints.iter().copied()).chain(targets);
        let joints = Joints::choose(tree, Region::Scope(scope), &actors, members, &mut Vec::new());
        let keys = SnapshotKeys::new(&joints.skeleton(tree));

        let mut whole = Undivided::default();
        for (&slot, bound) in slots.iter().zip(all()) {
            let shared = |joint: usize| joints.index_of(bound.id_of(joint)?);
            whole.joints.insert(slot, (0..bound.joint_count()).filter_map(shared).collect());
            for model in &bound.models {
                let key = shared(model.joint as usize).map(|joint| keys.of_player(joint as u32));
                whole.keys.extend(key.map(|key| (key, (slot, model.key))));
            }
            for (binding, id) in bound.running() {
                let named = bound.character.joints_named_by(id).filter_map(shared);
                let key = shared(binding.joint as usize)
                    .map(|joint| keys.of_constraint(joint as u32, binding.kind, named));
                whole.keys.extend(key.map(|key| (key, (slot, binding.key))));
            }
        }
        whole
    }
}
