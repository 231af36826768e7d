//! Pixels: labels on them, sheets of them, and PNG.

use std::fmt;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::RenderError;

const GUTTER: usize = 4;
const DARK: [u8; 3] = [16, 21, 30];
const LIGHT: [u8; 3] = [240, 243, 248];
/// Between a label and the picture's edge, and around its text.
const MARGIN: usize = 6;

/// An image in sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// The most pixels along a side of a sheet.
    pub const LARGEST_SIDE: usize = 8192;

    pub(super) fn filled(width: usize, height: usize, color: [u8; 3]) -> Self {
        Self { width, height, pixels: vec![color; width * height] }
    }

    /// In pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Row after row, from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Writes a line in the top left corner. What is not printable ASCII becomes `?`.
    pub fn label(&mut self, text: &str) {
        self.tag(MARGIN, MARGIN, text, LIGHT);
    }

    /// Writes words in their colours along the bottom, and on upward if they need more lines.
    pub(super) fn legend(&mut self, words: impl IntoIterator<Item = (String, [u8; 3])>) {
        let line = self.font().val() + 2;
        let (mut left, mut top) = (MARGIN, self.height.saturating_sub(MARGIN + line));
        for (word, color) in words {
            if left > MARGIN && left + self.tag_width(&word) > self.width {
                (left, top) = (MARGIN, top.saturating_sub(line));
            }
            self.tag(left, top, &word, color);
            left += self.tag_width(&word);
        }
    }

    fn font(&self) -> RasterHeight {
        if self.width.min(self.height) < 700 { RasterHeight::Size16 } else { RasterHeight::Size24 }
    }

    fn tag_width(&self, text: &str) -> usize {
        text.chars().count() * get_raster_width(FontWeight::Regular, self.font()) + 2 * MARGIN
    }

    fn tag(&mut self, left: usize, top: usize, text: &str, color: [u8; 3]) {
        let font = self.font();
        for row in top..top + font.val() + 2 {
            let columns = left..self.width.min(left + self.tag_width(text));
            columns.for_each(|column| self.blend(column, row, DARK, 0.75));
        }
        let glyph = |letter| get_raster(letter, FontWeight::Regular, font);
        let glyphs = text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?')));
        for (index, glyph) in glyphs.enumerate() {
            for (row, inks) in (top + 1..).zip(glyph.rows()) {
                for (column, &ink) in (left + MARGIN + index * glyph.width()..).zip(inks) {
                    self.blend(column, row, color, f32::from(ink) / 255.0);
                }
            }
        }
    }

    /// Does nothing outside the picture.
    pub(super) fn blend(&mut self, column: usize, row: usize, color: [u8; 3], opacity: f32) {
        if column < self.width && row < self.height && opacity > 0.0 {
            for (old, new) in self.pixels[row * self.width + column].iter_mut().zip(color) {
                *old = (f32::from(*old) * (1.0 - opacity) + f32::from(new) * opacity + 0.5) as u8;
            }
        }
    }

    /// The width and height of a [sheet](Self::sheet) of `count` pictures of a size.
    pub fn sheet_size(
        size: [usize; 2],
        count: usize,
        columns: usize,
    ) -> Result<[usize; 2], RenderError> {
        let columns = columns.clamp(1, count.max(1));
        let span = |side: usize, cells: usize| {
            side.saturating_add(GUTTER).saturating_mul(cells).saturating_sub(GUTTER)
        };
        let (width, height) = (span(size[0], columns), span(size[1], count.div_ceil(columns)));
        if width.max(height) > Self::LARGEST_SIDE {
            return Err(RenderError::TooLarge { width, height, most: Self::LARGEST_SIDE });
        }
        Ok([width, height])
    }

    /// Lays out pictures of one size in rows of `columns`.
    pub fn sheet(pictures: &[Self], columns: usize) -> Result<Self, RenderError> {
        let size = |picture: &Self| [picture.width, picture.height];
        let cell = pictures.first().map(size);
        let cell = cell.filter(|&cell| pictures.iter().all(|picture| size(picture) == cell));
        let (cell, columns) = (cell.ok_or(RenderError::UnevenPictures)?, columns.max(1));
        let [width, height] = Self::sheet_size(cell, pictures.len(), columns)?;
        let mut sheet = Self::filled(width, height, DARK);
        for (index, picture) in pictures.iter().enumerate() {
            let (left, top) =
                (index % columns * (cell[0] + GUTTER), index / columns * (cell[1] + GUTTER));
            for (row, pixels) in (top..).zip(picture.pixels.chunks(cell[0])) {
                sheet.pixels[row * width + left..][..cell[0]].copy_from_slice(pixels);
            }
        }
        Ok(sheet)
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, RenderError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(RenderError::encoding)?;
        writer.write_image_data(self.pixels.as_flattened()).map_err(RenderError::encoding)?;
        writer.finish().map_err(RenderError::encoding)?;
        Ok(bytes)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}
