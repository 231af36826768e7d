//! Runs the plan, with each wave's batches spread over the caller's rayon pool.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use arrayvec::ArrayVec;
use ik_core::{Character, Ground, Simd, Solver, Status};
use rayon::prelude::*;

use super::plan::{Batch, Wave};
use super::{Frame, Plan};
use crate::Problem;
use crate::bind::{Bindings, Slot};

/// Fewer batches than this are done before a sleeping thread would wake.
const MIN_PARALLEL_BATCHES: usize = 4;

type Members<'a> = ArrayVec<&'a mut Character, { Solver::BATCH }>;

/// A solver for each thread of the pool.
#[derive(Debug, Default)]
pub(crate) struct Workers {
    pub simd: Simd,
    solvers: Vec<Solver>,
}

impl Workers {
    /// Takes every solver's memory now, since any thread may meet the largest rig in any frame.
    fn prepare(&mut self, plan: &Plan) {
        let is_crowd = plan
            .stages
            .iter()
            .flat_map(|stage| &stage.waves)
            .any(|wave| wave.0.len() >= MIN_PARALLEL_BATCHES);
        self.solvers
            .resize_with(if is_crowd { rayon::current_num_threads() } else { 1 }, Solver::new);
        for solver in &mut self.solvers {
            solver.set_simd(self.simd);
            solver.reserve(plan.joints);
        }
    }

    fn run(&mut self, wave: &Wave, bindings: &Bindings, job: impl Fn(&mut Solver, Members) + Sync) {
        let run_batch = |solver: &mut Solver, batch: &Batch| {
            let mut locks: ArrayVec<_, { Solver::BATCH }> =
                batch.iter().map(|&slot| bindings.bound(slot).lock()).collect();
            job(solver, locks.iter_mut().map(|lock| &mut **lock).collect());
        };
        let next = AtomicUsize::new(0);
        let work = |solver: &mut Solver| {
            while let Some(batch) = wave.0.get(next.fetch_add(1, Relaxed)) {
                run_batch(solver, batch);
            }
        };
        if self.solvers.len() == 1 || wave.0.len() < MIN_PARALLEL_BATCHES {
            work(&mut self.solvers[0]);
        } else {
            self.solvers.par_iter_mut().with_max_len(1).for_each(work);
        }
    }
}

impl Frame<'_> {
    pub fn solve(&mut self, plan: &Plan, workers: &mut Workers, ground: &dyn Ground) {
        workers.prepare(plan);
        self.passives.settled = false;
        let (dt, had_bad_input) = (self.dt, AtomicBool::new(false));
        for stage in &plan.stages {
            for wave in &stage.previews {
                wave.slots().for_each(|slot| self.place_root(slot));
                workers.run(wave, self.bindings, |solver, members| solver.animate(members));
            }
            stage.waves.iter().flat_map(Wave::slots).for_each(|slot| self.read_targets(slot));
            if !stage.previews.is_empty() {
                self.passives.forget();
            }
            for wave in &stage.waves {
                wave.slots().for_each(|slot| self.place_root(slot));
                workers.run(wave, self.bindings, |solver, mut members| {
                    solver.solve(members.iter_mut().map(|member| &mut **member), ground, dt);
                    if members.iter().any(|member| member.had_bad_input()) {
                        had_bad_input.store(true, Relaxed);
                    }
                });
            }
        }
        self.passives.settled = true;
        if had_bad_input.into_inner() {
            self.report_bad_input();
        }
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
