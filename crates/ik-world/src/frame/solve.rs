//! Runs the plan, with each wave's batches spread over the caller's rayon pool.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use arrayvec::ArrayVec;
use ik_core::{Character, Simd, Solver, Status};
use rayon::prelude::*;

use super::plan::{Batch, Wave};
use super::{Frame, Loan, Plan, Switches, loan};
use crate::bind::{Bindings, Slot};
use crate::{Host, Problem};

/// Fewer batches than this are done before a sleeping thread would wake.
const MIN_PARALLEL_BATCHES: usize = 4;

/// A solver for each thread of the pool.
#[derive(Debug, Default)]
pub(crate) struct Workers {
    pub simd: Simd,
    solvers: Vec<Solver>,
}

impl Workers {
    /// Takes every solver's memory now, since any thread may meet the largest rig in any frame.
    fn prepare(&mut self, plan: &Plan, bindings: &mut Bindings) {
        let is_crowd = plan
            .stages
            .iter()
            .flat_map(|stage| &stage.waves)
            .any(|wave| wave.0.len() >= MIN_PARALLEL_BATCHES);
        self.solvers
            .resize_with(if is_crowd { rayon::current_num_threads() } else { 1 }, Solver::new);
        for solver in &mut self.solvers {
            solver.set_simd(self.simd);
            plan.specimens.iter().for_each(|&slot| solver.reserve(bindings.character(slot)));
        }
    }

    /// Has each solver call `work` once, on threads of their own if the wave is worth it.
    fn share(&mut self, wave: &Wave, work: &(dyn Fn(&mut Solver) + Sync)) {
        if self.solvers.len() == 1 || wave.0.len() < MIN_PARALLEL_BATCHES {
            work(&mut self.solvers[0]);
        } else {
            self.solvers.par_iter_mut().with_max_len(1).for_each(work);
        }
    }
}

impl Frame<'_> {
    /// `loans` are those of every joint, in the plan's order.
    pub(super) fn solve<H: Host>(
        &mut self,
        plan: &Plan,
        workers: &mut Workers,
        mut loans: &mut [Loan<H>],
    ) {
        workers.prepare(plan, self.bindings);
        self.passives.settled = false;
        for &slot in &plan.read_early {
            loan::read(&loans[plan.first_joint(slot)..], self.bindings.character(slot));
        }
        let mut had_bad_input = false;
        for stage in &plan.stages {
            stage.previews.iter().for_each(|wave| self.preview(wave, workers));
            stage.waves.iter().flat_map(Wave::slots).for_each(|slot| self.read_targets(slot));
            if !stage.previews.is_empty() {
                self.passives.forget();
            }
            for wave in &stage.waves {
                had_bad_input |= self.solve_wave(wave, workers, &mut loans);
            }
        }
        self.passives.settled = true;
        if had_bad_input {
            self.report_bad_input();
        }
    }

    fn preview(&mut self, wave: &Wave, workers: &mut Workers) {
        wave.slots().for_each(|slot| self.place_root(slot));
        let (bindings, queue) = (&*self.bindings, Mutex::new(wave.0.iter()));
        workers.share(wave, &|solver| {
            while let Some(batch) = next(&queue) {
                solver.animate(lock(bindings, batch).iter_mut().map(|member| &mut **member));
            }
        });
    }

    /// Takes the wave's loans off the front of `loans`, and says whether anyone had bad input.
    fn solve_wave<H: Host>(
        &mut self,
        wave: &Wave,
        workers: &mut Workers,
        loans: &mut &mut [Loan<H>],
    ) -> bool {
        wave.slots().for_each(|slot| self.place_root(slot));
        let (bindings, ground, dt) = (&*self.bindings, self.ground, self.dt);
        let Switches { is_enabled, runs_constraints, .. } = self.switches;
        let joints_of = |batch: &Batch| bindings.bound(batch[0]).joints.len();
        let jobs = wave.0.iter().map_while(|batch| {
            Some((batch, loans.split_off_mut(..batch.len() * joints_of(batch))?))
        });
        let (queue, had_bad_input) = (Mutex::new(jobs), AtomicBool::new(false));
        workers.share(wave, &|solver| {
            while let Some((batch, loans)) = next(&queue) {
                let mut members = lock(bindings, batch);
                for (member, loans) in members.iter_mut().zip(loans.chunks(joints_of(batch))) {
                    loan::read(loans, member);
                }
                let characters = members.iter_mut().map(|member| &mut **member);
                match (is_enabled, runs_constraints) {
                    (true, true) => solver.solve(characters, ground, dt),
                    (true, false) => solver.animate(characters),
                    (false, _) => solver.propagate(characters),
                }
                for (member, loans) in members.iter().zip(loans.chunks_mut(joints_of(batch))) {
                    loan::write(loans, member);
                }
                if members.iter().any(|member| member.had_bad_input()) {
                    had_bad_input.store(true, Relaxed);
                }
            }
        });
        had_bad_input.into_inner()
    }

    /// A top-level character keeps the placement that it was built with: the world's own.
    fn place_root(&mut self, slot: Slot) {
        if let Some(parent) = self.bindings.hierarchy.parent(self.bindings.bound(slot).root) {
            let place = self.place(parent);
            self.bindings.character(slot).set_placement(place);
        }
    }

    fn read_targets(&mut self, slot: Slot) {
        for input in 0..self.bindings.bound(slot).outside.len() {
            let place = self.place(self.bindings.bound(slot).outside[input]);
            self.bindings.character(slot).outside_places_mut()[input] = place;
        }
    }

    fn report_bad_input(&mut self) {
        for (_, bound) in self.bindings.characters() {
            let character = bound.lock();
            for (held, _) in
                bound.running().filter(|&(_, id)| character.status(id) == Status::BadInput)
            {
                let diagnostic =
                    self.bindings.hierarchy.diagnostic(held.entity.id(), Problem::BadInput);
                self.diagnostics.push(diagnostic.in_constraint(held.kind, None));
            }
        }
    }
}

/// Holds the lock only while it takes the next job.
fn next<I: Iterator>(queue: &Mutex<I>) -> Option<I::Item> {
    queue.lock().ok()?.next()
}

fn lock<'a>(
    bindings: &'a Bindings,
    batch: &Batch,
) -> ArrayVec<MutexGuard<'a, Character>, { Solver::BATCH }> {
    batch.iter().map(|&slot| bindings.bound(slot).lock()).collect()
}
