//! [`Id`]: a handle for either an entity or a packed bone, so that name lookup works on both.

use hecs::Entity;
use ik_core::EntityId;

/// An entity without its generation, or a node of its packed model. Nodes sort right after their
/// entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    entity: u32,
    /// The node's index plus one, or 0 for the entity itself.
    node: u32,
}

impl Id {
    pub const MIN: Self = Self { entity: 0, node: 0 };
    pub const MAX: Self = Self { entity: u32::MAX, node: u32::MAX };

    #[inline]
    pub fn of(entity: Entity) -> Self {
        Self { entity: entity.id(), node: 0 }
    }

    #[inline]
    pub fn bone(self, node: usize) -> Self {
        Self { node: node as u32 + 1, ..self }
    }

    /// The id of the entity itself, or of the entity whose packed model has this bone.
    #[inline]
    pub fn owner(self) -> Self {
        Self { node: 0, ..self }
    }

    /// The entity's index into per-entity tables. A packed bone has its owner's index.
    #[inline]
    pub fn index(self) -> usize {
        self.entity as usize
    }

    #[inline]
    pub fn node(self) -> Option<usize> {
        (self.node as usize).checked_sub(1)
    }

    pub(super) fn next(self) -> Self {
        Self { node: self.node + 1, ..self }
    }
}

/// A sort key that puts entities nearer the root first, and then those with lower ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DepthRank {
    pub(super) depth: u32,
    pub(super) id: Id,
}

/// `ik-core` treats an input from outside the character as an opaque number.
impl From<Id> for EntityId {
    fn from(id: Id) -> Self {
        Self(u64::from(id.entity) << 32 | u64::from(id.node))
    }
}

impl From<EntityId> for Id {
    fn from(id: EntityId) -> Self {
        Self { entity: (id.0 >> 32) as u32, node: id.0 as u32 }
    }
}
