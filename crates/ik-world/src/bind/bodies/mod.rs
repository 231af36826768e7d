//! Divides each scope into characters, one for each body in it.
//!
//! The result depends on the world alone. An edit can change it only for the edited entity, its
//! ancestors, and what is under those that do change, so nothing else is looked at again.

mod signs;
mod ties;

use hecs::{Entity, World};

use crate::hierarchy::{Enclosure, Hierarchy, Id};
use signs::{Kind, Signs};

#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// Indexed by entity id, as is `is_queued`.
    signs: Vec<Signs>,
    is_queued: Vec<bool>,
    /// Entities that have gained or lost a component, or whose links were edited.
    edited: Vec<Entity>,
}

impl Bodies {
    pub fn note_edits(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.edited.extend(entities);
    }

    /// Brings every entity's character up to date. `moved` are the entities that have entered the
    /// tree, and the parents of those that have left it.
    pub fn divide(
        &mut self,
        tree: &mut Hierarchy,
        world: &World,
        moved: impl Iterator<Item = Id>,
        mut touched: impl FnMut(&Hierarchy, Id),
    ) {
        self.signs.resize(tree.id_limit(), Signs::default());
        self.is_queued.resize(tree.id_limit(), false);
        for id in self.edited.iter().copied().map(Id::of) {
            // A despawned entity's id may already belong to another.
            let signs = tree.is_alive(id).then(|| Signs::read(world, tree.entity(id)));
            self.signs[id.index()] = signs.unwrap_or_default();
        }
        let mut queue = Vec::new();
        for id in moved.chain(self.edited.drain(..).map(Id::of)).filter(|&id| tree.is_alive(id)) {
            let entities = tree.self_and_ancestors(id.owner()).filter(|id| id.node().is_none());
            let is_new = |id: &Id| !std::mem::replace(&mut self.is_queued[id.index()], true);
            queue.extend(entities.take_while(is_new).map(|id| (tree.depth(id), id)));
        }
        // A stack, with the highest entities on top.
        queue.sort_unstable_by(|a, b| b.cmp(a));
        while let Some((depth, id)) = queue.pop() {
            self.is_queued[id.index()] = false;
            let (character, enclosure) = self.place(tree, world, id);
            if tree.assign(id, character, enclosure, &mut touched) {
                let children = tree.child_entities(id);
                let unqueued = children.filter(|child| !self.is_queued[child.index()]);
                queue.extend(unqueued.map(|child| (depth + 1, child)));
            }
        }
    }

    /// An entity's character and enclosure, given those of its parent.
    fn place(&self, tree: &Hierarchy, world: &World, id: Id) -> (Id, Enclosure) {
        if tree.is_marked(id) {
            return (id, Enclosure::Sealed);
        }
        let (outer, around) = tree.parent(id).map_or((id, Enclosure::None), |parent| {
            (tree.character(parent), tree.enclosure(parent))
        });
        if around == Enclosure::Sealed {
            return (outer, around);
        }
        let signs = self.signs[id.index()];
        match (around, self.kind(tree, id)) {
            (Enclosure::None, Kind::Model) => (id, Enclosure::Model),
            (_, Kind::Model) if signs.is_independent() || is_passenger(tree, id) => {
                (id, Enclosure::Model)
            }
            (_, Kind::Model) => (outer, Enclosure::Model),
            (Enclosure::None, Kind::Skeleton) => (id, Enclosure::Sealed),
            (Enclosure::Constrained, Kind::Skeleton) => (outer, Enclosure::Sealed),
            (Enclosure::None, _) if self.holds_one_body(tree, world, id) => (id, Enclosure::Sealed),
            (Enclosure::None, Kind::Holder) => (id, Enclosure::None),
            (Enclosure::None, _) if signs.is_animated => (outer, Enclosure::Constrained),
            // A rider that nothing animates yet keeps its settings from its mount.
            (_, Kind::Holder) if tree.model(id).is_some() && signs.is_independent() => (id, around),
            _ => (outer, around),
        }
    }
}

/// Whether a model is a humanoid on something that is not one. On a humanoid, it may be clothes.
fn is_passenger(tree: &Hierarchy, id: Id) -> bool {
    let is_humanoid = |id| {
        let body = tree.model(id).map(|model| model.body());
        body.is_some_and(|body| body.humanoid.is_some() && body.soles.len() >= 2)
    };
    let carries = |parent| !tree.self_and_ancestors_in_character(parent).any(is_humanoid);
    is_humanoid(id) && tree.parent(id).is_some_and(carries)
}
