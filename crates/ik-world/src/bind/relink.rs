//! Relinking: the fast path for a character whose targets changed but whose rig did not, as when a
//! ball that a whole crowd looks at is spawned or despawned.

use std::ops::Range;

use hecs::World;
use ik_core::Resolved;
use ik_core::integration::CharacterExt;

use super::names::{Found, Lookups, Resolver};
use super::read::constraint_on;
use super::watch::{Watch, distinct};
use super::{Bindings, Role, Slot};
use crate::diagnostics::{Diagnostic, Problem};
use crate::hierarchy::Id;

/// Relinking one constraint keeps its old watches, since another may need them. After this many
/// single relinks, all constraints are relinked, which drops the stale watches.
const MAX_SINGLE_RELINKS: u8 = 16;

impl Bindings {
    /// Relinks all of a character's constraints. Returns `None` if the character must be rebuilt.
    pub(super) fn relink(
        &mut self,
        slot: Slot,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let all = 0..self.slots[slot as usize].as_ref()?.constraints.len();
        let (diagnostics, watches) = self.resolve_links(slot, all, world, lookups)?;
        let bound = self.bound_mut(slot);
        // Every constraint is set up, so all other diagnostics were about links.
        bound.diagnostics.retain(|diagnostic| diagnostic.problem == Problem::NoModel);
        bound.diagnostics.splice(..0, diagnostics);
        bound.single_relinks = 0;
        self.finish_links(slot, watches);
        Some(())
    }

    /// Relinks one edited constraint. Returns `None` if all of them must be relinked.
    pub(super) fn relink_one(
        &mut self,
        (slot, index): (Slot, usize),
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let bound = self.slots[slot as usize].as_ref()?;
        (bound.diagnostics.is_empty() && bound.single_relinks < MAX_SINGLE_RELINKS).then_some(())?;
        let linked = self.resolve_links(slot, index..index + 1, world, lookups);
        let (_, mut watches) = linked.filter(|(diagnostics, _)| diagnostics.is_empty())?;
        let bound = self.bound_mut(slot);
        watches.extend(&bound.link_watches);
        bound.single_relinks += 1;
        self.finish_links(slot, watches);
        Some(())
    }

    /// Resolves the links of these constraints again, and returns their diagnostics and watches.
    fn resolve_links(
        &mut self,
        slot: Slot,
        constraints: Range<usize>,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<(Vec<Diagnostic>, Vec<Watch>)> {
        let (mut resolver, mut relinked) = (Resolver::new(&self.hierarchy, lookups), Vec::new());
        for binding in &self.bound(slot).constraints[constraints.clone()] {
            let linked = resolver
                .link(binding.on, constraint_on(world, binding.entity, binding.on, binding.kind)?);
            let links = linked.links.iter().map(|&found| self.resolved(slot, found));
            let links: Vec<_> = links.collect::<Option<_>>().filter(|_| !linked.lacks_bone)?;
            relinked.push((*binding.id.as_ref().ok()?, linked, links));
        }
        let Resolver { diagnostics, watches, .. } = resolver;

        let bound = self.slots[slot as usize].as_mut()?;
        for (binding, (id, linked, links)) in
            bound.constraints[constraints].iter_mut().zip(relinked)
        {
            binding.links = linked.by_field(&self.hierarchy);
            bound.character.relink(id, linked.constraint, &links).then_some(())?;
        }
        Some((diagnostics, watches))
    }

    /// Returns `None` for an entity that is in the character's scope but not in its rig.
    fn resolved(&self, slot: Slot, found: Found) -> Option<Resolved> {
        match found {
            Found::Unset => Some(Resolved::Unset),
            Found::Missing => Some(Resolved::Missing),
            Found::Entity(id) if self.hierarchy.scope(id) != Id::of(self.bound(slot).root) => {
                Some(Resolved::Outside(id.into()))
            }
            Found::Entity(id) => match self.role(id) {
                Role::Joint { slot: other, joint } if other == slot => {
                    Some(Resolved::Joint(joint as usize))
                }
                _ => None,
            },
        }
    }

    fn finish_links(&mut self, slot: Slot, watches: Vec<Watch>) {
        let before = std::mem::replace(&mut self.bound_mut(slot).link_watches, distinct(watches));
        let Some(bound) = &self.slots[slot as usize] else { return };
        self.link_watchers.replace(slot, &before, &bound.link_watches);
        self.register_targets(slot);
        self.binds += 1;
    }
}
