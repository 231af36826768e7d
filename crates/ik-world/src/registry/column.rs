//! Notices edits to one type of component, by comparing it with copies from the last frame.
//!
//! Comparing two columns is several times as quick as finding each constraint in its character.

use std::any::Any;
use std::fmt::Debug;

use hecs::{Component, Entity, World};
use ik_core::Settings;

/// What was last seen of each component of one type, in the order that its query gives them.
pub(crate) type Copies<T> = Vec<(Entity, Option<T>)>;

/// The [`Copies`] of one kind of constraint.
pub(crate) trait Column: Debug + Send + Sync {
    /// Calls `edited` with each constraint that is new or has changed, and returns the entities
    /// that have lost theirs.
    fn sync(&mut self, world: &mut World, edited: &mut dyn FnMut(Entity, &dyn Any)) -> Vec<Entity>;

    fn is_empty(&self) -> bool;
}

impl<C: Settings> Column for Copies<C> {
    fn is_empty(&self) -> bool {
        self[..].is_empty()
    }

    fn sync(&mut self, world: &mut World, edited: &mut dyn FnMut(Entity, &dyn Any)) -> Vec<Entity> {
        compare(world, self, |entity, settings: &C, copy| {
            match copy {
                Some(copy) if copy == settings => return,
                Some(copy) => copy.clone_from(settings),
                None => *copy = Some(settings.clone()),
            }
            edited(entity, settings);
        })
    }
}

/// Calls `visit` with each `C` and its copy, which is `None` for one that is new to its row.
/// Returns the entities that have lost their `C`.
pub(crate) fn compare<C: Component, T>(
    world: &mut World,
    copies: &mut Copies<T>,
    mut visit: impl FnMut(Entity, &C, &mut Option<T>),
) -> Vec<Entity> {
    let rows = world.query_mut::<(Entity, &C)>().into_iter();
    let mut displaced = Vec::new();
    if rows.len() != copies.len() {
        displaced.extend(copies.drain(rows.len().min(copies.len())..).map(|(entity, _)| entity));
        copies.resize_with(rows.len(), || (Entity::DANGLING, None));
    }
    for ((entity, component), (row_owner, copy)) in rows.zip(copies) {
        if *row_owner != entity {
            if copy.is_some() {
                displaced.push(*row_owner);
            }
            *copy = None;
            *row_owner = entity;
        }
        visit(entity, component, copy);
    }
    displaced.retain(|&entity| !world.satisfies::<&C>(entity));
    displaced
}
