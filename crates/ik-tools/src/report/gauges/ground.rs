//! Finds a point's height above the ground, or its depth in it, with ray casts.

use glam::Vec3;
use ik_core::{BodyId, Cast, Caster, Ground, Hit};

/// How far below a point to search for ground, in metres.
const MAX_SEARCH_DEPTH: f32 = 100.0;
/// Surfaces closer than this are treated as touching, in metres.
const GAP: f32 = 1e-3;
/// A surface is a wall if the Y component of its normal is smaller than this.
const MAX_WALL_NORMAL_Y: f32 = 0.1;

pub(super) struct GroundProbe<'a> {
    pub ground: &'a dyn Ground,
    pub caster: &'a Caster,
    /// How far above a point to search for a surface that it has sunk under, in metres.
    pub headroom: f32,
}

/// The surface that a point is over, or has sunk under.
#[derive(Clone, Copy)]
pub(super) struct GroundSample {
    /// The point's vertical distance above the surface, in metres. Negative below it.
    pub height: f32,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl GroundProbe<'_> {
    pub fn sample(&self, point: Vec3) -> Option<GroundSample> {
        let down_from = |above: f32| {
            let hit = self.ray(point + Vec3::Y * above, Vec3::NEG_Y, above + MAX_SEARCH_DEPTH)?;
            Some(GroundSample { height: hit.distance - above, normal: hit.normal, body: hit.body })
        };
        let top = down_from(self.headroom)?;
        let Some(underside) = self.ray(point, Vec3::Y, -top.height - GAP) else {
            let is_ceiling = |hit: Hit| hit.is_back_face && hit.distance < self.headroom;
            let first = || self.ray(point + Vec3::Y * self.headroom, Vec3::NEG_Y, self.headroom);
            let has_ceiling = top.height < -GAP && first().is_some_and(is_ceiling);
            return has_ceiling.then(|| down_from(-top.height - GAP)).flatten().or(Some(top));
        };
        // The surface above is a roof, unless it rests on a solid that contains the point.
        let support = self.ray(underside.point + Vec3::Y * GAP, Vec3::NEG_Y, 2.0 * GAP);
        match support.is_some_and(|hit| !hit.is_back_face) {
            true => Some(top),
            false => down_from(underside.distance - GAP),
        }
    }

    /// The penetration depth: the shortest distance out of the ground, along the normal of the
    /// surface above or, for a toe in a stair's riser, sideways. Negative for a point outside.
    pub fn depth(&self, point: Vec3, sample: GroundSample) -> f32 {
        let mut depth = -sample.height * sample.normal.y;
        for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            if depth > GAP {
                depth =
                    self.exit_distance(point, direction, depth).map_or(depth, |out| out.min(depth));
            }
        }
        depth
    }

    /// The distance to the surface in a horizontal `direction`, if there is one within about
    /// `depth`.
    fn exit_distance(&self, point: Vec3, direction: Vec3, depth: f32) -> Option<f32> {
        // A wall oblique to both axes is up to √2 times as far along the nearer axis.
        let reach = depth * std::f32::consts::SQRT_2;
        let beside = point + direction * reach;
        // A toe in a riser may also be inside the tread in front of it.
        let rise = self.sample(beside).map_or(0.0, |there| (-there.height).max(0.0));
        let hit = self.ray(beside + Vec3::Y * (rise + GAP), -direction, reach)?;
        let slant =
            if hit.normal.y.abs() < MAX_WALL_NORMAL_Y { hit.normal.dot(direction) } else { 1.0 };
        Some(((reach - hit.distance) * slant).hypot(rise))
    }

    fn ray(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<Hit> {
        let mut hit = [None];
        if origin.is_finite() && length.is_finite() && length > 0.0 {
            self.ground.cast(self.caster, &[Cast::ray(origin, direction, length)], &mut hit);
        }
        hit[0]
    }
}
