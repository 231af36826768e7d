//! Validates tracks by setting every key once before the scene starts, so that a mistake is
//! reported on loading, at its line.

use hecs::{Entity, World};
use ik_core::{FieldProblem, Value};
use ik_world::{ControlError, Diagnostic, IkRuntime};

use super::Curve;
use crate::diagnostics::{Cause, Location};
use crate::format::Track;
use crate::play::warnings::Warnings;

pub(super) struct TrackValidator<'a> {
    pub world: &'a mut World,
    /// A temporary runtime, so that validation does not affect the scene's own.
    pub temporary_runtime: IkRuntime,
    pub warnings: &'a mut Warnings,
}

impl TrackValidator<'_> {
    /// Validates a track. It leaves the field at the first key, which later tracks may depend on.
    pub fn run(&mut self, entity: Entity, track: &Track, location: Location) -> Option<Curve> {
        let first = track.keys.first().filter(|_| track.keys.is_sorted_by_key(|key| key.time));
        let Some(first) = first else {
            let cause = Cause::out_of_range("keys", "one or more, in the order of their times");
            return self.warnings.problems.or_add(&location.field("keys"), Err(cause));
        };
        let existing_diagnostics = self.diagnostics();
        let set = |validator: &mut Self, value: &Value| {
            validator.temporary_runtime.control(validator.world).on(entity).set(
                &track.bone,
                &track.path,
                value.clone(),
            )
        };

        let mut control = self.temporary_runtime.control(self.world);
        let mut keyed = control.on(entity);
        let key_locations = Vec::from_iter(location.field("keys").items().take(track.keys.len()));
        for (key, at) in track.keys.iter().zip(&key_locations) {
            if let Err(error) = keyed.set(&track.bone, &track.path, key.value.clone()) {
                let (blamed, cause) = explain(error, &location, at);
                return self.warnings.problems.or_add(&blamed, Err(cause));
            }
        }
        // A numeric field that rejects a fraction takes only whole numbers.
        let is_count = keyed.set(&track.bone, &track.path, Value::Number(0.5)).is_err();

        // `set` does not look names up, whether they are in the path or in a key. Binding does.
        let mut tried_values = Vec::new();
        for (key, at) in track.keys.iter().zip(&key_locations) {
            let is_name = matches!(key.value, Value::Text(_));
            if tried_values.is_empty() || (is_name && !tried_values.contains(&&key.value)) {
                tried_values.push(&key.value);
                set(self, &key.value).ok()?;
                let blamed = if is_name { at.field("value") } else { location.field("path") };
                for new in self
                    .diagnostics()
                    .into_iter()
                    .filter(|found| !existing_diagnostics.contains(found))
                {
                    self.warnings.record_at(new, &blamed);
                }
            }
        }
        set(self, &first.value).ok()?;
        Some(Curve { track: track.clone(), location, is_count })
    }

    fn diagnostics(&mut self) -> Vec<Diagnostic> {
        // Taking control binds the world, which is what raises the diagnostics.
        self.temporary_runtime.control(self.world);
        self.temporary_runtime.diagnostics().cloned().collect()
    }
}

fn explain(error: ControlError, track: &Location, key: &Location) -> (Location, Cause) {
    use FieldProblem::{NoSuchVariant, NotFinite, WrongType};
    match &error {
        ControlError::NoSuchBone { .. } | ControlError::ComponentMissing { .. } => {
            (track.field("bone"), Cause::TrackIdle(error))
        }
        ControlError::Field { error: field, .. }
            if matches!(field.problem, WrongType { .. } | NoSuchVariant { .. } | NotFinite) =>
        {
            (key.field("value"), Cause::Track(error))
        }
        _ => (track.field("path"), Cause::Track(error)),
    }
}
