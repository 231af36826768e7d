//! Gizmos. A frame records nothing for them: a copy of the character goes through its last frame
//! again, with no time passing, which shows each step's starting pose and its casts.

use std::sync::{Mutex, PoisonError};

use glam::{Affine3A, Vec3};

use super::batch::{Batch, Depth, Scratch};
use super::character::{Character, Slot, Status};
use super::rig::Op;
use super::{Pose, Source};
use crate::constraints::{Keep, Solve};
use crate::math::Lanewise;
use crate::{
    BodyId, Cast, Caster, DebugDraw, FlatGround, Gizmo, Ground, Hit, Settings, Solver,
    SpringCollider, Transform,
};

/// The length of a cone or a pointer, as a share of the character's extent.
const POINTER: f32 = 0.12;

impl Character {
    /// Shows what each constraint did in the last solve, and changes nothing.
    ///
    /// Call it before the inputs change, with the same ground. It costs more than a solve.
    pub fn debug_draw(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        if self.kept.relative.is_empty() {
            let (mut replay, mut shown) = (self.clone(), self.clone());
            replay.kept.relative.resize(self.rig.parents.len(), Affine3A::IDENTITY);
            Solver::new().solve([&mut replay], ground, 0.0);
            shown.kept = replay.kept;
            return shown.draw_kept(ground, draw);
        }
        self.draw_kept(ground, draw);
    }

    fn draw_kept(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        let (mut replay, mut scratch) = (self.clone(), Scratch::default());
        scratch.reserve(&self.rig);
        let characters = &mut [&mut replay][..];
        let (rig, dt, depth) = (&*self.rig, 0.0, Depth::Solved);
        let mut pose = Batch { rig, characters, ground, dt, depth }.load(0.0, &mut scratch);
        let size = self.extent() * POINTER;

        for op in &rig.program {
            let mut recorder = Recorder { ground, casts: Mutex::default() };
            let floor;
            if let &Op::Solve { slot: index, ref layout } = op
                && let slot = &self.slots[index]
                && slot.status == Status::Solved
            {
                layout.draw(&mut Sketch {
                    character: self,
                    slot,
                    index,
                    before: &pose,
                    size,
                    draw,
                });
                floor = slot.constraint.fallback_floor().filter(|_| ground.is_absent());
                recorder.ground = floor.as_ref().map_or(ground, |floor: &FlatGround| floor);
            }
            Batch { rig, characters, ground: &recorder, dt, depth }.execute(op, &mut pose);
            recorder.draw(size, draw);
        }
        // Colliders are no steps.
        for slot in &self.slots {
            if let Some(collider) = SpringCollider::within(&slot.constraint) {
                collider.draw_at(self.world(slot.joint as usize), self.settings.length_scale, draw);
            }
        }
    }

    /// The longest side of the box round the joints.
    fn extent(&self) -> f32 {
        let places = || self.relative().iter().map(|joint| joint.translation);
        let corners = places().reduce(|a, b| a.min(b)).zip(places().reduce(|a, b| a.max(b)));
        let extent = corners.map_or(0.0, |(least, most)| (most - least).max_element());
        // A turret of one bone has none.
        if extent > 1e-3 { extent } else { 2.0 }
    }
}

/// What a constraint's gizmos are drawn from. Places are in world space, in the solved pose.
pub(crate) struct Sketch<'a, 'p> {
    character: &'a Character,
    slot: &'a Slot,
    index: usize,
    before: &'a Pose<'p, f32>,
    /// A length for cones and pointers that suits the character.
    pub size: f32,
    pub draw: &'a mut dyn DebugDraw,
}

impl<'a> Sketch<'a, '_> {
    pub fn settings<C: Settings>(&self) -> &'a C {
        self.slot.settings()
    }

    pub fn memory<C: Solve<Memory<f32>: Lanewise<f32>>>(&self) -> Option<C::Memory<f32>> {
        self.character.memory::<C>(self.index)
    }

    pub fn state<C: Keep>(&self) -> Option<&'a C::State> {
        self.slot.state::<C>()
    }

    /// What the places in a constraint's memory are measured from.
    pub fn origin(&self) -> Vec3 {
        self.character.origin()
    }

    pub fn length_scale(&self) -> f32 {
        self.character.settings.length_scale
    }

    pub fn place(&self, joint: usize) -> Affine3A {
        self.character.world(joint)
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.place(joint).translation.into()
    }

    /// The place of a joint's parent, or of the character for a root joint.
    pub fn space_of(&self, joint: usize) -> Affine3A {
        let parent = self.character.rig.parents[joint];
        parent.map_or(self.character.placement.world(), |parent| self.place(parent))
    }

    /// A joint's local transform as this step found it.
    pub fn local_before(&self, joint: usize) -> Transform {
        self.before.local(joint).into()
    }

    /// Where a joint's first child is in its space; zero if it has none.
    pub fn bone_of(&self, joint: usize) -> Vec3 {
        let child = self.character.rig.parents.iter().position(|&parent| parent == Some(joint));
        child.map_or(Vec3::ZERO, |child| self.local_before(child).translation)
    }

    /// Where a link leads, if it is set.
    pub fn linked(&self, source: Source) -> Option<Vec3> {
        match source {
            Source::Joint(joint) => Some(self.position(joint)),
            Source::Input(link) => {
                Some(self.character.input(self.slot, link)?.world().translation.into())
            }
        }
    }

    /// Lines through these joints.
    pub fn chain(&mut self, joints: &[usize]) {
        for bone in joints.windows(2) {
            self.draw.line(Gizmo::Chain, self.position(bone[0]), self.position(bone[1]));
        }
    }

    /// A target, and the gap to it if `end` is over a millimetre away.
    pub fn reach(&mut self, end: usize, target: Vec3) {
        self.draw.point(Gizmo::Target, target);
        if self.position(end).distance(target) > 1e-3 {
            self.draw.line(Gizmo::Miss, self.position(end), target);
        }
    }

    /// What `joint` bends toward: the entity that `pole` leads to, or else a direction in the
    /// space that `root` is in.
    pub fn pole(&mut self, root: usize, joint: usize, pole: Source, direction: Vec3) {
        let from = self.position(joint);
        if let Some(pole) = self.linked(pole) {
            self.draw.line(Gizmo::Pole, from, pole);
            self.draw.point(Gizmo::Pole, pole);
        } else if let Some(way) = self.space_of(root).transform_vector3(direction).try_normalize() {
            self.draw.line(Gizmo::Pole, from, from + way * self.size);
        }
    }
}

/// A ground that notes what it is asked, and its answers.
struct Recorder<'a> {
    ground: &'a dyn Ground,
    casts: Mutex<Vec<(Cast, Option<Hit>)>>,
}

impl Ground for Recorder<'_> {
    fn cast(&self, caster: &Caster, casts: &[Cast], hits: &mut [Option<Hit>]) {
        self.ground.cast(caster, casts, hits);
        let mut noted = self.casts.lock().unwrap_or_else(PoisonError::into_inner);
        noted.extend(casts.iter().copied().zip(hits.iter().copied()));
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
