//! A model that has an entity for each node.

use std::sync::Arc;

use hecs::{Entity, Or};
use ik_core::Model;

use super::PackedModel;

/// Lists the entities that are a model's nodes. An [`AnimationPlayer`](crate::AnimationPlayer) on the same entity plays the
/// model's clips on them, and a [`SkinMatrices`](crate::SkinMatrices) there receives its skins.
#[derive(Clone, Debug)]
pub struct ModelInstance {
    model: Arc<Model>,
    nodes: Arc<[Entity]>,
}

impl ModelInstance {
    /// Creates an instance from nodes that the host spawned: one entity for each node, in order.
    pub fn new(model: &Arc<Model>, nodes: impl IntoIterator<Item = Entity>) -> Self {
        let nodes = nodes.into_iter().take(model.skeleton().nodes().len()).collect();
        Self { model: Arc::clone(model), nodes }
    }

    /// The model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The entity of each node.
    pub fn nodes(&self) -> &[Entity] {
        &self.nodes
    }

    /// The entity of the node that [`Model::find_node`] gives.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.nodes.get(self.model.find_node(name)?).copied()
    }

    pub(crate) fn node_of(&self, entity: Entity) -> Option<usize> {
        self.nodes.iter().position(|&node| node == entity)
    }

    /// An address that identifies this instance and its clones for as long as any of them lives.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.nodes).addr()
    }
}

/// The query for an entity that has a model, in either form.
pub(super) type AnyModel<'a> = Or<&'a PackedModel, &'a ModelInstance>;

pub(super) fn model_of(any_model: AnyModel<'_>) -> &Model {
    match any_model {
        Or::Left(packed) | Or::Both(packed, _) => packed.model(),
        Or::Right(instance) => &instance.model,
    }
}
