//! The components of the hierarchy, and those that the runtime writes.
//!
//! An output is written only to entities that have its component: nothing is inserted unasked.

use hecs::Entity;
use ik_core::glam::{Affine3A, Vec3, Vec3A};
use ik_core::{Model, Transform};

/// Hangs an entity under another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Starts a character below the top level: a person under a level, a ship or a mount.
///
/// Names are looked up within a character first, it is solved relative to its own position, and
/// it is what takes a SIMD lane. A top-level entity starts one without this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CharacterRoot;

/// Output: the entity's solved place in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GlobalTransform(pub Affine3A);

impl GlobalTransform {
    /// The translation alone.
    pub fn position(&self) -> Vec3 {
        self.0.translation.into()
    }
}

/// Output: the entity's transform in its parent's space, after clips and constraints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SolvedTransform(pub Transform);

/// Output, beside a [`ModelInstance`](crate::ModelInstance) or a [`PackedModel`](crate::PackedModel): the matrices that a renderer skins with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkinMatrices(pub(crate) Vec<Vec<Affine3A>>);

impl SkinMatrices {
    /// For each joint of that skin of the model, the matrix from the mesh's space to the world.
    /// Empty if there is no such skin, and before the first update.
    pub fn of(&self, skin: usize) -> &[Affine3A] {
        self.0.get(skin).map_or(&[], Vec::as_slice)
    }

    /// `place` gives a node's world transform, or as an error the whole matrix for one that is gone.
    #[inline]
    pub(crate) fn write(
        &mut self,
        model: &Model,
        mut place: impl FnMut(usize) -> Result<Affine3A, Affine3A>,
    ) {
        self.0.resize_with(model.skins().len(), Vec::new);
        for (skin, matrices) in model.skins().iter().zip(&mut self.0) {
            let joints = skin.joints().iter().zip(skin.inverse_binds());
            matrices.clear();
            matrices.extend(joints.map(|(&node, unbind)| {
                place(node).map_or_else(|whole| whole, |place| product(&place, unbind))
            }));
        }
    }
}

/// Spelled out, because glam's own product may round differently with the CPU's features.
#[inline]
fn product(outer: &Affine3A, inner: &Affine3A) -> Affine3A {
    let turn = |v: Vec3A| outer.x_axis * v.x + outer.y_axis * v.y + outer.z_axis * v.z;
    Affine3A::from_cols(
        turn(inner.x_axis),
        turn(inner.y_axis),
        turn(inner.z_axis),
        turn(inner.translation) + outer.translation,
    )
}
