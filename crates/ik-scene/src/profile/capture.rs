//! Reads a character's settings back out of the world.

use std::mem;
use std::path::Path;

use hecs::{Entity, World};
use ik_core::{Name, Target};
use ik_world::{Host, ModelSprings, entity_of};

use super::apply::{AppliedComponent, AppliedProfile};
use super::skeleton::Skeleton;
use crate::diagnostics::{Located, Location, SaveError, Source};
use crate::format::{Component, ComponentSet};
use crate::load::Owner;

/// Starts from the profile that the character was given, to keep its order, its bone names and its
/// scene-only components.
pub(super) fn capture<H: Host>(
    world: &World,
    character: Entity,
    applied: Option<&AppliedProfile>,
) -> Result<ComponentSet, SaveError> {
    let skeleton = Skeleton::<H>::new(world, character).ok_or(SaveError::NoSuchEntity)?;
    let given = applied.map_or(&[][..], |applied| &applied.given);
    let settings = |mut component: Component, on: Owner, written: Option<&Component>| {
        // Loading would fill in this `rest` anyway.
        if written.is_none_or(|written| written.rest().is_none()) {
            component.forget_rest(skeleton.rest_of(on));
        }
        name_targets::<H>(&mut component, world, on.entity)?;
        Ok::<_, SaveError>(component.with_start_times_of(written))
    };

    let mut component_set =
        applied.map(|applied| applied.component_set.clone()).unwrap_or_default();
    let lists =
        component_set.bones.iter_mut().map(|(_, list)| list).chain([&mut component_set.components]);
    for list in lists {
        for Located { value, location } in mem::take(list) {
            let now = match given.iter().find(|given| given.written.location == location) {
                Some(&AppliedComponent { on, .. }) => {
                    let live = on.component(world, value.name());
                    live.map(|live| settings(live, on, Some(&value))).transpose()?
                }
                None => Some(value),
            };
            list.extend(now.map(|value| Located { value, location }));
        }
    }

    let nowhere = Location::new(&Source::new("", Path::new("")), 0..0);
    let mut springs = world.query::<&ModelSprings>();
    let springs: Vec<_> = springs.iter().collect();
    let bones = skeleton.bones().iter().map(|(bone, name)| (*bone, Some(name)));
    for (on, name) in [(character.into(), None)].into_iter().chain(bones) {
        for live in on.components(world) {
            let component = live.name();
            let is_given =
                given.iter().any(|given| given.on == on && given.written.value.name() == component);
            if is_given || springs.iter().any(|springs| is_from_model(springs, &live, on.entity)) {
                continue;
            }
            let new = Located { value: settings(live, on, None)?, location: nowhere.clone() };
            let Some(name) = name else {
                component_set.components.push(new);
                continue;
            };
            match component_set
                .bones
                .iter_mut()
                .find(|(key, _)| skeleton.find(&key.value) == Some(on))
            {
                Some((_, list)) => list.push(new),
                None => {
                    let ambiguous = || SaveError::AmbiguousBone { component, bone: name.clone() };
                    let key = skeleton.key_of(on).ok_or_else(ambiguous)?.to_string();
                    component_set
                        .bones
                        .push((Located { value: key, location: nowhere.clone() }, vec![new]));
                }
            }
        }
    }
    component_set.bones.retain(|(_, list)| !list.is_empty());
    Ok(component_set)
}

/// Whether a component is unchanged from the model's file, and so will be loaded with the model
/// again.
fn is_from_model(springs: &ModelSprings, component: &Component, on: Entity) -> bool {
    fn lists<T: PartialEq>(given: &[(Entity, T)], on: Entity, live: &T) -> bool {
        given.iter().any(|(entity, given)| *entity == on && given == live)
    }
    match component {
        Component::SpringBones(chain) => lists(springs.chains(), on, chain),
        Component::SpringCollider(collider) => lists(springs.colliders(), on, collider),
        _ => false,
    }
}

/// Replaces each target that is an entity with its name. `on` is the component's entity, for
/// errors.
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
