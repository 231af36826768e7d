//! A multisampling software rasterizer. Each band of the picture finds the nearest triangle at four
//! samples per pixel, and then shades each surface once per pixel.

mod band;
mod gizmos;
mod project;
mod raster;
mod shading;
mod shadows;
mod surface;

use rayon::prelude::*;
pub(super) use shading::Lighting;
pub(super) use surface::Surface;

use self::band::{Band, Shared};
use self::project::project_surfaces;
use super::Picture;
use super::drawables::Camera;

/// The rows of pixels that one thread draws at a time. It is odd, so that a band ends on a row that
/// is not interpolated.
const BAND: usize = 15;
/// Surfaces are projected this many at a time.
const BATCH: usize = 16;

/// Returns the picture, and 1 / depth for each pixel.
pub(super) fn draw(
    surfaces: &[Surface],
    camera: &Camera,
    lighting: &Lighting,
) -> (Picture, Vec<f32>) {
    let [width, height] = camera.lens.size;
    let batches = surfaces.par_chunks(BATCH).enumerate();
    let batches: Vec<_> = batches
        .map(|(batch, surfaces)| project_surfaces(surfaces, batch * BATCH, camera))
        .collect();
    let mut bands = vec![Vec::new(); height.div_ceil(BAND)];
    for clipped in batches.iter().flatten() {
        let (top, bottom) = (usize::from(clipped.rows.start), usize::from(clipped.rows.end));
        bands[top / BAND..bottom.div_ceil(BAND)].iter_mut().for_each(|band| band.push(clipped));
    }

    let mut picture = Picture::filled(width, height, [0; 3]);
    let mut inverse_depth = vec![0.0; width * height];
    let rows =
        picture.pixels.par_chunks_mut(width * BAND).zip(inverse_depth.par_chunks_mut(width * BAND));
    let shared = Shared { surfaces, camera, lighting };
    rows.zip(&bands).enumerate().for_each_init(
        || Band::new(shared),
        |band, (index, ((pixels, inverse_depth), triangles))| {
            band.rasterize(index * BAND..index * BAND + pixels.len() / width, triangles);
            band.shade(pixels, inverse_depth);
        },
    );
    (picture, inverse_depth)
}
