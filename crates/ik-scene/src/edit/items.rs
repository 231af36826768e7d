//! A scene's entities and bones, and the components that each has.

use std::path::PathBuf;
use std::sync::Arc;

use ik_core::{Fields, Model, Name, Schema, Value};
use ik_world::DefaultHost;

use super::Editor;
use super::content::EntityId;
use crate::diagnostics::Location;
use crate::format::{Component, EntityTransform};
use crate::load::Blueprint;
use crate::play::Scene;
use crate::profile::name_targets;

/// What an entity's position, rotation and scale are called among its components.
pub const TRANSFORM: &str = "Transform";

/// An entity of a scene, or a node of its model.
#[derive(Clone, Debug)]
pub struct Item {
    /// Its name, which may be empty.
    pub name: Name,
    /// The item above it: for a child on a socket, that bone.
    pub parent: Option<usize>,
    /// The model that it has, or is a node of.
    pub model: Option<Arc<Model>>,
    /// Its node in that model, if it is a bone.
    pub node: Option<usize>,
    /// More than 1 in a crowd.
    pub copies: usize,
    pub(super) entity: EntityId,
    /// Where its components are written.
    pub(super) origins: Vec<Location>,
    /// The components that come with its model, and that no file replaces.
    pub(super) from_model: Vec<Component>,
    /// The index of its first copy in [`Scene::entities`], and the distance to the next.
    first_index: usize,
    stride: usize,
}

/// A component as it is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentView {
    /// Its name in a file.
    pub name: &'static str,
    /// The types and docs of its fields.
    pub schema: Schema,
    /// The values of its fields.
    pub value: Value,
    /// Where it comes from.
    pub source: ComponentSource,
}

/// Where a component comes from, and so where its edits go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ComponentSource {
    /// The scene's own file.
    Scene,
    /// This profile.
    Profile(PathBuf),
    /// The model's file, as with a VRM's springs. An edit makes it the scene's own.
    Model,
}

impl Item {
    /// The index of one of its copies in [`Scene::entities`].
    pub fn index_in_scene(&self, copy: usize) -> usize {
        self.first_index + copy.min(self.copies.saturating_sub(1)) * self.stride
    }

    /// Which of its copies has this index in [`Scene::entities`], if any.
    pub fn copy_at(&self, index: usize) -> Option<usize> {
        let offset = index.checked_sub(self.first_index)?;
        Some(offset / self.stride).filter(|&copy| offset % self.stride == 0 && copy < self.copies)
    }

    /// Whether it has any component.
    pub fn has_components(&self) -> bool {
        !self.origins.is_empty() || !self.from_model.is_empty()
    }

    pub(super) fn bone(&self) -> Option<(&Model, usize)> {
        self.model.as_deref().zip(self.node)
    }
}

/// The name and the schema of each component that can be added, a game's own among them.
pub fn component_kinds() -> Vec<(&'static str, Schema)> {
    let defaults = Component::names().filter_map(|name| Component::with_defaults(name).ok());
    let addable = defaults.filter(|component| !matches!(component, Component::CustomStep(_)));
    addable.map(|component| (component.name(), schema_of(&component))).collect()
}

fn schema_of(component: &Component) -> Schema {
    component.fields().map_or(Schema::Opaque, |fields| fields.fields_schema())
}

impl Editor {
    /// The components of an item. An entity's first is its [`TRANSFORM`].
    pub fn components(&self, item: usize) -> Vec<ComponentView> {
        let Some(item) = self.items.get(item) else { return Vec::new() };
        let transform = item.node.is_none().then(|| ComponentView {
            name: TRANSFORM,
            schema: EntityTransform::schema(),
            value: EntityTransform::of(self.content.entity(item.entity))
                .get("")
                .unwrap_or_default(),
            source: ComponentSource::Scene,
        });
        let written =
            self.written_components(item).map(|(component, _, source)| (component, source));
        let all = written
            .chain(item.from_model.iter().map(|component| (component, ComponentSource::Model)));
        let views = all.map(|(component, source)| ComponentView {
            name: component.name(),
            schema: schema_of(component),
            value: component.fields().and_then(|it| it.get_field("").ok()).unwrap_or_default(),
            source,
        });
        transform.into_iter().chain(views).collect()
    }

    pub(super) fn written_components<'a>(
        &'a self,
        item: &'a Item,
    ) -> impl Iterator<Item = (&'a Component, &'a Location, ComponentSource)> {
        item.origins.iter().filter_map(|origin| {
            let (component, profile) = self.content.component(item.entity, origin)?;
            Some((
                component,
                origin,
                profile.map_or(ComponentSource::Scene, |it| ComponentSource::Profile(it.into())),
            ))
        })
    }
}

/// Lists the items. The components that come with models are taken from the `scene`, if it loaded.
pub(super) fn list(blueprints: &[Blueprint], scene: Option<&Scene>) -> Vec<Item> {
    let mut items = Vec::new();
    let mut first_index = 0;
    for (tree, blueprint) in blueprints.iter().enumerate() {
        let start = items.len();
        add_parts(tree, blueprint, &mut items);
        let stride = items.len() - start;
        for (offset, item) in items[start..].iter_mut().enumerate() {
            (item.first_index, item.stride) = (first_index + offset, stride);
        }
        first_index += stride * blueprint.grid.count;
    }
    let Some(scene) = scene else { return items };
    for (item, (owner, settings)) in items.iter_mut().zip(scene.document.settings()) {
        item.from_model = settings.to_vec();
        item.from_model.retain_mut(|component| {
            name_targets::<DefaultHost>(component, scene.world(), owner.entity).is_ok()
        });
    }
    items
}

fn add_parts(tree: usize, blueprint: &Blueprint, items: &mut Vec<Item>) {
    let mut part_items = Vec::new();
    for (index, part) in blueprint.parts.iter().enumerate() {
        let own = items.len();
        part_items.push(own);
        let below_parent = part.socket.map_or(0, |socket| 1 + socket.node);
        let entity = Item {
            name: part.name.clone(),
            parent: part.parent.map(|parent| part_items[parent] + below_parent),
            model: part.model.clone(),
            node: None,
            copies: blueprint.grid.count,
            entity: EntityId { tree, part: index },
            origins: Vec::new(),
            from_model: Vec::new(),
            first_index: 0,
            stride: 1,
        };
        items.push(entity.clone());
        let nodes = part.model.iter().flat_map(|model| model.skeleton().nodes());
        items.extend(nodes.enumerate().map(|(index, node)| Item {
            name: node.name.clone(),
            parent: Some(node.parent.map_or(own, |parent| own + 1 + parent)),
            node: Some(index),
            ..entity.clone()
        }));
        for (node, origin) in &part.origins {
            items[node.map_or(own, |node| own + 1 + node)].origins.push(origin.clone());
        }
    }
}
