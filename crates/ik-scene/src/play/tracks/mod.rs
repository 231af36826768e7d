//! Plays `Tracks`: in each frame, one `set` of the control API for each track.

mod curve;
mod trial;

use std::collections::HashMap;
use std::sync::Arc;

use curve::Curve;
use hecs::{Entity, World};
use ik_world::{ControlError, IkRuntime};
use trial::Trial;

use crate::diagnostics::{Cause, Place, Placed};
use crate::format::Tracks;
use crate::play::warnings::Warnings;

/// Marks an entity until the scene starts: a track can only be tried once all is spawned.
#[derive(Clone)]
pub(crate) struct Untried(pub Arc<Placed<Tracks>>);

/// The tracks that work, each with its entity. Copies in a crowd share the keys.
#[derive(Default)]
pub(crate) struct Playing(Vec<(Entity, Arc<Curve>)>);

impl Playing {
    /// Tries every track on the first entity that has it, and reports those that do not work.
    pub fn start(world: &mut World, warnings: &mut Warnings) -> Self {
        let marked = world.query_mut::<(Entity, &Untried)>().into_iter();
        let mut marked: Vec<_> = marked.map(|(entity, marker)| (entity, marker.clone())).collect();
        if marked.is_empty() {
            return Self::default();
        }
        marked.sort_by_key(|(entity, _)| entity.id());

        let mut trial = Trial { world, spare: IkRuntime::new(), warnings };
        let mut tried = HashMap::new();
        let mut playing = Vec::new();
        for (entity, Untried(tracks)) in &marked {
            let curves = tried.entry(Arc::as_ptr(tracks)).or_insert_with(|| {
                let written = tracks.value.list.iter().zip(tracks.place.field("list").items());
                let curves = written.filter_map(|(track, at)| trial.run(*entity, track, at));
                curves.map(Arc::new).collect::<Vec<_>>()
            });
            playing.extend(curves.iter().map(|curve| (*entity, curve.clone())));
        }
        for (entity, _) in marked {
            _ = world.remove_one::<Untried>(entity);
        }
        Self(playing)
    }

    /// A track whose field has gone is dropped, with a warning.
    pub fn set_fields(
        &mut self,
        world: &mut World,
        runtime: &mut IkRuntime,
        time: f64,
        warnings: &mut Warnings,
    ) {
        if self.0.is_empty() {
            return;
        }
        let mut control = runtime.control(world);
        self.0.retain(|(entity, curve)| {
            let (track, Some(value)) = (&curve.track, curve.at(time)) else { return false };
            match control.on(*entity).set(&track.bone, &track.path, value) {
                Ok(()) => return true,
                Err(ControlError::EntityGone) => {}
                Err(error) => report_stop(&curve.place, error, warnings),
            }
            false
        });
    }
}

fn report_stop(place: &Place, error: ControlError, warnings: &mut Warnings) {
    let mut listed = warnings.problems.found.iter_mut();
    match listed.find(|listed| listed.place() == Some(place)) {
        Some(listed) => listed.copies += 1,
        None => warnings.problems.add(place, Cause::TrackIdle(error)),
    }
}
