//! Finds the floor with downward rays, and tells a step from a low roof.

use glam::Vec3;

use crate::query::{Cast, Caster, Ground, Hit};

/// A surface whose top and underside are within this many metres is a sheet of terrain, not a slab.
const SHEET_THICKNESS: f32 = 2e-3;

/// Casts one character's rays for the floor, which pass through low roofs.
#[derive(Clone, Copy)]
pub(crate) struct FloorRays<'a> {
    pub ground: &'a dyn Ground,
    pub caster: &'a Caster,
    /// The unit direction away from the ground.
    pub up: Vec3,
    /// An underside at least this many metres above the foot leaves room for it, so it is a roof
    /// rather than a step.
    pub headroom: f32,
}

/// A vertical stretch of the world to search: from `height` metres above `foot` to `depth` below.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub foot: Vec3,
    pub height: f32,
    pub depth: f32,
}

impl FloorRays<'_> {
    #[inline]
    pub fn ray(&self, Column { foot, height, depth }: Column) -> Cast {
        Cast::ray(foot + self.up * height, Vec3::ZERO - self.up, height + depth)
    }

    /// Calls `found` with the index, the ray and the floor of each of at most `N` columns that has one.
    #[inline]
    pub fn find_floors<const N: usize>(
        &self,
        columns: &[Column],
        mut found: impl FnMut(usize, Cast, Hit),
    ) {
        let mut casts = [Cast::ray(Vec3::ZERO, Vec3::ZERO, 0.0); N];
        let (casts, mut hits) = (&mut casts[..columns.len()], [None; N]);
        casts.iter_mut().zip(columns).for_each(|(cast, &column)| *cast = self.ray(column));
        let is_valid = |cast: &Cast| (cast.origin + cast.length).is_finite() && cast.length > 0.0;
        if casts.iter().all(is_valid) {
            self.ground.cast(self.caster, casts, &mut hits[..columns.len()]);
        }
        for (index, ((&column, &cast), hit)) in columns.iter().zip(&*casts).zip(hits).enumerate() {
            if let Some((ray, floor)) = hit.and_then(|hit| self.skip_roof(column, cast, hit)) {
                found(index, ray, floor);
            }
        }
    }

    /// The floor that `first` hit or, if that is the top of a roof, the floor under the roof.
    #[inline]
    pub fn skip_roof(&self, column: Column, down: Cast, first: Hit) -> Option<(Cast, Hit)> {
        let top = (down.origin - column.foot).dot(self.up) - first.distance;
        if top < self.headroom + SHEET_THICKNESS || !top.is_finite() {
            return Some((down, first));
        }
        self.look_under(column, top, (down, first))
    }

    /// `on_top` is a surface `top` metres above the foot.
    fn look_under(&self, column: Column, top: f32, on_top: (Cast, Hit)) -> Option<(Cast, Hit)> {
        let floor_below = |height: f32| {
            let down = self.ray(Column { height, ..column });
            self.cast(down).map(|hit| (down, hit))
        };
        if on_top.1.is_back_face {
            // A back face is a ceiling, unless nothing is below it: then it is a floor with
            // reversed winding.
            return floor_below(top - SHEET_THICKNESS).or(Some(on_top));
        }
        let underside = self.cast(Cast::ray(column.foot, self.up, top - SHEET_THICKNESS));
        let Some(underside) = underside.filter(|hit| (self.headroom..=top).contains(&hit.distance))
        else {
            return Some(on_top);
        };
        // Cast from just inside the slab. A slab that rests on another solid is the upper part of a
        // step.
        let floor = floor_below(underside.distance + SHEET_THICKNESS * 0.5)?;
        Some(if floor.1.distance < SHEET_THICKNESS { on_top } else { floor })
    }

    fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.ground.cast(self.caster, &[cast], &mut hit);
        hit[0]
    }
}
