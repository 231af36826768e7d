//! The secondary motion that comes with a model. Lengths are metres in the model's space.

use super::Model;
use crate::constraints::{SpringBones, SpringCollider};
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

    /// The spring colliders, in the order they were added.
    pub fn spring_colliders(&self) -> &[ModelCollider] {
        &self.spring_colliders
    }
}
