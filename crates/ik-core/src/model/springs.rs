//! The secondary motion that comes with a model. Lengths are metres in the model's space.

use super::Model;
use crate::body::{FittedCapsule, fit_capsules};
use crate::constraints::{BoneCloth, SpringBones, SpringCollider};
use crate::query::Name;
use crate::skeleton::ModelError;

/// A spring chain that comes with a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelChain {
    /// The chain's first bone.
    pub node: usize,
    /// The chain's settings, which name bones by [`Model::node_label`] and colliders by
    /// [`ModelCollider::name`].
    pub settings: SpringBones,
}

/// A cloth that comes with a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelCloth {
    /// The bone that carries its chains.
    pub node: usize,
    /// Its settings, which name bones and colliders as a [`ModelChain`]'s do.
    pub settings: BoneCloth,
}

/// A spring collider that comes with a model. A node may carry several.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelCollider {
    /// The node that carries it.
    pub node: usize,
    /// What the model's chains call it. No node or other collider should have this name.
    pub name: Name,
    /// Its shape.
    pub settings: SpringCollider,
}

impl Model {
    /// Adds a chain that starts at `node`.
    pub fn add_spring_chain(
        &mut self,
        node: usize,
        settings: SpringBones,
    ) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        self.spring_chains.push(ModelChain { node, settings });
        Ok(())
    }

    /// Adds a cloth whose chains are under `node`.
    pub fn add_cloth(&mut self, node: usize, settings: BoneCloth) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        self.cloths.push(ModelCloth { node, settings });
        Ok(())
    }

    /// Adds a capsule around the mesh of each main bone of the [`body`](Self::body): the trunk, the
    /// head, and the bones of the arms and legs. A bone that has a collider keeps it instead.
    ///
    /// Returns those that it added. A model with no mesh or no recognised body gets none.
    pub fn fit_spring_colliders(&mut self) -> &[ModelCollider] {
        let count = self.spring_colliders.len();
        for FittedCapsule { node, ends: [head, tail], radius } in
            fit_capsules(self.body_source(), self.body())
        {
            if self.spring_colliders[..count].iter().all(|collider| collider.node != node) {
                let name = format!("{} collider", self.node_label(node)).into();
                let settings = SpringCollider::new()
                    .radius(radius)
                    .offset(head)
                    .tail((tail != head).then_some(tail));
                self.spring_colliders.push(ModelCollider { node, name, settings });
            }
        }
        &self.spring_colliders[count..]
    }

    /// Adds a collider on `node`, under a name for chains to list it by.
    pub fn add_spring_collider(
        &mut self,
        node: usize,
        name: impl Into<Name>,
        settings: SpringCollider,
    ) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        self.spring_colliders.push(ModelCollider { node, name: name.into(), settings });
        Ok(())
    }

    /// The spring chains, in the order they were added.
    pub fn spring_chains(&self) -> &[ModelChain] {
        &self.spring_chains
    }

    /// The cloths, in the order they were added.
    pub fn cloths(&self) -> &[ModelCloth] {
        &self.cloths
    }

    /// The spring colliders, in the order they were added.
    pub fn spring_colliders(&self) -> &[ModelCollider] {
        &self.spring_colliders
    }
}
