//! The components of the hierarchy, and those that the runtime writes.
//!
//! An output is written only to entities that have its component: the runtime inserts none.

use hecs::Entity;
use ik_core::glam::{Affine3A, Vec3, Vec3A};
use ik_core::{Model, Transform};

/// Makes an entity the child of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Makes an entity and everything under it exactly one character, whatever bodies the runtime would
/// find there.
///
/// It also cuts the character off from what is above it: it does not prefer the names under the
/// same top-level entity, and no settings or calls from there reach it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CharacterRoot;

/// Output: the entity's solved transform in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GlobalTransform(pub Affine3A);

impl GlobalTransform {
    /// The position in world space.
    pub fn position(&self) -> Vec3 {
        self.0.translation.into()
    }
}

/// Output: the entity's transform in its parent's space, after clips and constraints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SolvedTransform(pub Transform);

/// Output: skinning matrices, on an entity with a [`ModelInstance`](crate::ModelInstance) or a
/// [`PackedModel`](crate::PackedModel).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkinMatrices(pub(crate) Vec<Vec<Affine3A>>);

impl SkinMatrices {
    /// For each joint of the model's skin at this index, the matrix from mesh space to world space.
    /// Empty if there is no such skin, and before the first update.
    pub fn of(&self, skin: usize) -> &[Affine3A] {
        self.0.get(skin).map_or(&[], Vec::as_slice)
    }

    /// `node_world` returns a node's world transform. For a despawned node it returns `Err` with
    /// the final skinning matrix.
    #[inline]
    pub(crate) fn write(
        &mut self,
        model: &Model,
        mut node_world: impl FnMut(usize) -> Result<Affine3A, Affine3A>,
    ) {
        self.0.resize_with(model.skins().len(), Vec::new);
        for (skin, matrices) in model.skins().iter().zip(&mut self.0) {
            let joints = skin.joints().iter().zip(skin.inverse_binds());
            matrices.clear();
            matrices.extend(joints.map(|(&node, inverse_bind)| {
                node_world(node)
                    .map_or_else(|skinning| skinning, |world| product(&world, inverse_bind))
            }));
        }
    }
}

/// The matrix product, written out because glam's may round differently with the CPU's features.
#[inline]
fn product(outer: &Affine3A, inner: &Affine3A) -> Affine3A {
    let transform_vector = |v: Vec3A| outer.x_axis * v.x + outer.y_axis * v.y + outer.z_axis * v.z;
    Affine3A::from_cols(
        transform_vector(inner.x_axis),
        transform_vector(inner.y_axis),
        transform_vector(inner.z_axis),
        transform_vector(inner.translation) + outer.translation,
    )
}
