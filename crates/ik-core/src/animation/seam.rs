//! Closes a loop that lacks its last key.
//!
//! A clip that is keyed from frame 1 either repeats its first pose at its end, or stops a frame
//! short of it. The second kind gets one more row, in the time that frame 0 would have taken.

use glam::Vec4;

/// A loop is open if its ends are this many of a usual frame's changes apart. Nearer ends are the
/// same pose, and farther ones are no loop.
const OPEN_GAP: std::ops::Range<f32> = 0.3..3.0;
/// The longest time before the first key that is one frame, in seconds.
const MAX_FRAME_TIME: f32 = 0.1;

/// The row that closes the loop, if it is open. The first `rotations` columns are rotations.
pub(super) fn closing_row(
    times: &[f32],
    rows: &[Vec4],
    rotations: usize,
    start: f32,
) -> Option<Vec<Vec4>> {
    if start <= 0.0 || start > MAX_FRAME_TIME || rotations == 0 {
        return None;
    }
    let rows = || rows.chunks(rows.len() / times.len());
    let (first, last) = (rows().next()?, rows().next_back()?);
    let frames = (times.last()? - start) / start;
    // A sum, since glam's own lengths may round differently on another CPU.
    let distance = |a: Vec4, b: Vec4| (a - b).abs().to_array().iter().sum::<f32>();
    let change_in_a_frame = |column: usize| {
        let steps = rows().zip(rows().skip(1)).map(|(a, b)| distance(a[column], b[column]));
        steps.sum::<f32>() / frames
    };
    let closing = |column: usize| {
        let (first, last) = (first[column], last[column]);
        if column < rotations {
            return if distance(last, -first) < distance(last, first) { -first } else { first };
        }
        // A translation that has gone far is root motion, and goes on.
        let travels = distance(last, first) > OPEN_GAP.end * change_in_a_frame(column);
        if travels { last + (last - first) * frames.recip() } else { first }
    };
    let row = Vec::from_iter((0..first.len()).map(closing));
    let gap: f32 = (0..rotations).map(|column| distance(last[column], row[column])).sum();
    let usual: f32 = (0..rotations).map(change_in_a_frame).sum();
    (frames > OPEN_GAP.end && OPEN_GAP.contains(&(gap / usual))).then_some(row)
}
