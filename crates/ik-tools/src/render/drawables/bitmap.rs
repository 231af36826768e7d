//! Decodes textures' images, and samples them.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3A};
use ik_core::Wrap;
use image::imageops::thumbnail;
use image::{ImageReader, ImageResult, RgbaImage};
use rayon::prelude::*;

/// A larger image is halved until it fits.
const MAX_SIDE: u32 = 2048;
/// The pixels of all the images of a scene, before any is halved.
const MAX_PIXELS: u64 = 1 << 28;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let decode = |x: f32| if x < 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|level| decode(level as f32 / 255.0))
});

/// A decoded image in sRGB, with its mipmaps.
#[derive(Debug)]
pub struct Bitmap {
    /// Each is half the one before, down to one pixel.
    levels: Vec<RgbaImage>,
    lowest_alpha: u8,
}

impl Bitmap {
    fn decode(file: &[u8]) -> ImageResult<Self> {
        let mut levels = vec![reader(file)?.decode()?.into_rgba8()];
        while let Some(last) = levels.last().filter(|last| last.len() > 4) {
            let half = thumbnail(last, (last.width() / 2).max(1), (last.height() / 2).max(1));
            levels.retain(|level| level.width().max(level.height()) <= MAX_SIDE);
            levels.push(half);
        }
        let lowest_alpha = levels[0].pixels().map(|pixel| pixel[3]).min().unwrap_or_default();
        Ok(Self { levels, lowest_alpha })
    }

    /// The width, the height and the RGBA bytes of each mipmap, from the largest.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = (u32, u32, &[u8])> {
        self.levels.iter().map(|level| (level.width(), level.height(), &level.as_raw()[..]))
    }

    /// Whether any alpha is below `cutoff`.
    pub(crate) fn has_holes(&self, cutoff: f32) -> bool {
        f32::from(self.lowest_alpha) < cutoff * 255.0
    }

    /// The alpha of the nearest texel, from 0 to 1.
    #[inline]
    pub(crate) fn alpha(&self, uv: Vec2, wrap: [Wrap; 2]) -> f32 {
        let image = &self.levels[0];
        let ([x, _], _) = neighbours(uv.x * image.width() as f32, image.width(), wrap[0]);
        let ([y, _], _) = neighbours(uv.y * image.height() as f32, image.height(), wrap[1]);
        f32::from(image.get_pixel(x, y)[3]) / 255.0
    }

    /// The linear colour of a pixel that covers `area` of the unit square, filtered bilinearly.
    pub(crate) fn color(&self, uv: Vec2, area: f32, wrap: [Wrap; 2]) -> Vec3A {
        let texels = area * (self.levels[0].len() / 4) as f32;
        let level = (texels as u32).max(1).ilog2() / 2;
        let image = &self.levels[(level as usize).min(self.levels.len() - 1)];
        let (columns, across) =
            neighbours(uv.x * image.width() as f32 - 0.5, image.width(), wrap[0]);
        let (rows, down) = neighbours(uv.y * image.height() as f32 - 0.5, image.height(), wrap[1]);
        let linear = &*LINEAR;
        let texel = |x: u32, y: u32| {
            let [red, green, blue, _] = image.get_pixel(x, y).0;
            Vec3A::new(
                linear[usize::from(red)],
                linear[usize::from(green)],
                linear[usize::from(blue)],
            )
        };
        let row = |y: u32| texel(columns[0], y).lerp(texel(columns[1], y), across);
        row(rows[0]).lerp(row(rows[1]), down)
    }
}

/// The texels on either side of a coordinate along an image's side, and the second one's weight.
#[inline]
fn neighbours(coordinate: f32, side: u32, wrap: Wrap) -> ([u32; 2], f32) {
    let (first, side) = (coordinate as i32, side as i32);
    let first = first.saturating_sub(i32::from(coordinate < first as f32));
    let wrapped = |texel: i32| match wrap {
        _ if (0..side).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(side),
        Wrap::Clamp => texel.clamp(0, side - 1),
        Wrap::Mirror => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
    } as u32;
    (
        [wrapped(first), wrapped(first.saturating_add(1))],
        (coordinate - first as f32).clamp(0.0, 1.0),
    )
}

fn reader(file: &[u8]) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
    Ok(ImageReader::new(Cursor::new(file)).with_guessed_format()?)
}

/// A scene's images by their addresses, each decoded or with the reason why it is not.
#[derive(Clone, Default)]
pub(super) struct Bitmaps(HashMap<usize, Decoded>);

#[derive(Clone)]
struct Decoded {
    /// Kept, so that no other image takes its address.
    _file: Arc<[u8]>,
    bitmap: Result<Arc<Bitmap>, String>,
}

impl Bitmaps {
    /// Decodes the `files` that `earlier` does not have.
    pub fn new<'a>(files: impl Iterator<Item = &'a Arc<[u8]>>, earlier: Option<&Self>) -> Self {
        let mut pixels = 0;
        let mut fitting = HashMap::new();
        for file in files {
            fitting.entry(address(file)).or_insert_with(|| {
                let size = reader(file).and_then(ImageReader::into_dimensions);
                let area = size.map_or(0, |(width, height)| u64::from(width) * u64::from(height));
                let fits = area <= MAX_PIXELS - pixels;
                pixels += if fits { area } else { 0 };
                (file, fits)
            });
        }
        let decoded = fitting.into_par_iter().map(|(key, (file, fits))| {
            let decode = || {
                let bitmap = match fits {
                    true => Bitmap::decode(file).map(Arc::new).map_err(|error| error.to_string()),
                    false => Err(format!("a scene's images can have {MAX_PIXELS} pixels in all")),
                };
                Decoded { _file: file.clone(), bitmap }
            };
            (key, earlier.and_then(|earlier| earlier.0.get(&key).cloned()).unwrap_or_else(decode))
        });
        Self(decoded.collect())
    }

    pub fn get(&self, file: &Arc<[u8]>) -> Option<&Result<Arc<Bitmap>, String>> {
        Some(&self.0.get(&address(file))?.bitmap)
    }
}

fn address(file: &Arc<[u8]>) -> usize {
    Arc::as_ptr(file).addr()
}
