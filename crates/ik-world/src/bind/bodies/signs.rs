//! What an entity's own components say about whether it is a body.

use hecs::{Entity, World};
use ik_core::{
    AnimationPlayer, CharacterSettings, FootIk, Lod, Mover, TwoBoneIk, Walker, WeaponRig,
};

use super::Bodies;
use crate::bind::read::constraints_on;
use crate::components::PackedModel;
use crate::hierarchy::{Hierarchy, Id};

/// A summary of one entity's components, so that a search need not read the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    /// It has a player or a constraint, or one of its packed bones has a constraint.
    pub is_animated: bool,
    /// It has a constraint that poses a whole body.
    poses_body: bool,
    has_settings: bool,
    has_mover: bool,
    ends_limb: bool,
}

impl Signs {
    pub fn read(world: &World, entity: Entity) -> Self {
        let Ok(on) = world.entity(entity) else { return Self::default() };
        let packed = on.get::<&PackedModel>();
        Self {
            is_animated: on.has::<AnimationPlayer>()
                || packed.is_some_and(|packed| packed.constraints().next().is_some())
                || constraints_on(world, entity).next().is_some(),
            poses_body: on.has::<FootIk>() || on.has::<Walker>() || on.has::<WeaponRig>(),
            has_settings: on.has::<Lod>() || on.has::<CharacterSettings>(),
            has_mover: on.has::<Mover>(),
            ends_limb: on.has::<TwoBoneIk>(),
        }
    }

    /// Whether it has something that hair, clothes and weapons do not.
    pub fn is_independent(self) -> bool {
        self.poses_body || self.has_settings || self.has_mover
    }
}

/// What an entity is, whatever is above it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A model with a player or a constraint, on itself or on a node.
    Model,
    /// The root of a body that is built from plain entities.
    Skeleton,
    /// An entity with settings for what is under it, or a packed model that nothing animates. It
    /// starts a character, and so do the bodies under it.
    Holder,
    Other,
}

impl Bodies {
    pub(super) fn kind(&self, tree: &Hierarchy, id: Id) -> Kind {
        let signs = self.signs[id.index()];
        let has_animated_node = || {
            let nodes = tree.instance(id).into_iter().flat_map(|instance| instance.nodes());
            let mut nodes = nodes.filter_map(|&node| tree.id_of(node));
            nodes.any(|node| self.signs[node.index()].is_animated && tree.is_under(node, id))
        };
        // Settings may also be on a leaf or on an elbow, which cannot start a character.
        let can_be_root = || {
            let mut children = tree.child_entities(id).peekable();
            children.peek().is_some() && children.all(|child| !self.signs[child.index()].ends_limb)
        };
        if tree.model(id).is_some() && (signs.is_animated || has_animated_node()) {
            Kind::Model
        } else if signs.poses_body {
            Kind::Skeleton
        } else if tree.is_packed(id) || (signs.has_settings && !signs.is_animated && can_be_root())
        {
            Kind::Holder
        } else {
            Kind::Other
        }
    }
}
