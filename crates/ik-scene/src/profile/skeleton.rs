//! A character in a game's world, as a profile sees it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::marker::PhantomData;

use glam::Quat;
use hecs::{Entity, World};
use ik_core::{Model, Name};
use ik_world::{CharacterRoot, Host, ModelInstance};

pub(super) struct Skeleton<'w, H> {
    world: &'w World,
    root: Entity,
    instance: Option<ModelInstance>,
    /// Finding these takes a pass over the whole world, which a model's own nodes do not need.
    bones: OnceCell<Vec<(Entity, Name)>>,
    host: PhantomData<H>,
}

impl<'w, H: Host> Skeleton<'w, H> {
    /// `None` if the entity is gone.
    pub fn new(world: &'w World, root: Entity) -> Option<Self> {
        let instance = world.entity(root).ok()?.get::<&ModelInstance>().as_deref().cloned();
        Some(Self { world, root, instance, bones: OnceCell::new(), host: PhantomData })
    }

    pub fn model(&self) -> Option<&Model> {
        self.instance.as_ref().map(|instance| &**instance.model())
    }

    /// A node of the model, else the entity under the root that answers best to the name.
    pub fn find(&self, name: &str) -> Option<Entity> {
        let node = self.instance.as_ref().and_then(|instance| instance.find(name));
        node.filter(|&node| self.world.contains(node)).or_else(|| {
            let bones = self.bones().iter();
            let answers = bones.filter_map(|(bone, own)| Some((own.answers_to(name)?, *bone)));
            answers.min_by_key(|&(how_well, _)| how_well).map(|(_, bone)| bone)
        })
    }

    /// All that is under the root and not in another character, each before its children.
    pub fn bones(&self) -> &[(Entity, Name)] {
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
                bones.push((entity, self.name_of(entity)));
            }
            bones.split_off(1)
        })
    }

    /// Empty if it has none.
    pub fn name_of(&self, entity: Entity) -> Name {
        self.world.get::<&H::Name>(entity).map(|name| H::share_name(&name)).unwrap_or_default()
    }

    /// A bone's rotation in the model's rest pose, or else the one that it has now.
    pub fn rest_of(&self, bone: Entity) -> Option<Quat> {
        let in_model = self.instance.as_ref().and_then(|instance| {
            let node = instance.nodes().iter().position(|&node| node == bone)?;
            Some(instance.model().skeleton().nodes()[node].rest)
        });
        let now = || self.world.get::<&H::Local>(bone).ok().map(|local| H::local(&local));
        in_model.or_else(now).map(|rest| rest.rotation)
    }
}
