//! Finds the bone that has a role in the body of a nearby model.

use ik_core::{HumanBone, Model};

use super::{Hierarchy, Id, Region};

impl Hierarchy {
    /// The entities whose models may give a role to a name on `from`: itself and those above it in
    /// its character, nearest first, then those under it in `region`, then the rest of its
    /// character. Some come twice.
    pub fn role_sources(&self, from: Id, region: Region) -> impl Iterator<Item = Id> {
        let root = self.character(from);
        let under = self.walk(from).skip(1).filter(move |&id| region.contains(self, id));
        let beside = self.walk(root).take_while(move |_| root != from);
        let beside = beside.filter(move |&id| self.character(id) == root);
        let all = self.self_and_ancestors_in_character(from).chain(under).chain(beside);
        all.filter(|id| id.node().is_none())
    }

    /// The bone with a role in the model of `owner`, if that bone is alive and in its character.
    pub fn bone_with_role(&self, owner: Id, role: HumanBone) -> Option<Id> {
        let bone = self.node(owner, self.model(owner)?.body().bone(role)?)?;
        (self.character(bone) == self.character(owner) && self.has_transform(bone)).then_some(bone)
    }

    /// The model that `id` is a node of, and its index there.
    pub fn model_node(&self, id: Id) -> Option<(&Model, usize)> {
        self.self_and_ancestors(id)
            .find_map(|above| Some((&**self.model(above)?, self.node_index(above, id)?)))
    }
}
