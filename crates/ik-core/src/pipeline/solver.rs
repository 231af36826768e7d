use std::sync::Arc;

use arrayvec::ArrayVec;
#[cfg(lanes)]
use fearless_simd::{SimdBase, f32x8};

use super::batch::{Batch, Scratch};
use super::simd::Instructions;
use super::{Character, Simd, usable_dt};
use crate::math::MAX_LANES;
use crate::{Ground, NoPhysics};

/// Poses characters, eight at a time. It holds only scratch memory: give each thread its own.
#[derive(Debug, Default)]
pub struct Solver {
    simd: Simd,
    scratch: Scratch,
}

/// What a batch is asked for.
#[derive(Clone, Copy)]
enum Job<'a> {
    Propagate,
    Animate,
    Solve { ground: &'a dyn Ground, dt: f32 },
}

impl Solver {
    /// The characters that are solved at once. Split work among threads in multiples of this.
    pub const BATCH: usize = MAX_LANES;

    /// A solver that uses the fastest instructions of this CPU.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the instructions. It changes the speed, and never the result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// Takes the memory for characters like this one now, instead of when the first comes.
    pub fn reserve(&mut self, character: &Character) {
        self.scratch.reserve(&character.rig);
    }

    /// Samples each character's clips, runs its constraints over `dt` seconds, and writes its pose.
    ///
    /// Neighbours that share a rig are solved together, so keep them together. Neither the order
    /// nor the company changes a bit of any pose. A `dt` that is negative or not finite counts as 0.
    pub fn solve<'a>(
        &mut self,
        characters: impl IntoIterator<Item = &'a mut Character>,
        ground: &dyn Ground,
        dt: f32,
    ) {
        self.run(&mut characters.into_iter(), Job::Solve { ground, dt: usable_dt(dt) });
    }

    /// Writes each character's animated pose. No constraint runs, and none's state changes.
    pub fn animate<'a>(&mut self, characters: impl IntoIterator<Item = &'a mut Character>) {
        self.run(&mut characters.into_iter(), Job::Animate);
    }

    /// Writes each character's authored pose, with no clip and no constraint.
    pub fn propagate<'a>(&mut self, characters: impl IntoIterator<Item = &'a mut Character>) {
        self.run(&mut characters.into_iter(), Job::Propagate);
    }

    /// Not generic, so that lane code is compiled here and not at the caller's opt-level.
    fn run(&mut self, characters: &mut dyn Iterator<Item = &mut Character>, job: Job) {
        let mut batch = ArrayVec::<&mut Character, MAX_LANES>::new();
        for character in characters {
            if batch.is_full()
                || batch.first().is_some_and(|first| !first.shares_rig_with(character))
            {
                self.run_batch(&mut batch, job);
                batch.clear();
            }
            batch.push(character);
        }
        self.run_batch(&mut batch, job);
    }

    fn run_batch(&mut self, characters: &mut [&mut Character], job: Job) {
        let Some(first) = characters.first() else { return };
        let rig = &*Arc::clone(&first.rig);
        let (program, ground, dt) = match job {
            Job::Propagate | Job::Animate => {
                (&rig.unconstrained[..], &NoPhysics as &dyn Ground, 0.0)
            }
            Job::Solve { ground, dt } => (&rig.program[..], ground, dt),
        };
        let scratch = &mut self.scratch;
        scratch.reserve(rig);
        let plays_clips = !matches!(job, Job::Propagate);
        // One character is quicker alone than with seven empty lanes.
        let instructions =
            if characters.len() == 1 { Instructions::Scalar } else { self.simd.instructions() };
        let batch = |characters| Batch { rig, characters, ground, dt, plays_clips };
        match instructions {
            Instructions::Scalar => {
                characters.chunks_mut(1).for_each(|one| batch(one).pose(0.0, program, scratch))
            }
            #[cfg(lanes = "x86")]
            Instructions::Sse2(cpu) => {
                batch(characters).pose(f32x8::splat(cpu, 0.0), program, scratch)
            }
            #[cfg(lanes = "x86")]
            Instructions::Avx2(cpu) => {
                batch(characters).pose(f32x8::splat(cpu, 0.0), program, scratch)
            }
            #[cfg(lanes = "neon")]
            Instructions::Neon(cpu) => {
                batch(characters).pose(f32x8::splat(cpu, 0.0), program, scratch)
            }
        }
    }
}
