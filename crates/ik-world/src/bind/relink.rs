//! The short way to bind again, for a character whose targets changed and whose rig did not: a
//! ball that a whole crowd watches may come and go.

use hecs::World;
use ik_core::Resolved;

use super::kinds::constraint_on;
use super::names::{Found, Lookups, Resolver};
use super::watch::distinct;
use super::{Bindings, Role, Slot};
use crate::Problem;
use crate::hierarchy::Id;

impl Bindings {
    /// `None` if it must be built again after all.
    pub(super) fn relink(
        &mut self,
        slot: Slot,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let root = Id::of(self.slots[slot as usize].as_ref()?.root);
        let resolved = |bindings: &Self, found: Found| match found {
            Found::Unset => Some(Resolved::Unset),
            Found::Missing => Some(Resolved::Missing),
            Found::Entity(id) if bindings.hierarchy.scope(id) != root => {
                Some(Resolved::Outside(id.into()))
            }
            Found::Entity(id) => match bindings.role(id) {
                Role::Joint { slot: its, joint } if its == slot => {
                    Some(Resolved::Joint(joint as usize))
                }
                _ => None,
            },
        };
        let (mut resolver, mut relinked) = (Resolver::new(&self.hierarchy, lookups), Vec::new());
        for held in &self.bound(slot).constraints {
            let linked =
                resolver.link(held.on, constraint_on(world, held.entity, held.on, held.kind)?);
            let links = linked.links.iter().map(|&found| resolved(self, found));
            let links: Vec<_> = links.collect::<Option<_>>().filter(|_| !linked.lacks_bone)?;
            relinked.push((*held.id.as_ref().ok()?, linked, links));
        }
        let Resolver { diagnostics, watches, .. } = resolver;

        let bound = self.slots[slot as usize].as_mut()?;
        for (held, (id, linked, links)) in bound.constraints.iter_mut().zip(relinked) {
            held.links = linked.by_field(&self.hierarchy);
            bound.character.relink(id, linked.constraint, &links).then_some(())?;
        }
        // Every constraint is running, so no other problem is left that is not about a link.
        bound.diagnostics.retain(|diagnostic| diagnostic.problem == Problem::NoModel);
        bound.diagnostics.splice(..0, diagnostics);
        let watches = distinct(watches);
        if bound.link_watches != watches {
            self.link_watchers.remove(slot, &bound.link_watches);
            self.link_watchers.add(slot, &watches);
            bound.link_watches = watches;
        }
        self.list_targets(slot);
        self.binds += 1;
        Some(())
    }
}
