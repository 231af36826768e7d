//! The edits of one item.

use std::path::PathBuf;

use glam::Vec3;
use ik_core::{Fields, Value};

use super::change::{Change, Effect};
use super::{Editor, Item, TRANSFORM};
use crate::diagnostics::{Cause, Located, Location, Noun, Problem, Source};
use crate::format::{Component, EntityTransform, explain};

/// A change to an [`Item`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Sets a field, in the file that the component comes from.
    Set {
        /// The component's name, or [`TRANSFORM`].
        component: &'static str,
        /// The field's path.
        path: String,
        /// Its new value.
        value: Value,
    },
    /// Adds the component of this name to the scene, with its defaults.
    Add(&'static str),
    /// Removes the component of this name from the file that it comes from.
    Remove(&'static str),
    /// Moves an entity by this much in its parent's space. If keys give its position, all of them
    /// move instead.
    Move(Vec3),
    /// Gives an entity's model every clip of this file.
    AddClips(PathBuf),
}

impl Editor {
    /// Edits an item, or fails and changes nothing.
    ///
    /// An edit may leave a scene that does not [`load`](Self::load), on the way to one that does.
    pub fn apply(&mut self, item: usize, edit: Edit) -> Result<Change, Problem> {
        let missing = || Cause::unknown(Noun::Entity, &format!("#{item}"), []);
        let item = &self.items.get(item).cloned().ok_or_else(missing)?;
        let change = match edit {
            Edit::Set { component: TRANSFORM, path, value } => {
                self.edit_transform(item, |transform| transform.set(&path, &value).map_err(explain))
            }
            Edit::Set { component, path, value } => self.set(item, component, &path, &value),
            Edit::Add(name) => self.add(item, name),
            Edit::Remove(name) => self.remove(item, name),
            Edit::Move(by) => self.shift(item, by),
            Edit::AddClips(file) => return self.add_clips(item, &file),
        };
        change.map_err(|cause| Problem::from(cause).into_error())
    }

    /// An item's component of this name, and where it is written if it is in a file.
    fn find(&self, item: &Item, name: &str) -> Result<(Component, Option<Location>), Cause> {
        let written = self.written_components(item).map(|(it, origin, _)| (it, Some(origin)));
        let all = Vec::from_iter(written.chain(item.from_model.iter().map(|it| (it, None))));
        let found = all.iter().find(|(component, _)| component.name() == name);
        let found = found.map(|&(component, origin)| (component.clone(), origin.cloned()));
        found.ok_or_else(|| Cause::unknown(Noun::Component, name, all.iter().map(|it| it.0.name())))
    }

    fn set(&mut self, item: &Item, name: &str, path: &str, value: &Value) -> Result<Change, Cause> {
        let (old, origin) = self.find(item, name)?;
        let mut given = old.clone();
        given.set(path, value)?;
        // A `Value` rounds rotations and times. So where a whole list is set, only what differs from
        // the rounded original is taken.
        let mut rounded = old.clone();
        if let Some(Ok(original)) = old.fields().map(|fields| fields.get_field(path)) {
            _ = rounded.set(path, &original);
        }
        let mut new = old.clone();
        new.take_edits(&rounded, &given);
        let Some(origin) = origin else {
            new.forget_rest(
                item.bone().map(|(it, node)| it.skeleton().nodes()[node].rest.rotation),
            );
            return Ok(self.insert(item, new));
        };
        let is_live = new.is_runtime_component();
        let effect = is_live.then(|| Effect::Settings(Box::new([old, new.clone()])));
        Ok(self.replace(item, &origin, Some(new), effect))
    }

    fn add(&mut self, item: &Item, name: &str) -> Result<Change, Cause> {
        if self.find(item, name).is_ok() {
            return Err(Cause::Duplicate { noun: Noun::Component, name: name.into() });
        }
        let mut component = Component::with_defaults(name)?;
        if let Component::Script(script) = &mut component {
            script.source = Some("function on_update(dt) end".into());
        }
        Ok(self.insert(item, component))
    }

    fn remove(&mut self, item: &Item, name: &str) -> Result<Change, Cause> {
        let advice = || format!("this {name} comes with the model: set its weight to 0 instead");
        let origin = self.find(item, name)?.1.ok_or_else(|| Cause::Edit(advice()))?;
        Ok(self.replace(item, &origin, None, None))
    }

    fn shift(&mut self, item: &Item, by: Vec3) -> Result<Change, Cause> {
        if !by.is_finite() {
            return Err(Cause::NotFinite { field: "position".into() });
        }
        match self.find(item, "Keyframes") {
            Ok((Component::Keyframes(mut path), Some(origin)))
                if path.keys.iter().any(|key| key.position.is_some()) =>
            {
                let positions = path.keys.iter_mut().filter_map(|key| key.position.as_mut());
                positions.for_each(|position| *position = short_sum(*position, by));
                let effect = Some(Effect::ShiftKeys(by));
                Ok(self.replace(item, &origin, Some(Component::Keyframes(path)), effect))
            }
            _ => self.edit_transform(item, |transform| {
                transform.position = short_sum(transform.position, by);
                Ok(())
            }),
        }
    }

    fn edit_transform(
        &mut self,
        item: &Item,
        edit: impl FnOnce(&mut EntityTransform) -> Result<(), Cause>,
    ) -> Result<Change, Cause> {
        if item.node.is_some() {
            return Err(Cause::Edit(
                "a bone's transform comes from its model and its clips".into(),
            ));
        }
        let mut content = self.content.clone();
        let entity = content.entity_mut(item.entity);
        let old = EntityTransform::of(entity);
        let mut new = old.clone();
        edit(&mut new)?;
        (entity.position, entity.rotation) = (new.position, new.rotation);
        entity.scale = Some(new.scale);
        self.commit(content);
        // Colliders are scaled as they are loaded.
        let effect = Effect::Transform([old.to_transform(), new.to_transform()]);
        Ok(Change::new([item], (old.scale == new.scale).then_some(effect)))
    }

    fn insert(&mut self, item: &Item, value: Component) -> Change {
        let mut content = self.content.clone();
        let component = Located { value, location: self.new_location() };
        let origin = component.location.clone();
        let name = component.value.name();
        content.entity_mut(item.entity).component_set.add(item.bone(), component);
        self.commit(content);
        if let Some(listed) =
            self.items.iter_mut().find(|it| it.copy_at(item.index_in_scene(0)).is_some())
        {
            listed.origins.push(origin);
            listed.from_model.retain(|component| component.name() != name);
        }
        Change::default()
    }

    fn replace(
        &mut self,
        item: &Item,
        origin: &Location,
        new: Option<Component>,
        effect: Option<Effect>,
    ) -> Change {
        let mut content = self.content.clone();
        content.replace(item.entity, origin, new);
        self.commit(content);
        Change::new(self.items.iter().filter(|item| item.origins.contains(origin)), effect)
    }

    /// A location that equals no other, for a value that is not in the scene's file yet.
    pub(super) fn new_location(&self) -> Location {
        Location::new(&Source::new("", self.path()), 0..0)
    }
}

/// The sum, rounded to 0.01 mm where it changes, so that a file gets short numbers.
fn short_sum(position: Vec3, by: Vec3) -> Vec3 {
    let sum = ((position.as_dvec3() + by.as_dvec3()) * 1e5).round() / 1e5;
    Vec3::select(by.cmpeq(Vec3::ZERO), position, sum.as_vec3())
}
