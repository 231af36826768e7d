//! Finds the floor under a character's feet.

use glam::Vec3;

use super::FootIk;
use crate::query::{BodyId, Cast, Caster, FlatGround, Ground, Hit};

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
    pub body: Option<BodyId>,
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
    let ground = if ground.is_absent() { &fallback } else { ground };
    let probe = Probe::new(ground, caster, settings, length_scale, (Vec3::Y, level));
    let casts = [0, ankles.len() - 1].map(|foot| probe.down(ankles[foot], probe.height));
    let mut hits = [None; 2];
    if casts
        .iter()
        .all(|cast| cast.origin.is_finite() && cast.length.is_finite() && cast.length > 0.0)
    {
        probe.ground.cast(caster, &casts[..ankles.len()], &mut hits[..ankles.len()]);
    }
    std::array::from_fn(|foot| probe.past_roof(*ankles.get(foot)?, casts[foot], hits[foot]?))
}

pub(super) struct Probe<'a> {
    ground: &'a dyn Ground,
    caster: &'a Caster,
    /// Of unit length.
    up: Vec3,
    /// The height that floors are measured from.
    level: f32,
    height: f32,
    depth: f32,
    headroom: f32,
}

impl<'a> Probe<'a> {
    pub fn new(
        ground: &'a dyn Ground,
        caster: &'a Caster,
        settings: &FootIk,
        length_scale: f32,
        (up, level): (Vec3, f32),
    ) -> Self {
        let [height, depth, headroom] =
            [settings.ray_height, settings.ray_depth, HEADROOM].map(|metres| metres * length_scale);
        Self { ground, caster, up, level, height, depth, headroom }
    }

    pub fn floor_under(&self, ankle: Vec3) -> Option<Floor> {
        let down = self.down(ankle, self.height);
        let is_sound = down.origin.is_finite() && down.length.is_finite() && down.length > 0.0;
        self.past_roof(ankle, down, is_sound.then(|| self.cast(down))??)
    }

    fn down(&self, ankle: Vec3, from_height: f32) -> Cast {
        Cast::ray(ankle + self.up * from_height, Vec3::ZERO - self.up, from_height + self.depth)
    }

    fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.ground.cast(self.caster, &[cast], &mut hit);
        hit[0]
    }

    fn floor(&self, down: Cast, hit: Hit) -> Floor {
        // The large numbers cancel first: high up, their rounding would bend a straight knee.
        Floor {
            height: (down.origin.dot(self.up) - self.level) - hit.distance,
            normal: hit.normal,
            body: hit.body,
        }
    }

    /// The floor that `first` met, or if that is the top of a roof, whatever is under the roof.
    fn past_roof(&self, ankle: Vec3, down: Cast, first: Hit) -> Option<Floor> {
        let (top, on_top) =
            ((down.origin - ankle).dot(self.up) - first.distance, self.floor(down, first));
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
        let underside = self.cast(Cast::ray(ankle, self.up, top - SHEET)).map(|hit| hit.distance);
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
