//! The standard workload: mannequins that walk, each at its own phase, with four two-bone solves
//! and four look-ats, and no rays.

use glam::{Affine3A, Quat, Vec3};
use ik_world::{IkRuntime, Timings, Transform};

pub const CHARACTERS: usize = 1000;
pub const DT: f32 = 1.0 / 60.0;
pub const CLIP: &str = "Walk";

/// The look-at bones in solve order, and their maximum angles in degrees. They run before the
/// limbs.
pub const LOOKS: [(&str, f32); 4] =
    [("Spine1", 8.0), ("Spine2", 12.0), ("Neck", 20.0), ("Head", 50.0)];

/// Each limb's end bone, and its target in the character's space.
pub const LIMBS: [(&str, Vec3); 4] = [
    ("LeftHand", Vec3::new(0.25, 1.15, 0.3)),
    ("RightHand", Vec3::new(-0.3, 1.2, 0.25)),
    ("LeftFoot", Vec3::new(0.12, 0.2, 0.15)),
    ("RightFoot", Vec3::new(-0.12, 0.15, -0.1)),
];

/// The point that every character looks at, in world space.
pub const LOOK_TARGET: Vec3 = Vec3::new(30.5, 4.0, 90.0);

/// One member of the crowd.
pub struct Member {
    pub root: Transform,
    /// The starting time, as a fraction of the clip's duration.
    pub phase: f32,
}

pub fn member(index: usize) -> Member {
    let phase = (index as f32 * 0.618_034).fract();
    let position = Vec3::new((index % 32) as f32, 0.0, (index / 32 % 32) as f32) * 2.0;
    Member {
        root: Transform::at(position).with_rotation(Quat::from_rotation_y(phase * 2.0 - 1.0)),
        phase,
    }
}

/// Something that is timed.
pub trait Work: Send {
    /// What a game would do between two frames, which is not timed.
    fn prepare(&mut self) {}

    fn step(&mut self);

    /// The world matrix of every joint of every character.
    fn matrices(&self) -> Vec<Affine3A> {
        Vec::new()
    }

    /// Runs one more frame and returns its stage timings, if the workload has them.
    fn timings(&mut self) -> Option<Timings> {
        None
    }
}

/// Runs one frame of `work` with its runtime's clock on.
pub fn timed_frame<W: Work>(work: &mut W, runtime: fn(&mut W) -> &mut IkRuntime) -> Timings {
    work.prepare();
    runtime(work).set_timed(true);
    work.step();
    runtime(work).set_timed(false);
    runtime(work).timings()
}

/// The largest difference between two crowds' poses, measured 10 cm from each joint, in metres.
pub fn max_pose_difference(a: &dyn Work, b: &dyn Work) -> f32 {
    let (a, b) = (a.matrices(), b.matrices());
    assert_eq!(a.len(), b.len());
    let gaps = a.iter().zip(&b).flat_map(|(a, b)| {
        Vec3::AXES
            .map(|axis| a.transform_point3(axis * 0.1).distance(b.transform_point3(axis * 0.1)))
    });
    // NaN sorts last, so any NaN is returned.
    gaps.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

/// The bone matrices of every packed model in a world.
pub fn packed_matrices(world: &hecs::World) -> Vec<Affine3A> {
    let mut query = world.query::<&ik_world::BoneMatrices>();
    query.iter().flat_map(|bones| bones.get().iter().map(|&matrix| matrix.into())).collect()
}
