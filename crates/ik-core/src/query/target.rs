//! How a constraint names something in the world.

use super::Name;

/// A host's handle of something in its world. In `ik-world` it stands for a `hecs::Entity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityId(pub u64);

/// What a constraint reaches for, looks at or bends toward.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// No entity: the constraint uses its own position or direction field.
    #[default]
    None,
    /// Looked up in the character, then in the world. `Guard/Head` is `Head` under `Guard`.
    Name(Name),
    /// An entity, by its handle.
    Entity(EntityId),
    /// The bone of that name under this entity.
    Bone(EntityId, Name),
}

impl Target {
    /// Whether it names nothing: it is `None`, or an empty name.
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None) || matches!(self, Self::Name(name) if name.is_empty())
    }
}

impl From<&str> for Target {
    fn from(name: &str) -> Self {
        Name::from(name).into()
    }
}

impl From<Name> for Target {
    fn from(name: Name) -> Self {
        if name.is_empty() { Self::None } else { Self::Name(name) }
    }
}

impl From<EntityId> for Target {
    fn from(entity: EntityId) -> Self {
        Self::Entity(entity)
    }
}
