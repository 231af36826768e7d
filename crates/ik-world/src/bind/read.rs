//! Reads the constraints on an entity, whatever their kinds.

use hecs::{Entity, Or, World};
use ik_core::{AnimationPlayer, Constraint, ConstraintKind};

use crate::components::PackedModel;
use crate::hierarchy::Id;
use crate::registry::constraint_types;

pub(super) fn constraints_on(world: &World, entity: Entity) -> impl Iterator<Item = Constraint> {
    constraint_types()
        .iter()
        .filter_map(move |constraint_type| constraint_type.read(world.entity(entity).ok()?))
}

/// The constraints on the bones of an entity's packed model.
pub(super) fn packed_constraints(world: &World, entity: Entity) -> Vec<(Id, Constraint)> {
    let Ok(packed) = world.get::<&PackedModel>(entity) else { return Vec::new() };
    packed
        .constraints()
        .map(|(node, constraint)| (Id::of(entity).bone(node), constraint.clone()))
        .collect()
}

/// The constraint of this kind on an entity, or on one of its packed bones.
pub(super) fn constraint_on(
    world: &World,
    entity: Entity,
    on: Id,
    kind: ConstraintKind,
) -> Option<Constraint> {
    let Some(node) = on.node() else {
        return constraints_on(world, entity).find(|constraint| constraint.kind() == kind);
    };
    let packed = world.get::<&PackedModel>(entity).ok()?;
    let (_, constraint) = packed
        .constraints()
        .find(|(other, constraint)| (*other, constraint.kind()) == (node, kind))?;
    Some(constraint.clone())
}

/// Whether an entity has a constraint, a player or a packed model.
pub(super) fn is_actor(world: &World, entity: Entity) -> bool {
    world.satisfies::<Or<&AnimationPlayer, &PackedModel>>(entity)
        || constraints_on(world, entity).next().is_some()
}
