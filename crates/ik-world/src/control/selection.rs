//! From a call's `bone` to the components that it acts on.

use hecs::{Component, World};
use ik_core::{AnyFields, Fields, Name};

use super::holders::Place;
use super::{Control, ControlError, Controller, bones};
use crate::hierarchy::Id;
use crate::registry::ComponentType;

/// The most bones that an error offers in place of one that lacks a component.
const MAX_OFFERED_BONES: usize = 4;

/// A component that calls can act on.
pub(super) trait Controlled: Component + Fields + AnyFields + Sized {
    const TYPE: ComponentType = ComponentType::of::<Self>();
}

impl<C: Component + Fields + AnyFields> Controlled for C {}

impl Controller<'_> {
    /// The entity that the calls are made on.
    pub(super) fn top(&self) -> Result<Id, ControlError> {
        self.control.bindings.hierarchy.id_of(self.entity).ok_or(ControlError::EntityGone)
    }

    /// Changes each `C` that `bone` means.
    pub(super) fn edit<C: Controlled>(
        &mut self,
        bone: &str,
        change: impl Fn(&mut C),
    ) -> Result<(), ControlError> {
        self.edit_any(bone, change)?.ok_or_else(|| self.missing(&C::TYPE, bone))
    }

    /// As [`edit`](Self::edit), but it is no error if there is no `C`.
    pub(super) fn edit_any<C: Controlled>(
        &mut self,
        bone: &str,
        change: impl Fn(&mut C),
    ) -> Result<Option<()>, ControlError> {
        self.select_any(&C::TYPE, bone, |world, selected| {
            selected.iter().for_each(|&entity| change(entity.get_mut(world)));
        })
    }

    /// Hands `act` the entities with that component that `bone` means: at least one, the nearest first.
    pub(super) fn select<T>(
        &mut self,
        component: &ComponentType,
        bone: &str,
        act: impl FnOnce(&mut World, &[Place]) -> T,
    ) -> Result<T, ControlError> {
        self.select_any(component, bone, act)?.ok_or_else(|| self.missing(component, bone))
    }

    fn select_any<T>(
        &mut self,
        component: &ComponentType,
        bone: &str,
        act: impl FnOnce(&mut World, &[Place]) -> T,
    ) -> Result<Option<T>, ControlError> {
        let top = self.top()?;
        let Control { world, bindings, holders } = &mut self.control;
        let tree = &bindings.hierarchy;
        if bone.is_empty() {
            let all = holders.under(component, world, tree, top);
            return Ok((!all.is_empty()).then(|| act(world, all)));
        }
        let has_one = |id| Place::of(tree, id).has(world, component);
        let named = bones::find(tree, top, bone, &has_one)?;
        Ok(has_one(named).then(|| act(world, &[Place::of(tree, named)])))
    }

    fn missing(&mut self, component: &ComponentType, bone: &str) -> ControlError {
        let near = self.bones_with(component);
        ControlError::ComponentMissing { component: component.name, bone: bone.into(), near }
    }

    /// A few of the bones that a call could have named instead.
    pub(super) fn bones_with(&mut self, component: &ComponentType) -> Vec<Name> {
        let Control { world, bindings, holders } = &mut self.control;
        let tree = &bindings.hierarchy;
        let all = holders.under(component, world, tree, Id::of(self.entity));
        let names = all.iter().map(|holder| tree.name(holder.id));
        names.filter(|name| !name.is_empty()).take(MAX_OFFERED_BONES).cloned().collect()
    }
}
