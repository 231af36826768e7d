//! The short way to bind again, for a character whose targets changed and whose rig did not: a
//! ball that a whole crowd watches may come and go.

use hecs::World;
use ik_core::Resolved;

use super::kinds::constraints_on;
use super::names::{Found, Lookups, Resolver};
use super::{Bindings, Role, Slot};
use crate::Problem;
use crate::entity::id_of;

impl Bindings {
    /// `None` if it must be built again after all.
    pub(super) fn relink(
        &mut self,
        slot: Slot,
        world: &World,
        lookups: &mut Lookups,
    ) -> Option<()> {
        let Self { hierarchy, roles, slots, link_watchers, .. } = self;
        let bound = slots[slot as usize].as_mut()?;
        let resolved = |&found: &Found| match found {
            Found::Unset => Some(Resolved::Unset),
            Found::Missing => Some(Resolved::Missing),
            Found::Entity(id) if hierarchy.scope(id) != bound.root => {
                Some(Resolved::Outside(id_of(hierarchy.record(id).entity)))
            }
            Found::Entity(id) => match roles[id as usize] {
                Role::Joint { slot: its, joint } if its == slot => {
                    Some(Resolved::Joint(joint as usize))
                }
                _ => None,
            },
        };
        let mut resolver = Resolver::new(hierarchy, lookups);
        for index in 0..bound.constraints.len() {
            let held = &mut bound.constraints[index];
            let &id = held.id.as_ref().ok()?;
            let constraint =
                constraints_on(world, held.entity).find(|it| it.kind() == held.kind)?;
            let linked = resolver.link(held.entity.id(), constraint);
            let links: Vec<_> = linked.links.iter().map(resolved).collect::<Option<_>>()?;
            held.links = linked.by_field(hierarchy);
            if linked.lacks_bone || !bound.lock().relink(id, linked.constraint, &links) {
                return None;
            }
        }
        bound.list_outside();
        // Every constraint is running, so no other problem is left that is not about a link.
        bound.diagnostics.retain(|diagnostic| diagnostic.problem == Problem::NoModel);
        bound.diagnostics.splice(..0, resolver.diagnostics);
        if bound.link_watches != resolver.watches {
            link_watchers.remove(slot, &bound.link_watches);
            link_watchers.add(slot, &resolver.watches);
            bound.link_watches = resolver.watches;
        }
        self.binds += 1;
        Some(())
    }
}
