//! A character's settings, read back out of the world.

use std::path::Path;

use hecs::{Entity, World};
use ik_core::{Name, Target};
use ik_world::{Host, ModelSprings, entity_of};

use super::apply::Applied;
use super::skeleton::Skeleton;
use crate::SaveError;
use crate::format::{Component, Outfit};
use crate::place::{Place, Placed};
use crate::source::Source;
use crate::spot::Spot;

pub(super) fn capture<H: Host>(world: &World, character: Entity) -> Result<Outfit, SaveError> {
    let skeleton = Skeleton::<H>::new(world, character).ok_or(SaveError::NoSuchEntity)?;
    let nowhere = Place::new(&Source::new("", Path::new("")), 0..0);
    let applied = world.get::<&Applied>(character).ok();
    let written = applied.iter().flat_map(|applied| {
        applied.outfit.on_bones(&mut Default::default(), |name, _| skeleton.find(&name.value))
    });
    let written: Vec<_> = written.collect();

    let mut springs = world.query::<&ModelSprings>();
    let springs: Vec<_> = springs.iter().collect();
    let is_from_model =
        |component: &Component, on| springs.iter().any(|it| gave(it, component, on));

    let components_on = |bone: Option<Spot>| -> Result<Vec<_>, SaveError> {
        let written = written.iter().filter(|(on, _)| *on == bone).map(|(_, written)| written);
        let mut components = Vec::new();
        for value in settings_on(&skeleton, world, bone.unwrap_or(character.into()))? {
            let origin = written.clone().find(|written| written.value.name() == value.name());
            if origin.is_none() && bone.is_some_and(|bone| is_from_model(&value, bone.entity)) {
                continue;
            }
            let place = origin.map_or(&nowhere, |origin| &origin.place).clone();
            components
                .push(Placed { value: value.starting_like(origin.map(|it| &it.value)), place });
        }
        components.extend(written.filter(|written| !written.value.is_of_runtime()).cloned());
        Ok(components)
    };
    let mut outfit = Outfit { components: components_on(None)?, bones: Vec::new() };
    for (bone, name) in skeleton.bones() {
        let components = components_on(Some(*bone))?;
        let Some(component) = components.first().map(|first| first.value.name()) else { continue };
        if skeleton.find(name) != Some(*bone) {
            return Err(SaveError::AmbiguousBone { component, bone: name.clone() });
        }
        outfit.bones.push((Placed { value: name.to_string(), place: nowhere.clone() }, components));
    }
    Ok(outfit)
}

/// Whether a component is as its model's file gave it, and so will come with the model again.
fn gave(springs: &ModelSprings, component: &Component, on: Entity) -> bool {
    fn lists<T: PartialEq>(given: &[(Entity, T)], on: Entity, live: &T) -> bool {
        given.iter().any(|(entity, given)| *entity == on && given == live)
    }
    match component {
        Component::SpringBones(chain) => lists(springs.chains(), on, chain),
        Component::SpringCollider(collider) => lists(springs.colliders(), on, collider),
        _ => false,
    }
}

/// The runtime's components on an entity, with names for targets, and with no `rest` that loading
/// would fill in anyway.
fn settings_on<H: Host>(
    skeleton: &Skeleton<H>,
    world: &World,
    spot: Spot,
) -> Result<Vec<Component>, SaveError> {
    let saved = spot.components(world).into_iter().map(|mut component| {
        component.forget_rest(skeleton.rest_of(spot));
        name_targets::<H>(&mut component, world, spot.entity).map(|()| component)
    });
    saved.collect()
}

/// Replaces each target that is an entity with its name. The component is the one `on` an entity.
pub(crate) fn name_targets<H: Host>(
    component: &mut Component,
    world: &World,
    on: Entity,
) -> Result<(), SaveError> {
    let name_of = |entity: Entity| {
        let name = H::share_name(&*world.get::<&H::Name>(entity).ok()?);
        (!name.is_empty()).then_some(name)
    };
    let kind = component.name();
    for target in component.targets_mut() {
        let name = match &*target {
            Target::Entity(id) => entity_of(*id).and_then(name_of),
            Target::Bone(id, bone) => {
                entity_of(*id).and_then(name_of).map(|above| Name::from(format!("{above}/{bone}")))
            }
            _ => continue,
        };
        let unnamed =
            || SaveError::UnnamedTarget { component: kind, bone: name_of(on).unwrap_or_default() };
        *target = name.ok_or_else(unnamed)?.into();
    }
    Ok(())
}
