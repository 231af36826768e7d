//! A scene as it was written, kept beside the running one so that it can be saved.

use std::path::Path;
use std::sync::Arc;

use hecs::World;
use ik_core::Model;
use ik_world::DefaultHost;

use crate::SaveError;
use crate::format::{Component, Outfit, Writer, WrittenEntity, WrittenScene, read_scene};
use crate::place::{Place, Placed};
use crate::problem::Problems;
use crate::profile::name_targets;
use crate::source::Source;
use crate::spawn::Spawned;
use crate::spot::Spot;

pub(crate) struct Document {
    /// Stands for the place of what the file does not hold yet.
    start: Place,
    pub written: WrittenScene,
    watched: Vec<Watched>,
}

/// An entity or a node in the first copy of a tree.
struct Watched {
    spot: Spot,
    tree: usize,
    part: usize,
    node: Option<(Arc<Model>, usize)>,
    /// The runtime's components as the document now gives them, its profiles included.
    settings: Vec<Component>,
}

impl Document {
    pub fn new(source: &Arc<Source>, written: WrittenScene) -> Self {
        Self { start: Place::new(source, 0..0), written, watched: Vec::new() }
    }

    pub fn source(&self) -> &Arc<Source> {
        self.start.source()
    }

    /// Notes what each tree's first copy was spawned with.
    pub fn watch(&mut self, first_copies: Vec<Vec<Spawned>>, world: &World) {
        for (tree, parts) in first_copies.into_iter().enumerate() {
            for (part, spawned) in parts.iter().enumerate() {
                let nodes = spawned.model.iter().flat_map(|model| {
                    let nodes = 0..model.skeleton().nodes().len();
                    nodes.map(|node| (spawned.node(node), Some((Arc::clone(model), node))))
                });
                for (spot, node) in [(spawned.entity.into(), None)].into_iter().chain(nodes) {
                    let settings = spot.components(world);
                    self.watched.push(Watched { spot, tree, part, node, settings });
                }
            }
        }
    }

    pub fn keep_settings(&mut self, world: &World) -> Result<(), SaveError> {
        for watched in &mut self.watched {
            let written = &mut self.written.trees[watched.tree].entities[watched.part];
            watched.keep_settings(world, written, &self.start)?;
        }
        Ok(())
    }

    pub fn text(&self, folder: Option<&Path>) -> Result<String, SaveError> {
        let text = Writer { folder }.scene(&self.written)?;
        let mut problems = Problems::default();
        read_scene(&Source::new(&text, Path::new("saved scene")), &mut problems);
        problems.refuse_any()?;
        Ok(text)
    }
}

impl Watched {
    fn keep_settings(
        &mut self,
        world: &World,
        written: &mut WrittenEntity,
        start: &Place,
    ) -> Result<(), SaveError> {
        if !world.contains(self.spot.entity) {
            return Ok(());
        }
        let mut settings = Vec::new();
        for live in self.spot.components(world) {
            let before = self.settings.iter().find(|before| before.name() == live.name());
            let mut now = live.starting_like(before);
            name_targets::<DefaultHost>(&mut now, world, self.spot.entity)?;
            if !before.is_some_and(|before| before.has_settings_of(&now)) {
                self.write(now.clone(), written, start)?;
            }
            settings.push(now);
        }
        for before in &self.settings {
            if settings.iter().all(|now| now.name() != before.name()) {
                self.lists(&mut written.outfit)
                    .for_each(|list| list.retain(|own| own.value.name() != before.name()));
            }
        }
        self.settings = settings;
        Ok(())
    }

    /// Replaces the written component of this kind, or adds one.
    fn write(
        &self,
        mut value: Component,
        written: &mut WrittenEntity,
        start: &Place,
    ) -> Result<(), SaveError> {
        let node = self.node.as_ref().map(|(model, node)| &model.skeleton().nodes()[*node]);
        value.forget_rest(Some(node.map_or(written.transform(), |node| node.rest).rotation));
        let (outfit, component) = (&mut written.outfit, value.name());
        if let Some(own) = self.lists(outfit).flatten().find(|own| own.value.name() == component) {
            own.value = value;
            return Ok(());
        }
        let new = Placed { value, place: start.clone() };
        if let Some(list) = self.lists(outfit).next() {
            list.push(new);
            return Ok(());
        }
        let bone = node.map(|node| node.name.clone()).unwrap_or_default();
        if !self.answers_to(&bone) {
            return Err(SaveError::AmbiguousBone { component, bone });
        }
        outfit.bones.push((Placed { value: bone.to_string(), place: start.clone() }, vec![new]));
        Ok(())
    }

    /// The lists of components that are written for it. A bone may be spelled in several ways.
    fn lists<'o>(
        &self,
        outfit: &'o mut Outfit,
    ) -> impl Iterator<Item = &'o mut Vec<Placed<Component>>> {
        let of_bone = outfit.bones.iter_mut().filter(|(name, _)| self.answers_to(&name.value));
        let of_entity = self.node.is_none().then_some(&mut outfit.components);
        of_entity.into_iter().chain(of_bone.map(|(_, list)| list))
    }

    fn answers_to(&self, bone: &str) -> bool {
        self.node.as_ref().is_some_and(|(model, node)| model.find_node(bone) == Some(*node))
    }
}
