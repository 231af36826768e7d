//! What the runtime can do with a type of component that it knows only from the registry.

use std::any::TypeId;
use std::fmt;

use hecs::{Component, Entity, EntityRef, World};
use ik_core::{AnyFields, Constraint, ConstraintKind, Fields, Settings};

use super::{Column, Copies};

/// A component whose fields paths can reach.
#[derive(Clone, Copy)]
pub(crate) struct ComponentType {
    pub name: &'static str,
    pub type_id: TypeId,
    pub is_on: fn(&World, Entity) -> bool,
    pub get_mut: fn(&mut World, Entity) -> Option<&mut dyn AnyFields>,
    /// Calls the closure with each entity that has one.
    pub for_each_owner: fn(&mut World, &mut dyn FnMut(Entity)),
}

impl ComponentType {
    pub const fn of<C: Component + Fields + AnyFields>() -> Self {
        Self {
            name: C::NAME,
            type_id: TypeId::of::<C>(),
            is_on: |world, entity| world.satisfies::<&C>(entity),
            get_mut: |world, entity| Some(world.query_one_mut::<&mut C>(entity).ok()?),
            for_each_owner: |world, visit| {
                world.query_mut::<Entity>().with::<&C>().into_iter().for_each(visit);
            },
        }
    }
}

/// A kind of constraint in the [registry](crate::constraint_types), for tools that handle every
/// kind alike.
#[derive(Clone, Copy)]
pub struct ConstraintType {
    pub(crate) component: ComponentType,
    pub(crate) new_column: fn() -> Box<dyn Column>,
    kind: ConstraintKind,
    new: Option<fn() -> Constraint>,
    read: fn(EntityRef) -> Option<Constraint>,
    insert: fn(&mut World, Entity, &Constraint) -> bool,
    remove: fn(&mut World, Entity),
}

impl ConstraintType {
    pub(super) const fn of<C: Settings>() -> Self {
        Self {
            component: ComponentType::of::<C>(),
            new_column: || Box::new(Copies::<C>::new()),
            kind: C::KIND,
            new: None,
            read: |entity| Some(C::clone(&*entity.get::<&C>()?).into()),
            insert: |world, entity, constraint| {
                let Some(settings) = constraint.downcast_ref::<C>() else { return false };
                world.insert_one(entity, settings.clone()).is_ok()
            },
            remove: |world, entity| _ = world.remove_one::<C>(entity),
        }
    }

    pub(super) const fn with_default<C: Settings + Default>() -> Self {
        Self { new: Some(|| C::default().into()), ..Self::of::<C>() }
    }

    /// Its kind, which has its name.
    pub fn kind(&self) -> ConstraintKind {
        self.kind
    }

    /// A constraint with the default settings. `None` for a `CustomStep`, which holds code.
    pub fn new_default(&self) -> Option<Constraint> {
        self.new.map(|new| new())
    }

    /// A copy of the entity's constraint of this kind.
    pub fn read(&self, entity: EntityRef) -> Option<Constraint> {
        (self.read)(entity)
    }

    /// Puts a copy of `constraint` on an entity. Returns false if the entity is gone, or the
    /// constraint has another type.
    pub fn insert(&self, world: &mut World, entity: Entity, constraint: &Constraint) -> bool {
        (self.insert)(world, entity, constraint)
    }

    /// Removes the entity's constraint of this kind, if it has one.
    pub fn remove(&self, world: &mut World, entity: Entity) {
        (self.remove)(world, entity);
    }
}

impl fmt::Debug for ConstraintType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("ConstraintType").field(&self.component.name).finish()
    }
}
