//! What an entity's own components say about whether it is a body.

use hecs::{Entity, World};
use ik_core::{
    AnimationPlayer, BoneCloth, ChainIk, CharacterSettings, ConstraintKind, FootIk, FullBodyIk,
    Locomotion, Lod, Mover, Ragdoll, SplineIk, SpringBones, SpringCollider, TwoBoneIk, Walker,
    WeaponRig,
};

use super::Bodies;
use crate::bind::read::constraints_on;
use crate::components::PackedModel;
use crate::hierarchy::{Hierarchy, Id};

/// A summary of one entity's components, so that a search need not read the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    /// It has a constraint, or `moves_nodes`.
    pub is_animated: bool,
    /// It has a player or a locomotion, or one of its packed bones has a constraint.
    moves_nodes: bool,
    /// It has a constraint that poses a whole body.
    poses_body: bool,
    pub has_settings: bool,
    pub has_mover: bool,
    pub ends_limb: bool,
    /// These two count its packed bones too.
    pub has_springs: bool,
    pub has_colliders: bool,
}

impl Signs {
    pub fn read(world: &World, entity: Entity) -> Self {
        let Ok(on) = world.entity(entity) else { return Self::default() };
        let packed = on.get::<&PackedModel>();
        let moves_nodes = on.has::<AnimationPlayer>()
            || on.has::<Locomotion>()
            || packed.as_ref().is_some_and(|packed| packed.constraints().next().is_some());
        let has_packed = |kind| {
            let mut constraints = packed.iter().flat_map(|packed| packed.constraints());
            constraints.any(|(_, constraint)| constraint.kind() == kind)
        };
        Self {
            is_animated: moves_nodes || constraints_on(world, entity).next().is_some(),
            moves_nodes,
            poses_body: on.has::<Locomotion>()
                || on.has::<FootIk>()
                || on.has::<FullBodyIk>()
                || on.has::<Ragdoll>()
                || on.has::<Walker>()
                || on.has::<WeaponRig>(),
            has_settings: on.has::<Lod>() || on.has::<CharacterSettings>(),
            has_mover: on.has::<Mover>(),
            ends_limb: on.has::<TwoBoneIk>() || on.has::<ChainIk>() || on.has::<SplineIk>(),
            has_springs: on.has::<SpringBones>()
                || on.has::<BoneCloth>()
                || has_packed(ConstraintKind::SpringBones)
                || has_packed(ConstraintKind::BoneCloth),
            has_colliders: on.has::<SpringCollider>() || has_packed(ConstraintKind::SpringCollider),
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
    /// A model whose nodes a clip or a constraint moves. One that is only moved as a whole is a
    /// prop, or a bone of something larger.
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
        let children = || tree.child_entities(id);
        // The end of a limb and its elbow need the joints above them.
        let is_in_limb =
            || signs.ends_limb || children().any(|child| self.signs[child.index()].ends_limb);
        let is_model = tree.model(id).is_some()
            && (signs.moves_nodes
                || signs.poses_body
                || (signs.is_animated && signs.has_settings)
                || has_animated_node());
        let has_children = || children().next().is_some();
        let is_holder = || {
            (signs.has_settings && (tree.is_packed(id) || has_children()))
                || (tree.is_packed(id) && !has_children())
        };
        if is_model && !is_in_limb() {
            Kind::Model
        } else if signs.poses_body && !is_model {
            Kind::Skeleton
        } else if !signs.is_animated && is_holder() && !is_in_limb() {
            Kind::Holder
        } else {
            Kind::Other
        }
    }
}
