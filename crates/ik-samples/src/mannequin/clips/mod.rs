//! The clips. Each is a function from a phase to a pose, keyed as an exporter would key it.

mod arm;
mod gait;
mod idle;
mod leg;
mod pose;
mod rifle;
mod run;
mod stride;
mod walk;

use glam::Quat;
use ik_core::{Clip, Interpolation::Linear, ModelError, Track};
use pose::Pose;
pub use run::RUN_SPEED;
pub use walk::WALK_SPEED;

use super::skeleton::{HIPS, Joint};

const FRAME_RATE: f32 = 30.0;

pub fn clips() -> Result<[Clip; 5], ModelError> {
    Ok([
        key_loop("Idle", idle::FRAMES, idle::pose)?,
        key_loop("Walk", walk::FRAMES, |phase| walk::WALK.pose(phase))?,
        key_loop("Run", run::FRAMES, |phase| run::RUN.pose(phase))?,
        key_loop("RifleHold", rifle::HOLD_FRAMES, rifle::hold)?,
        key_loop("RifleReload", rifle::RELOAD_FRAMES, rifle::reload)?,
    ])
}

/// Samples a looping clip. The last key repeats the first exactly, so the loop has no seam.
fn key_loop(name: &str, frames: u16, pose_at: fn(f32) -> Pose) -> Result<Clip, ModelError> {
    let times: Vec<_> = (0..=frames).map(|frame| f32::from(frame) / FRAME_RATE).collect();
    let poses: Vec<_> =
        (0..=frames).map(|frame| pose_at(f32::from(frame % frames) / f32::from(frames))).collect();

    let positions: Vec<_> = poses.iter().map(|pose| pose.position(HIPS)).collect();
    let mut tracks = vec![Track::translation(HIPS.index(), Linear, times.clone(), &positions)];
    for joint in Joint::all().filter(|joint| !joint.is_end()) {
        let rotations: Vec<_> =
            poses.iter().map(|pose| Quat::from_mat3(&pose.local(joint))).collect();
        tracks.push(Track::rotation(joint.index(), Linear, times.clone(), &rotations));
    }
    Clip::new(name, &tracks)
}
