//! Debug drawing. A solve records nothing for it. Instead a copy of the character replays its last
//! frame with a zero time step, which gives each constraint's input pose and its casts.

use std::sync::{Mutex, PoisonError};

use glam::Affine3A;

use super::batch::{Batch, PoseMode, Scratch};
use super::rig::Op;
use super::{Character, Solver, Status};
use crate::constraint::GizmoContext;
use crate::math::{Instructions, ONE_LANE, Transform};
use crate::pose::Pose;
use crate::query::{BodyId, Cast, Caster, DebugDraw, FlatGround, Gizmo, Ground, Hit};

/// The length of a cone or a pointer, as a fraction of the character's extent.
const GIZMO_SIZE: f32 = 0.12;

/// A character with an extent up to this many metres has none, as with a turret of one bone.
const MIN_EXTENT: f32 = 1e-3;
/// The extent that is assumed for such a character, in metres.
const FALLBACK_EXTENT: f32 = 2.0;

impl Character {
    /// Shows what each constraint did in the last solve, and changes nothing.
    ///
    /// Call it before the inputs change, with the same ground. It costs more than a solve.
    pub fn debug_draw(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        if self.data.solved.relative.is_empty() {
            let mut replay = self.clone();
            let mut shown = self.clone();
            replay.data.solved.relative.resize(self.rig.parents.len(), Affine3A::IDENTITY);
            Solver::new().solve([&mut replay], ground, 0.0);
            shown.data.solved = replay.data.solved;
            return shown.draw_replay(ground, draw);
        }
        self.draw_replay(ground, draw);
    }

    fn draw_replay(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        let mut replay = self.clone();
        let mut scratch = Scratch::default();
        scratch.reserve(&self.rig);
        let characters = &mut [&mut replay][..];
        let rig = &*self.rig;
        let dt = 0.0;
        let (mode, instructions) = (PoseMode::Solved, Instructions::Scalar);
        let mut pose = Batch { rig, characters, ground, dt, mode, instructions }
            .load(ONE_LANE, &mut scratch.pose);
        let size = self.extent() * GIZMO_SIZE;

        let draw_slot = |index: usize, before: &Pose<f32>, draw: &mut dyn DebugDraw| {
            let result = self.result(index);
            let parents = &rig.parents[..];
            let gizmos = &mut GizmoContext { result, parents, before, size, draw };
            rig.layouts[index].draw(&self.slots[index].constraint, gizmos);
        };
        for op in &rig.program {
            let mut recorder = Recorder { ground, casts: Mutex::default() };
            let floor;
            if let &Op::Solve(index) = op
                && let slot = &self.slots[index]
                && slot.status == Status::Solved
            {
                draw_slot(index, &pose, draw);
                floor = slot.constraint.fallback_floor().filter(|_| ground.is_absent());
                recorder.ground = floor.as_ref().map_or(ground, |floor: &FlatGround| floor);
            }
            Batch { rig, characters, ground: &recorder, dt, mode, instructions }.execute(
                op,
                &mut pose,
                &mut [],
            );
            recorder.draw(size, draw);
        }
        // Data-only constraints and locomotions are not in the program.
        for (index, slot) in self.slots.iter().enumerate() {
            if slot.constraint.kind().is_data_only() || self.locomotion_state(index).is_some() {
                draw_slot(index, &pose, draw);
            }
        }
    }

    /// The longest side of the joints' bounding box.
    fn extent(&self) -> f32 {
        let positions = || self.relative().iter().map(|joint| joint.translation);
        let corners = positions().reduce(|a, b| a.min(b)).zip(positions().reduce(|a, b| a.max(b)));
        let extent = corners.map_or(0.0, |(min, max)| (max - min).max_element());
        if extent > MIN_EXTENT { extent } else { FALLBACK_EXTENT }
    }
}

/// A ground that records each cast and its hit.
struct Recorder<'a> {
    ground: &'a dyn Ground,
    casts: Mutex<Vec<(Cast, Option<Hit>)>>,
}

impl Ground for Recorder<'_> {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        self.ground.cast(caster, casts, hits);
        let mut recorded = self.casts.lock().unwrap_or_else(PoisonError::into_inner);
        recorded.extend(casts.iter().copied().zip(hits.iter().copied()));
    }

    fn place_of(&self, body: BodyId) -> Option<Transform> {
        self.ground.place_of(body)
    }

    fn is_absent(&self) -> bool {
        self.ground.is_absent()
    }
}

impl Recorder<'_> {
    fn draw(self, size: f32, draw: &mut dyn DebugDraw) {
        for (cast, hit) in self.casts.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let end = cast.origin + cast.direction * hit.map_or(cast.length, |hit| hit.distance);
            draw.line(Gizmo::Ray, cast.origin, end);
            if cast.radius > 0.0 {
                draw.sphere(Gizmo::Ray, end, cast.radius);
            }
            if let Some(Hit { point, normal, .. }) = hit {
                draw.point(Gizmo::Hit, point);
                draw.line(Gizmo::Hit, point, point + normal * size * 0.5);
            }
        }
    }
}
