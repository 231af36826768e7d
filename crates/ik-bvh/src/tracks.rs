//! Turns columns of numbers into tracks.

use glam::{DQuat, DVec3, Quat, Vec3};
use ik_core::{Interpolation, Node, Track};

use crate::hierarchy::Channel;
use crate::motion::Motion;

/// A translation track for each node with a position channel, and a rotation track for each with a
/// rotation channel. Empty if there are no frames.
pub(crate) fn build(nodes: &[Node], channels: &[Channel], motion: &Motion) -> Vec<Track> {
    let mut tracks = Vec::new();
    if motion.numbers.is_empty() {
        return tracks;
    }
    let frames = motion.numbers.chunks(channels.len());
    let times = Vec::from_iter((0..frames.len()).map(|at| (at as f64 * motion.frame_time) as f32));
    let mut first_column = 0;
    for own in channels.chunk_by(|a, b| a.node == b.node) {
        let node = own[0].node;
        let rows = frames.clone().map(|frame| &frame[first_column..]);
        if own.iter().any(|channel| !channel.is_rotation) {
            let offset = nodes[node].rest.translation;
            let keys = Vec::from_iter(rows.clone().map(|row| translation(offset, own, row)));
            tracks.push(Track::translation(node, Interpolation::Linear, times.clone(), &keys));
        }
        if own.iter().any(|channel| channel.is_rotation) {
            let keys = Vec::from_iter(rows.map(|row| rotation(own, row)));
            tracks.push(Track::rotation(node, Interpolation::Linear, times.clone(), &keys));
        }
        first_column += own.len();
    }
    tracks
}

/// A position channel replaces the offset on its axis: exporters that give every joint a position
/// repeat the offset there.
fn translation(mut offset: Vec3, channels: &[Channel], row: &[f32]) -> Vec3 {
    for (channel, &position) in channels.iter().zip(row).filter(|(of, _)| !of.is_rotation) {
        offset[channel.axis] = position;
    }
    offset
}

/// Each rotation is about the axes that those before it left. `libm` and scalar products give the
/// same bits on every platform.
fn rotation(channels: &[Channel], row: &[f32]) -> Quat {
    let angles = channels.iter().zip(row).filter(|(channel, _)| channel.is_rotation);
    let rotations = angles.map(|(channel, &degrees)| {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
        DQuat::from_vec4((DVec3::AXES[channel.axis] * sin).extend(cos))
    });
    rotations.product::<DQuat>().as_quat()
}
