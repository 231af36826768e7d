//! Writes the per-frame outputs that batches do not write themselves.

use hecs::{Entity, World};

use super::{ComponentRefs, UpdateContext};
use crate::bind::{CharacterBinding, Role};
use crate::components::{Host, ModelInstance, PackedModel, SkinMatrices, SolvedTransform};
use crate::hierarchy::Id;

/// The prefetch distance in entities, for each level of pointers into the parent character.
const PREFETCH_DISTANCE: usize = 8;

impl UpdateContext<'_> {
    /// Writes the world transforms of passive entities. Those that no solve moves are scenery.
    pub(super) fn scatter_passives<H: Host>(&mut self, passives: &mut [ComponentRefs<H>]) {
        for (index, refs) in passives.iter_mut().enumerate() {
            self.parent_character(index + 2 * PREFETCH_DISTANCE)
                .into_iter()
                .for_each(CharacterBinding::prefetch);
            self.parent_character(index + PREFETCH_DISTANCE)
                .into_iter()
                .for_each(CharacterBinding::prefetch_placements);
            let id = self.passives.ids[index];
            if refs.wants_world()
                && (self.params.switches.propagates_scenery || self.bindings.moved_by(id).is_some())
            {
                refs.set_world(|| self.placement(id).world());
            }
        }
    }

    /// The character that a passive entity is attached to. Finding it reads none of its memory.
    #[inline]
    fn parent_character(&self, passive: usize) -> Option<&CharacterBinding> {
        let parent = self.bindings.hierarchy.parent(*self.passives.ids.get(passive)?)?;
        let Role::Joint { slot, .. } = self.bindings.roles[parent.index()] else { return None };
        Some(self.bindings.bound(slot))
    }

    pub(super) fn scatter(&mut self, world: &mut World) {
        if self.bindings.presence.may_have::<SolvedTransform>() {
            self.scatter_solved_locals(world);
        }
        if self.bindings.presence.may_have::<SkinMatrices>() {
            self.scatter_skins(world);
        }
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

    /// Writes the skins of props, and of models that have lost a node.
    fn scatter_skins(&mut self, world: &mut World) {
        let instances = world.query_mut::<(Entity, &ModelInstance, &mut SkinMatrices)>();
        for (entity, instance, output) in instances.without::<&PackedModel>() {
            if self.bindings.model_indices[entity.id() as usize]
                .is_some_and(|model| model.is_contiguous)
            {
                continue;
            }
            output.write(instance.model(), |node| {
                // The vertices of a despawned joint stay in their bind pose.
                let id = self.bindings.hierarchy.node(Id::of(entity), node);
                let world = self.placement(id.unwrap_or(Id::of(entity))).world();
                if id.is_some() { Ok(world) } else { Err(world) }
            });
        }
    }
}
