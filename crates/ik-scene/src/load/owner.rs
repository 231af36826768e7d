//! The owner of a component: an entity, or a bone of a packed model, which has no entity.

use hecs::{Entity, World};
use ik_world::PackedModel;

use crate::format::Component;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner {
    pub entity: Entity,
    /// The node in the entity's packed model, or `None` for the entity itself.
    pub node: Option<usize>,
}

impl From<Entity> for Owner {
    fn from(entity: Entity) -> Self {
        Self { entity, node: None }
    }
}

impl Owner {
    /// Copies of its runtime components.
    pub fn components(self, world: &World) -> Vec<Component> {
        let Some(node) = self.node else {
            return world.entity(self.entity).into_iter().flat_map(Component::all_on).collect();
        };
        let Ok(packed) = world.get::<&PackedModel>(self.entity) else { return Vec::new() };
        let on_node = packed.constraints().filter(|&(other_node, _)| other_node == node);
        on_node.map(|(_, constraint)| Component::from_constraint(constraint)).collect()
    }

    /// A copy of its component with this name.
    pub fn component(self, world: &World, kind: &str) -> Option<Component> {
        self.components(world).into_iter().find(|component| component.name() == kind)
    }

    /// Inserts a component. A packed bone accepts only constraints; a despawned entity is ignored.
    pub fn insert(self, component: Component, world: &mut World) {
        let Some(node) = self.node else { return component.insert_into(world, self.entity) };
        let Ok(mut packed) = world.get::<&mut PackedModel>(self.entity) else { return };
        if let Some(constraint) = component.constraint() {
            _ = packed.insert(node, constraint);
        } else if let (Component::CustomStep(settings), Some(step)) =
            (component, packed.get_mut(node))
        {
            settings.apply_to(step);
        }
    }

    /// Removes its component of the same kind as `component`, if it has one.
    pub fn remove(self, component: &Component, world: &mut World) {
        let Some(node) = self.node else { return component.remove_from(world, self.entity) };
        if let (Ok(mut packed), Some(constraint)) =
            (world.get::<&mut PackedModel>(self.entity), component.constraint())
        {
            packed.remove(node, constraint.kind());
        }
    }
}
