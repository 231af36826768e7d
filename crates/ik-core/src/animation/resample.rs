//! Resamples tracks at shared times, subdividing until linear interpolation is accurate enough.

use glam::Vec4;

use super::track::{Channel, Interpolation, Track, rotation};
use crate::math::DEGREE;
use crate::skeleton::ModelError;

/// Errors add up along a chain of joints, so each gets a tenth of a clip's tolerance of 0.1°.
const MAX_TURN_ERROR: f32 = 0.01 * DEGREE;
/// Between rotations with a dot product above this (14° apart), nlerp is within 0.004° of slerp.
const NEARLY_STRAIGHT: f32 = 0.992;
/// The tolerance for translation and scale, as a fraction of the track's largest value.
const MAX_VECTOR_ERROR: f32 = 5e-5;
/// Limits subdivision, which never converges for a cubic that passes through the zero quaternion.
const MAX_HALVINGS: u32 = 10;
/// The limit on a clip's values, which take 16 bytes each: an hour of a hundred joints at 90 keys a
/// second.
const MAX_VALUES: usize = 1 << 25;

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
        track.times.iter().map(|&time| track.at(time).abs().max_element()).fold(1e-3, f32::max)
    };
    let mut table = Table {
        tracks,
        vector_errors: tracks.iter().map(|track| largest(track) * MAX_VECTOR_ERROR).collect(),
        rows: Rows { times: Vec::new(), values: Vec::new() },
    };
    table.check_room(keys.len())?;
    for (index, &time) in keys.iter().enumerate() {
        if index > 0 {
            table.fill_between(keys[index - 1], time, 0)?;
        }
        if tracks.iter().any(|track| track.approaching(time) != track.at(time)) {
            table.push(time, Track::approaching)?;
        }
        table.push(time, Track::at)?;
    }
    Ok(table.rows)
}

struct Table<'a> {
    tracks: &'a [&'a Track],
    vector_errors: Vec<f32>,
    rows: Rows,
}

impl Table<'_> {
    fn check_room(&self, rows: usize) -> Result<(), ModelError> {
        let fits = rows.saturating_mul(self.tracks.len()) <= MAX_VALUES;
        if fits { Ok(()) } else { Err(ModelError::ClipTooLarge(MAX_VALUES)) }
    }

    fn push(&mut self, time: f32, value_of: fn(&Track, f32) -> Vec4) -> Result<(), ModelError> {
        self.check_room(self.rows.times.len() + 1)?;
        for track in self.tracks {
            let (mut value, values) = (value_of(track, time), &mut self.rows.values);
            if track.channel == Channel::Rotation && values.len() >= self.tracks.len() {
                value = on_side_of(values[values.len() - self.tracks.len()], value);
            }
            values.push(value);
        }
        self.rows.times.push(time);
        Ok(())
    }

    fn fill_between(&mut self, start: f32, end: f32, halvings: u32) -> Result<(), ModelError> {
        let middle = start + (end - start) * 0.5;
        let can_halve = halvings < MAX_HALVINGS && start < middle && middle < end;
        let mut tracks = self.tracks.iter().zip(&self.vector_errors);
        if can_halve && tracks.any(|(track, &error)| curves(track, start, end, error)) {
            self.fill_between(start, middle, halvings + 1)?;
            self.push(middle, Track::at)?;
            self.fill_between(middle, end, halvings + 1)?;
        }
        Ok(())
    }
}

/// Whether linear interpolation between two times, with no key between them, exceeds the tolerance.
fn curves(track: &Track, start: f32, end: f32, vector_error: f32) -> bool {
    let turns = track.channel == Channel::Rotation;
    if track.interpolation != Interpolation::CubicSpline && !turns {
        return false;
    }
    let (from, to) = (track.at(start), track.approaching(end));
    let to = if turns { on_side_of(from, to) } else { to };
    if track.interpolation != Interpolation::CubicSpline
        && rotation(from).dot(rotation(to)) > NEARLY_STRAIGHT
    {
        return false;
    }
    // Nlerp matches slerp at the midpoint, and is worst near the quarters.
    [0.25, 0.5, 0.75].into_iter().any(|share| {
        let time = start + (end - start) * share;
        // Late in a long clip `time` is rounded, so the fraction is recomputed from it.
        let line = from + (to - from) * ((time - start) / (end - start));
        let exact = track.approaching(time);
        if turns {
            (rotation(line).inverse() * rotation(exact)).v.length() * 2.0 > MAX_TURN_ERROR
        } else {
            (line - exact).abs().max_element() > vector_error
        }
    })
}

/// `value` or its negative, the same rotation, whichever is nearer to `neighbour`.
fn on_side_of(neighbour: Vec4, value: Vec4) -> Vec4 {
    if rotation(neighbour).dot(rotation(value)) < 0.0 { -value } else { value }
}
