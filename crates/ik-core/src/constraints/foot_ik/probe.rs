//! Finds the floor under a character's feet with downward rays, skipping low roofs.

use glam::Vec3;

use super::FootIk;
use crate::query::{BodyId, Cast, Caster, FlatGround, Ground, Hit};

/// An underside at least this many metres above the ankle leaves room for a foot, so it is a roof
/// rather than a step.
const HEADROOM: f32 = 0.1;
/// A surface whose top and underside are within this many metres is a sheet of terrain, not a slab.
const SHEET_THICKNESS: f32 = 2e-3;

/// The floor under one ankle.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    /// Height above the clip's floor, in metres; negative below it.
    pub height: f32,
    pub normal: Vec3,
    pub body: Option<BodyId>,
}

/// Finds the floor under one or two ankles. `ankles` and `floor_height`, the height of the clip's
/// floor, are in world space.
pub(super) fn probe(
    ground: &dyn Ground,
    caster: &Caster,
    settings: &FootIk,
    length_scale: f32,
    floor_height: f32,
    ankles: &[Vec3],
) -> [Option<Floor>; 2] {
    let fallback = FlatGround::at(settings.fallback_ground_height);
    let ground = if ground.is_absent() { &fallback } else { ground };
    let probe = Probe::new(ground, caster, settings, length_scale, Vec3::Y, floor_height);
    let casts = [0, ankles.len() - 1].map(|foot| probe.down_ray(ankles[foot], probe.height));
    let mut hits = [None; 2];
    if casts
        .iter()
        .all(|cast| cast.origin.is_finite() && cast.length.is_finite() && cast.length > 0.0)
    {
        probe.ground.cast(caster, &casts[..ankles.len()], &mut hits[..ankles.len()]);
    }
    std::array::from_fn(|foot| probe.skip_roof(*ankles.get(foot)?, casts[foot], hits[foot]?))
}

/// Casts the floor rays of one character.
pub(super) struct Probe<'a> {
    ground: &'a dyn Ground,
    caster: &'a Caster,
    /// The unit direction away from the ground.
    up: Vec3,
    /// The world height that results are measured from.
    floor_height: f32,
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
        up: Vec3,
        floor_height: f32,
    ) -> Self {
        let [height, depth, headroom] =
            [settings.ray_height, settings.ray_depth, HEADROOM].map(|metres| metres * length_scale);
        Self { ground, caster, up, floor_height, height, depth, headroom }
    }

    pub fn floor_under(&self, ankle: Vec3) -> Option<Floor> {
        let down = self.down_ray(ankle, self.height);
        let is_valid = down.origin.is_finite() && down.length.is_finite() && down.length > 0.0;
        if !is_valid {
            return None;
        }
        self.skip_roof(ankle, down, self.cast(down)?)
    }

    fn down_ray(&self, ankle: Vec3, from_height: f32) -> Cast {
        Cast::ray(ankle + self.up * from_height, Vec3::ZERO - self.up, from_height + self.depth)
    }

    fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.ground.cast(self.caster, &[cast], &mut hit);
        hit[0]
    }

    fn floor(&self, down: Cast, hit: Hit) -> Floor {
        // Subtract the large numbers first: far above the origin, their rounding would bend a
        // straight knee.
        Floor {
            height: (down.origin.dot(self.up) - self.floor_height) - hit.distance,
            normal: hit.normal,
            body: hit.body,
        }
    }

    /// The floor that `first` hit or, if that is the top of a roof, the floor under the roof.
    fn skip_roof(&self, ankle: Vec3, down: Cast, first: Hit) -> Option<Floor> {
        let top = (down.origin - ankle).dot(self.up) - first.distance;
        let on_top = self.floor(down, first);
        if top < self.headroom + SHEET_THICKNESS || !top.is_finite() {
            return Some(on_top);
        }
        let floor_below = |height: f32| {
            let down = self.down_ray(ankle, height);
            self.cast(down).map(|hit| (self.floor(down, hit), hit.distance))
        };
        if first.is_back_face {
            // A back face is a ceiling, unless nothing is below it: then it is a floor with
            // reversed winding.
            return Some(floor_below(top - SHEET_THICKNESS).map_or(on_top, |(floor, _)| floor));
        }
        let underside =
            self.cast(Cast::ray(ankle, self.up, top - SHEET_THICKNESS)).map(|hit| hit.distance);
        let Some(underside) =
            underside.filter(|underside| (self.headroom..=top).contains(underside))
        else {
            return Some(on_top);
        };
        // Cast from just inside the slab. A slab that rests on another solid is the upper part of a
        // step.
        let (floor, distance) = floor_below(underside + SHEET_THICKNESS * 0.5)?;
        Some(if distance < SHEET_THICKNESS { on_top } else { floor })
    }
}
