//! Where a point is, against the ground.

use glam::Vec3;
use ik_core::{BodyId, Cast, Caster, Ground, Hit};

/// Metres under a point within which ground is looked for.
const DEEPEST: f32 = 100.0;
/// Surfaces nearer than this many metres are one, or touch.
const GAP: f32 = 1e-3;
/// A surface whose normal rises by less is a wall.
const UPRIGHT: f32 = 0.1;

pub(super) struct Surveyor<'a> {
    pub ground: &'a dyn Ground,
    pub caster: &'a Caster,
    /// How far above a point a surface can be that it has sunk under.
    pub headroom: f32,
}

/// The surface that a point is over, or has sunk under.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// Straight up from the surface; negative under it.
    pub height: f32,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

impl Surveyor<'_> {
    pub fn footing(&self, point: Vec3) -> Option<Footing> {
        let down_from = |above: f32| {
            let hit = self.ray(point + Vec3::Y * above, Vec3::NEG_Y, above + DEEPEST)?;
            Some(Footing { height: hit.distance - above, normal: hit.normal, body: hit.body })
        };
        let top = down_from(self.headroom)?;
        let Some(underside) = self.ray(point, Vec3::Y, -top.height - GAP) else {
            let is_ceiling = |hit: Hit| hit.is_back_face && hit.distance < self.headroom;
            let first = || self.ray(point + Vec3::Y * self.headroom, Vec3::NEG_Y, self.headroom);
            let has_ceiling = top.height < -GAP && first().is_some_and(is_ceiling);
            return has_ceiling.then(|| down_from(-top.height - GAP)).flatten().or(Some(top));
        };
        // That is a roof, unless it rests on a solid that the point is in.
        let support = self.ray(underside.point + Vec3::Y * GAP, Vec3::NEG_Y, 2.0 * GAP);
        match support.is_some_and(|hit| !hit.is_back_face) {
            true => Some(top),
            false => down_from(underside.distance - GAP),
        }
    }

    /// The shortest way out of the ground: square to the surface above, or for a toe in a riser,
    /// sideways. Negative for a point that is outside.
    pub fn depth(&self, point: Vec3, footing: Footing) -> f32 {
        let mut depth = -footing.height * footing.normal.y;
        for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            if depth > GAP {
                depth = self.way_out(point, way, depth).map_or(depth, |out| out.min(depth));
            }
        }
        depth
    }

    /// The distance to the surface on that side of a point, if there is one about as near as `depth`.
    fn way_out(&self, point: Vec3, way: Vec3, depth: f32) -> Option<f32> {
        // A wall that is aslant to both axes is up to √2 times as far along the nearer.
        let reach = depth * std::f32::consts::SQRT_2;
        let aside = point + way * reach;
        // A toe in a riser may be in the tread before it, too.
        let rise = self.footing(aside).map_or(0.0, |there| (-there.height).max(0.0));
        let hit = self.ray(aside + Vec3::Y * (rise + GAP), -way, reach)?;
        let slant = if hit.normal.y.abs() < UPRIGHT { hit.normal.dot(way) } else { 1.0 };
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
