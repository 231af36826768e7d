//! Finds the floor under a character's feet.

use glam::Vec3;

use super::FootIk;
use crate::{Cast, Caster, FlatGround, Ground, Hit};

/// An underside at least this far above the ankle leaves room for a foot: it is a roof, not a step.
const HEADROOM: f32 = 0.1;
/// A surface met from above and below within this distance is a sheet of terrain, not a slab.
const SHEET: f32 = 2e-3;

/// The floor under one ankle.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    /// Above the clip's floor; negative below it.
    pub height: f32,
    pub normal: Vec3,
}

/// The floor under each of one or two ankles. They and `level`, the height of the clip's floor,
/// are in world space.
pub(super) fn probe(
    ground: &dyn Ground,
    caster: &Caster,
    settings: &FootIk,
    length_scale: f32,
    level: f32,
    ankles: &[Vec3],
) -> [Option<Floor>; 2] {
    let fallback = FlatGround::at(settings.fallback_ground_height);
    let probe = Probe {
        ground: if ground.is_absent() { &fallback } else { ground },
        caster,
        level,
        depth: settings.ray_depth * length_scale,
        headroom: HEADROOM * length_scale,
    };
    let casts = [0, ankles.len() - 1]
        .map(|foot| probe.down(ankles[foot], settings.ray_height * length_scale));
    let mut hits = [None; 2];
    if casts
        .iter()
        .all(|cast| cast.origin.is_finite() && cast.length.is_finite() && cast.length > 0.0)
    {
        probe.ground.cast(caster, &casts[..ankles.len()], &mut hits[..ankles.len()]);
    }
    std::array::from_fn(|foot| probe.past_roof(*ankles.get(foot)?, casts[foot], hits[foot]?))
}

struct Probe<'a> {
    ground: &'a dyn Ground,
    caster: &'a Caster,
    level: f32,
    depth: f32,
    headroom: f32,
}

impl Probe<'_> {
    fn down(&self, ankle: Vec3, from_height: f32) -> Cast {
        Cast::ray(ankle + Vec3::Y * from_height, Vec3::NEG_Y, from_height + self.depth)
    }

    fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.ground.cast(self.caster, &[cast], &mut hit);
        hit[0]
    }

    fn floor(&self, down: Cast, hit: Hit) -> Floor {
        // The large numbers cancel first: high up, their rounding would bend a straight knee.
        Floor { height: (down.origin.y - self.level) - hit.distance, normal: hit.normal }
    }

    /// The floor that `first` met, or if that is the top of a roof, whatever is under the roof.
    fn past_roof(&self, ankle: Vec3, down: Cast, first: Hit) -> Option<Floor> {
        let (top, on_top) = (down.origin.y - ankle.y - first.distance, self.floor(down, first));
        if top < self.headroom + SHEET || !top.is_finite() {
            return Some(on_top);
        }
        let floor_below = |height: f32| {
            let down = self.down(ankle, height);
            self.cast(down).map(|hit| (self.floor(down, hit), hit.distance))
        };
        if first.is_back_face {
            // A ceiling, unless it is all there is: then it is a floor wound the wrong way.
            return Some(floor_below(top - SHEET).map_or(on_top, |(floor, _)| floor));
        }
        let underside = self.cast(Cast::ray(ankle, Vec3::Y, top - SHEET)).map(|hit| hit.distance);
        let Some(underside) =
            underside.filter(|underside| (self.headroom..=top).contains(underside))
        else {
            return Some(on_top);
        };
        // From just inside the slab. One that rests on another solid is the upper part of a step.
        let (floor, distance) = floor_below(underside + SHEET * 0.5)?;
        Some(if distance < SHEET { on_top } else { floor })
    }
}
