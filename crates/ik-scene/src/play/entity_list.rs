//! A scene's entities in the order of its file, which traces and hashes follow.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Affine3, Affine3A};
use hecs::{Entity, ViewBorrow, World};
use ik_core::integration::prefetch;
use ik_world::{BoneMatrices, GlobalTransform, Model, Name};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use crate::load::WorldPose;

/// Entities are hashed in chunks, so that threads can share the work without changing the result.
const PARTS_PER_CHUNK: usize = 64;
const MIN_CHUNKS_PER_JOB: usize = 2;
const BONES_PER_FETCH: usize = 24;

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
    parts: usize,
    /// Where each chunk starts in `entities`, and its hash in the latest frame.
    chunk_starts: Vec<usize>,
    digests: Vec<[u8; 8]>,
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

    /// Starts the entities of one more part of the file. Packing does not change where those start.
    pub fn start_part(&mut self) {
        if self.parts.is_multiple_of(PARTS_PER_CHUNK) {
            self.chunk_starts.push(self.entities.len());
        }
        self.parts += 1;
    }

    /// Adds the bits of every world transform to a running hash.
    pub fn hash_into(&mut self, hash: &mut Xxh3Default, world: &World) {
        let outputs = world.view::<Outputs>();
        let starts = &self.chunk_starts;
        let digest = |(chunk, digest): (usize, &mut [u8; 8])| {
            let end = starts.get(chunk + 1).map_or(self.entities.len(), |&next| next);
            *digest = hash_of(&self.entities[starts[chunk]..end], &outputs).to_le_bytes();
        };
        self.digests.resize(starts.len(), [0; 8]);
        self.digests.par_iter_mut().enumerate().with_min_len(MIN_CHUNKS_PER_JOB).for_each(digest);
        hash.update(self.digests.as_flattened());
    }
}

type Outputs = (&'static GlobalTransform, Option<&'static BoneMatrices>);

fn hash_of(entities: &[Entity], outputs: &ViewBorrow<Outputs>) -> u64 {
    let mut hash = Xxh3Default::new();
    // Many at a time, because each call to the hasher has a fixed cost.
    let mut pending = ArrayVec::<Affine3, 64>::new();
    let read = |&entity: &Entity| {
        let (global, bones) = outputs.get(entity).unzip();
        let global = global.map_or(Affine3::ZERO, |global| global.0.into());
        (global, bones.flatten().map_or(&[][..], BoneMatrices::get))
    };
    let mut listed = entities.iter().map(read).peekable();
    while let Some((global, bones)) = listed.next() {
        pending.push(global);
        if pending.is_full() || !bones.is_empty() {
            hash.update(bytemuck::cast_slice(&pending));
            pending.clear();
        }
        // A crowd's bones are not in the cache, so the next character's are fetched meanwhile.
        let mut ahead = listed.peek().map_or(&[][..], |next| next.1).chunks(1);
        for bones in bones.chunks(BONES_PER_FETCH) {
            ahead.by_ref().take(BONES_PER_FETCH).for_each(prefetch);
            hash.update(bytemuck::cast_slice(bones));
        }
    }
    hash.update(bytemuck::cast_slice(&pending));
    hash.digest()
}
