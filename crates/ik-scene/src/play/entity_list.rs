//! A scene's entities in the order of its file, which traces and hashes follow.

use std::sync::Arc;

use glam::{Affine3, Affine3A};
use hecs::{Entity, World};
use ik_world::{BoneMatrices, GlobalTransform, Model, Name};
use xxhash_rust::xxh3::Xxh3Default;

use crate::load::WorldPose;

/// An entity of a scene, or a node of one of its models, in the latest frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SceneEntity<'a> {
    /// Its handle in [`Scene::world`](crate::Scene::world).
    pub entity: Entity,
    /// For a packed bone, its node in that entity's model.
    pub node: Option<usize>,
    /// Its name in the file, or empty.
    pub name: &'a str,
    /// The name of its top-level ancestor, or its own if it is top-level.
    pub root: &'a str,
    /// The index of its copy in a crowd, else 0.
    pub copy: usize,
    /// Its local-to-world transform.
    pub world: Affine3A,
}

impl SceneEntity<'_> {
    /// Its position and rotation in the world.
    pub fn pose(&self) -> WorldPose {
        self.world.into()
    }
}

#[derive(Default)]
pub(crate) struct EntityList {
    entities: Vec<Entity>,
    /// Kept apart from `entities`, which are read in every frame.
    labels: Vec<Label>,
}

struct Label {
    name: Name,
    root: Name,
    copy: usize,
    packed: Option<Arc<Model>>,
}

impl EntityList {
    /// Appends an entity. The nodes of a `packed` model are listed right after it.
    pub fn add(
        &mut self,
        entity: Entity,
        packed: Option<Arc<Model>>,
        name: &Name,
        root: &Name,
        copy: usize,
    ) {
        self.entities.push(entity);
        self.labels.push(Label { name: name.clone(), root: root.clone(), copy, packed });
    }

    pub fn has_packed(&self) -> bool {
        self.labels.iter().any(|label| label.packed.is_some())
    }

    /// The entities that still exist, and their packed bones.
    pub fn iter<'a>(&'a self, world: &'a World) -> impl Iterator<Item = SceneEntity<'a>> {
        let globals = world.view::<&GlobalTransform>();
        let listed = self.entities.iter().zip(&self.labels).filter_map(move |(&entity, label)| {
            let Label { name, root, copy, .. } = label;
            let world = globals.get(entity)?.0;
            Some((SceneEntity { entity, node: None, name, root, copy: *copy, world }, label))
        });
        listed.flat_map(move |(holder, label)| {
            let nodes = label.packed.as_ref().map_or(&[][..], |model| model.skeleton().nodes());
            let bones =
                label.packed.as_ref().and_then(|_| world.get::<&BoneMatrices>(holder.entity).ok());
            let bones = nodes.iter().enumerate().map_while(move |(node, bone)| {
                let world = (*bones.as_ref()?.get().get(node)?).into();
                Some(SceneEntity { node: Some(node), name: &bone.name, world, ..holder })
            });
            [holder].into_iter().chain(bones)
        })
    }

    /// Adds the bits of every world transform to a running hash.
    pub fn hash_into(&self, hash: &mut Xxh3Default, world: &World) {
        let outputs = world.view::<(&GlobalTransform, Option<&BoneMatrices>)>();
        // A few kilobytes at a time, because each call to the hasher has a fixed cost.
        let mut buffer = [[[0; 4]; 12]; 64];
        let mut filled = 0;
        let mut add = |matrix: &Affine3| {
            buffer[filled] = matrix.to_cols_array().map(f32::to_le_bytes);
            filled = (filled + 1) % buffer.len();
            if filled == 0 {
                hash.update(buffer.as_flattened().as_flattened());
            }
        };
        for &entity in &self.entities {
            let (global, bones) = outputs.get(entity).unzip();
            add(&global.map_or(Affine3::ZERO, |global| global.0.into()));
            bones.flatten().into_iter().flat_map(BoneMatrices::get).for_each(&mut add);
        }
        hash.update(buffer[..filled].as_flattened().as_flattened());
    }
}
