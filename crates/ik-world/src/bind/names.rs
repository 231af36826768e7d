//! The name rules: from what a constraint's field says to an entity.

use std::collections::HashMap;

use hecs::World;
use ik_core::{EntityId, Field, Link, Name, SetupError, Target};

use super::watch::Watch;
use crate::hierarchy::{Hierarchy, Id};
use crate::{ModelInstance, Problem, entity_of};

/// The most names that are tried for a "did you mean", so that a despawned target in a huge world
/// does not cost a frame.
const MAX_TRIED_NAMES: usize = 2000;

/// What the rest of the world offers for each missing name: a crowd asks the same many times.
#[derive(Default)]
pub(super) struct Suggestions(HashMap<Name, Vec<Name>>);

pub(super) enum Found {
    Unset,
    Missing,
    Entity(Id),
}

/// Resolves the links of one character, and notes what the answers depend on.
pub(super) struct Resolver<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy,
    pub suggestions: &'a mut Suggestions,
    pub watches: Vec<Watch>,
}

impl Resolver<'_> {
    /// What a link of the constraint on `from` leads to, and what is wrong with it.
    pub fn resolve(&mut self, from: Id, field: Field, link: Link) -> (Found, Option<Problem>) {
        let (name, best) = match link {
            Link::BoneAbove(name) | Link::BoneBelow(name) if name.is_empty() => {
                return (Found::Unset, None);
            }
            Link::BoneAbove(name) => {
                (name, self.bone(from, name, |tree, bone| is_under(tree, from, bone)))
            }
            Link::BoneBelow(name) => {
                (name, self.bone(from, name, |tree, bone| is_under(tree, bone, from)))
            }
            Link::Target(Target::Name(name)) => (name, self.target(from, name)),
            Link::Target(&Target::Entity(entity)) => {
                return match self
                    .entity(entity)
                    .filter(|&id| self.hierarchy.record(id).has_transform())
                {
                    Some(id) => (Found::Entity(id), None),
                    None => (Found::Missing, Some(Problem::TargetGone)),
                };
            }
            Link::Target(Target::Bone(entity, name)) => match self.entity(*entity) {
                Some(above) => (name, self.under(above, name)),
                None => return (Found::Missing, Some(Problem::TargetGone)),
            },
            Link::Target(_) => return (Found::Unset, None),
        };
        match (best.iter().min(), best.len()) {
            (None, _) => (
                Found::Missing,
                Some(self.not_found(from, field, name, matches!(link, Link::Target(_)))),
            ),
            (Some(&id), 1) => (Found::Entity(id), None),
            (Some(&id), count) => {
                (Found::Entity(id), Some(Problem::Ambiguous { name: name.clone(), count }))
            }
        }
    }

    fn entity(&mut self, entity: EntityId) -> Option<Id> {
        let entity = entity_of(entity)?;
        self.watches.push(Watch::Entity(entity.id()));
        self.hierarchy.id_of(entity)
    }

    /// A bone never leaves the character. Two models may share one, so its side comes first.
    fn bone(
        &mut self,
        from: Id,
        name: &str,
        on_its_side: impl Fn(&Hierarchy, Id) -> bool,
    ) -> Vec<Id> {
        let mut found = self.named(name, Some(self.hierarchy.scope(from)));
        keep_least(&mut found, |id| !on_its_side(self.hierarchy, id));
        self.best_inside(from, name, found)
    }

    fn target(&mut self, from: Id, name: &str) -> Vec<Id> {
        // A name may hold a slash of its own, so it is tried whole before it is read as a path.
        let whole = [name];
        let path: Vec<&str> = name.split('/').collect();
        let readings =
            if path.len() > 1 { &[&whole[..], &path[..]][..] } else { &[&whole[..]][..] };
        for scope in [Some(self.hierarchy.scope(from)), None] {
            for reading in readings {
                let mut found = self.named(reading[0], scope);
                found = match scope {
                    Some(_) => self.best_inside(from, reading[0], found),
                    None => self.best(reading[0], found, |id| self.hierarchy.parent(id).is_some()),
                };
                for step in &reading[1..] {
                    found = found.into_iter().flat_map(|above| self.under(above, step)).collect();
                }
                if !found.is_empty() {
                    return found;
                }
            }
        }
        Vec::new()
    }

    /// At or under `above`: in its own character, else in one further down.
    fn under(&mut self, above: Id, name: &str) -> Vec<Id> {
        for scope in [Some(self.hierarchy.scope(above)), None] {
            let mut found = self.named(name, scope);
            found.retain(|&id| is_under(self.hierarchy, id, above));
            if !found.is_empty() {
                keep_least(&mut found, |id| id == above);
                return self.best(name, found, |_| false);
            }
        }
        Vec::new()
    }

    fn named(&mut self, name: &str, scope: Option<Id>) -> Vec<Id> {
        let key = Name::match_key(name);
        self.watches.push(Watch::Name { key, scope });
        self.hierarchy
            .named(key, scope)
            .filter(|&id| self.hierarchy.record(id).name.answers_to(name).is_some())
            .collect()
    }

    /// An exact name beats a loose one, then those that are not `worse`, then skin joints.
    fn best(&self, name: &str, mut found: Vec<Id>, worse: impl Fn(Id) -> bool) -> Vec<Id> {
        keep_least(&mut found, |id| (self.hierarchy.record(id).name.answers_to(name), worse(id)));
        keep_least(&mut found, |id| !self.is_skin_joint(id));
        found
    }

    /// As `best`, and then the closest relatives of `from`.
    fn best_inside(&self, from: Id, name: &str, found: Vec<Id>) -> Vec<Id> {
        let mut found = self.best(name, found, |_| false);
        keep_least(&mut found, |id| {
            self.hierarchy.lineage(from).position(|above| is_under(self.hierarchy, id, above))
        });
        found
    }

    fn is_skin_joint(&self, id: Id) -> bool {
        let entity = self.hierarchy.record(id).entity;
        let holders = self
            .hierarchy
            .lineage(id)
            .map(|above| self.hierarchy.record(above))
            .filter(|above| above.has_model());
        let mut instances =
            holders.filter_map(|holder| self.world.get::<&ModelInstance>(holder.entity).ok());
        instances.any(|instance| {
            instance.node_of(entity).is_some_and(|node| instance.model().is_skin_joint(node))
        })
    }

    fn not_found(&mut self, from: Id, field: Field, name: &Name, looks_outside: bool) -> Problem {
        let tree = self.hierarchy;
        let inside = tree
            .subtree(tree.scope(from))
            .take(MAX_TRIED_NAMES)
            .filter(|&id| tree.scope(id) == tree.scope(from));
        let outside = match looks_outside {
            true => &self.suggestions.0.entry(name.clone()).or_insert_with(|| {
                name.split('/')
                    .flat_map(|part| {
                        Name::suggest(part, tree.distinct_names().take(MAX_TRIED_NAMES))
                    })
                    .collect()
            })[..],
            false => &[],
        };
        let known = inside.map(|id| &tree.record(id).name).chain(outside);
        Problem::Setup(SetupError::not_found(Some(field), name, known))
    }
}

fn is_under(hierarchy: &Hierarchy, id: Id, above: Id) -> bool {
    hierarchy.lineage(id).any(|ancestor| ancestor == above)
}

fn keep_least<K: Ord>(ids: &mut Vec<Id>, rank: impl Fn(Id) -> K) {
    if ids.len() > 1 {
        let least = ids.iter().map(|&id| rank(id)).min();
        ids.retain(|&id| Some(rank(id)) == least);
    }
}
