//! The list of constraint components: the one place in this crate that a new kind is added to.

use hecs::{Entity, EntityRef, Or, World};
use ik_core::{
    AnimationPlayer, ChainIk, Constraint, ConstraintKind, CopyPosition, CopyRotation,
    CopyTransform, CustomStep, FootIk, LookAt, ReverseFk, RotationLimit, Settings, SplineIk,
    SpringBones, SpringCollider, TwistBones, TwoBoneIk, Walker, WeaponRig,
};

use super::Bindings;
use super::sync::AnyColumn;
use crate::PackedModel;
use crate::hierarchy::Id;

pub(super) struct Kind {
    read: fn(EntityRef) -> Option<Constraint>,
    pub sync: fn(&mut Bindings, &mut World, &mut AnyColumn),
}

pub(super) const KINDS: [Kind; 16] = [
    kind::<CopyRotation>(),
    kind::<CopyPosition>(),
    kind::<FootIk>(),
    kind::<TwoBoneIk>(),
    kind::<LookAt>(),
    kind::<RotationLimit>(),
    kind::<SpringBones>(),
    kind::<SpringCollider>(),
    kind::<CopyTransform>(),
    kind::<ReverseFk>(),
    kind::<ChainIk>(),
    kind::<SplineIk>(),
    kind::<TwistBones>(),
    kind::<Walker>(),
    kind::<WeaponRig>(),
    kind::<CustomStep>(),
];

const fn kind<C: Settings>() -> Kind {
    Kind {
        read: |entity| Some(C::clone(&*entity.get::<&C>()?).into()),
        sync: Bindings::sync_constraints::<C>,
    }
}

pub(super) fn constraints_on(world: &World, entity: Entity) -> impl Iterator<Item = Constraint> {
    KINDS.iter().filter_map(move |kind| (kind.read)(world.entity(entity).ok()?))
}

/// Those on the bones of an entity's packed model.
pub(super) fn packed_constraints(world: &World, entity: Entity) -> Vec<(Id, Constraint)> {
    let Ok(packed) = world.get::<&PackedModel>(entity) else { return Vec::new() };
    packed.constraints().map(|(node, it)| (Id::of(entity).bone(node), it.clone())).collect()
}

/// The one that is on an entity, or on one of its packed bones.
pub(super) fn constraint_on(
    world: &World,
    entity: Entity,
    on: Id,
    kind: ConstraintKind,
) -> Option<Constraint> {
    let Some(node) = on.node() else {
        return constraints_on(world, entity).find(|it| it.kind() == kind);
    };
    let packed = world.get::<&PackedModel>(entity).ok()?;
    let (_, constraint) =
        packed.constraints().find(|(its, it)| (*its, it.kind()) == (node, kind))?;
    Some(constraint.clone())
}

/// Whether an entity gives its character something to do.
pub(super) fn is_actor(world: &World, entity: Entity) -> bool {
    world.satisfies::<Or<&AnimationPlayer, &PackedModel>>(entity)
        || constraints_on(world, entity).next().is_some()
}
