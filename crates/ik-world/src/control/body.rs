//! Reads what is known of a character's body.

use ik_core::{Name, Value};

use super::bones::region_of;
use super::{ControlError, Controller};

impl Controller<'_> {
    /// The [body](ik_core::Model::body) of the entity's model, or else of the nearest one above or
    /// under it, in a form that a script can read.
    ///
    /// It is a record of `roles`, which gives the bone's name for each role, `up`, `forward`,
    /// `height` and `scale`.
    pub fn body(&mut self) -> Result<Value, ControlError> {
        let tree = &self.control.bindings.hierarchy;
        let top = self.top()?;
        let model =
            tree.role_sources(top, region_of(tree, top)).find_map(|owner| tree.model(owner));
        let model = model.ok_or(ControlError::NoBody)?;
        let (body, nodes) = (model.body(), model.skeleton().nodes());
        let roles = body
            .roles()
            .map(|(role, node)| (Name::from(role.name()), Value::Text(nodes[node].name.clone())));
        Ok(Value::record([
            ("roles", Value::Record(roles.collect())),
            ("up", Value::Vector(body.facing.up)),
            ("forward", Value::Vector(body.facing.forward)),
            ("height", Value::Number(body.height)),
            ("scale", Value::Number(body.scale)),
        ]))
    }
}
