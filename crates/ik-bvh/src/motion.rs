//! The `MOTION` section: a number for each channel in each frame.

use crate::scanner::Scanner;
use crate::{Cause, Error, Warning};

/// Half an hour of a hundred channels at 180 frames a second.
const MAX_NUMBERS: usize = 1 << 25;
const TOO_MANY_NUMBERS: Cause = Cause::TooLarge { limit: MAX_NUMBERS, of: "frames times channels" };

pub(crate) struct Motion {
    /// Seconds from one frame to the next.
    pub frame_time: f64,
    /// Whole frames, one after another.
    pub numbers: Vec<f32>,
}

impl Motion {
    /// Reads from after the word `MOTION` to the end of the text.
    pub fn parse(
        scanner: &mut Scanner,
        channels: usize,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, Error> {
        let line = scanner.line();
        scanner.expect("`Frames`")?;
        scanner.accept(":");
        let frames: usize = scanner.word("a number of frames", |word| word.parse().ok())?;
        if frames.saturating_mul(channels) > MAX_NUMBERS {
            return Err(TOO_MANY_NUMBERS.at(line));
        }
        scanner.expect("`Frame Time`")?;
        scanner.accept(":");
        let frame_time = scanner.word("a frame time above 0, in seconds", |word| {
            // Files of one pose may have 0.
            let is_valid = |&time: &f64| time > 0.0 || (time == 0.0 && frames <= 1);
            word.parse().ok().filter(|&time: &f64| (time as f32).is_finite()).filter(is_valid)
        })?;

        let (numbers, is_frame_per_line) = numbers(scanner, channels)?;
        if numbers.len() != frames * channels {
            if !is_frame_per_line {
                return Err(Cause::MotionLength { found: numbers.len(), frames, channels }.at(line));
            }
            let found = numbers.len() / channels;
            warnings.push(Warning::FrameCount { line, stated: frames, found });
        }
        Ok(Self { frame_time, numbers })
    }
}

/// Every number that is left, and whether each line holds one frame.
///
/// Frames may be wrapped anywhere. But if the first line is one frame, every line must be: a missing
/// number would otherwise shift all that follow it to other joints.
fn numbers(scanner: &mut Scanner, channels: usize) -> Result<(Vec<f32>, bool), Error> {
    let mut numbers = Vec::new();
    let mut is_frame_per_line = None;
    while !scanner.is_at_end() {
        let (line, start) = (scanner.line(), numbers.len());
        while scanner.line() == line && !scanner.is_at_end() {
            if numbers.len() == MAX_NUMBERS {
                return Err(TOO_MANY_NUMBERS.at(line));
            }
            numbers.push(scanner.number()?);
        }
        let found = numbers.len() - start;
        if *is_frame_per_line.get_or_insert(found == channels) && found != channels {
            return Err(Cause::FrameLength { found, channels }.at(line));
        }
    }
    Ok((numbers, is_frame_per_line == Some(true)))
}
