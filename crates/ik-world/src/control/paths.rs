//! `get` and `set`: any field of any of our components, by a path such as `TwoBoneIk.weight`.

use ik_core::{
    AnimationPlayer, ChainIk, CharacterSettings, CopyPosition, CopyRotation, CopyTransform,
    FieldError, FootIk, Lod, LookAt, Name, ReverseFk, RotationLimit, SplineIk, SpringBones,
    SpringCollider, TwistBones, TwoBoneIk, Value, Walker, WeaponRig,
};
use ik_core::{Mover, MoverStatus, NavAgent};

use super::selection::{Controlled, component, read};
use super::{ControlError, Controller};

/// The components that a path can start with.
const COMPONENTS: &[Access] = &[
    access::<AnimationPlayer>(),
    access::<ChainIk>(),
    access::<CharacterSettings>(),
    access::<CopyPosition>(),
    access::<CopyRotation>(),
    access::<CopyTransform>(),
    access::<FootIk>(),
    access::<Lod>(),
    access::<LookAt>(),
    access::<Mover>(),
    access::<MoverStatus>(),
    access::<NavAgent>(),
    access::<ReverseFk>(),
    access::<RotationLimit>(),
    access::<SplineIk>(),
    access::<SpringBones>(),
    access::<SpringCollider>(),
    access::<TwistBones>(),
    access::<TwoBoneIk>(),
    access::<Walker>(),
    access::<WeaponRig>(),
];

impl Controller<'_> {
    /// Reads a field: `path` is a component's name, a dot, and a path as [`Fields`] has them.
    ///
    /// An empty `bone` means the first such component at or under the entity: the one the fewest
    /// steps down, and among those the entity with the lowest id.
    ///
    /// [`Fields`]: crate::Fields
    pub fn get(&mut self, bone: &str, path: &str) -> Result<Value, ControlError> {
        let (access, field) = split(path)?;
        (access.get)(self, bone, field)
    }

    /// Writes a field. It takes whatever [`get`](Self::get) returns.
    ///
    /// An empty `bone` means every such component at or under the entity.
    pub fn set(&mut self, bone: &str, path: &str, value: Value) -> Result<(), ControlError> {
        let (access, field) = split(path)?;
        (access.set)(self, bone, field, &value)
    }
}

struct Access {
    name: &'static str,
    get: fn(&mut Controller, bone: &str, field: &str) -> Result<Value, ControlError>,
    set: fn(&mut Controller, bone: &str, field: &str, &Value) -> Result<(), ControlError>,
}

const fn access<C: Controlled>() -> Access {
    Access { name: C::NAME, get: get::<C>, set: set::<C> }
}

/// The component that a path starts with, and the rest of it.
fn split(path: &str) -> Result<(&'static Access, &str), ControlError> {
    let (name, field) = path.split_once('.').unwrap_or((path, ""));
    let access = COMPONENTS.iter().find(|access| access.name == name).ok_or_else(|| {
        let known: Vec<Name> = COMPONENTS.iter().map(|access| access.name.into()).collect();
        ControlError::UnknownComponent { name: name.into(), near: Name::suggest(name, &known) }
    })?;
    Ok((access, field))
}

fn get<C: Controlled>(on: &mut Controller, bone: &str, field: &str) -> Result<Value, ControlError> {
    on.select::<C, _>(bone, |world, selected| read(world, selected[0], |it: &C| it.get(field)))?
        .map_err(in_component::<C>)
}

fn set<C: Controlled>(
    on: &mut Controller,
    bone: &str,
    field: &str,
    value: &Value,
) -> Result<(), ControlError> {
    on.select::<C, _>(bone, |world, selected| {
        // Lists differ in length, so a later one may refuse what the first takes. Try those first.
        for &entity in &selected[1..] {
            component::<C>(world, entity).clone().set(field, value)?;
        }
        selected.iter().try_for_each(|&entity| component::<C>(world, entity).set(field, value))
    })?
    .map_err(in_component::<C>)
}

fn in_component<C: Controlled>(error: FieldError) -> ControlError {
    ControlError::Field { component: C::NAME, error }
}
