//! A scene's entities in the order of its file, which traces and hashes follow.

use glam::Affine3A;
use hecs::{Entity, World};
use ik_world::{GlobalTransform, Name};
use xxhash_rust::xxh3::Xxh3Default;

use crate::WorldPose;

/// An entity of a scene, or a node of one of its models, in the latest frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SceneEntity<'a> {
    /// Its handle in [`Scene::world`](crate::Scene::world).
    pub entity: Entity,
    /// As written; empty if it has none.
    pub name: &'a str,
    /// The name of the top-level entity that it is under, or is.
    pub root: &'a str,
    /// Its root's number in a crowd, else 0.
    pub copy: usize,
    /// From its own space to the world's.
    pub world: Affine3A,
}

impl SceneEntity<'_> {
    /// Its position and rotation in the world.
    pub fn pose(&self) -> WorldPose {
        self.world.into()
    }
}

#[derive(Default)]
pub(crate) struct Roster {
    entities: Vec<Entity>,
    /// Kept apart from `entities`, which are read in every frame.
    labels: Vec<Label>,
}

struct Label {
    name: Name,
    root: Name,
    copy: usize,
}

impl Roster {
    pub fn add(&mut self, entity: Entity, name: &Name, root: &Name, copy: usize) {
        self.entities.push(entity);
        self.labels.push(Label { name: name.clone(), root: root.clone(), copy });
    }

    /// Those that still exist.
    pub fn iter<'a>(&'a self, world: &'a World) -> impl Iterator<Item = SceneEntity<'a>> {
        let globals = world.view::<&GlobalTransform>();
        self.entities.iter().zip(&self.labels).filter_map(
            move |(&entity, Label { name, root, copy })| {
                Some(SceneEntity { entity, name, root, copy: *copy, world: globals.get(entity)?.0 })
            },
        )
    }

    /// Adds the bits of every world transform to a running hash.
    pub fn hash_into(&self, hash: &mut Xxh3Default, world: &World) {
        let globals = world.view::<&GlobalTransform>();
        // A few kilobytes at a time, because each call to the hasher has a fixed cost.
        let mut buffer = [[[0; 4]; 12]; 64];
        for entities in self.entities.chunks(buffer.len()) {
            for (bytes, &entity) in buffer.iter_mut().zip(entities) {
                let matrix = globals.get(entity).map_or(Affine3A::ZERO, |global| global.0);
                *bytes = matrix.to_cols_array().map(f32::to_le_bytes);
            }
            hash.update(buffer[..entities.len()].as_flattened().as_flattened());
        }
    }
}
