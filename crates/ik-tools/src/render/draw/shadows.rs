//! The sun's shadows, and the soft dark where a body is close to the ground.

use std::f32::consts::SQRT_2;

use glam::{Mat3, Vec2, Vec3};

use super::raster::{Depths, signed_area};
use super::surface::{Surface, at_corners};

/// What is nearest to a far light, over a square around a point.
struct Map {
    /// From the world to texels, with the nearness to the light as Z.
    to_texels: Mat3,
    corner: Vec3,
    texel: f32,
    depths: Depths,
}

impl Map {
    fn new<'a>(
        toward: Vec3,
        center: Vec3,
        radius: f32,
        side: usize,
        surfaces: impl Iterator<Item = &'a Surface<'a>>,
    ) -> Self {
        let (across, texel) = (toward.any_orthonormal_vector(), 2.0 * radius / side as f32);
        let to_texels = Mat3::from_cols(across, toward.cross(across), toward).transpose() / texel;
        // On whole texels, so that a shadow's edge does not crawl as the camera moves.
        let half = side as f32 / 2.0;
        let corner = (to_texels * center).round() - Vec3::new(half, half, 0.0);
        let mut map = Self { to_texels, corner, texel, depths: Depths::new(side, 0..side) };
        let mut placed = Vec::new();
        for surface in surfaces {
            let off = (map.locate(surface.bounds.center()).truncate() - half).abs().max_element();
            if off > half + surface.bounds.radius() / texel {
                continue;
            }
            placed.clear();
            placed.extend(surface.positions.iter().map(|&position| map.locate(position)));
            for triangle in surface.triangles {
                let corners = at_corners(&placed, triangle);
                // Ground casts with its far side alone, so it never speckles its own lit side.
                if !surface.is_ground() || signed_area(&corners) < 0.0 {
                    map.depths.fill(corners, |_| {});
                }
            }
        }
        map
    }

    #[inline]
    fn locate(&self, point: Vec3) -> Vec3 {
        self.to_texels * point - self.corner
    }

    /// The first of the `span` by `span` texels around a place, and how far past its middle ones
    /// the place is. `None` near the edge.
    #[inline]
    fn around(&self, at: Vec3, span: usize) -> Option<(usize, Vec2)> {
        let (side, first) = (self.depths.width, at.truncate() - (span - 1) as f32 / 2.0);
        let is_inside = first.cmpge(Vec2::ZERO).all() && first.max_element() < (side - span) as f32;
        let (column, row) = (first.x as u32, first.y as u32);
        let past = first - Vec2::new(column as f32, row as f32);
        is_inside.then(|| (row as usize * side + column as usize, past))
    }

    /// The share of the light that reaches a point, if the map covers it.
    #[inline]
    fn light(&self, point: Vec3, normal: Vec3) -> Option<f32> {
        // Lifted by as far as the filter reaches, or a slope would shade itself.
        let at = self.locate(point + normal * (2.5 * self.texel));
        let (first, past) = self.around(at, 4)?;
        let rows = [1.0 - past.y, 1.0, 1.0, past.y];
        let mut lit = 0.0;
        for (row, weight) in rows.iter().enumerate() {
            let texels = &self.depths.nearness[first + row * self.depths.width..][..4];
            let open = |column: usize| f32::from(u8::from(texels[column] < at.z + 1.0));
            lit += weight * (open(0) * (1.0 - past.x) + open(1) + open(2) + open(3) * past.x);
        }
        Some(lit / 9.0)
    }
}

/// A sharp map around the subject, and a coarse one for its surroundings.
pub struct Shadows([Map; 2]);

impl Shadows {
    pub fn new(sun: Vec3, focus: Vec3, radius: f32, side: usize, surfaces: &[Surface]) -> Self {
        let map = |reach: f32| Map::new(sun, focus, radius * reach, side, surfaces.iter());
        Self(rayon::join(|| map(1.3), || map(9.0)).into())
    }

    #[inline]
    pub fn light(&self, point: Vec3, normal: Vec3) -> f32 {
        let [near, far] = &self.0;
        near.light(point, normal).or_else(|| far.light(point, normal)).unwrap_or(1.0)
    }
}

/// For each place on the ground, the part of a body that is closest to it.
pub struct Contacts {
    map: Map,
    /// That part's height, and how far to the side it is, in texels.
    closest: Vec<Vec2>,
    /// The gap, in texels, at which the dark has faded.
    reach: f32,
}

impl Contacts {
    pub fn new(focus: Vec3, radius: f32, reach: f32, surfaces: &[Surface]) -> Self {
        let radius = radius + 2.0 * reach;
        let side = ((radius / reach * 32.0) as usize).clamp(64, 768);
        let bodies = surfaces.iter().filter(|surface| !surface.is_ground());
        let map = Map::new(Vec3::NEG_Y, focus, radius, side, bodies);
        let mut closest: Vec<_> =
            map.depths.nearness.iter().map(|up| Vec2::new(-up, 0.0)).collect();
        // A chamfer transform: one sweep each way hands the lowest parts on to their neighbours.
        let steps = [(1, 1.0), (side - 1, SQRT_2), (side, 1.0), (side + 1, SQRT_2)];
        for _ in 0..2 {
            for row in 1..side {
                for here in row * side + 1..(row + 1) * side - 1 {
                    for &(back, length) in &steps {
                        let (offer, held) = (closest[here - back], closest[here]);
                        if offer.x + offer.y + length < held.x + held.y {
                            closest[here] = Vec2::new(offer.x, offer.y + length);
                        }
                    }
                }
            }
            closest.reverse();
        }
        Self { reach: reach / map.texel, map, closest }
    }

    /// From 0 in the open to 1 where a body touches the point.
    #[inline]
    pub fn closeness(&self, point: Vec3) -> f32 {
        let at = self.map.locate(point);
        let Some((first, past)) = self.map.around(at, 2) else { return 0.0 };
        let near = |texel: usize| {
            let gap = (self.closest[texel] + Vec2::new(at.z, 0.0)).length();
            (1.0 - gap / self.reach).max(0.0)
        };
        let row = |first: usize| near(first) * (1.0 - past.x) + near(first + 1) * past.x;
        (row(first) * (1.0 - past.y) + row(first + self.map.depths.width) * past.y).powi(2)
    }
}
