//! Runs a rig's program on up to eight characters that share it.

use super::Lookahead;
use super::character::Character;
use super::output::Outputs;
use super::rig::{Op, Rig};
use super::stopwatch::Stopwatch;
use crate::math::{Instructions, Lane, MAX_LANES, Transform};
use crate::pose::{Pose, Quad, scratch_len};
use crate::query::Ground;

/// Scratch memory that is reused by each batch. Its contents do not outlive a batch.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub pose: PoseScratch,
    /// The memory of the pose in which a lone character's constraints are solved side by side.
    side_by_side: Vec<f32>,
}

#[derive(Debug, Default)]
pub(super) struct PoseScratch {
    /// The authored pose of each lane, and then the poses that a blend of clips needs.
    pub sampled: [Vec<Transform>; MAX_LANES],
    /// Two local poses for scalar solvers.
    pub spare: Vec<Transform>,
    /// The memory of the batch's [`Pose`].
    pub lanes: Vec<f32>,
    /// The blend of each lane's locomotion.
    pub rows: Vec<Quad>,
}

impl Scratch {
    pub fn reserve(&mut self, rig: &Rig) {
        self.pose.reserve(rig);
        self.side_by_side.resize(self.side_by_side.len().max(rig.side_by_side_len), 0.0);
    }
}

impl PoseScratch {
    fn reserve(&mut self, rig: &Rig) {
        let joints = rig.parents.len();
        let floats = scratch_len(rig.parents.len(), rig.work);
        if self.spare.len() < 2 * joints {
            self.sampled.iter_mut().for_each(|pose| pose.resize(joints, Transform::IDENTITY));
            self.spare.resize(2 * joints, Transform::IDENTITY);
        }
        self.lanes.resize(floats.max(self.lanes.len()), 0.0);
        for (_, layout) in rig.locomotion_layouts() {
            self.rows.resize(self.rows.len().max(MAX_LANES * layout.row_len()), Quad::default());
        }
    }
}

/// Characters that share a rig, and are solved together.
pub(super) struct Batch<'a, 'c> {
    pub(super) rig: &'a Rig,
    /// At least one character, and no more than there are lanes.
    pub(super) characters: &'a mut [&'c mut Character],
    pub(super) ground: &'a dyn Ground,
    pub(super) dt: f32,
    pub(super) mode: PoseMode,
    /// The widest that may be used, even by a batch with one lane.
    pub(super) instructions: Instructions,
}

/// How far to evaluate the pose: as authored, with clips, with clips and constraints, or from
/// its last solves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PoseMode {
    Authored,
    Animated,
    Solved,
    Interpolated,
}

impl Batch<'_, '_> {
    /// Samples, solves and stores the batch. Each phase is outlined as its own function: inlining
    /// them together gains nothing, and overflows the stack in a debug build.
    #[inline(always)]
    pub(super) fn pose<F: Lane>(
        &mut self,
        lanes: F,
        outputs: &mut [Outputs],
        scratch: &mut Scratch,
        lookahead: &mut Lookahead,
        stopwatch: &mut Stopwatch,
    ) {
        stopwatch.start();
        let rig = self.rig;
        let is_solved = self.mode == PoseMode::Solved;
        let mut pose = self.load(lanes, &mut scratch.pose);
        stopwatch.lap(|times| &mut times.sampling);
        let is_lone = F::WIDTH == 1 && !matches!(self.instructions, Instructions::Scalar);
        let program = if is_lone { &rig.lone_program } else { &rig.program };
        let chunks_per_fetch = lookahead.chunks_per_fetch(program.len() + 1);
        for op in program.iter().filter(|_| is_solved) {
            lookahead.fetch(chunks_per_fetch);
            self.execute(op, &mut pose, &mut scratch.side_by_side);
            stopwatch.lap(match op {
                Op::Propagate(_) => |times| &mut times.kinematics,
                _ => |times| &mut times.constraints,
            });
        }
        lookahead.flush();
        let any_asleep = is_solved && self.any_asleep();
        if any_asleep {
            lanes.outline(
                #[inline(always)]
                || self.blend_sleep_pose(&mut pose),
            );
        }
        let mut is_interpolated = false;
        if is_solved {
            self.store_ends(&pose);
            is_interpolated = lanes.outline(
                #[inline(always)]
                || {
                    let has_keys = self.store_keys(&pose);
                    self.show_keys(&mut pose);
                    has_keys
                },
            );
        }
        if is_interpolated || any_asleep || !is_solved {
            pose.propagate(&rig.every_joint);
        } else if self.needs_remaining_joints(outputs) {
            pose.propagate(&rig.remaining_joints);
        }
        stopwatch.lap(|times| &mut times.kinematics);
        lanes.outline(
            #[inline(always)]
            || self.store(&pose, outputs),
        );
        if is_solved && !rig.ragdolls.is_empty() {
            self.characters.iter_mut().for_each(|character| character.record_ragdoll_poses());
        }
        stopwatch.lap(|times| &mut times.output);
    }

    /// The character in a lane. Unused lanes repeat the last character.
    #[inline(always)]
    pub(super) fn in_lane(&self, lane: usize) -> &Character {
        self.characters[lane.min(self.characters.len() - 1)]
    }

    #[inline(always)]
    pub(super) fn execute<F: Lane>(&mut self, op: &Op, pose: &mut Pose<F>, scratch: &mut [f32]) {
        match op {
            Op::Propagate(edges) => pose.propagate(edges),
            &Op::Solve(slot) => self.solve(slot, pose),
            Op::SideBySide(_) if F::WIDTH > 1 => unreachable!("only a lone character has these"),
            Op::SideBySide(group) => {
                if !self.run_side_by_side(group, pose, scratch) {
                    group.slots.iter().for_each(|&slot| self.solve(slot, pose));
                }
            }
        }
    }

    #[inline(never)]
    fn solve<F: Lane>(&mut self, slot: usize, pose: &mut Pose<F>) {
        self.rig.layouts[slot].solve(slot, self, pose);
    }
}
