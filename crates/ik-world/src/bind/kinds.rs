//! The list of constraint components: the one place in this crate that a new kind is added to.

use hecs::{Entity, EntityRef, World};
use ik_core::{
    AnimationPlayer, ChainIk, Constraint, CopyPosition, CopyRotation, CopyTransform, CustomStep,
    FootIk, LookAt, ReverseFk, RotationLimit, Settings, SplineIk, SpringBones, SpringCollider,
    TwistBones, TwoBoneIk, Walker, WeaponRig,
};

use super::Bindings;
use super::sync::Column;

pub(super) struct Kind {
    read: fn(EntityRef) -> Option<Constraint>,
    pub sync: fn(&mut Bindings, &mut World, &mut Column<Constraint>),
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

/// Whether an entity gives its character something to do.
pub(super) fn is_actor(world: &World, entity: Entity) -> bool {
    world.satisfies::<&AnimationPlayer>(entity) || constraints_on(world, entity).next().is_some()
}
