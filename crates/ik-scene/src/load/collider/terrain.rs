//! Terrain from two octaves of seeded value noise. It uses only exactly rounded arithmetic, so it
//! has the same bits on every platform.

use glam::{DVec2, Vec2, Vec3};
use ik_physics_rapier::rapier3d::parry::utils::Array2;
use ik_physics_rapier::rapier3d::prelude::SharedShape;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::format::Terrain;

const CELLS_PER_HILL: f64 = 32.0;
/// Maximum cells along each side. A larger terrain gets coarser instead of taking more memory.
const MAX_CELLS: f64 = 1024.0;
/// The frequency and weight of each layer of noise. The weights add up to 1.
const OCTAVES: [(f64, f64); 2] = [(1.0, 0.8), (2.3, 0.2)];

/// Centred on the origin, with heights from 0 to the terrain's `height`.
pub(super) fn heightfield(terrain: &Terrain, scale: Vec3) -> SharedShape {
    let size = Vec2::from(terrain.size);
    let hills = size.as_dvec2() / f64::from(terrain.hill_size);
    let cells = (hills * CELLS_PER_HILL).ceil().min(DVec2::splat(MAX_CELLS));
    let mirror = DVec2::new(scale.x.signum().into(), 1.0);
    // Rows run along Z, and columns along X.
    let heights = Array2::from_fn(cells.y as usize + 1, cells.x as usize + 1, |row, column| {
        let at = (DVec2::new(column as f64, row as f64) / cells - 0.5) * mirror * hills;
        let layers = OCTAVES
            .iter()
            .map(|&(frequency, weight)| value_noise(at * frequency, terrain.seed) * weight);
        layers.sum::<f64>() as f32 * terrain.height
    });
    SharedShape::heightfield(heights, Vec3::new(size.x, 1.0, size.y) * scale.abs())
}

/// From 0 to 1: a random value at each whole coordinate, and a smooth blend in between.
fn value_noise(at: DVec2, seed: u64) -> f64 {
    let corner = at.floor();
    let within = at - corner;
    let eased = within * within * (3.0 - 2.0 * within);
    let random = |x: f64, y: f64| {
        let corner = [corner.x + x, corner.y + y].map(|axis| (axis as i64).to_le_bytes());
        xxh3_64_with_seed(corner.as_flattened(), seed) as f64 / u64::MAX as f64
    };
    let blend = |from: f64, to: f64, weight: f64| from + (to - from) * weight;
    let row = |y: f64| blend(random(0.0, y), random(1.0, y), eased.x);
    blend(row(0.0), row(1.0), eased.y)
}
