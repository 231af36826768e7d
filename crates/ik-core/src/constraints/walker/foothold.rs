//! Looks for ground to put each foot on.

use super::Walker;
use super::body::Body;
use super::build::Stand;
use super::leg::{Leg, Phase};
use super::travel::Travel;
use crate::constraint::ScalarView;
use crate::constraints::common::Anchor;
use crate::math::{DEGREE, Vec3, sin_cos};
use crate::query::{Cast, Hit};
use crate::reflect::record;

/// Ground whose normal rises by less, 73° from level, is a wall.
const WALL: f32 = 0.3;
/// Of the sphere that feels for an edge, in leg lengths.
const FEELER: f32 = 0.2;
/// Rays that are cast in one call, and so share a search.
const TOGETHER: usize = 8;

/// Where one foot would go next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Plan {
    /// On the ground that the other feet suggest, where neutral will be in the middle of the stance.
    pub predicted: Vec3,
    /// Where neutral will be on that ground as the foot lands.
    pub arrival: Vec3,
    pub ray_origin: Vec3,
    pub foothold: Option<Anchor>,
    /// What the ray found, whether or not the leg reaches it.
    pub seen: Option<Vec3>,
}

record!(Plan { predicted, arrival, ray_origin, foothold, seen });

pub(super) struct Scout<'a, 'v> {
    pub walker: &'a Walker,
    pub stand: &'a Stand,
    pub travel: &'a Travel,
    pub body: &'a Body,
    /// The feet are being put in place, so the body will come to wherever they find ground.
    pub is_placing: bool,
    /// Some foot is planted.
    pub is_grounded: bool,
    pub view: &'a ScalarView<'v>,
}

impl Scout<'_, '_> {
    pub fn plan(&self, legs: &mut [Leg]) {
        for legs in legs.chunks_mut(TOGETHER) {
            let (mut casts, mut hits) = (
                [Cast::ray(Default::default(), Default::default(), 0.0); TOGETHER],
                [None; TOGETHER],
            );
            for (leg, cast) in legs.iter_mut().zip(&mut casts) {
                *cast = self.predict(leg);
            }
            self.view.cast_all(&casts[..legs.len()], &mut hits[..legs.len()]);
            for (leg, hit) in legs.iter_mut().zip(hits) {
                leg.plan.seen = hit.filter(|hit| hit.normal.y > WALL).map(|hit| hit.point.into());
                let usable =
                    |hit: &Hit| hit.normal.y > WALL && self.is_in_reach(leg, hit.point.into());
                let hit = hit.filter(usable).or_else(|| self.feel(leg).filter(usable));
                leg.plan.foothold = hit.map(|hit| Anchor::at(&hit, self.view));
            }
        }
    }

    /// Returns the ray through the predicted place.
    fn predict(&self, leg: &mut Leg) -> Cast {
        let left = if let Phase::Swinging(swing) = &leg.phase { 1.0 - swing.progress } else { 1.0 };
        let way = self.travel.way_of(
            &self.stand.root,
            leg.shape.neutral,
            leg.pace.swing_time * left + leg.pace.lead,
        );
        let ahead = leg.shape.neutral + way;
        leg.plan.predicted = ahead.with_y(self.body.ground_at(self.stand, ahead));

        let sooner = leg.shape.neutral
            + self.travel.way_of(&self.stand.root, leg.shape.neutral, leg.pace.swing_time * left);
        leg.plan.arrival = sooner.with_y(self.body.ground_at(self.stand, sooner));

        let (sin, cos) = sin_cos(self.walker.ray_slant.abs().min(80.0) * DEGREE);
        let forward =
            way * (sin.copysign(self.walker.ray_slant) / way.length().max(leg.shape.length * 0.1));
        let (direction, [above, below]) = ((forward - Vec3::UP * cos).normalize(), self.span(leg));
        leg.plan.ray_origin = leg.plan.predicted + direction * (above / direction.y);
        Cast::ray(leg.plan.ray_origin.into(), direction.into(), (above + below) / -direction.y)
    }

    /// How far above and below the expected ground it looks. A root that rises takes the rays with
    /// it, which is what lets a creature jump.
    pub fn span(&self, leg: &Leg) -> [f32; 2] {
        let given = |metres: Option<f32>, legs: f32| {
            metres.map_or(legs * leg.shape.length, |metres| metres * self.view.length_scale())
        };
        let sunk = (-self.body.height).max(0.0);
        [given(self.walker.ray_height, 0.6) + sunk, given(self.walker.ray_depth, 0.5) - sunk]
    }

    /// A sphere, half-way from the predicted place to the body.
    fn feel(&self, leg: &Leg) -> Option<Hit> {
        let (nearer, [above, below]) =
            (leg.plan.predicted.lerp(self.stand.middle, 0.5), self.span(leg));
        let radius = leg.shape.length * FEELER;
        let origin = nearer.with_y(self.body.ground_at(self.stand, nearer) + above + radius);
        self.view.cast(Cast::sphere(origin.into(), (-Vec3::UP).into(), above + below, radius))
    }

    /// Whether the leg will reach there as the foot lands.
    fn is_in_reach(&self, leg: &Leg, point: Vec3) -> bool {
        let shape = &leg.shape;
        // The body follows a foot down by half the way at least, unless it is leaving the ground.
        let follows =
            if self.is_grounded { (point.y - leg.plan.predicted.y).min(0.0) * 0.5 } else { 0.0 };
        let hip = leg.plan.arrival
            + (shape.hip - shape.neutral)
            + Vec3::UP * (self.stand.raise + follows);
        self.is_placing || leg.reaches(hip, point + Vec3::UP * shape.ankle)
    }

    /// The ground at three places between a foot and its foothold, or `from` where there is none.
    pub fn between(&self, leg: &Leg, from: Vec3, to: Vec3) -> [Vec3; 3] {
        let above = self.span(leg)[0];
        let casts = [0.25, 0.5, 0.75].map(|share| {
            Cast::ray(
                (from.lerp(to, share) + Vec3::UP * above).into(),
                (-Vec3::UP).into(),
                above + (to.y - from.y).abs(),
            )
        });
        let mut hits = [None; 3];
        self.view.cast_all(&casts, &mut hits);
        hits.map(|hit| hit.map_or(from, |hit| hit.point.into()))
    }
}
