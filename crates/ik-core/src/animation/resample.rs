//! Resamples tracks at shared times, subdividing until linear interpolation is accurate enough.

use glam::Vec4;

use super::track::{Channel, Interpolation, Track, rotation};
use crate::math::DEGREE;
use crate::skeleton::ModelError;

/// Errors add up along a chain of joints, so each gets a tenth of a clip's tolerance of 0.1°.
const MAX_ROTATION_ERROR: f32 = 0.01 * DEGREE;
/// Between rotations with a dot product above this (14° apart), nlerp is within 0.004° of slerp.
const NLERP_MIN_DOT: f32 = 0.992;
/// The tolerance for translation and scale, as a fraction of the track's largest value.
const MAX_VECTOR_ERROR: f32 = 5e-5;
/// The floor on that largest value, so that a track near zero still has a tolerance.
const MIN_TRACK_MAGNITUDE: f32 = 1e-3;
/// Limits subdivision, which never converges for a cubic that passes through the zero quaternion.
const MAX_SUBDIVISIONS: u32 = 10;
/// The limit on a clip's values, which take 16 bytes each: an hour of a hundred joints at 90 keys a
/// second.
pub(crate) const MAX_CLIP_VALUES: usize = 1 << 25;

/// Rows that each have a time, and a value for each track. A discontinuity is two rows at one time.
pub(super) struct Rows {
    pub times: Vec<f32>,
    pub values: Vec<Vec4>,
}

pub(super) fn resample(tracks: &[&Track]) -> Result<Rows, ModelError> {
    let mut keys: Vec<f32> = tracks.iter().flat_map(|track| track.times.iter().copied()).collect();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    let largest = |track: &&Track| {
        track
            .times
            .iter()
            .map(|&time| track.at(time).abs().max_element())
            .fold(MIN_TRACK_MAGNITUDE, f32::max)
    };
    let mut resampler = Resampler {
        tracks,
        vector_errors: tracks.iter().map(|track| largest(track) * MAX_VECTOR_ERROR).collect(),
        rows: Rows { times: Vec::new(), values: Vec::new() },
    };
    resampler.check_size(keys.len())?;
    for (index, &time) in keys.iter().enumerate() {
        if index > 0 {
            resampler.subdivide(keys[index - 1], time, 0)?;
        }
        if tracks.iter().any(|track| track.just_before(time) != track.at(time)) {
            resampler.push(time, Track::just_before)?;
        }
        resampler.push(time, Track::at)?;
    }
    Ok(resampler.rows)
}

struct Resampler<'a> {
    tracks: &'a [&'a Track],
    vector_errors: Vec<f32>,
    rows: Rows,
}

impl Resampler<'_> {
    fn check_size(&self, rows: usize) -> Result<(), ModelError> {
        let fits = rows.saturating_mul(self.tracks.len()) <= MAX_CLIP_VALUES;
        if fits { Ok(()) } else { Err(ModelError::ClipTooLarge(MAX_CLIP_VALUES)) }
    }

    fn push(&mut self, time: f32, value_of: fn(&Track, f32) -> Vec4) -> Result<(), ModelError> {
        self.check_size(self.rows.times.len() + 1)?;
        for track in self.tracks {
            let mut value = value_of(track, time);
            let values = &mut self.rows.values;
            if track.channel == Channel::Rotation && values.len() >= self.tracks.len() {
                value = in_hemisphere_of(values[values.len() - self.tracks.len()], value);
            }
            values.push(value);
        }
        self.rows.times.push(time);
        Ok(())
    }

    fn subdivide(&mut self, start: f32, end: f32, depth: u32) -> Result<(), ModelError> {
        let middle = start + (end - start) * 0.5;
        let can_split = depth < MAX_SUBDIVISIONS && start < middle && middle < end;
        let mut tracks = self.tracks.iter().zip(&self.vector_errors);
        if can_split && tracks.any(|(track, &error)| needs_subdivision(track, start, end, error)) {
            self.subdivide(start, middle, depth + 1)?;
            self.push(middle, Track::at)?;
            self.subdivide(middle, end, depth + 1)?;
        }
        Ok(())
    }
}

/// Whether linear interpolation between two times, with no key between them, exceeds the tolerance.
fn needs_subdivision(track: &Track, start: f32, end: f32, vector_error: f32) -> bool {
    let is_rotation = track.channel == Channel::Rotation;
    if track.interpolation != Interpolation::CubicSpline && !is_rotation {
        return false;
    }
    let (from, to) = (track.at(start), track.just_before(end));
    let to = if is_rotation { in_hemisphere_of(from, to) } else { to };
    if track.interpolation != Interpolation::CubicSpline
        && rotation(from).dot(rotation(to)) > NLERP_MIN_DOT
    {
        return false;
    }
    // Nlerp matches slerp at the midpoint, and is worst near the quarters.
    [0.25, 0.5, 0.75].into_iter().any(|fraction| {
        let time = start + (end - start) * fraction;
        // Late in a long clip `time` is rounded, so the fraction is recomputed from it.
        let line = from + (to - from) * ((time - start) / (end - start));
        let exact = track.just_before(time);
        if is_rotation {
            // For a small rotation, the angle is twice the length of the vector part.
            (rotation(line).inverse() * rotation(exact)).v.length() * 2.0 > MAX_ROTATION_ERROR
        } else {
            (line - exact).abs().max_element() > vector_error
        }
    })
}

/// `value` or its negative, the same rotation, whichever is nearer to `neighbour`.
fn in_hemisphere_of(neighbour: Vec4, value: Vec4) -> Vec4 {
    if rotation(neighbour).dot(rotation(value)) < 0.0 { -value } else { value }
}
