//! Chooses which entity of a scene to bake.

use std::collections::HashSet;

use hecs::Entity;
use ik_core::Name;
use ik_scene::ik_world::{CharacterRoot, ModelInstance, Parent};
use ik_scene::{Scene, SceneEntity};

use super::{BakeError, BakeOptions};
use crate::entities::self_and_ancestors;

pub(super) fn character<'a>(
    scene: &'a Scene,
    options: &BakeOptions,
) -> Result<SceneEntity<'a>, BakeError> {
    let copy = options.copy;
    let authored: Vec<_> = authored_entities(scene).filter(|entity| entity.copy == copy).collect();
    if authored.is_empty() && copy > 0 {
        let last = scene.entities().map(|entity| entity.copy).max().unwrap_or_default();
        return Err(BakeError::NoSuchCopy { copy, last });
    }
    let characters = characters(scene, &authored);
    let choices = characters.iter().map(|character| character.name.into()).enumerate().collect();
    let Some(name) = options.character.clone() else {
        return match characters[..] {
            [] => Err(BakeError::NoCharacter),
            [only] => Ok(only),
            _ => Err(BakeError::SeveralCharacters { choices }),
        };
    };
    let found = match name.strip_prefix('#').map(str::parse::<usize>) {
        Some(Ok(number)) => characters.get(number).copied().into_iter().collect(),
        _ => named(&name, &authored, &characters),
    };
    match found[..] {
        [] => Err(BakeError::UnknownCharacter { name, choices }),
        [only] => Ok(only),
        _ => Err(BakeError::AmbiguousCharacter { name, choices }),
    }
}

/// The scene's entities, without the nodes of their models.
pub(super) fn authored_entities(scene: &Scene) -> impl Iterator<Item = SceneEntity<'_>> {
    let mut entities = scene.entities();
    let mut nodes = HashSet::new();
    std::iter::from_fn(move || {
        let next = entities.find(|listed| !nodes.contains(&listed.entity))?;
        if let Ok(instance) = scene.world().get::<&ModelInstance>(next.entity) {
            nodes = instance.nodes().iter().copied().collect();
        }
        Some(next)
    })
}

/// The candidates for baking: models and hand-written skeletons that a clip or a constraint moves.
/// If there are none, every model; if there is no model, every skeleton. Entities attached to a
/// model count as part of it.
fn characters<'a>(scene: &Scene, authored: &[SceneEntity<'a>]) -> Vec<SceneEntity<'a>> {
    let world = scene.world();
    let has_model = |entity| world.satisfies::<&ModelInstance>(entity);
    let bound: HashSet<_> = scene.runtime().characters().map(|bound| bound.root()).collect();
    let is_root = |entity| {
        bound.contains(&entity)
            || world.satisfies::<&CharacterRoot>(entity)
            || !world.satisfies::<&Parent>(entity)
    };
    let parents: HashSet<_> = world.query::<&Parent>().iter().map(|parent| parent.0).collect();
    let owner = |actor| {
        self_and_ancestors(world, actor).find(|&ancestor| has_model(ancestor) || is_root(ancestor))
    };
    let moved: HashSet<_> = scene.runtime().actors().filter_map(owner).collect();

    let ranks: [&dyn Fn(Entity) -> bool; 3] =
        [&|entity| moved.contains(&entity), &has_model, &is_root];
    let of_rank = |is_of_rank: &dyn Fn(Entity) -> bool| {
        let is_attached = |entity| {
            self_and_ancestors(world, entity)
                .skip(1)
                .any(|ancestor| has_model(ancestor) && is_of_rank(ancestor))
        };
        let is_candidate =
            |entity| parents.contains(&entity) && is_of_rank(entity) && !is_attached(entity);
        Vec::from_iter(authored.iter().copied().filter(|listed| is_candidate(listed.entity)))
    };
    ranks.into_iter().map(of_rank).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The best matches for a name. An exact match beats a loose one, and then a character beats any
/// other entity.
fn named<'a>(
    name: &str,
    authored: &[SceneEntity<'a>],
    characters: &[SceneEntity<'a>],
) -> Vec<SceneEntity<'a>> {
    let rank = |listed: &SceneEntity| {
        let quality = Name::from(listed.name).answers_to(name)?;
        Some((quality, characters.iter().all(|character| character.entity != listed.entity)))
    };
    let best = authored.iter().filter_map(rank).min();
    authored.iter().copied().filter(|listed| best.is_some() && rank(listed) == best).collect()
}
