//! A scene's entities as a tree of indices, in the file's order.

use std::collections::{BTreeSet, HashMap};
use std::iter::successors;

use glam::Affine3A;
use hecs::Entity;
use ik_core::Name;
use ik_scene::ik_world::{PackedModel, Parent, Socket};
use ik_scene::{Cause, Noun, Scene};

use crate::render::RenderError;

/// One entity or packed bone. Other modules refer to it by its index in [`Hierarchy::entries`].
pub struct Entry {
    pub entity: Entity,
    /// For a packed bone, its node in that entity's model.
    pub node: Option<usize>,
    pub name: Name,
    pub copy: usize,
    pub parent: Option<usize>,
    /// Whether it is attached to its parent by a socket.
    pub is_on_socket: bool,
}

pub struct Hierarchy {
    pub entries: Vec<Entry>,
    indices: HashMap<Entity, usize>,
}

impl Hierarchy {
    pub fn new(scene: &Scene) -> Self {
        let listed = scene.entities().zip(0..).filter(|(found, _)| found.node.is_none());
        let indices: HashMap<_, usize> =
            listed.map(|(found, index)| (found.entity, index)).collect();
        let links = scene.world().view::<(&Parent, Option<&Socket>)>();
        let packed = scene.world().view::<&PackedModel>();
        // A packed model's nodes follow its entity.
        let index_of = |entity: Entity, node: Option<usize>| {
            Some(indices.get(&entity)? + node.map_or(0, |node| 1 + node))
        };
        let parent_of = |entity: Entity| {
            let (parent, socket) = links.get(entity)?;
            index_of(parent.0, socket.map(|socket| socket.0))
        };
        let entries = scene.entities().map(|found| {
            let direct = match found.node.zip(packed.get(found.entity)) {
                Some((node, packed)) => {
                    index_of(found.entity, packed.model().skeleton().nodes()[node].parent)
                }
                None => parent_of(found.entity),
            };
            // A socket is an entity of its own, which the scene does not list.
            let parent = direct.or_else(|| parent_of(links.get(found.entity)?.0.0));
            Entry {
                entity: found.entity,
                node: found.node,
                name: found.name.into(),
                copy: found.copy,
                parent,
                is_on_socket: direct.is_none() && parent.is_some(),
            }
        });
        Self { entries: entries.collect(), indices }
    }

    pub fn index(&self, entity: Entity) -> Option<usize> {
        self.indices.get(&entity).copied()
    }

    /// As [`index`](Self::index), or the packed bone that an unlisted entity is a socket on.
    pub fn place_of(&self, scene: &Scene, entity: Entity) -> Option<usize> {
        self.index(entity).or_else(|| {
            let mut link = scene.world().query_one::<(&Parent, &Socket)>(entity);
            let (parent, socket) = link.get().ok()?;
            Some(self.index(parent.0)? + 1 + socket.0)
        })
    }

    /// Iterates over an entry and then its ancestors. Ends even if the parents form a cycle.
    pub fn self_and_ancestors(&self, entry: usize) -> impl Iterator<Item = usize> {
        successors(Some(entry), |&entry| self.entries[entry].parent).take(self.entries.len())
    }

    /// For each entry, whether it is one of `roots` or a descendant of one.
    pub fn subtree_mask(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.entries.len()];
        roots.into_iter().for_each(|root| marked[root] = true);
        for entry in 0..marked.len() {
            marked[entry] = self.self_and_ancestors(entry).any(|ancestor| marked[ancestor]);
        }
        marked
    }

    /// Each entry's world transform. A despawned entity gets NaN, and is not drawn.
    pub fn poses(&self, scene: &Scene) -> Vec<Affine3A> {
        let mut poses = vec![Affine3A::NAN; self.entries.len()];
        let mut unfilled = self.entries.iter().zip(&mut poses);
        for found in scene.entities() {
            // Entities that are gone are skipped.
            if let Some((_, pose)) =
                unfilled.find(|(entry, _)| (entry.entity, entry.node) == (found.entity, found.node))
            {
                *pose = found.world;
            }
        }
        poses
    }

    /// The entries that match a name or an `Ancestor/Name` path. Fails if there are none.
    pub fn find(&self, path: &str, copy: Option<usize>) -> Result<Vec<usize>, RenderError> {
        let mut found = self.named(path, &vec![true; self.entries.len()]).or_else(|unknown| {
            let (ancestor, name) = path.rsplit_once('/').ok_or(unknown)?;
            self.named(name, &self.subtree_mask(self.find(ancestor, None)?))
        })?;
        let last = found.iter().map(|&entry| self.entries[entry].copy).max().unwrap_or_default();
        // A name outside any crowd means the same whichever copy is asked for.
        let Some(copy) = copy.filter(|_| last > 0) else { return Ok(found) };
        found.retain(|&entry| self.entries[entry].copy == copy);
        if found.is_empty() { Err(RenderError::NoSuchCopy { copy, last }) } else { Ok(found) }
    }

    fn named(&self, name: &str, among: &[bool]) -> Result<Vec<usize>, RenderError> {
        let entries = || self.entries.iter().enumerate().filter(|&(index, _)| among[index]);
        let Some(best) = entries().filter_map(|(_, entry)| entry.name.answers_to(name)).min()
        else {
            let known: BTreeSet<_> = entries().map(|(_, entry)| entry.name.as_str()).collect();
            let problem = ik_scene::Problem::from(Cause::unknown(Noun::Entity, name, known));
            return Err(RenderError::UnknownEntity(Box::new(problem.into_error())));
        };
        let matching = entries().filter(|(_, entry)| entry.name.answers_to(name) == Some(best));
        Ok(matching.map(|(index, _)| index).collect())
    }
}
