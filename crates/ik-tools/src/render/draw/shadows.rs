//! Shadow maps for the sun, and soft contact shadows where a body is close to the ground.

use std::f32::consts::SQRT_2;

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::raster::{TEXELS, rasterize, signed_area, to_f32};
use super::surface::{Surface, at_corners};

/// The radius of the sharp shadow map, as a multiple of the subject's.
const NEAR_MAP_REACH: f32 = 1.3;
/// The radius of the coarse shadow map, as a multiple of the subject's.
const FAR_MAP_REACH: f32 = 9.0;
/// A surface this many texels inside the sharp map is out of reach of the coarse one's filter.
const MARGIN: f32 = 32.0;
/// The texels of a contact shadow, in the distance over which it fades.
const CONTACT_TEXELS: f32 = 8.0;

/// The depth map of a directional light, over a square around a point.
struct ShadowMap {
    /// Transforms world space to texels. Z increases toward the light.
    to_texels: Mat3A,
    corner: Vec3A,
    texel: f32,
    side: usize,
    /// The nearest Z at each texel.
    depths: Vec<f32>,
}

impl ShadowMap {
    /// A map with nothing in it.
    fn new(toward: Vec3, center: Vec3, radius: f32, side: usize) -> Self {
        let side = side.next_multiple_of(4);
        let across = toward.any_orthonormal_vector();
        let texel = 2.0 * radius / side as f32;
        let to_texels = Mat3A::from_cols(across.into(), toward.cross(across).into(), toward.into())
            .transpose()
            / texel;
        // Snap to whole texels, so that a shadow's edge does not crawl as the camera moves.
        let half = side as f32 / 2.0;
        let corner = (to_texels * Vec3A::from(center)).round() - Vec3A::new(half, half, 0.0);
        Self { to_texels, corner, texel, side, depths: Vec::new() }
    }

    /// How far a surface's bounding sphere reaches past the map's edge, at its nearest and at its
    /// furthest, in texels.
    fn overhang(&self, surface: &Surface) -> [f32; 2] {
        let half = self.side as f32 / 2.0;
        let center = self.project(surface.bounds.center().into()).truncate();
        let past = (center - half).abs().max_element() - half;
        [-1.0, 1.0].map(|side| past + side * surface.bounds.radius() / self.texel)
    }

    /// Draws the triangles that `casts` accepts, by their surface and whether they face the light.
    fn render<'a>(
        mut self,
        surfaces: impl Iterator<Item = &'a Surface<'a>>,
        casts: impl Fn(&Surface, bool) -> bool,
    ) -> Self {
        self.depths = vec![f32::NEG_INFINITY; self.side * self.side];
        let mut projected = Vec::new();
        for surface in surfaces {
            if self.overhang(surface)[0] > 0.0 {
                continue;
            }
            let to_cells =
                |&position| Vec3::from(self.project(position) * Vec3A::new(0.25, 1.0, 1.0));
            projected.clear();
            projected.extend(surface.positions.iter().map(to_cells));
            for triangle in surface.triangles() {
                let corners = at_corners(&projected, triangle);
                if casts(surface, (signed_area(&corners) > 0.0) != surface.is_mirrored) {
                    self.fill(corners);
                }
            }
        }
        self
    }

    #[inline]
    fn fill(&mut self, corners: [Vec3; 3]) {
        let (cells, width) = (self.depths.as_chunks_mut::<4>().0, self.side / 4);
        rasterize(corners, &TEXELS, width, &(0..self.side), |column, row, is_inside, z| {
            let cell = &mut cells[row * width + column];
            let stored = Vec4::from(*cell);
            *cell = Vec4::select(is_inside, z.max(stored), stored).into();
        });
    }

    #[inline]
    fn project(&self, point: Vec3A) -> Vec3A {
        self.to_texels * point - self.corner
    }

    /// Returns the index of the first of the `span` by `span` texels around a position, and the
    /// fractional offset for filtering. `None` near the map's edge.
    #[inline(always)]
    fn around(&self, position: Vec3A, span: usize) -> Option<(usize, Vec2)> {
        let side = self.side;
        let first = position.truncate() - to_f32(span - 1) / 2.0;
        let is_inside = first.cmpge(Vec2::ZERO).all() && first.max_element() < to_f32(side - span);
        let (column, row) = (first.x as i32, first.y as i32);
        let fraction = first - Vec2::new(column as f32, row as f32);
        is_inside.then(|| (row as usize * side + column as usize, fraction))
    }

    /// The fraction of the light that reaches a point, by percentage-closer filtering. `None`
    /// outside the map.
    #[inline(always)]
    fn light(&self, point: Vec3A, normal: Vec3A) -> Option<f32> {
        // Offset along the normal by the filter's radius, or a slope would shadow itself.
        let position = self.project(point + normal * (2.5 * self.texel));
        let (first, fraction) = self.around(position, 4)?;
        let row = |row: usize| {
            let texels = Vec4::from_slice(&self.depths[first + row * self.side..]);
            Vec4::select(texels.cmplt(Vec4::splat(position.z + 1.0)), Vec4::ONE, Vec4::ZERO)
        };
        let columns = row(0) * (1.0 - fraction.y) + row(1) + row(2) + row(3) * fraction.y;
        let lit = columns.dot(Vec4::new(1.0 - fraction.x, 1.0, 1.0, fraction.x));
        // The weights add up to 3 along each axis.
        Some(lit / 9.0)
    }
}

/// A sharp map around the subject, and a coarse one for its surroundings.
pub struct Shadows([ShadowMap; 2]);

impl Shadows {
    pub fn new(sun: Vec3, focus: Vec3, radius: f32, side: usize, surfaces: &[Surface]) -> Self {
        let near = ShadowMap::new(sun, focus, radius * NEAR_MAP_REACH, side);
        let far = ShadowMap::new(sun, focus, radius * FAR_MAP_REACH, side * 2 / 3);
        // The coarse map is read only where the sharp one ends.
        let outer = Vec::from_iter(surfaces.iter().filter(|it| near.overhang(it)[1] > -MARGIN));
        // Ground casts shadows with its back faces only, which prevents shadow acne on its lit side.
        let casts = |surface: &Surface, is_lit: bool| !(surface.is_ground() && is_lit);
        Self(
            rayon::join(
                || near.render(surfaces.iter(), casts),
                || far.render(outer.into_iter(), casts),
            )
            .into(),
        )
    }

    #[inline(always)]
    pub fn light(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let [near, far] = &self.0;
        near.light(point, normal).or_else(|| far.light(point, normal)).unwrap_or(1.0)
    }
}

/// Stores, for each position on the ground, the closest part of any body.
pub struct ContactShadows {
    map: ShadowMap,
    /// For each texel, the closest part's height and horizontal distance, in texels.
    closest: Vec<Vec2>,
    /// The distance at which the shadow has faded out, in texels.
    reach: f32,
}

impl ContactShadows {
    pub fn new(focus: Vec3, radius: f32, reach: f32, surfaces: &[Surface]) -> Self {
        let radius = radius + 2.0 * reach;
        let side = ((2.0 * radius / reach * CONTACT_TEXELS) as usize).clamp(64, 768);
        let bodies = surfaces.iter().filter(|surface| !surface.is_ground());
        let map = ShadowMap::new(Vec3::NEG_Y, focus, radius, side)
            .render(bodies, |_, faces_down| faces_down);
        let side = map.side;
        let mut closest: Vec<_> = map.depths.iter().map(|up| Vec2::new(-up, 0.0)).collect();
        // A chamfer distance transform: one sweep in each direction propagates the lowest parts.
        let steps = [(1, 1.0), (side - 1, SQRT_2), (side, 1.0), (side + 1, SQRT_2)];
        for _ in 0..2 {
            for row in 1..side {
                for here in row * side + 1..(row + 1) * side - 1 {
                    for &(back, length) in &steps {
                        let candidate = closest[here - back];
                        let current = closest[here];
                        if candidate.x + candidate.y + length < current.x + current.y {
                            closest[here] = Vec2::new(candidate.x, candidate.y + length);
                        }
                    }
                }
            }
            closest.reverse();
        }
        Self { reach: reach / map.texel, map, closest }
    }

    /// The shadow's strength: 0 in the open, and 1 where a body touches the point.
    #[inline(always)]
    pub fn occlusion(&self, point: Vec3A) -> f32 {
        let position = self.map.project(point);
        let Some((first, fraction)) = self.map.around(position, 2) else { return 0.0 };
        let below = first + self.map.side;
        let closest = [first, first + 1, below, below + 1].map(|texel| self.closest[texel]);
        let heights = Vec4::from(closest.map(|it| it.x)) + position.z;
        let distances = Vec4::from(closest.map(|it| it.y));
        let gaps = (heights * heights + distances * distances).map(f32::sqrt);
        let near = (1.0 - gaps / self.reach).max(Vec4::ZERO);
        let [upper, lower] = near.xz().lerp(near.yw(), fraction.x).to_array();
        (upper + (lower - upper) * fraction.y).powi(2)
    }
}
