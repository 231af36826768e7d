//! Feet that sink, float or skate.

use glam::{Affine3A, Vec3};
use hecs::Entity;
use ik_core::{Field, FlatGround, FootIk};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::footing::{Footing, Surveyor};
use super::sole::{SolePoint, sole_of};
use super::stance::{Phase, Stance};
use super::{Gauge, Kind, Readings};
use crate::entities::{lineage, parent};
use crate::report::frame::{Frame, Poses};

pub(super) const FEET: Kind = Kind {
    measures: &[Measure::FootPenetration, Measure::FootHover, Measure::FootSlide],
    needs_animation: true,
    weight: |frame, of| Some(frame.solved.settings::<FootIk>(of)?.weight),
    start: |frame, of| Some(Box::new(Feet::new(&frame.solved, of))),
};

struct Feet {
    /// Its height is the clip's floor.
    root: Option<Entity>,
    feet: Vec<Foot>,
    stance: Stance,
}

struct Foot {
    ankle: Entity,
    leg: f32,
    sole: Vec<SolePoint>,
    /// Where each point of the sole was in the last frame.
    positions: Vec<Vec3>,
    /// What it was over then, and where that was.
    body: Option<(Entity, Affine3A)>,
    /// How far it has gone over the ground in this stance.
    slide: Vec3,
}

impl Feet {
    fn new(poses: &Poses, of: BoundConstraint) -> Self {
        let is_on_hips = of.linked(Field::Hips).any(|hips| hips == of.entity());
        let root = if is_on_hips { parent(poses.world, of.entity()) } else { Some(of.entity()) };
        let floor = root.map_or(0.0, |root| poses.at_rest(root).translation.y);
        let ankles = [Field::LeftFoot, Field::RightFoot, Field::Legs]
            .into_iter()
            .flat_map(|field| of.linked(field));
        let feet: Vec<_> = ankles.map(|ankle| Foot::new(poses, of, ankle, floor)).collect();
        let stance = Stance::new(feet.iter().map(|foot| (&foot.sole[..], foot.leg)));
        Self { root, feet, stance }
    }
}

impl Gauge for Feet {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let (animated, caster) = (frame.animated.as_ref()?, of.caster());
        let fallback = FlatGround::at(frame.solved.settings::<FootIk>(of)?.fallback_ground_height);
        let ground = if frame.ground.is_absent() { &fallback } else { frame.ground };
        let root = self.root.map_or(Affine3A::IDENTITY, |root| animated.at(root));
        let phases = self.stance.advance(animated, root, frame.dt);
        for (foot, (phase, lift)) in self.feet.iter_mut().zip(phases) {
            let surveyor = Surveyor { ground, caster: &caster, headroom: foot.leg };
            let footing = foot.survey(&frame.solved, &surveyor, readings);
            foot.travel(frame, phase, footing);
            if let (Phase::Planted(_), Some(footing)) = (phase, footing) {
                readings.add(Measure::FootSlide, foot.slide.length(), foot.ankle);
                readings.add(Measure::FootHover, footing.height - lift.max(0.0), foot.ankle);
            }
        }
        Some(())
    }
}

impl Foot {
    fn new(poses: &Poses, of: BoundConstraint, ankle: Entity, floor: f32) -> Self {
        let joints = lineage(poses.world, ankle).take(3);
        let joints: Vec<_> = joints.map(|joint| poses.at_rest(joint).translation).collect();
        let leg = joints.windows(2).map(|bone| bone[0].distance(bone[1])).sum();
        let sole = sole_of(poses, of.character(), ankle, floor, leg);
        let positions = sole.iter().map(|point| point.at(poses)).collect();
        Self { ankle, leg, sole, positions, body: None, slide: Vec3::ZERO }
    }

    /// Reads each point's penetration, and returns the ground under the one that is nearest to it.
    fn survey(
        &self,
        poses: &Poses,
        surveyor: &Surveyor,
        readings: &mut Readings,
    ) -> Option<Footing> {
        let footings = self.sole.iter().filter_map(|point| {
            let position = point.at(poses);
            let footing = surveyor.footing(position);
            match footing {
                Some(it) => {
                    readings.add(Measure::FootPenetration, surveyor.depth(position, it), point.bone)
                }
                None if position.is_finite() => {}
                None => readings.add(Measure::FootPenetration, f32::NAN, point.bone),
            }
            footing
        });
        footings.min_by(|a, b| a.height.total_cmp(&b.height))
    }

    /// Adds this frame's way over the ground to the slide.
    fn travel(&mut self, frame: &Frame, phase: Phase, footing: Option<Footing>) {
        let poses = &frame.solved;
        let carried = self.motion_of_body(poses);
        self.slide = carried.transform_vector3(self.slide);
        match phase {
            Phase::Planted(point) if footing.is_some() => {
                let unmoved = carried.transform_point3(self.positions[point]);
                self.slide += (self.sole[point].at(poses) - unmoved).with_y(0.0);
            }
            Phase::Dragged => {}
            _ => self.slide = Vec3::ZERO,
        }
        self.positions.clear();
        self.positions.extend(self.sole.iter().map(|point| point.at(poses)));
        let body = footing.and_then(|footing| frame.bodies.get(&footing.body?));
        self.body = body.map(|&body| (body, poses.at(body)));
    }

    /// From where a point on its ground was in the last frame to where it is now.
    fn motion_of_body(&self, poses: &Poses) -> Affine3A {
        match self.body.map(|(body, was)| (poses.at(body), was)) {
            // Ground that stands still must add no rounding.
            Some((now, was)) if now != was => now * was.inverse(),
            _ => Affine3A::IDENTITY,
        }
    }
}
