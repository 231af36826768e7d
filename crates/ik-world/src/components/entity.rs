//! Conversions between hecs entities and the entity ids that `ik-core` uses.

use hecs::Entity;
use ik_core::{EntityId, Name, Target};

/// Makes a constraint's target or pole from an entity, which then needs no name.
///
/// ```
/// # use ik_world::{EntityTarget, LookAt, TwoBoneIk};
/// # let mut world = hecs::World::new();
/// # let (ball, guard) = (world.spawn(()), world.spawn(()));
/// let reach = TwoBoneIk::new().target(ball.as_target());
/// let watch = LookAt::new().target(guard.bone("Head"));
/// ```
pub trait EntityTarget {
    /// This entity.
    fn as_target(&self) -> Target;

    /// The bone of that name under this entity.
    fn bone(&self, name: impl Into<Name>) -> Target;
}

impl EntityTarget for Entity {
    fn as_target(&self) -> Target {
        Target::Entity(id_of(*self))
    }

    fn bone(&self, name: impl Into<Name>) -> Target {
        Target::Bone(id_of(*self), name.into())
    }
}

/// The entity behind the id in a [`Target`] or a [`Caster`](ik_core::Caster).
pub fn entity_of(id: EntityId) -> Option<Entity> {
    Entity::from_bits(id.0)
}

pub(crate) fn id_of(entity: Entity) -> EntityId {
    EntityId(entity.to_bits().get())
}
