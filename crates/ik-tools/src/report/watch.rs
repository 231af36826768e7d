//! Follows one character or constraint from frame to frame.

use hecs::Entity;
use ik_core::ConstraintKind;
use ik_scene::ik_world::{Activity, BoundConstraint, IkRuntime};

use super::frame::Frame;
use super::gauges::{self, Gauge, Joints, Kind, Readings};
use super::section::Ledger;

pub(super) struct Watch {
    entity: Entity,
    constraint: Option<ConstraintKind>,
    bones: Vec<Entity>,
    joints: Option<Joints>,
    gauge: Option<Box<dyn Gauge>>,
    /// In the last frame.
    weight: Option<f32>,
    /// In any measured frame.
    pub has_been_active: bool,
}

impl Watch {
    pub fn new(entity: Entity, constraint: Option<ConstraintKind>) -> Self {
        let (bones, joints, gauge, weight, has_been_active) = Default::default();
        Self { entity, constraint, bones, joints, gauge, weight, has_been_active }
    }

    /// Starts its gauges afresh if these are other bones than before.
    pub fn follow(&mut self, bones: Vec<Entity>) {
        if self.bones != bones {
            (self.bones, self.joints, self.gauge) = (bones, None, None);
        }
    }

    pub fn read(
        &mut self,
        frame: &Frame,
        runtime: &IkRuntime,
        ledger: &Ledger,
        readings: &mut Readings,
    ) -> Activity {
        // Also while it is off: a constraint that stops or starts at once is the usual cause of a pop.
        if ledger.wants_any(&Joints::MEASURES) {
            let joints = self.joints.get_or_insert_with(|| Joints::new(&frame.solved, &self.bones));
            joints.read(&frame.solved, readings);
        }
        let Some(kind) = self.constraint else { return Activity::Active };
        let Some(bound) = runtime.constraint(self.entity, kind) else {
            self.gauge = None;
            return Activity::Unbound;
        };
        if let Some(kind) = gauges::of(kind).filter(|kind| ledger.wants_any(kind.measures))
            && self.read_gauge(frame, kind, bound, readings).is_none()
        {
            self.gauge = None;
        }
        bound.activity()
    }

    /// `None` unless it is active and done fading: a hand on its way to a target has not missed it.
    fn read_gauge(
        &mut self,
        frame: &Frame,
        kind: &Kind,
        bound: BoundConstraint,
        readings: &mut Readings,
    ) -> Option<()> {
        let weight =
            (kind.weight)(frame, bound)?.min(1.0) * bound.character().settings().weight.min(1.0);
        let is_steady = self.weight.replace(weight) == Some(weight) || weight == 1.0;
        if !is_steady || bound.activity() != Activity::Active {
            return None;
        }
        self.gauge = self.gauge.take().or_else(|| (kind.start)(frame, bound));
        self.gauge.as_mut()?.read(frame, bound, readings)
    }
}
