//! The list of constraint components: the one place in this crate that a new kind is added to.

use hecs::{Entity, EntityRef, World};
use ik_core::{AnimationPlayer, Constraint, FootIk, LookAt, Settings, TwoBoneIk};

use super::Bindings;
use super::sync::Column;

pub(super) struct Kind {
    read: fn(EntityRef) -> Option<Constraint>,
    pub sync: fn(&mut Bindings, &mut World, &mut Column<Constraint>),
}

/// In the order of `ConstraintKind`.
pub(super) const KINDS: [Kind; 3] = [kind::<FootIk>(), kind::<TwoBoneIk>(), kind::<LookAt>()];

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
