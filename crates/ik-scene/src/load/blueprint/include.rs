//! A profile, spread over the entity that includes it.

use super::{Host, OnBones, Resolver, Socket};
use crate::diagnostics::{Cause, Noun, Placed, Source};
use crate::format::{Outfit, WrittenEntity, check_path, read_profile};
use crate::load::models::find_node;

impl Resolver<'_> {
    /// Adds the profile of the entity at `index` to `shares`, which has a list for each entity.
    /// As in a game, a bone is a node of the model, or else an entity further down.
    pub(super) fn include_profile(
        &mut self,
        entities: &[WrittenEntity],
        index: usize,
        host: &Host,
        shares: &mut [OnBones],
    ) {
        let profile = entities[index].profile.as_ref().and_then(|path| self.profile(path));
        let Some(profile) = profile.filter(|_| !host.is_broken) else { return };
        let below = below(entities, index);
        let components = profile.on_bones(self.problems, |name, problems| {
            let in_model = host.model.as_ref().and_then(|model| {
                Some((index, Some(Socket::on(model, find_node(&model.model, name, problems)?))))
            });
            let answer =
                |&child: &usize| Some((entities[child].name.answers_to(&name.value)?, child));
            let child = below.iter().filter_map(answer).min().map(|(_, child)| (child, None));
            let unknown = || {
                let nodes = host.model.iter().flat_map(|model| model.model.skeleton().nodes());
                let children = below.iter().map(|&child| &entities[child].name);
                let known = nodes.map(|node| &node.name).chain(children).map(|name| name.as_str());
                Cause::unknown(Noun::Bone, &name.value, known.filter(|name| !name.is_empty()))
            };
            problems.or_add(&name.place, in_model.or(child).ok_or_else(unknown))
        });
        for (bone, component) in components.into_iter().rev() {
            let (entity, node) = bone.unwrap_or((index, None));
            // At the front, so that the nearest profile beats one from further up.
            shares[entity].insert(0, (node, component));
        }
    }

    /// Reads each file once, however many entities include it.
    fn profile(&mut self, Placed { value: path, place }: &Placed<String>) -> Option<Outfit> {
        self.problems.or_add(place, check_path(path))?;
        let path = place.resolve(path);
        let key = path.canonicalize().unwrap_or(path.clone());
        if !self.profiles.contains_key(&key) {
            let source = Source::read(&path)
                .map_err(|problem| self.problems.found.push(problem.or_at(place)));
            self.profiles.insert(key.clone(), read_profile(&source.ok()?, self.problems));
        }
        self.profiles.get(&key).cloned()
    }
}

/// Adds those of `more` whose bone has none of their kind yet.
pub(super) fn add_missing(components: &mut OnBones, more: OnBones) {
    for (bone, new) in more {
        if !components.iter().any(|(on, old)| *on == bone && old.value.name() == new.value.name()) {
            components.push((bone, new));
        }
    }
}

/// The entities under the one at `root` that are not in another character.
fn below(entities: &[WrittenEntity], root: usize) -> Vec<usize> {
    let mut family = vec![root];
    for (index, entity) in entities.iter().enumerate().skip(root + 1) {
        let mut components = entity.outfit.components.iter();
        let is_apart = components.any(|component| component.value.name() == "CharacterRoot");
        if !is_apart && entity.parent.is_some_and(|parent| family.binary_search(&parent).is_ok()) {
            family.push(index);
        }
    }
    family.split_off(1)
}
