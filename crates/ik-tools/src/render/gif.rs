//! A looping GIF, encoded as its frames come.

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, Frame, Repeat};

use super::{Picture, RenderError};

/// The transparent index, which leaves a pixel unchanged. The palette uses the other indices.
const UNCHANGED: u8 = 255;
/// The minimum frame delay, in hundredths of a second. Viewers slow shorter frames down.
const MIN_DELAY: f64 = 2.0;
/// A pixel is repainted only if that reduces its squared colour error by this much. A smaller
/// change is not visible.
const MIN_IMPROVEMENT: u32 = 40;
/// The bits of the hash by which a palette remembers the colours that it has looked up.
const RECENT_BITS: u32 = 16;
/// A palette is judged by one pixel in this many.
const ERROR_STRIDE: usize = 7;

/// A looping GIF, encoded as its frames come. Each holds only the pixels that changed.
#[derive(Default)]
pub struct Gif {
    stream: Option<Stream>,
    /// The requested duration minus the written duration, in hundredths of a second.
    delay_error: f64,
}

struct Stream {
    encoder: Encoder<Vec<u8>>,
    size: [u16; 2],
    palette: Palette,
    shown: Vec<Option<[u8; 3]>>,
}

impl Gif {
    /// Creates a GIF with no frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a frame that shows for `seconds`, which should be at least 0.02.
    pub fn push(&mut self, picture: &Picture, seconds: f64) -> Result<(), RenderError> {
        let size = [picture.width as u16, picture.height as u16];
        let stream = match &mut self.stream {
            Some(stream) => stream,
            None => self.stream.insert(Stream::new(picture, size)?),
        };
        if stream.size != size {
            return Err(RenderError::UnevenPictures);
        }
        self.delay_error += seconds * 100.0;
        let delay = self.delay_error.round().max(MIN_DELAY) as u16;
        self.delay_error -= f64::from(delay);
        stream.push(picture, delay)
    }

    /// The bytes of the file.
    pub fn finish(self) -> Result<Vec<u8>, RenderError> {
        let stream = self.stream.ok_or(RenderError::UnevenPictures)?;
        stream.encoder.into_inner().map_err(RenderError::encoding)
    }
}

impl Stream {
    fn new(first: &Picture, size: [u16; 2]) -> Result<Self, RenderError> {
        let mut encoder =
            Encoder::new(Vec::new(), size[0], size[1], &[]).map_err(RenderError::encoding)?;
        encoder.set_repeat(Repeat::Infinite).map_err(RenderError::encoding)?;
        Ok(Self {
            encoder,
            size,
            palette: Palette::new(first),
            shown: vec![None; first.pixels.len()],
        })
    }

    fn push(&mut self, picture: &Picture, delay: u16) -> Result<(), RenderError> {
        // Keep the palette while it fits well enough: a new one makes flat areas flicker.
        if self.palette.error(picture) > 1.5 * self.palette.first_error + 2.0 {
            self.palette = Palette::new(picture);
        }
        let mut indices = vec![UNCHANGED; self.shown.len()];
        for ((index, shown), &wanted) in
            indices.iter_mut().zip(&mut self.shown).zip(&picture.pixels)
        {
            let error = shown.map_or(u32::MAX, |shown| difference(shown, wanted));
            if error < MIN_IMPROVEMENT {
                continue;
            }
            let nearest = self.palette.index_of(wanted);
            let color = self.palette.colors[usize::from(nearest)];
            if error >= difference(color, wanted) + MIN_IMPROVEMENT {
                (*index, *shown) = (nearest, Some(color));
            }
        }
        let frame = Frame {
            delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            width: self.size[0],
            height: self.size[1],
            palette: Some([self.palette.colors.as_flattened(), &[0; 3]].concat()),
            buffer: indices.into(),
            ..Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(RenderError::encoding)
    }
}

struct Palette {
    network: NeuQuant,
    colors: Vec<[u8; 3]>,
    /// Colours that have been looked up, each with its index, by a hash of the colour.
    recent: Vec<([u8; 3], u8)>,
    /// The palette's error on the picture that it was made for.
    first_error: f64,
}

impl Palette {
    fn new(picture: &Picture) -> Self {
        const TRAINING_SAMPLES: usize = 40_000;
        // Weight each shade by the square root of its area, or the floor would crowd out a small
        // bright target.
        let mut areas = [0_u64; 1 << 12];
        let is_sampled = |color: &[u8; 3]| {
            let shade = color.iter().fold(0, |shade, level| shade << 4 | usize::from(level >> 4));
            areas[shade] += 1;
            // True each time that 16 √area passes a whole number.
            (areas[shade] << 8).isqrt() > ((areas[shade] - 1) << 8).isqrt()
        };
        let sampled: Vec<_> =
            picture.pixels.iter().copied().filter(is_sampled).map(opaque).collect();
        let training = sampled.repeat(TRAINING_SAMPLES.div_ceil(sampled.len().max(1)));
        let stride = (training.len() / TRAINING_SAMPLES).clamp(1, 30) as i32;
        let network = NeuQuant::new(stride, UNCHANGED.into(), training.as_flattened());
        let colors = network.color_map_rgb().as_chunks().0.to_vec();
        let black = ([0; 3], network.index_of(&opaque([0; 3])) as u8);
        let recent = vec![black; 1 << RECENT_BITS];
        let mut palette = Self { network, colors, recent, first_error: 0.0 };
        palette.first_error = palette.error(picture);
        palette
    }

    #[inline]
    fn index_of(&mut self, color: [u8; 3]) -> u8 {
        // Fibonacci hashing.
        let hash =
            u32::from_le_bytes(opaque(color)).wrapping_mul(0x9E37_79B9) >> (32 - RECENT_BITS);
        let recent = &mut self.recent[hash as usize];
        if recent.0 != color {
            *recent = (color, self.network.index_of(&opaque(color)) as u8);
        }
        recent.1
    }

    /// An estimate of the mean squared error of the quantized picture.
    fn error(&mut self, picture: &Picture) -> f64 {
        let sampled = picture.pixels.iter().step_by(ERROR_STRIDE);
        let count = sampled.len();
        let errors = sampled.map(|&wanted| {
            let index = self.index_of(wanted);
            u64::from(difference(self.colors[usize::from(index)], wanted))
        });
        errors.sum::<u64>() as f64 / count as f64
    }
}

fn difference(a: [u8; 3], b: [u8; 3]) -> u32 {
    let squared = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    squared(0) + squared(1) + squared(2)
}

fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, u8::MAX]
}
