//! The constraints that come with a model, and turn its helper bones.

use super::Model;
use crate::constraints::NodeConstraint;
use crate::skeleton::ModelError;

impl Model {
    /// Adds a constraint on `node`. An empty `rest` is set to the node's rest rotation.
    pub fn add_node_constraint(
        &mut self,
        node: usize,
        mut settings: NodeConstraint,
    ) -> Result<(), ModelError> {
        self.library.skeleton.check(node)?;
        settings.rest.get_or_insert(self.skeleton().nodes()[node].rest.rotation);
        self.node_constraints.push((node, settings));
        Ok(())
    }

    /// Each constrained node with its settings, which name the source by [`Model::node_label`].
    pub fn node_constraints(&self) -> &[(usize, NodeConstraint)] {
        &self.node_constraints
    }
}
