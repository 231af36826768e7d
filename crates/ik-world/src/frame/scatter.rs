//! Writes this frame's results, besides the world transforms that batches write themselves.

use hecs::{Entity, World};

use super::{Frame, Loan};
use crate::bind::{Bound, Role};
use crate::components::{Host, ModelInstance, PackedModel, SkinMatrices, SolvedTransform};
use crate::hierarchy::Id;

/// How many entities ahead each stage of a carrier's memory is fetched.
const LEAD: usize = 8;

impl Frame<'_> {
    /// Scenery is every entity that is in no rig and that no solve moves.
    pub(super) fn scatter_passives<H: Host>(&mut self, loans: &mut [Loan<H>]) {
        for (index, loan) in loans.iter_mut().enumerate() {
            self.carrier_of(index + 2 * LEAD).into_iter().for_each(Bound::prefetch);
            self.carrier_of(index + LEAD).into_iter().for_each(Bound::prefetch_places);
            let id = self.passives.ids[index];
            if loan.wants_world()
                && (self.terms.switches.propagates_scenery || self.bindings.mover_of(id).is_some())
            {
                loan.set_world(|| self.place(id).world());
            }
        }
    }

    /// The character that a passive entity hangs on. Finding it reads none of its memory.
    #[inline]
    fn carrier_of(&self, passive: usize) -> Option<&Bound> {
        let parent = self.bindings.hierarchy.parent(*self.passives.ids.get(passive)?)?;
        let Role::Joint { slot, .. } = self.bindings.roles[parent.index()] else { return None };
        Some(self.bindings.bound(slot))
    }

    pub(super) fn scatter(&mut self, world: &mut World) {
        self.scatter_solved_locals(world);
        self.scatter_skins(world);
    }

    fn scatter_solved_locals(&mut self, world: &mut World) {
        for (entity, output) in world.query_mut::<(Entity, &mut SolvedTransform)>() {
            output.0 = match self.bindings.roles[entity.id() as usize] {
                Role::Joint { slot, joint } => {
                    self.bindings.character(slot).solved_local()[joint as usize]
                }
                _ => self.authored(Id::of(entity)),
            };
        }
    }

    /// Those of props, and of models that have lost a node.
    fn scatter_skins(&mut self, world: &mut World) {
        let loose = world.query_mut::<(Entity, &ModelInstance, &mut SkinMatrices)>();
        for (entity, instance, output) in loose.without::<&PackedModel>() {
            if self.bindings.holder_ranks[entity.id() as usize].is_some_and(|it| it.is_whole) {
                continue;
            }
            output.write(instance.model(), |node| {
                // The vertices of a despawned joint stay in their bind pose.
                let id = self.bindings.hierarchy.node(Id::of(entity), node);
                let place = self.place(id.unwrap_or(Id::of(entity))).world();
                id.map(|_| place).ok_or(place)
            });
        }
    }
}
