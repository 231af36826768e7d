//! A scene's entities as a tree of indices, in the file's order.

use std::collections::{BTreeSet, HashMap};
use std::iter::successors;

use glam::Affine3A;
use hecs::Entity;
use ik_core::Name;
use ik_scene::ik_world::{GlobalTransform, Parent};
use ik_scene::{Cause, Noun, Scene};

use crate::render::RenderError;

pub struct Member {
    pub entity: Entity,
    pub name: Name,
    pub copy: usize,
    pub parent: Option<usize>,
    /// Whether it hangs on its parent by a socket.
    pub is_mounted: bool,
}

pub struct Family {
    pub members: Vec<Member>,
    indices: HashMap<Entity, usize>,
}

impl Family {
    pub fn of(scene: &Scene) -> Self {
        let indices: HashMap<_, _> = scene.entities().map(|found| found.entity).zip(0..).collect();
        let parents = scene.world().view::<&Parent>();
        let parent_of = |entity: Entity| Some(parents.get(entity)?.0);
        let members = scene.entities().map(|found| {
            let above = parent_of(found.entity);
            let direct = above.and_then(|above| indices.get(&above));
            // A socket is an entity of its own, which the scene does not list.
            let parent = direct.or_else(|| indices.get(&parent_of(above?)?));
            Member {
                entity: found.entity,
                name: found.name.into(),
                copy: found.copy,
                parent: parent.copied(),
                is_mounted: direct.is_none() && parent.is_some(),
            }
        });
        Self { members: members.collect(), indices }
    }

    pub fn index(&self, entity: Entity) -> Option<usize> {
        self.indices.get(&entity).copied()
    }

    /// A member and its ancestors. It ends even if a host has made a cycle of parents.
    pub fn upward_from(&self, member: usize) -> impl Iterator<Item = usize> {
        successors(Some(member), |&member| self.members[member].parent).take(self.members.len())
    }

    /// For each member, whether it is one of these or under one.
    pub fn under(&self, tops: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.members.len()];
        tops.into_iter().for_each(|top| marked[top] = true);
        for member in 0..marked.len() {
            marked[member] = self.upward_from(member).any(|above| marked[above]);
        }
        marked
    }

    /// Each member's world transform. One that is gone gets NaN, and is not drawn.
    pub fn poses(&self, scene: &Scene) -> Vec<Affine3A> {
        let globals = scene.world().view::<&GlobalTransform>();
        let pose = |member: &Member| globals.get(member.entity).map_or(Affine3A::NAN, |at| at.0);
        self.members.iter().map(pose).collect()
    }

    /// The members that a name or an `Ancestor/Name` path means: at least one.
    pub fn find(&self, path: &str, copy: Option<usize>) -> Result<Vec<usize>, RenderError> {
        let mut found = self.named(path, &vec![true; self.members.len()]).or_else(|unknown| {
            let (above, name) = path.rsplit_once('/').ok_or(unknown)?;
            self.named(name, &self.under(self.find(above, None)?))
        })?;
        let last = found.iter().map(|&member| self.members[member].copy).max().unwrap_or_default();
        // A name outside any crowd means the same whichever copy is asked for.
        let Some(copy) = copy.filter(|_| last > 0) else { return Ok(found) };
        found.retain(|&member| self.members[member].copy == copy);
        if found.is_empty() { Err(RenderError::NoSuchCopy { copy, last }) } else { Ok(found) }
    }

    fn named(&self, name: &str, among: &[bool]) -> Result<Vec<usize>, RenderError> {
        let members = || self.members.iter().enumerate().filter(|&(index, _)| among[index]);
        let Some(best) = members().filter_map(|(_, member)| member.name.answers_to(name)).min()
        else {
            let known: BTreeSet<_> = members().map(|(_, member)| member.name.as_str()).collect();
            let problem = ik_scene::Problem::from(Cause::unknown(Noun::Entity, name, known));
            return Err(RenderError::UnknownEntity(Box::new(problem.into_error())));
        };
        let matching = members().filter(|(_, member)| member.name.answers_to(name) == Some(best));
        Ok(matching.map(|(index, _)| index).collect())
    }
}
