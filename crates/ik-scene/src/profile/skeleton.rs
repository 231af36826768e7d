//! Looks up a character's bones in a game's world.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use glam::Quat;
use hecs::{Entity, World};
use ik_core::{Model, Name};
use ik_world::{CharacterRoot, Host, ModelInstance, PackedModel};

use crate::load::{Owner, role_named};

pub(super) struct Skeleton<'w, H> {
    world: &'w World,
    root: Entity,
    instance: Option<ModelInstance>,
    packed: Option<Arc<Model>>,
    /// Filled on demand: it takes a pass over the whole world, which a model's own nodes do not
    /// need.
    bones: OnceCell<Vec<(Owner, Name)>>,
    host: PhantomData<H>,
}

impl<'w, H: Host> Skeleton<'w, H> {
    /// `None` if the entity is gone.
    pub fn new(world: &'w World, root: Entity) -> Option<Self> {
        let instance = world.entity(root).ok()?.get::<&ModelInstance>().as_deref().cloned();
        let packed = world.get::<&PackedModel>(root).ok().map(|packed| Arc::clone(packed.model()));
        Some(Self { world, root, instance, packed, bones: OnceCell::new(), host: PhantomData })
    }

    pub fn model(&self) -> Option<&Model> {
        self.shared_model().map(Arc::as_ref)
    }

    pub fn shared_model(&self) -> Option<&Arc<Model>> {
        self.packed.as_ref().or(self.instance.as_ref().map(ModelInstance::model))
    }

    /// Looks bones up in a copy of the character's model, which the character does not have yet.
    pub fn assume_model(&mut self, model: &Arc<Model>) {
        match (&mut self.packed, &mut self.instance) {
            (Some(packed), _) => *packed = Arc::clone(model),
            (None, Some(instance)) if !Arc::ptr_eq(instance.model(), model) => {
                *instance = ModelInstance::new(model, instance.nodes().iter().copied());
            }
            _ => {}
        }
    }

    /// The model's node with this name, or else the descendant of the root that matches it best, or
    /// else the node with that role.
    pub fn find(&self, name: &str) -> Option<Owner> {
        let packed = self.packed.as_ref().and_then(|model| model.find_node(name));
        let packed = packed.map(|node| Owner { entity: self.root, node: Some(node) });
        let node = self.instance.as_ref().and_then(|instance| instance.find(name));
        let in_model = packed.or(node.filter(|&node| self.world.contains(node)).map(Owner::from));
        let descendant = || {
            let bones = self.bones().iter();
            let matches =
                bones.filter_map(|(bone, bone_name)| Some((bone_name.answers_to(name)?, *bone)));
            matches.min_by_key(|&(rank, _)| rank).map(|(_, bone)| bone)
        };
        match self.model().and_then(|model| role_named(model, name)) {
            Some(_) => descendant().or(in_model),
            None => in_model.or_else(descendant),
        }
    }

    /// The root's descendants that are not part of another character, parents first.
    pub fn bones(&self) -> &[(Owner, Name)] {
        self.bones.get_or_init(|| {
            let mut children: HashMap<Entity, Vec<Entity>> = HashMap::new();
            let mut links = self.world.query::<(Entity, &H::Parent)>().without::<&CharacterRoot>();
            for (child, parent) in links.iter().filter(|&(child, _)| child != self.root) {
                if let Some(parent) = H::parent(parent) {
                    children.entry(parent).or_default().push(child);
                }
            }
            let mut bones = Vec::new();
            let mut pending = vec![self.root];
            while let Some(entity) = pending.pop() {
                let mut siblings = children.remove(&entity).unwrap_or_default();
                // The order of a query changes as components come and go.
                siblings.sort_by_key(|child| child.id());
                pending.extend(siblings.into_iter().rev());
                bones.push((entity.into(), self.name_of(entity)));
            }
            let nodes = self.packed.iter().flat_map(|model| model.skeleton().nodes()).enumerate();
            let packed = nodes.map(|(node, bone)| {
                (Owner { entity: self.root, node: Some(node) }, bone.name.clone())
            });
            packed.chain(bones.split_off(1)).collect()
        })
    }

    /// The key for a bone in a profile. `None` if no name identifies it uniquely.
    pub fn key_of(&self, bone: Owner) -> Option<Name> {
        let node = self.model().zip(self.node_of(bone));
        let key =
            node.map_or_else(|| self.name_of(bone.entity), |(model, node)| model.node_path(node));
        (self.find(&key) == Some(bone)).then_some(key)
    }

    fn node_of(&self, Owner { entity, node }: Owner) -> Option<usize> {
        node.or_else(|| self.instance.as_ref()?.nodes().iter().position(|&node| node == entity))
    }

    /// The entity's name, or empty.
    pub fn name_of(&self, entity: Entity) -> Name {
        self.world.get::<&H::Name>(entity).map(|name| H::share_name(&name)).unwrap_or_default()
    }

    /// A bone's local rotation in the model's rest pose, or else its current one.
    pub fn rest_of(&self, bone: Owner) -> Option<Quat> {
        let node = self.model().zip(self.node_of(bone));
        let in_model =
            node.and_then(|(model, node)| Some(model.skeleton().nodes().get(node)?.rest));
        let current =
            || self.world.get::<&H::Local>(bone.entity).ok().map(|local| H::local(&local));
        in_model.or_else(current).map(|rest| rest.rotation)
    }
}
