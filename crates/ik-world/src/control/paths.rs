//! `get` and `set`: any field of any registered component, by a path such as `TwoBoneIk.weight`.

use ik_core::{FieldError, Name, Value};

use super::{ControlError, Controller};
use crate::registry::{ComponentType, component_types};

impl Controller<'_> {
    /// Reads a field. `path` is a component's name, a dot, and a path in the form that [`Fields`]
    /// takes.
    ///
    /// An empty `bone` means the first such component at or under the entity: the shallowest one,
    /// and among those the one with the lowest entity id.
    ///
    /// [`Fields`]: crate::Fields
    pub fn get(&mut self, bone: &str, path: &str) -> Result<Value, ControlError> {
        let (component, field) = split(path)?;
        self.select(component, bone, |world, selected| {
            selected[0].fields(world, component).get_field(field)
        })?
        .map_err(|error| in_component(component, error))
    }

    /// Writes a field. It takes whatever [`get`](Self::get) returns.
    ///
    /// An empty `bone` means every such component at or under the entity.
    pub fn set(&mut self, bone: &str, path: &str, value: Value) -> Result<(), ControlError> {
        let (component, field) = split(path)?;
        self.select(component, bone, |world, selected| {
            // Lists differ in length, so a later component may refuse what the first accepts.
            for owner in &selected[1..] {
                owner.fields(world, component).check_field(field, &value)?;
            }
            selected
                .iter()
                .try_for_each(|owner| owner.fields_mut(world, component).set_field(field, &value))
        })?
        .map_err(|error| in_component(component, error))
    }
}

/// The component that a path starts with, and the rest of the path.
fn split(path: &str) -> Result<(&'static ComponentType, &str), ControlError> {
    let (name, field) = path.split_once('.').unwrap_or((path, ""));
    let component =
        component_types().find(|component| component.name == name).ok_or_else(|| {
            let names: Vec<Name> =
                component_types().map(|component| component.name.into()).collect();
            ControlError::UnknownComponent { name: name.into(), near: Name::suggest(name, &names) }
        })?;
    Ok((component, field))
}

fn in_component(component: &ComponentType, error: FieldError) -> ControlError {
    ControlError::Field { component: component.name, error }
}
