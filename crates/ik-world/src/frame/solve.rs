//! Runs the plan, with each wave's jobs spread over the caller's rayon pool.

use std::ops::Range;
use std::sync::Mutex;

use ik_core::glam::Affine3;
use ik_core::integration::SolverExt;
use ik_core::{Simd, Solver};
use rayon::prelude::*;

use super::component_refs::FrameRefs;
use super::member::ExternalPlacements;
use super::plan::{ScheduleEntry, Wave};
use super::worker::{Job, JobContext, MAX_JOB_SIZE, Worker};
use super::{Plan, Stopwatch, UpdateContext};
use crate::bind::CharacterBinding;
use crate::components::Host;

/// With fewer characters than this, the work is done before a sleeping thread would wake.
const MIN_PARALLEL: usize = 3 * Solver::BATCH + 1;
/// A job is a thread's part of the remaining work divided by this, so that all threads finish
/// together.
const JOBS_PER_THREAD: usize = 3;

/// A worker for each thread of the pool, and what they share.
#[derive(Debug, Default)]
pub(crate) struct Workers {
    pub simd: Simd,
    workers: Vec<Worker>,
    placements: ExternalPlacements,
    /// Empty between waves: kept only as the allocation for [`TakenCharacters`].
    #[expect(clippy::vec_box, reason = "only the pointers move")]
    spare_characters: Vec<Box<CharacterBinding>>,
}

/// Characters moved out of their slots, so that threads can divide them without a lock. They are
/// put back on drop, even if a host's code panics.
struct TakenCharacters<'a> {
    entries: &'a [ScheduleEntry],
    slots: &'a mut [Option<Box<CharacterBinding>>],
    #[expect(clippy::vec_box, reason = "only the pointers move")]
    characters: &'a mut Vec<Box<CharacterBinding>>,
}

impl TakenCharacters<'_> {
    fn job<'j, 'w, H: Host>(
        &'j mut self,
        first: usize,
        frame_refs: &'j mut FrameRefs<'w, H>,
    ) -> Job<'j, 'w, H> {
        let entries = self.entries;
        let slots = &mut *self.slots;
        self.characters
            .extend(entries.iter().filter_map(|entry| slots[entry.slot as usize].take()));
        Job {
            entries,
            characters: self.characters,
            joints: &mut frame_refs.entities[entries[0].joints.start as usize..],
            models: &mut frame_refs.models[entries[0].models.start as usize..],
            lods: &frame_refs.lods[first..],
        }
    }
}

impl Drop for TakenCharacters<'_> {
    fn drop(&mut self) {
        for (entry, bound) in self.entries.iter().zip(self.characters.drain(..)) {
            self.slots[entry.slot as usize] = Some(bound);
        }
    }
}

impl UpdateContext<'_> {
    pub(super) fn solve<H: Host>(
        &mut self,
        plan: &Plan,
        workers: &mut Workers,
        frame_refs: &mut FrameRefs<H>,
    ) {
        let mut stopwatch = Stopwatch::start(self.params.switches.is_timed);
        self.prepare(plan, workers);
        self.passives.all_solved = false;
        for &index in &plan.early {
            self.with_job(plan, index..index + 1, workers, frame_refs, |mut job, context, _| {
                if let Some((_, mut member)) = job.next_member() {
                    member.begin(context.params, context.tree);
                    member.read_pose();
                }
            });
        }
        for group in &plan.groups {
            for wave in group.waves.iter().filter(|_| group.has_cycle) {
                self.animate_cycle(plan, wave, workers, frame_refs);
            }
            for &target in &group.targets {
                workers.placements.targets[target as usize] =
                    self.placement(self.bindings.targets.id(target));
            }
            if group.has_cycle {
                self.passives.invalidate();
            }
            for wave in &group.waves {
                self.read_root_parents(wave, &mut workers.placements);
                self.timings.gather += stopwatch.lap();
                self.with_job(plan, wave.entries.clone(), workers, frame_refs, run_wave);
                // This lap is dropped, since the workers time themselves.
                stopwatch.lap();
            }
        }
        self.passives.all_solved = true;
        if self.params.switches.is_timed {
            workers.workers.iter_mut().for_each(|worker| self.add_timings(worker));
        }
    }

    /// Reserves every worker's memory up front, since any thread may get the largest rig in any
    /// frame.
    fn prepare(&mut self, plan: &Plan, Workers { simd, workers, placements, .. }: &mut Workers) {
        let is_crowd = plan.character_count() >= MIN_PARALLEL;
        workers
            .resize_with(if is_crowd { rayon::current_num_threads() } else { 1 }, Worker::default);
        for Worker { solver, matrices, .. } in workers {
            solver.set_simd(*simd);
            solver.set_timed(self.params.switches.is_timed);
            for bound in plan.rig_examples.iter().map(|&slot| self.bindings.bound(slot)) {
                solver.reserve(&bound.character);
                matrices.resize(
                    matrices.len().max(bound.joint_count() * Solver::BATCH),
                    Affine3::IDENTITY,
                );
            }
        }
        placements.targets.resize_with(self.bindings.targets.limit(), Default::default);
        placements.root_parents.resize_with(self.bindings.root_parents.limit(), Default::default);
    }

    fn read_root_parents(&mut self, wave: &Wave, placements: &mut ExternalPlacements) {
        for &root_parent in &wave.root_parents {
            placements.root_parents[root_parent as usize] =
                self.placement(self.bindings.root_parents.id(root_parent));
        }
    }

    /// Animates the characters on a cycle without constraints, so that their targets can be read.
    fn animate_cycle<H: Host>(
        &mut self,
        plan: &Plan,
        wave: &Wave,
        workers: &mut Workers,
        frame_refs: &mut FrameRefs<H>,
    ) {
        self.read_root_parents(wave, &mut workers.placements);
        self.with_job(plan, wave.entries.clone(), workers, frame_refs, |job, context, workers| {
            for is_due in [true, false] {
                let members = job.entries.iter().zip(&mut *job.characters);
                let members =
                    members.filter(|(entry, bound)| entry.is_on_cycle && bound.is_due == is_due);
                let characters = members.map(|(_, bound)| {
                    bound.character.set_placement(context.placements.root_parent_of(bound));
                    &mut bound.character
                });
                match is_due {
                    true => workers[0].solver.animate(characters),
                    false => workers[0].solver.show_skipping(characters),
                }
            }
        });
    }

    fn with_job<H: Host>(
        &mut self,
        plan: &Plan,
        range: Range<usize>,
        Workers { workers, placements, spare_characters, .. }: &mut Workers,
        frame_refs: &mut FrameRefs<H>,
        work: impl FnOnce(Job<H>, JobContext, &mut [Worker]),
    ) {
        let context =
            JobContext { params: self.params, tree: &self.bindings.hierarchy, placements };
        let first = range.start;
        let entries = &plan.entries[range];
        let mut taken = TakenCharacters {
            entries,
            slots: &mut self.bindings.slots,
            characters: spare_characters,
        };
        work(taken.job(first, frame_refs), context, workers);
    }

    fn add_timings(&mut self, worker: &mut Worker) {
        let worker_times = std::mem::take(&mut worker.timings);
        let solver_times = worker.solver.take_times();
        self.timings.gather += worker_times.gather;
        self.timings.sampling += solver_times.sampling;
        self.timings.kinematics += solver_times.kinematics;
        self.timings.solvers += solver_times.constraints;
        self.timings.scatter += worker_times.scatter + solver_times.output;
    }
}

/// Splits a wave into jobs of one rig each, and runs them in parallel if the wave is large enough.
fn run_wave<H: Host>(wave: Job<H>, context: JobContext, workers: &mut [Worker]) {
    let threads = if wave.entries.len() < MIN_PARALLEL { 1 } else { workers.len() };
    let remaining = Mutex::new(wave);
    let next = || {
        let mut remaining = remaining.lock().ok()?;
        let job_size = if threads == 1 {
            MAX_JOB_SIZE
        } else {
            remaining.entries.len() / (threads * JOBS_PER_THREAD)
        };
        let max_count = job_size.next_multiple_of(Solver::BATCH).clamp(Solver::BATCH, MAX_JOB_SIZE);
        let rig = remaining.entries.first()?.rig;
        let count =
            remaining.entries.iter().take(max_count).take_while(|entry| entry.rig == rig).count();
        remaining.split_off(count)
    };
    let work =
        |worker: &mut Worker| std::iter::from_fn(next).for_each(|job| worker.run(job, context));
    if threads == 1 {
        work(&mut workers[0])
    } else {
        workers.par_iter_mut().with_max_len(1).for_each(work)
    }
}
