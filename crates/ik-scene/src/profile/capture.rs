//! Reads a character's settings back out of the world.

use std::mem;
use std::path::Path;

use hecs::{Entity, World};
use ik_core::{BodyCorrections, Model, Name, Target};
use ik_world::{Host, ModelInstance, ModelSprings, PackedModel, entity_of};

use super::apply::{AppliedComponent, AppliedProfile};
use super::skeleton::Skeleton;
use crate::diagnostics::{Located, Location, SaveError, Source};
use crate::format::{Component, ComponentSet};
use crate::load::Owner;

/// Reads the character's components. It starts from the `applied` profile, to keep that profile's
/// order, bone names and scene-only components.
pub(super) fn capture<H: Host>(
    world: &World,
    character: Entity,
    applied: Option<&AppliedProfile>,
) -> Result<ComponentSet, SaveError> {
    let skeleton = Skeleton::<H>::new(world, character).ok_or(SaveError::NoSuchEntity)?;
    let applied_components = applied.map_or(&[][..], |applied| &applied.components);
    let to_file_form = |mut component: Component, owner: Owner, from_file: Option<&Component>| {
        // Loading would fill in this `rest` anyway.
        if from_file.is_none_or(|from_file| from_file.rest().is_none()) {
            component.forget_rest(skeleton.rest_of(owner));
        }
        name_targets::<H>(&mut component, world, owner.entity)?;
        Ok::<_, SaveError>(component.with_start_times_of(from_file))
    };

    let mut component_set =
        applied.map(|applied| applied.component_set.clone()).unwrap_or_default();
    let lists =
        component_set.bones.iter_mut().map(|(_, list)| list).chain([&mut component_set.components]);
    // Update the profile's components from the world, and drop those that the game has removed.
    for list in lists {
        for Located { value, location } in mem::take(list) {
            let captured = match applied_components
                .iter()
                .find(|entry| entry.from_file.location == location)
            {
                Some(&AppliedComponent { owner, .. }) => {
                    let live = owner.component(world, value.name());
                    live.map(|live| to_file_form(live, owner, Some(&value))).transpose()?
                }
                None => Some(value),
            };
            list.extend(captured.map(|value| Located { value, location }));
        }
    }

    // Add the components that the game has put there itself. They have no location in a file.
    let placeholder = Location::new(&Source::new("", Path::new("")), 0..0);
    let mut springs_query = world.query::<&ModelSprings>();
    let springs: Vec<_> = springs_query.iter().collect();
    let bones = skeleton.bones().iter().map(|(bone, name)| (*bone, Some(name)));
    for (owner, name) in [(character.into(), None)].into_iter().chain(bones) {
        for live in owner.components(world) {
            let kind = live.name();
            let is_applied = applied_components.iter().any(|entry| entry.is(owner, kind));
            if is_applied
                || is_node_constraint_of_model(world, &live, owner)
                || springs.iter().any(|springs| is_from_model(springs, &live, owner.entity))
            {
                continue;
            }
            let new =
                Located { value: to_file_form(live, owner, None)?, location: placeholder.clone() };
            let Some(name) = name else {
                component_set.components.push(new);
                continue;
            };
            match component_set
                .bones
                .iter_mut()
                .find(|(key, _)| skeleton.find(&key.value) == Some(owner))
            {
                Some((_, list)) => list.push(new),
                None => {
                    let ambiguous =
                        || SaveError::AmbiguousBone { component: kind, bone: name.clone() };
                    let key = skeleton.key_of(owner).ok_or_else(ambiguous)?.to_string();
                    component_set
                        .bones
                        .push((Located { value: key, location: placeholder.clone() }, vec![new]));
                }
            }
        }
    }
    let body = skeleton.model().map(|model| model.body_corrections().clone());
    let body = body.filter(|body| *body != BodyCorrections::default());
    component_set.body = body.map(|value| Located { value, location: placeholder });
    component_set.bones.retain(|(_, list)| !list.is_empty());
    Ok(component_set)
}

/// Whether a component is unchanged from the model's file, and so will be loaded with the model
/// again.
fn is_from_model(springs: &ModelSprings, component: &Component, entity: Entity) -> bool {
    fn contains<T: PartialEq>(list: &[(Entity, T)], entity: Entity, live: &T) -> bool {
        list.iter().any(|(other, settings)| *other == entity && settings == live)
    }
    match component {
        Component::SpringBones(chain) => contains(springs.chains(), entity, chain),
        Component::BoneCloth(cloth) => contains(springs.cloths(), entity, cloth),
        Component::SpringCollider(collider) => contains(springs.colliders(), entity, collider),
        _ => false,
    }
}

/// As [`is_from_model`], for a model's node constraints.
fn is_node_constraint_of_model(world: &World, component: &Component, owner: Owner) -> bool {
    let Component::NodeConstraint(live) = component else { return false };
    let has_it = |model: &Model, is_owner: &dyn Fn(usize) -> bool| {
        model.node_constraints().iter().any(|(node, settings)| is_owner(*node) && settings == live)
    };
    let packed = world.get::<&PackedModel>(owner.entity);
    packed.is_ok_and(|packed| has_it(packed.model(), &|node| owner.node == Some(node)))
        || world.query::<&ModelInstance>().iter().any(|instance| {
            has_it(instance.model(), &|node| instance.nodes().get(node) == Some(&owner.entity))
        })
}

/// Replaces each target that is an entity with its name. `owner` is the component's entity, for
/// errors.
pub(crate) fn name_targets<H: Host>(
    component: &mut Component,
    world: &World,
    owner: Entity,
) -> Result<(), SaveError> {
    let name_of = |entity: Entity| {
        let name = H::share_name(&*world.get::<&H::Name>(entity).ok()?);
        (!name.is_empty()).then_some(name)
    };
    let kind = component.name();
    for target in component.targets_mut() {
        let name = match &*target {
            Target::Entity(id) => entity_of(*id).and_then(name_of),
            Target::Bone(id, bone) => entity_of(*id)
                .and_then(name_of)
                .map(|model_name| Name::from(format!("{model_name}/{bone}"))),
            _ => continue,
        };
        let unnamed = || SaveError::UnnamedTarget {
            component: kind,
            bone: name_of(owner).unwrap_or_default(),
        };
        *target = name.ok_or_else(unnamed)?.into();
    }
    Ok(())
}
