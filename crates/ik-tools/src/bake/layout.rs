//! Gives each entity of a character a node in the GLB.

use std::collections::HashMap;

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{Clip, Model, Node, Skeleton, Transform};
use ik_gltf::{Curve, Export};
use ik_scene::ik_world::ModelInstance;
use ik_scene::{ModelFile, ModelFormat, Scene, SceneEntity};

use super::choose::authored_entities;
use super::{BakeError, BakeWarning, skeleton_mesh};
use crate::entities::{self, self_and_ancestors};

/// The rate at which a built-in model's clips are sampled.
const KEYS_PER_SECOND: f32 = 60.0;
/// A scale this close to 1 is only rounding error from a rotation.
const UNIT_SCALE_TOLERANCE: f32 = 1e-6;

pub(super) struct Layout {
    pub export: Export,
    pub origin: Origin,
    /// The entities under the character, each with its node.
    pub bones: Vec<(Entity, usize)>,
    pub warnings: Vec<BakeWarning>,
}

/// Where the character's skeleton comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    File,
    Builtin,
    /// Node 0 is the character's own entity.
    HandWritten,
}

impl Layout {
    pub fn new(scene: &Scene, character: SceneEntity) -> Result<Self, BakeError> {
        let world = scene.world();
        let root = character.entity;
        let is_descendant =
            |entity| self_and_ancestors(world, entity).skip(1).any(|ancestor| ancestor == root);
        let descendants: Vec<_> =
            authored_entities(scene).filter(|listed| is_descendant(listed.entity)).collect();

        let mut layout = match world.get::<&ModelInstance>(root) {
            Ok(instance) => {
                Self::of_model(scene, &instance, world.get::<&ModelFile>(root).ok().as_deref())
            }
            Err(_) => Self::hand_written(world, character, &descendants),
        }?;
        let mut nodes: HashMap<_, _> = layout.bones.iter().copied().collect();
        if layout.origin == Origin::HandWritten {
            nodes.insert(root, 0);
        }
        for listed in descendants {
            layout.attach(world, listed, root, &mut nodes)?;
        }
        Ok(layout)
    }

    fn of_model(
        scene: &Scene,
        instance: &ModelInstance,
        file: Option<&ModelFile>,
    ) -> Result<Self, BakeError> {
        let file = file.filter(|file| ModelFormat::of(file.path()) == ModelFormat::Gltf);
        let (export, origin) = match file {
            Some(file) => (scene.options().loader().export(file.path())?, Origin::File),
            None => (with_clips(instance.model())?, Origin::Builtin),
        };
        if let Some(file) = file.filter(|_| export.nodes() != instance.model().skeleton().nodes()) {
            return Err(BakeError::SourceChanged(file.path().into()));
        }
        let warnings = export.warnings().iter().cloned().map(BakeWarning::Source).collect();
        let bones = instance.nodes().iter().copied().zip(0..).collect();
        Ok(Self { export, origin, bones, warnings })
    }

    /// Lays out a skeleton made of plain entities. It does not include the nodes of attached
    /// models.
    fn hand_written(
        world: &World,
        character: SceneEntity,
        descendants: &[SceneEntity],
    ) -> Result<Self, BakeError> {
        let mut nodes = vec![Node::new(character.name, None, Transform::IDENTITY)];
        let mut indices = HashMap::from([(character.entity, 0)]);
        let mut bones = Vec::new();
        for &SceneEntity { entity, name, .. } in descendants {
            if let Some(&parent) =
                entities::parent(world, entity).and_then(|parent| indices.get(&parent))
            {
                indices.insert(entity, nodes.len());
                bones.push((entity, nodes.len()));
                nodes.push(Node::new(name, Some(parent), authored(world, entity)));
            }
        }
        let mut export = Export::new();
        export.add_model(&skeleton_mesh::model(Skeleton::new(nodes)?)?, None)?;
        Ok(Self { export, origin: Origin::HandWritten, bones, warnings: Vec::new() })
    }

    /// Adds a node for an entity that has none yet, and adds the entity's model if it has one.
    fn attach(
        &mut self,
        world: &World,
        SceneEntity { entity, name, .. }: SceneEntity,
        root: Entity,
        nodes: &mut HashMap<Entity, usize>,
    ) -> Result<(), BakeError> {
        if !nodes.contains_key(&entity) {
            let parent = match entities::parent(world, entity) {
                Some(parent) if parent == root || nodes.contains_key(&parent) => {
                    nodes.get(&parent).copied()
                }
                Some(mount) => self.add_socket(world, mount, name, nodes)?,
                None => None,
            };
            let node = self.export.add_node(Node::new(name, parent, authored(world, entity)))?;
            self.bones.push((entity, node));
            nodes.insert(entity, node);
        }
        if let Ok(instance) = world.get::<&ModelInstance>(entity) {
            let first = self.export.add_model(instance.model(), nodes.get(&entity).copied())?;
            let bones = instance.nodes().iter().copied().zip(first..);
            self.bones.extend(bones.clone());
            nodes.extend(bones);
            if let Ok(file) = world.get::<&ModelFile>(entity) {
                self.warnings.push(BakeWarning::PlainModel(file.path().into()));
            }
        }
        Ok(())
    }

    /// Returns the parent node for a socket's child. The socket's mount cancels the bone's scale,
    /// so it gets a node of its own only if the bone is scaled.
    fn add_socket(
        &mut self,
        world: &World,
        mount: Entity,
        child: &str,
        nodes: &HashMap<Entity, usize>,
    ) -> Result<Option<usize>, BakeError> {
        let bone = entities::parent(world, mount).and_then(|bone| nodes.get(&bone)).copied();
        let rest = authored(world, mount);
        if rest.scale.abs_diff_eq(Vec3::ONE, UNIT_SCALE_TOLERANCE) {
            return Ok(bone);
        }
        Ok(Some(self.export.add_node(Node::new(format!("{child}_socket"), bone, rest))?))
    }
}

fn authored(world: &World, entity: Entity) -> Transform {
    world.get::<&Transform>(entity).map_or(Transform::IDENTITY, |transform| *transform)
}

fn with_clips(model: &Model) -> Result<Export, BakeError> {
    let mut export = Export::new();
    export.add_model(model, None)?;
    for clip in model.clips() {
        let (times, curves) = sampled(clip, model.skeleton());
        export.add_clip(clip.name(), &times, &curves)?;
    }
    Ok(export)
}

fn sampled(clip: &Clip, skeleton: &Skeleton) -> (Vec<f32>, Vec<Curve>) {
    let spans = (clip.duration() * KEYS_PER_SECOND).round().max(1.0);
    let time = |key| clip.duration() * (key as f32 / spans);
    let mut times: Vec<_> = (0..=spans as usize).map(time).collect();
    times.dedup();
    let mut pose = skeleton.rest_pose();
    let mut keys = vec![Vec::new(); skeleton.nodes().len()];
    for &time in &times {
        clip.sample(time, &mut pose);
        keys.iter_mut().zip(&pose).for_each(|(keys, &local)| keys.push(local));
    }
    let curves = keys.into_iter().enumerate().map(|(node, keys)| Curve::Transform { node, keys });
    (times, curves.collect())
}
