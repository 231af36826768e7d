//! Subtree searches that stay within one scope and do not allocate.

use ik_core::Name;

use super::{Hierarchy, Id, Region};

impl Hierarchy {
    /// The members of a set that are `top` or its descendants in `region`, in any order.
    ///
    /// `listed` gives the set's members in that region, and `is_listed` tests membership. Either
    /// the list or the subtree may be huge, as for a door in a level of doors and for the level
    /// itself, so this iterates over the shorter.
    pub fn filter_subtree<List: Iterator<Item = Id>>(
        &self,
        top: Id,
        region: Region,
        listed: impl Fn() -> List,
        is_listed: impl Fn(Id) -> bool,
    ) -> impl Iterator<Item = Id> {
        let is_whole = [Region::Scope(top), Region::Character(top)].contains(&region);
        let walks = !is_whole && is_shorter(self.walk(top), listed());
        let walked = walks
            .then(|| self.walk(top).filter(move |&id| region.contains(self, id) && is_listed(id)));
        let looked_up = (!walks).then(|| listed().filter(move |&id| self.is_under(id, top)));
        walked.into_iter().flatten().chain(looked_up.into_iter().flatten())
    }

    /// The entities and bones at or under `top` in its scope that answer to a name.
    pub fn named_under(&self, top: Id, name: &str) -> impl Iterator<Item = Id> {
        let (key, scope) = (Name::match_key(name), Region::Scope(self.scope(top)));
        let listed = move || self.named(key, scope);
        self.filter_subtree(top, scope, listed, move |id| self.name_key(id) == Some(key))
            .filter(move |&id| self.name(id).answers_to(name).is_some())
    }

    /// `top` and its descendants, depth first. It yields a nested scope's root, but nothing
    /// under that.
    pub fn walk(&self, top: Id) -> impl Iterator<Item = Id> {
        let child_from = move |parent: Id, first: Id| {
            let declared = self.children.range((parent.owner(), first)..=(parent.owner(), Id::MAX));
            let entity =
                declared.map(|&(_, child)| child).find(|&child| self.parent(child) == Some(parent));
            entity.into_iter().chain(self.child_bones(parent).find(|&bone| bone >= first)).min()
        };
        std::iter::successors(Some(top), move |&id| {
            let child = child_from(id, Id::MIN).filter(|_| self.scope(id) == self.scope(top));
            child.or_else(|| {
                let mut ancestors = self.self_and_ancestors(id).take_while(|&above| above != top);
                ancestors.find_map(|above| child_from(self.parent(above)?, above.next()))
            })
        })
    }
}

/// Whether `one` has fewer items than `other`. It takes only as many steps as the shorter has.
fn is_shorter(mut one: impl Iterator, mut other: impl Iterator) -> bool {
    other.any(|_| one.next().is_none())
}
