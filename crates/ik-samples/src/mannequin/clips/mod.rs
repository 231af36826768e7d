//! The clips. Each is a function from a phase or a time to a pose, keyed as an exporter would key it.

mod arm;
mod fall;
mod gait;
mod idle;
mod jump;
mod key_poses;
mod land;
mod leg;
mod pose;
mod rifle;
mod run;
mod strafe;
mod stride;
mod walk;
mod walk_back;

use arm::Arm;
use glam::{Quat, Vec3};
use ik_core::{Clip, Interpolation::Linear, ModelError, Track};
use leg::Leg;
use pose::{Pose, Trunk};
pub use run::RUN_SPEED;
pub use walk::WALK_SPEED;

use super::skeleton::{HIPS, Joint, Side};

const FRAME_RATE: f32 = 30.0;
/// Keys a second in `Jump` and `Land`. Their knees bend so fast that at `FRAME_RATE` a planted foot
/// would dip by millimetres between keys.
const FAST_RATE: f32 = 120.0;

pub fn clips() -> Result<[Clip; 11], ModelError> {
    Ok([
        key_loop("Idle", idle::FRAMES, idle::pose)?,
        key_loop("Walk", walk::FRAMES, |phase| walk::WALK.pose(phase))?,
        key_loop("Run", run::FRAMES, |phase| run::RUN.pose(phase))?,
        key_loop("RifleHold", rifle::HOLD_FRAMES, rifle::hold)?,
        key_loop("RifleReload", rifle::RELOAD_FRAMES, rifle::reload)?,
        key_once("Jump", jump::DURATION, jump::pose)?,
        key_loop("Fall", fall::FRAMES, fall::pose)?,
        key_once("Land", land::DURATION, land::pose)?,
        key_loop("WalkBack", walk_back::FRAMES, |phase| walk_back::WALK_BACK.pose(phase))?,
        key_loop("StrafeLeft", strafe::FRAMES, strafe::pose)?,
        key_loop("StrafeRight", strafe::FRAMES, |phase| strafe::pose(phase).mirrored())?,
    ])
}

/// Samples a looping clip by phase. The last key repeats the first exactly, so the loop has no seam.
fn key_loop(name: &str, frames: u16, pose_at: fn(f32) -> Pose) -> Result<Clip, ModelError> {
    key(name, FRAME_RATE, frames, |frame| pose_at(f32::from(frame % frames) / f32::from(frames)))
}

/// Samples a clip that plays once, by time in seconds.
fn key_once(name: &str, duration: f32, pose_at: fn(f32) -> Pose) -> Result<Clip, ModelError> {
    let frames = (duration * FAST_RATE).round() as u16;
    key(name, FAST_RATE, frames, |frame| pose_at(f32::from(frame) / FAST_RATE))
}

fn key(
    name: &str,
    rate: f32,
    frames: u16,
    pose_at: impl Fn(u16) -> Pose,
) -> Result<Clip, ModelError> {
    let times: Vec<_> = (0..=frames).map(|frame| f32::from(frame) / rate).collect();
    let poses: Vec<_> = (0..=frames).map(pose_at).collect();

    let positions: Vec<_> = poses.iter().map(|pose| pose.position(HIPS)).collect();
    let mut tracks = vec![Track::translation(HIPS.index(), Linear, times.clone(), &positions)];
    for joint in Joint::all().filter(|joint| !joint.is_end()) {
        let rotations: Vec<_> =
            poses.iter().map(|pose| Quat::from_mat3(&pose.local(joint))).collect();
        tracks.push(Track::rotation(joint.index(), Linear, times.clone(), &rotations));
    }
    Clip::new(name, &tracks)
}

impl Pose {
    /// Poses the trunk, and then the limbs that `limbs` gives for each side and its [`hip`](Self::hip).
    fn with_limbs(trunk: Trunk, limbs: impl Fn(Side, Vec3) -> (Leg, Arm)) -> Self {
        let mut pose = Self::new(trunk);
        for side in Side::BOTH {
            let (leg, arm) = limbs(side, pose.hip(side));
            leg.apply(side, &mut pose);
            arm.apply(side, &mut pose);
        }
        pose
    }
}
