//! Which entity of a scene is baked.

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
    let written: Vec<_> = written_entities(scene).filter(|entity| entity.copy == copy).collect();
    if written.is_empty() && copy > 0 {
        let last = scene.entities().map(|entity| entity.copy).max().unwrap_or_default();
        return Err(BakeError::NoSuchCopy { copy, last });
    }
    let characters = characters(scene, &written);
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
        _ => named(&name, &written, &characters),
    };
    match found[..] {
        [] => Err(BakeError::UnknownCharacter { name, choices }),
        [only] => Ok(only),
        _ => Err(BakeError::AmbiguousCharacter { name, choices }),
    }
}

/// The scene's entities, without the nodes of their models.
pub(super) fn written_entities(scene: &Scene) -> impl Iterator<Item = SceneEntity<'_>> {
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

/// Models and hand-written skeletons that a clip or a constraint moves. Where there is none, every
/// model; where there is no model, every skeleton. What hangs on a model is a part of it.
fn characters<'a>(scene: &Scene, written: &[SceneEntity<'a>]) -> Vec<SceneEntity<'a>> {
    let world = scene.world();
    let has_model = |entity| world.satisfies::<&ModelInstance>(entity);
    let is_root =
        |entity| world.satisfies::<&CharacterRoot>(entity) || !world.satisfies::<&Parent>(entity);
    let parents: HashSet<_> = world.query::<&Parent>().iter().map(|parent| parent.0).collect();
    let owner =
        |actor| self_and_ancestors(world, actor).find(|&above| has_model(above) || is_root(above));
    let moved: HashSet<_> = scene.runtime().actors().filter_map(owner).collect();

    let ranks: [&dyn Fn(Entity) -> bool; 3] =
        [&|entity| moved.contains(&entity), &has_model, &is_root];
    let of_rank = |is_of_rank: &dyn Fn(Entity) -> bool| {
        let is_carried = |entity| {
            self_and_ancestors(world, entity)
                .skip(1)
                .any(|above| has_model(above) && is_of_rank(above))
        };
        let counts =
            |entity| parents.contains(&entity) && is_of_rank(entity) && !is_carried(entity);
        Vec::from_iter(written.iter().copied().filter(|listed| counts(listed.entity)))
    };
    ranks.into_iter().map(of_rank).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The best matches: an exact name before a loose one, then a character before another entity.
fn named<'a>(
    name: &str,
    written: &[SceneEntity<'a>],
    characters: &[SceneEntity<'a>],
) -> Vec<SceneEntity<'a>> {
    let rank = |listed: &SceneEntity| {
        let quality = Name::from(listed.name).answers_to(name)?;
        Some((quality, characters.iter().all(|character| character.entity != listed.entity)))
    };
    let best = written.iter().filter_map(rank).min();
    written.iter().copied().filter(|listed| best.is_some() && rank(listed) == best).collect()
}
