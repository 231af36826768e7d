//! A scene as it was written, kept beside the running one so that it can be saved.

use std::sync::Arc;

use hecs::World;
use ik_core::Model;
use ik_world::DefaultHost;

use super::spawn::Spawned;
use crate::diagnostics::{Cause, Located, Location, Problems, SaveError, Source};
use crate::format::{Component, Origin, OutputFile, Written, WrittenEntity, WrittenScene};
use crate::load::{Options, Owner, Profiles, resolve_blueprints};
use crate::profile::name_targets;

pub(crate) struct Document {
    origin: Origin,
    pub written: WrittenScene,
    watched: Vec<Watched>,
}

/// An entity or a node in the first copy of a tree, whose edits can be saved.
struct Watched {
    owner: Owner,
    tree: usize,
    part: usize,
    node: Option<(Arc<Model>, usize)>,
    /// Its runtime components as the document currently gives them, including those from profiles.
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

    /// Records the components that each tree's first copy was spawned with.
    pub fn watch(&mut self, first_copies: Vec<Vec<Spawned>>, world: &World) {
        for (tree, parts) in first_copies.into_iter().enumerate() {
            for (part, spawned) in parts.iter().enumerate() {
                let nodes = spawned.model.iter().flat_map(|model| {
                    let nodes = 0..model.skeleton().nodes().len();
                    nodes.map(|node| (spawned.node(node), Some((Arc::clone(model), node))))
                });
                for (owner, node) in [(spawned.entity.into(), None)].into_iter().chain(nodes) {
                    let settings = owner.components(world);
                    let originals = spawned
                        .originals
                        .iter()
                        .filter(|(original_owner, _)| *original_owner == owner);
                    let originals = originals.map(|(_, original)| original.clone()).collect();
                    self.watched.push(Watched { owner, tree, part, node, settings, originals });
                }
            }
        }
    }

    /// The runtime components of each entity and node of the first copies, in the scene's order.
    pub fn settings(&self) -> impl Iterator<Item = (Owner, &[Component])> {
        self.watched.iter().map(|watched| (watched.owner, &watched.settings[..]))
    }

    pub fn keep_settings(&mut self, world: &World) -> Result<(), SaveError> {
        // A placeholder location for components that are not in the file yet.
        let placeholder = Location::new(self.source(), 0..0);
        for watched in &mut self.watched {
            let entity = &mut self.written.trees[watched.tree].entities[watched.part];
            watched.keep_settings(world, entity, &placeholder)?;
        }
        Ok(())
    }

    pub fn to_ron(&self) -> Result<String, SaveError> {
        let text = self.written.to_ron()?;
        WrittenScene::parse(&Source::new(&text, "saved scene".as_ref()))?;
        Ok(text)
    }

    /// Fails if a component needs another that is missing, for example because it was removed.
    pub fn check_needs(&self, options: &Options) -> Result<(), SaveError> {
        let mut problems = Problems::default();
        resolve_blueprints(&self.written.trees, options, &mut Profiles::new(), &mut problems);
        problems.found.retain(|problem| matches!(problem.cause(), Cause::Needs { .. }));
        Ok(problems.fail_on_any()?)
    }

    pub fn save(&self, output: OutputFile) -> Result<(), SaveError> {
        let text = match self.origin.tracked_file::<WrittenScene>(&output)? {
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
        entity: &mut WrittenEntity,
        placeholder: &Location,
    ) -> Result<(), SaveError> {
        if !world.contains(self.owner.entity) {
            return Ok(());
        }
        let mut settings = Vec::new();
        for live in self.owner.components(world) {
            let old = self.settings.iter().find(|old| old.name() == live.name());
            let mut current = live.with_start_times_of(old);
            name_targets::<DefaultHost>(&mut current, world, self.owner.entity)?;
            if !old.is_some_and(|old| old.has_settings_of(&current)) {
                self.write(old.cloned(), current.clone(), entity, placeholder);
            }
            settings.push(current);
        }
        for old in &self.settings {
            if settings.iter().all(|current| current.name() != old.name()) {
                entity
                    .component_set
                    .lists_mut(self.node())
                    .for_each(|list| list.retain(|in_file| in_file.value.name() != old.name()));
            }
        }
        self.settings = settings;
        Ok(())
    }

    /// Edits the written component of this kind, or adds one.
    fn write(
        &self,
        mut old: Option<Component>,
        mut value: Component,
        entity: &mut WrittenEntity,
        placeholder: &Location,
    ) {
        let node = self.node.as_ref().map(|(model, node)| &model.skeleton().nodes()[*node]);
        let rest = Some(node.map_or(entity.transform(), |node| node.rest).rotation);
        old.iter_mut().chain([&mut value]).for_each(|component| component.forget_rest(rest));
        let component_set = &mut entity.component_set;
        let component = value.name();
        // Take only what has changed since loading, since other values may come from an override.
        if let Some(in_file) = component_set
            .lists_mut(self.node())
            .flatten()
            .find(|in_file| in_file.value.name() == component)
        {
            let old = old.unwrap_or_else(|| in_file.value.clone());
            return in_file.value.take_edits(&old, &value);
        }
        let original = self.originals.iter().find(|original| original.name() == component);
        if let Some((old, mut original)) = old.zip(original.cloned()) {
            original.take_edits(&old, &value);
            value = original;
        }
        component_set.add(self.node(), Located { value, location: placeholder.clone() });
    }

    fn node(&self) -> Option<(&Model, usize)> {
        self.node.as_ref().map(|(model, node)| (&**model, *node))
    }
}
