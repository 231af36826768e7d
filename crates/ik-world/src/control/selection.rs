//! From a call's `bone` to the components that it acts on.

use hecs::{Component, Entity, World};
use ik_core::{Fields, Name};

use super::{Control, ControlError, Controller, bones};
use crate::hierarchy::Id;

/// The most bones that an error offers in place of one that lacks a component.
const MAX_OFFERED_BONES: usize = 4;

/// A component that calls can act on.
pub(super) trait Controlled: Component + Fields + Clone {}
impl<C: Component + Fields + Clone> Controlled for C {}

impl Controller<'_> {
    pub(super) fn top(&self) -> Result<Id, ControlError> {
        self.control.bindings.hierarchy.id_of(self.entity).ok_or(ControlError::EntityGone)
    }

    /// Hands `act` the entities with a `C` that `bone` means: at least one, the nearest first.
    pub(super) fn select<C: Controlled, T>(
        &mut self,
        bone: &str,
        act: impl FnOnce(&mut World, &[Entity]) -> T,
    ) -> Result<T, ControlError> {
        let top = self.top()?;
        let Control { world, bindings, holders } = &mut self.control;
        let tree = &bindings.hierarchy;
        if !bone.is_empty() {
            let named = tree.record(bones::find(tree, top, bone)?).entity;
            if world.satisfies::<&C>(named) {
                return Ok(act(world, &[named]));
            }
        }
        let all = holders.under::<C>(world, tree, top);
        if bone.is_empty() && !all.is_empty() {
            return Ok(act(world, all));
        }
        let names = all.iter().map(|holder| &tree.record(holder.id()).name);
        let near = names.filter(|name| !name.is_empty()).take(MAX_OFFERED_BONES).cloned().collect();
        Err(ControlError::ComponentMissing { component: C::NAME, bone: Name::from(bone), near })
    }

    /// Changes each `C` that `bone` means.
    pub(super) fn edit<C: Controlled>(
        &mut self,
        bone: &str,
        change: impl Fn(&mut C),
    ) -> Result<(), ControlError> {
        self.select::<C, _>(bone, |world, selected| {
            selected.iter().for_each(|&entity| change(component(world, entity)));
        })
    }
}

pub(super) fn component<C: Component>(world: &mut World, selected: Entity) -> &mut C {
    world.query_one_mut::<&mut C>(selected).expect("entities are selected for having the component")
}
