//! Runs the plan, with each wave's jobs spread over the caller's rayon pool.

use std::ops::Range;
use std::sync::Mutex;

use ik_core::glam::Affine3;
use ik_core::{Simd, Solver};
use rayon::prelude::*;

use super::loan::Loans;
use super::member::Places;
use super::plan::{Seat, Wave};
use super::worker::{Job, MOST_IN_A_JOB, Shared, Worker};
use super::{Frame, Laps, Plan};
use crate::bind::Bound;
use crate::components::Host;

/// Fewer characters than this are done before a sleeping thread would wake.
const MIN_PARALLEL: usize = 3 * Solver::BATCH + 1;
/// A job is this share of what each thread has left, so that all finish together.
const JOBS_A_THREAD: usize = 3;

/// A worker for each thread of the pool, and what they share.
#[derive(Debug, Default)]
pub(crate) struct Workers {
    pub simd: Simd,
    workers: Vec<Worker>,
    places: Places,
    /// Always empty: it holds the memory of a [`Crew`].
    #[expect(clippy::vec_box, reason = "only the pointers move")]
    bench: Vec<Box<Bound>>,
}

/// Characters that are out of their slots, so that threads can share them out with no lock. They
/// go back even if a host's code panics.
struct Crew<'a> {
    seats: &'a [Seat],
    slots: &'a mut [Option<Box<Bound>>],
    #[expect(clippy::vec_box, reason = "only the pointers move")]
    bounds: &'a mut Vec<Box<Bound>>,
}

impl Crew<'_> {
    fn job<'j, 'w, H: Host>(
        &'j mut self,
        first: usize,
        loans: &'j mut Loans<'w, H>,
    ) -> Job<'j, 'w, H> {
        let (seats, slots) = (self.seats, &mut *self.slots);
        self.bounds.extend(seats.iter().filter_map(|seat| slots[seat.slot as usize].take()));
        Job {
            seats,
            bounds: self.bounds,
            joints: &mut loans.entities[seats[0].joints.start as usize..],
            holders: &mut loans.holders[seats[0].holders.start as usize..],
            lods: &loans.lods[first..],
        }
    }
}

impl Drop for Crew<'_> {
    fn drop(&mut self) {
        for (seat, bound) in self.seats.iter().zip(self.bounds.drain(..)) {
            self.slots[seat.slot as usize] = Some(bound);
        }
    }
}

impl Frame<'_> {
    pub(super) fn solve<H: Host>(
        &mut self,
        plan: &Plan,
        workers: &mut Workers,
        loans: &mut Loans<H>,
    ) {
        let mut laps = Laps::start(self.terms.switches.is_timed);
        self.prepare(plan, workers);
        self.passives.settled = false;
        for &rank in &plan.early {
            self.with_crew(plan, rank..rank + 1, workers, loans, |mut job, shared, _| {
                if let Some((_, mut member)) = job.next_member() {
                    member.begin(shared.terms, shared.tree);
                    member.read_pose();
                }
            });
        }
        for stage in &plan.stages {
            for wave in stage.waves.iter().filter(|_| stage.has_cycle) {
                self.preview(plan, wave, workers, loans);
            }
            for &target in &stage.targets {
                workers.places.targets[target as usize] =
                    self.place(self.bindings.targets.id(target));
            }
            if stage.has_cycle {
                self.passives.forget();
            }
            for wave in &stage.waves {
                self.read_mounts(wave, &mut workers.places);
                self.timings.gather += laps.lap();
                self.with_crew(plan, wave.seats.clone(), workers, loans, share_out);
                laps.lap();
            }
        }
        self.passives.settled = true;
        if self.terms.switches.is_timed {
            workers.workers.iter_mut().for_each(|worker| self.add_timings(worker));
        }
    }

    /// Takes every worker's memory now, since any thread may meet the largest rig in any frame.
    fn prepare(&mut self, plan: &Plan, Workers { simd, workers, places, .. }: &mut Workers) {
        let is_crowd = plan.character_count() >= MIN_PARALLEL;
        workers
            .resize_with(if is_crowd { rayon::current_num_threads() } else { 1 }, Worker::default);
        for Worker { solver, matrices, .. } in workers {
            solver.set_simd(*simd);
            solver.set_timed(self.terms.switches.is_timed);
            for bound in plan.specimens.iter().map(|&slot| self.bindings.bound(slot)) {
                solver.reserve(&bound.character);
                matrices.resize(
                    matrices.len().max(bound.joint_count() * Solver::BATCH),
                    Affine3::IDENTITY,
                );
            }
        }
        places.targets.resize_with(self.bindings.targets.limit(), Default::default);
        places.mounts.resize_with(self.bindings.mounts.limit(), Default::default);
    }

    fn read_mounts(&mut self, wave: &Wave, places: &mut Places) {
        for &mount in &wave.mounts {
            places.mounts[mount as usize] = self.place(self.bindings.mounts.id(mount));
        }
    }

    /// Animates those on a cycle, for their targets to be read from.
    fn preview<H: Host>(
        &mut self,
        plan: &Plan,
        wave: &Wave,
        workers: &mut Workers,
        loans: &mut Loans<H>,
    ) {
        self.read_mounts(wave, &mut workers.places);
        self.with_crew(plan, wave.seats.clone(), workers, loans, |job, shared, workers| {
            let members =
                job.seats.iter().zip(job.bounds).filter(|(seat, it)| seat.is_on_cycle && it.is_due);
            workers[0].solver.animate(members.map(|(_, bound)| {
                bound.character.set_placement(shared.places.mount_of(bound));
                &mut bound.character
            }));
        });
    }

    fn with_crew<H: Host>(
        &mut self,
        plan: &Plan,
        ranks: Range<usize>,
        Workers { workers, places, bench, .. }: &mut Workers,
        loans: &mut Loans<H>,
        work: impl FnOnce(Job<H>, Shared, &mut [Worker]),
    ) {
        let shared = Shared { terms: self.terms, tree: &self.bindings.hierarchy, places };
        let (first, seats) = (ranks.start, &plan.seats[ranks]);
        let mut crew = Crew { seats, slots: &mut self.bindings.slots, bounds: bench };
        work(crew.job(first, loans), shared, workers);
    }

    fn add_timings(&mut self, worker: &mut Worker) {
        let (own, solver) = (std::mem::take(&mut worker.timings), worker.solver.take_times());
        self.timings.gather += own.gather;
        self.timings.sampling += solver.sampling;
        self.timings.kinematics += solver.kinematics;
        self.timings.solvers += solver.constraints;
        self.timings.scatter += own.scatter + solver.output;
    }
}

/// Cuts a wave into jobs of one rig each, for threads of their own if it is worth that.
fn share_out<H: Host>(wave: Job<H>, shared: Shared, workers: &mut [Worker]) {
    let threads = if wave.seats.len() < MIN_PARALLEL { 1 } else { workers.len() };
    let left = Mutex::new(wave);
    let next = || {
        let mut left = left.lock().ok()?;
        let share =
            if threads == 1 { MOST_IN_A_JOB } else { left.seats.len() / (threads * JOBS_A_THREAD) };
        let most = share.next_multiple_of(Solver::BATCH).clamp(Solver::BATCH, MOST_IN_A_JOB);
        let rig = left.seats.first()?.rig;
        let count = left.seats.iter().take(most).take_while(|seat| seat.rig == rig).count();
        left.split_off(count)
    };
    let work =
        |worker: &mut Worker| std::iter::from_fn(next).for_each(|job| worker.run(job, shared));
    if threads == 1 {
        work(&mut workers[0])
    } else {
        workers.par_iter_mut().with_max_len(1).for_each(work)
    }
}
