//! Where a component can be: on an entity, or on a bone that has none.

use hecs::{Entity, World};
use ik_world::PackedModel;

use crate::format::Component;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub entity: Entity,
    /// Of that entity's packed model.
    pub node: Option<usize>,
}

impl From<Entity> for Spot {
    fn from(entity: Entity) -> Self {
        Self { entity, node: None }
    }
}

impl Spot {
    /// Copies of the runtime's components.
    pub fn components(self, world: &World) -> Vec<Component> {
        let Some(node) = self.node else {
            return world.entity(self.entity).into_iter().flat_map(Component::all_on).collect();
        };
        let Ok(packed) = world.get::<&PackedModel>(self.entity) else { return Vec::new() };
        let on_node = packed.constraints().filter(|&(on, _)| on == node);
        on_node.filter_map(|(_, constraint)| Component::of_constraint(constraint)).collect()
    }

    /// A copy of the one of that kind.
    pub fn component(self, world: &World, kind: &str) -> Option<Component> {
        self.components(world).into_iter().find(|component| component.name() == kind)
    }

    /// A packed bone takes only constraints, and what is gone takes nothing.
    pub fn put(self, component: Component, world: &mut World) {
        let Some(node) = self.node else { return component.put_on(world, self.entity) };
        if let (Ok(mut packed), Some(constraint)) =
            (world.get::<&mut PackedModel>(self.entity), component.constraint())
        {
            _ = packed.insert(node, constraint);
        }
    }

    /// Takes a component of this one's kind off, if one is there.
    pub fn take(self, component: &Component, world: &mut World) {
        let Some(node) = self.node else { return component.take_off(world, self.entity) };
        if let (Ok(mut packed), Some(constraint)) =
            (world.get::<&mut PackedModel>(self.entity), component.constraint())
        {
            packed.remove(node, constraint.kind());
        }
    }
}
