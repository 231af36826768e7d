//! Writes this frame's results, besides the world transforms that batches write themselves.

use hecs::{Entity, World};
use ik_core::glam::{Affine3A, Vec3A};

use super::{Frame, Loan};
use crate::bind::Role;
use crate::{Host, ModelInstance, SkinMatrices, SolvedTransform};

impl Frame<'_> {
    /// Scenery is every entity that is in no rig and that no solve moves.
    pub(super) fn scatter_passives<H: Host>(&mut self, loans: &mut [Loan<H>]) {
        for (index, loan) in loans.iter_mut().enumerate() {
            let id = self.passives.ids[index];
            if loan.wants_world()
                && (self.switches.propagates_scenery || self.bindings.mover_of(id).is_some())
            {
                loan.set_world(|| self.place(id).world());
            }
        }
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
                _ => self.authored(entity.id()),
            };
        }
    }

    fn scatter_skins(&mut self, world: &mut World) {
        for (entity, instance, output) in
            world.query_mut::<(Entity, &ModelInstance, &mut SkinMatrices)>()
        {
            let skins = instance.model().skins();
            output.0.resize_with(skins.len(), Vec::new);
            for (skin, matrices) in skins.iter().zip(&mut output.0) {
                matrices.clear();
                matrices.extend(skin.joints().iter().zip(skin.inverse_binds()).map(
                    |(&node, inverse_bind)| {
                        match instance
                            .nodes()
                            .get(node)
                            .and_then(|&node| self.bindings.hierarchy.id_of(node))
                        {
                            Some(id) => product(&self.place(id).world(), inverse_bind),
                            // The vertices of a despawned joint stay in their bind pose.
                            None => self.place(entity.id()).world(),
                        }
                    },
                ));
            }
        }
    }
}

/// Spelled out, because glam's own product may round differently with the CPU's features.
fn product(outer: &Affine3A, inner: &Affine3A) -> Affine3A {
    let turn = |v: Vec3A| outer.x_axis * v.x + outer.y_axis * v.y + outer.z_axis * v.z;
    Affine3A::from_cols(
        turn(inner.x_axis),
        turn(inner.y_axis),
        turn(inner.z_axis),
        turn(inner.translation) + outer.translation,
    )
}
