//! A character in a game's world, as a profile sees it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;

use glam::Quat;
use hecs::{Entity, World};
use ik_core::{Model, Name};
use ik_world::{CharacterRoot, Host, ModelInstance, PackedModel};

use crate::load::Spot;

pub(super) struct Skeleton<'w, H> {
    world: &'w World,
    root: Entity,
    instance: Option<ModelInstance>,
    packed: Option<Arc<Model>>,
    /// Finding these takes a pass over the whole world, which a model's own nodes do not need.
    bones: OnceCell<Vec<(Spot, Name)>>,
    host: PhantomData<H>,
}

impl<'w, H: Host> Skeleton<'w, H> {
    /// `None` if the entity is gone.
    pub fn new(world: &'w World, root: Entity) -> Option<Self> {
        let instance = world.entity(root).ok()?.get::<&ModelInstance>().as_deref().cloned();
        let packed = world.get::<&PackedModel>(root).ok().map(|it| Arc::clone(it.model()));
        Some(Self { world, root, instance, packed, bones: OnceCell::new(), host: PhantomData })
    }

    pub fn model(&self) -> Option<&Model> {
        self.packed.as_deref().or(self.instance.as_ref().map(|instance| &**instance.model()))
    }

    /// A node of the model, else the entity under the root that answers best to the name.
    pub fn find(&self, name: &str) -> Option<Spot> {
        let packed = self.packed.as_ref().and_then(|model| model.find_node(name));
        let packed = packed.map(|node| Spot { entity: self.root, node: Some(node) });
        let node = self.instance.as_ref().and_then(|instance| instance.find(name));
        packed.or(node.filter(|&node| self.world.contains(node)).map(Spot::from)).or_else(|| {
            let bones = self.bones().iter();
            let answers = bones.filter_map(|(bone, own)| Some((own.answers_to(name)?, *bone)));
            answers.min_by_key(|&(how_well, _)| how_well).map(|(_, bone)| bone)
        })
    }

    /// All that is under the root and not in another character, each before its children.
    pub fn bones(&self) -> &[(Spot, Name)] {
        self.bones.get_or_init(|| {
            let mut children: HashMap<Entity, Vec<Entity>> = HashMap::new();
            let mut links = self.world.query::<(Entity, &H::Parent)>().without::<&CharacterRoot>();
            for (child, parent) in links.iter().filter(|&(child, _)| child != self.root) {
                if let Some(parent) = H::parent(parent) {
                    children.entry(parent).or_default().push(child);
                }
            }
            let (mut bones, mut pending) = (Vec::new(), vec![self.root]);
            while let Some(entity) = pending.pop() {
                let mut below = children.remove(&entity).unwrap_or_default();
                // The order of a query changes as components come and go.
                below.sort_by_key(|child| child.id());
                pending.extend(below.into_iter().rev());
                bones.push((entity.into(), self.name_of(entity)));
            }
            let nodes = self.packed.iter().flat_map(|model| model.skeleton().nodes()).enumerate();
            let packed = nodes
                .map(|(node, it)| (Spot { entity: self.root, node: Some(node) }, it.name.clone()));
            packed.chain(bones.split_off(1)).collect()
        })
    }

    /// What a profile calls a bone. `None` if no name singles it out.
    pub fn key_of(&self, bone: Spot) -> Option<Name> {
        let node = self.model().zip(self.node_of(bone));
        let key =
            node.map_or_else(|| self.name_of(bone.entity), |(model, node)| model.node_path(node));
        (self.find(&key) == Some(bone)).then_some(key)
    }

    fn node_of(&self, Spot { entity, node }: Spot) -> Option<usize> {
        node.or_else(|| self.instance.as_ref()?.nodes().iter().position(|&node| node == entity))
    }

    /// Empty if it has none.
    pub fn name_of(&self, entity: Entity) -> Name {
        self.world.get::<&H::Name>(entity).map(|name| H::share_name(&name)).unwrap_or_default()
    }

    /// A bone's rotation in the model's rest pose, or else the one that it has now.
    pub fn rest_of(&self, bone: Spot) -> Option<Quat> {
        let node = self.model().zip(self.node_of(bone));
        let in_model =
            node.and_then(|(model, node)| Some(model.skeleton().nodes().get(node)?.rest));
        let now = || self.world.get::<&H::Local>(bone.entity).ok().map(|local| H::local(&local));
        in_model.or_else(now).map(|rest| rest.rotation)
    }
}
