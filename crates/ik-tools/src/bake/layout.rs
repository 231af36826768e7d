//! Gives each entity of a character a node in the GLB.

use std::collections::HashMap;

use glam::Vec3;
use hecs::{Entity, World};
use ik_core::{Clip, Model, Node, Skeleton, Transform};
use ik_gltf::{Curve, Export};
use ik_scene::ik_world::ModelInstance;
use ik_scene::{ModelFile, Scene, SceneEntity};

use super::choose::written_entities;
use super::{BakeError, BakeWarning, sticks};
use crate::entities::{self, self_and_ancestors};

/// For the clips of a built-in model.
const KEYS_A_SECOND: f32 = 60.0;
/// A scale this near to 1 is what is left of a rotation's rounding.
const UNSCALED: f32 = 1e-6;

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
        let (world, root) = (scene.world(), character.entity);
        let is_below =
            |entity| self_and_ancestors(world, entity).skip(1).any(|above| above == root);
        let below: Vec<_> = written_entities(scene).filter(|it| is_below(it.entity)).collect();

        let mut layout = match world.get::<&ModelInstance>(root) {
            Ok(instance) => {
                Self::of_model(scene, &instance, world.get::<&ModelFile>(root).ok().as_deref())
            }
            Err(_) => Self::hand_written(world, character, &below),
        }?;
        let mut nodes: HashMap<_, _> = layout.bones.iter().copied().collect();
        if layout.origin == Origin::HandWritten {
            nodes.insert(root, 0);
        }
        for listed in below {
            layout.attach(world, listed, root, &mut nodes)?;
        }
        Ok(layout)
    }

    fn of_model(
        scene: &Scene,
        instance: &ModelInstance,
        file: Option<&ModelFile>,
    ) -> Result<Self, BakeError> {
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

    /// Its skeleton ends where a model begins.
    fn hand_written(
        world: &World,
        character: SceneEntity,
        below: &[SceneEntity],
    ) -> Result<Self, BakeError> {
        let mut nodes = vec![Node::new(character.name, None, Transform::IDENTITY)];
        let (mut indices, mut bones) = (HashMap::from([(character.entity, 0)]), Vec::new());
        for &SceneEntity { entity, name, .. } in below {
            if let Some(&parent) =
                entities::parent(world, entity).and_then(|parent| indices.get(&parent))
            {
                indices.insert(entity, nodes.len());
                bones.push((entity, nodes.len()));
                nodes.push(Node::new(name, Some(parent), authored(world, entity)));
            }
        }
        let mut export = Export::new();
        export.add_model(&sticks::model(Skeleton::new(nodes)?)?, None)?;
        Ok(Self { export, origin: Origin::HandWritten, bones, warnings: Vec::new() })
    }

    /// Adds an entity that is in no skeleton yet, and the model that it may have.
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

    /// Between a socket's bone and its child is a mount that undoes the bone's scale. Returns the
    /// node for the child to hang on, which is the bone's own if there is no scale to undo.
    fn add_socket(
        &mut self,
        world: &World,
        mount: Entity,
        child: &str,
        nodes: &HashMap<Entity, usize>,
    ) -> Result<Option<usize>, BakeError> {
        let bone = entities::parent(world, mount).and_then(|bone| nodes.get(&bone)).copied();
        let rest = authored(world, mount);
        if rest.scale.abs_diff_eq(Vec3::ONE, UNSCALED) {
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
    let spans = (clip.duration() * KEYS_A_SECOND).round().max(1.0);
    let time = |key| clip.duration() * (key as f32 / spans);
    let mut times: Vec<_> = (0..=spans as usize).map(time).collect();
    times.dedup();
    let (mut pose, mut keys) = (skeleton.rest_pose(), vec![Vec::new(); skeleton.nodes().len()]);
    for &time in &times {
        clip.sample(time, &mut pose);
        keys.iter_mut().zip(&pose).for_each(|(keys, &local)| keys.push(local));
    }
    let curves = keys.into_iter().enumerate().map(|(node, keys)| Curve::Transform { node, keys });
    (times, curves.collect())
}
