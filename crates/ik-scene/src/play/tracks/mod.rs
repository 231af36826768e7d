//! Plays `Tracks`: in each frame, one `set` of the control API for each track.

mod curve;
mod validate;

use std::collections::HashMap;
use std::sync::Arc;

use curve::Curve;
use hecs::{Entity, World};
use ik_world::{ControlError, IkRuntime};
use validate::TrackValidator;

use crate::diagnostics::{Cause, Located, Location};
use crate::format::Tracks;
use crate::play::warnings::Warnings;

/// Holds an entity's tracks until the scene starts, since they can be validated only after
/// everything is spawned.
#[derive(Clone)]
pub(crate) struct PendingTracks(pub Arc<Located<Tracks>>);

/// The valid tracks, each with its entity. Copies in a crowd share the keys.
#[derive(Default)]
pub(crate) struct TrackPlayer {
    playing: Vec<(Entity, Arc<Curve>)>,
    /// The time of the last frame.
    time: Option<f64>,
}

impl TrackPlayer {
    /// Validates every track on the first entity that has it, and reports the invalid ones.
    pub fn start(world: &mut World, warnings: &mut Warnings) -> Self {
        let pending = world.query_mut::<(Entity, &PendingTracks)>().into_iter();
        let mut pending: Vec<_> =
            pending.map(|(entity, tracks)| (entity, tracks.clone())).collect();
        if pending.is_empty() {
            return Self::default();
        }
        pending.sort_by_key(|(entity, _)| entity.id());

        let mut validator = TrackValidator { world, temporary_runtime: IkRuntime::new(), warnings };
        let mut curves_by_tracks = HashMap::new();
        let mut playing = Vec::new();
        for (entity, PendingTracks(tracks)) in &pending {
            let curves = curves_by_tracks.entry(Arc::as_ptr(tracks)).or_insert_with(|| {
                let located_tracks =
                    tracks.value.list.iter().zip(tracks.location.field("list").items());
                let curves =
                    located_tracks.filter_map(|(track, at)| validator.run(*entity, track, at));
                curves.map(Arc::new).collect::<Vec<_>>()
            });
            playing.extend(curves.iter().map(|curve| (*entity, curve.clone())));
        }
        for (entity, _) in pending {
            _ = world.remove_one::<PendingTracks>(entity);
        }
        Self { playing, time: None }
    }

    /// Sets each track's field for `time`. A track whose field is gone is dropped, with a warning.
    pub fn set_fields(
        &mut self,
        world: &mut World,
        runtime: &mut IkRuntime,
        time: f64,
        warnings: &mut Warnings,
    ) {
        if self.playing.is_empty() {
            return;
        }
        let mut control = runtime.control(world);
        let before = self.time.replace(time);
        self.playing.retain(|(entity, curve)| {
            if !curve.is_due(before, time) {
                return true;
            }
            let Some(value) = curve.at(time) else { return false };
            let track = &curve.track;
            match control.on(*entity).set(&track.bone, &track.path, value) {
                Ok(()) => return true,
                Err(ControlError::EntityGone) => {}
                Err(error) => report_stop(&curve.location, error, warnings),
            }
            false
        });
    }
}

fn report_stop(location: &Location, error: ControlError, warnings: &mut Warnings) {
    let mut listed = warnings.problems.found.iter_mut();
    match listed.find(|listed| listed.location() == Some(location)) {
        Some(listed) => listed.copies += 1,
        None => warnings.problems.add(location, Cause::TrackIdle(error)),
    }
}
