//! What a character's constraints report after a solve.

use super::{Character, Constraint, ConstraintId};
use crate::animation::{ClipEvent, ClipEvents};
use crate::constraint::{CustomMeasure, FootEvent, Reach, ResultContext};
use crate::constraints::Custom;
use crate::model::Model;

/// How a constraint's last frame went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It did not run: its weight is 0, or its target matches nothing.
    Off,
    /// It changed the pose.
    Solved,
    /// It left the pose alone, because a number was not finite, or an axis or a scale was zero.
    /// It starts from scratch in the next frame with valid input.
    BadInput,
}

/// Results.
impl Character {
    /// How a constraint's last frame went.
    #[inline]
    pub fn status(&self, constraint: ConstraintId) -> Status {
        self.slots[constraint.0].status
    }

    /// Whether any constraint's last frame ended in [`Status::BadInput`].
    pub fn had_bad_input(&self) -> bool {
        self.slots.iter().any(|slot| slot.status == Status::BadInput)
    }

    /// The error that a [`CustomConstraint`](crate::CustomConstraint) returned in the last frame.
    pub fn error(&self, constraint: ConstraintId) -> Option<&'static str> {
        let failed = self.status(constraint) == Status::BadInput;
        Custom::error(self.scalar_state(constraint.0).filter(|_| failed)?)
    }

    /// How close a limb or a chain came to its target, if it ran in the last frame. For a
    /// constraint with several limbs, it is the largest miss.
    pub fn reach(&self, constraint: ConstraintId) -> Option<Reach> {
        self.slots[constraint.0].constraint.reach(self.result(constraint.0))
    }

    /// The feet of a constraint that met or left the ground in the last frame.
    pub fn foot_events(&self, constraint: ConstraintId) -> &[FootEvent] {
        let events = self.slots[constraint.0].constraint.foot_events(self.result(constraint.0));
        events.filter(|_| !self.lod_state.has_skipped()).unwrap_or_default()
    }

    /// Calls `on_event` for each of `events` that its players and locomotions crossed in the clips of
    /// `model` in the last frame, with the weight of that clip in the pose.
    pub fn clip_events(
        &self,
        model: &Model,
        events: &ClipEvents,
        mut on_event: impl FnMut(&ClipEvent, f32),
    ) {
        let shares = self.data.animations.iter().map(|it| it.base_weight(&model.library));
        let share: f32 = shares.product();
        let is_heard = share > 0.0 && !self.lod_state.has_skipped();
        for (slot, layout) in self.rig.locomotion_layouts().filter(|_| is_heard) {
            if let Some(state) = self.locomotion_state(slot) {
                state.events(layout, &model.library, events, &mut |event, weight| {
                    on_event(event, weight * share)
                });
            }
        }
        for animation in &self.data.animations {
            animation.events(&model.library, events, &mut on_event);
        }
    }

    /// The value of one of a custom constraint's measures, if it ran in the last frame.
    pub fn measure(&self, constraint: ConstraintId, measure: CustomMeasure) -> Option<f32> {
        let Constraint::Custom(custom) = &self.slots[constraint.0].constraint else { return None };
        custom.measure(self.result(constraint.0), measure)
    }

    pub(super) fn result(&self, index: usize) -> ResultContext<'_> {
        let slot = &self.slots[index];
        let part = self.rig.state_ranges[index];
        let numbers = self.lane_state[part.quads()].as_flattened();
        ResultContext {
            character: &self.data,
            slot: &slot.data,
            memory: if slot.is_state_valid { &numbers[part.memory()] } else { &[] },
            buffer: slot.is_state_valid.then(|| &numbers[part.buffer()]),
            state: self.scalar_state(index).filter(|_| slot.is_state_valid),
        }
    }
}
