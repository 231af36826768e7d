//! Searches at and under one entity, which stay in its character and allocate nothing.

use super::{Hierarchy, Id};

impl Hierarchy {
    /// Those of a set that are `top` or hang under it in its character, in no promised order.
    ///
    /// `listed` gives the set's members in that character, and `is_listed` tells one. Either the
    /// list or the subtree may be huge, as for a door in a level of doors and for the level itself,
    /// so this goes through the shorter.
    pub fn among<List: Iterator<Item = Id>>(
        &self,
        top: Id,
        listed: impl Fn() -> List,
        is_listed: impl Fn(Id) -> bool,
    ) -> impl Iterator<Item = Id> {
        let scope = self.scope(top);
        let walks = top != scope && is_shorter(self.walk(top), listed());
        let walked = walks
            .then(|| self.walk(top).filter(move |&id| self.scope(id) == scope && is_listed(id)));
        let looked_up = (!walks).then(|| listed().filter(move |&id| self.is_under(id, top)));
        walked.into_iter().flatten().chain(looked_up.into_iter().flatten())
    }

    /// `top` and all under it, depth first. Of a character further down it gives only the root.
    pub fn walk(&self, top: Id) -> impl Iterator<Item = Id> {
        let child_from = move |parent: Id, first: Id| {
            let claimed =
                self.children.range((parent.holder(), first)..=(parent.holder(), Id::MAX));
            let entity =
                claimed.map(|&(_, child)| child).find(|&it| self.parent(it) == Some(parent));
            entity.into_iter().chain(self.child_bones(parent).find(|&bone| bone >= first)).min()
        };
        std::iter::successors(Some(top), move |&id| {
            let child = child_from(id, Id::MIN).filter(|_| self.scope(id) == self.scope(top));
            child.or_else(|| {
                let mut way_up = self.lineage(id).take_while(|&above| above != top);
                way_up.find_map(|above| child_from(self.parent(above)?, above.next()))
            })
        })
    }
}

/// Takes as many steps as the shorter has.
fn is_shorter(mut one: impl Iterator, mut other: impl Iterator) -> bool {
    other.any(|_| one.next().is_none())
}
