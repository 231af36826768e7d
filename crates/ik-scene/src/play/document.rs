//! A scene as it was written, kept beside the running one so that it can be saved.

use std::sync::Arc;

use hecs::World;
use ik_core::Model;
use ik_world::DefaultHost;

use super::spawn::Spawned;
use crate::diagnostics::{Cause, Place, Placed, Problems, SaveError, Source};
use crate::format::{Component, Origin, Outfit, OutputFile, Written, WrittenEntity, WrittenScene};
use crate::load::{Options, Spot, resolve_blueprints};
use crate::profile::name_targets;

pub(crate) struct Document {
    origin: Origin,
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
    /// The overridden components, as they were before the overrides.
    originals: Vec<Component>,
}

impl Document {
    pub fn new(origin: Origin, written: WrittenScene) -> Self {
        Self { origin, written, watched: Vec::new() }
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.origin.source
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
                    let originals = spawned.originals.iter().filter(|(on, _)| *on == spot);
                    let originals = originals.map(|(_, original)| original.clone()).collect();
                    self.watched.push(Watched { spot, tree, part, node, settings, originals });
                }
            }
        }
    }

    pub fn keep_settings(&mut self, world: &World) -> Result<(), SaveError> {
        // Stands for the place of what the file does not hold yet.
        let start = Place::new(self.source(), 0..0);
        for watched in &mut self.watched {
            let written = &mut self.written.trees[watched.tree].entities[watched.part];
            watched.keep_settings(world, written, &start)?;
        }
        Ok(())
    }

    pub fn to_ron(&self) -> Result<String, SaveError> {
        let text = self.written.to_ron()?;
        WrittenScene::parse(&Source::new(&text, "saved scene".as_ref()))?;
        Ok(text)
    }

    /// Fails if a component lacks another that it needs, as after that one has been removed.
    pub fn check_needs(&self, options: &Options) -> Result<(), SaveError> {
        let mut problems = Problems::default();
        resolve_blueprints(&self.written.trees, options, &mut problems);
        problems.found.retain(|problem| matches!(problem.cause(), Cause::Needs { .. }));
        Ok(problems.refuse_any()?)
    }

    pub fn save(&self, output: OutputFile) -> Result<(), SaveError> {
        let text = match self.origin.own_file::<WrittenScene>(&output)? {
            Some(file) => self.written.laid_out_as(&file, &file.path),
            None => self.written.laid_out_as(self.source(), output.path()),
        };
        self.origin.store(output, &text?)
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
                self.write(before.cloned(), now.clone(), written, start);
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

    /// Edits the written component of this kind, or adds one.
    fn write(
        &self,
        mut before: Option<Component>,
        mut value: Component,
        written: &mut WrittenEntity,
        start: &Place,
    ) {
        let node = self.node.as_ref().map(|(model, node)| &model.skeleton().nodes()[*node]);
        let rest = Some(node.map_or(written.transform(), |node| node.rest).rotation);
        before.iter_mut().chain([&mut value]).for_each(|component| component.forget_rest(rest));
        let (outfit, component) = (&mut written.outfit, value.name());
        // Only what has changed since loading is taken, since the rest may come from an override.
        if let Some(own) = self.lists(outfit).flatten().find(|own| own.value.name() == component) {
            let before = before.unwrap_or_else(|| own.value.clone());
            return own.value.take_edits(&before, &value);
        }
        let original = self.originals.iter().find(|original| original.name() == component);
        if let Some((before, mut original)) = before.zip(original.cloned()) {
            original.take_edits(&before, &value);
            value = original;
        }
        let new = Placed { value, place: start.clone() };
        if let Some(list) = self.lists(outfit).next() {
            return list.push(new);
        }
        let bone = self.node.as_ref().map(|(model, node)| model.node_path(*node).to_string());
        outfit
            .bones
            .push((Placed { value: bone.unwrap_or_default(), place: start.clone() }, vec![new]));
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
