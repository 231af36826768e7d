//! The short way to bind again, for a character whose targets changed and whose rig did not: a
//! ball that a whole crowd watches may come and go.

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

/// A constraint that is linked alone leaves its old watches, since another may need them. After
/// this many such times all are linked, which drops the stale ones.
const MOST_EDITS: u8 = 16;

impl Bindings {
    /// `None` if it must be built again after all.
    pub(super) fn relink(
        &mut self,
        slot: Slot,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let all = 0..self.slots[slot as usize].as_ref()?.constraints.len();
        let (diagnostics, watches) = self.link_anew(slot, all, world, lookups)?;
        let bound = self.bound_mut(slot);
        // Every constraint is running, so no other problem is left that is not about a link.
        bound.diagnostics.retain(|diagnostic| diagnostic.problem == Problem::NoModel);
        bound.diagnostics.splice(..0, diagnostics);
        bound.edits = 0;
        self.finish_links(slot, watches);
        Some(())
    }

    /// For one constraint that was edited. `None` if all must be linked again after all.
    pub(super) fn relink_one(
        &mut self,
        (slot, index): (Slot, usize),
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let bound = self.slots[slot as usize].as_ref()?;
        (bound.diagnostics.is_empty() && bound.edits < MOST_EDITS).then_some(())?;
        let linked = self.link_anew(slot, index..index + 1, world, lookups);
        let (_, mut watches) = linked.filter(|(diagnostics, _)| diagnostics.is_empty())?;
        let bound = self.bound_mut(slot);
        watches.extend(&bound.link_watches);
        bound.edits += 1;
        self.finish_links(slot, watches);
        Some(())
    }

    /// Returns what is wrong with the links of these constraints, and what they depend on.
    fn link_anew(
        &mut self,
        slot: Slot,
        constraints: Range<usize>,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<(Vec<Diagnostic>, Vec<Watch>)> {
        let (mut resolver, mut relinked) = (Resolver::new(&self.hierarchy, lookups), Vec::new());
        for held in &self.bound(slot).constraints[constraints.clone()] {
            let linked =
                resolver.link(held.on, constraint_on(world, held.entity, held.on, held.kind)?);
            let links = linked.links.iter().map(|&found| self.resolved(slot, found));
            let links: Vec<_> = links.collect::<Option<_>>().filter(|_| !linked.lacks_bone)?;
            relinked.push((*held.id.as_ref().ok()?, linked, links));
        }
        let Resolver { diagnostics, watches, .. } = resolver;

        let bound = self.slots[slot as usize].as_mut()?;
        for (held, (id, linked, links)) in bound.constraints[constraints].iter_mut().zip(relinked) {
            held.links = linked.by_field(&self.hierarchy);
            bound.character.relink(id, linked.constraint, &links).then_some(())?;
        }
        Some((diagnostics, watches))
    }

    /// `None` for an entity of the character that is not in its rig.
    fn resolved(&self, slot: Slot, found: Found) -> Option<Resolved> {
        match found {
            Found::Unset => Some(Resolved::Unset),
            Found::Missing => Some(Resolved::Missing),
            Found::Entity(id) if self.hierarchy.scope(id) != Id::of(self.bound(slot).root) => {
                Some(Resolved::Outside(id.into()))
            }
            Found::Entity(id) => match self.role(id) {
                Role::Joint { slot: its, joint } if its == slot => {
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
        self.list_targets(slot);
        self.binds += 1;
    }
}
