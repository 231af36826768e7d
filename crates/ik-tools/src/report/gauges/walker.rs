//! A walker's feet. It has no clip to tell stance from, so a foot stands whenever it is on the ground.

use glam::{Affine3A, Vec3};
use hecs::Entity;
use ik_core::{Field, FlatGround, Walker};
use ik_scene::Measure;
use ik_scene::ik_world::BoundConstraint;

use super::footing::Surveyor;
use super::{Gauge, Kind, Readings};
use crate::entities::lineage;
use crate::report::frame::{Frame, Poses};

/// Metres above the ground within which a foot is on it. A swing leaves that in its first frame.
const CONTACT: f32 = 1e-4;

pub(super) const WALKER: Kind = Kind {
    measures: &[Measure::FootPenetration, Measure::FootSlide],
    needs_animation: false,
    weight: |frame, of| Some(frame.solved.settings::<Walker>(of)?.weight),
    start: |frame, of| Some(Box::new(Feet::new(&frame.solved, of))),
};

struct Feet(Vec<Foot>);

struct Foot {
    joint: Entity,
    /// Its height above the floor at rest, and its distance from the joint two above it.
    ankle: f32,
    span: f32,
    /// The body that it stands on, and where on that it came down.
    planted: Option<(Option<Entity>, Vec3)>,
}

impl Feet {
    fn new(poses: &Poses, of: BoundConstraint) -> Self {
        let at_rest = |joint| poses.at_rest(joint).translation;
        let floor = of
            .linked(Field::Legs)
            .map(|foot| at_rest(foot).y)
            .fold(at_rest(of.entity()).y, f32::min);
        let foot = |joint| {
            let above = lineage(poses.world, joint).take(3).last().unwrap_or(joint);
            Foot {
                joint,
                ankle: at_rest(joint).y - floor,
                span: at_rest(joint).distance(at_rest(above)),
                planted: None,
            }
        };
        Self(of.linked(Field::Legs).map(foot).collect())
    }
}

impl Gauge for Feet {
    fn read(&mut self, frame: &Frame, of: BoundConstraint, readings: &mut Readings) -> Option<()> {
        let (poses, caster) = (&frame.solved, of.caster());
        let fallback = FlatGround::at(poses.settings::<Walker>(of)?.fallback_ground_height);
        let ground = if frame.ground.is_absent() { &fallback } else { frame.ground };
        for foot in &mut self.0 {
            let (surveyor, at) = (
                Surveyor { ground, caster: &caster, headroom: foot.span * 0.5 },
                poses.position(foot.joint),
            );
            let Some(footing) = surveyor.footing(at) else {
                readings.add(
                    Measure::FootPenetration,
                    if at.is_finite() { 0.0 } else { f32::NAN },
                    foot.joint,
                );
                foot.planted = None;
                continue;
            };
            readings.add(Measure::FootPenetration, surveyor.depth(at, footing), foot.joint);
            let body = footing.body.and_then(|body| frame.bodies.get(&body).copied());
            let space = body.map_or(Affine3A::IDENTITY, |body| poses.at(body));
            let stands = (footing.height * footing.normal.y - foot.ankle).abs() < CONTACT;
            let since = foot
                .planted
                .filter(|&(on, _)| on == body)
                .unwrap_or((body, space.inverse().transform_point3(at)));
            foot.planted = stands.then_some(since);
            if stands {
                readings.add(
                    Measure::FootSlide,
                    space.transform_point3(since.1).distance(at),
                    foot.joint,
                );
            }
        }
        Some(())
    }
}
