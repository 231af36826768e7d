//! What one thread does with some characters that share a rig.

use std::hint::black_box;

use arrayvec::ArrayVec;
use ik_core::Solver;
use ik_core::glam::Affine3;

use super::loan::{HolderLoan, Loan, LodLoan};
use super::member::{Member, Places};
use super::plan::Seat;
use super::{Switches, Terms};
use crate::bind::Bound;
use crate::hierarchy::Hierarchy;
use crate::timings::Laps;
use crate::{Host, Timings};

/// The most characters in a job. Enough that those which are due fill their batches.
pub(super) const MOST_IN_A_JOB: usize = 8 * Solver::BATCH;

/// Characters in a row of the plan, and their loans.
pub(super) struct Job<'a, 'w, H: Host> {
    pub seats: &'a [Seat],
    pub bounds: &'a mut [Box<Bound>],
    pub joints: &'a mut [Loan<'w, H>],
    pub holders: &'a mut [HolderLoan<'w>],
    pub lods: &'a [LodLoan<'w>],
}

impl<'a, 'w, H: Host> Job<'a, 'w, H> {
    /// Takes that many characters off the front.
    pub fn split_off(&mut self, count: usize) -> Option<Self> {
        let seats = self.seats.split_off(..count)?;
        let (first, last) = (seats.first()?, seats.last()?);
        Some(Self {
            seats,
            bounds: self.bounds.split_off_mut(..count)?,
            joints: self.joints.split_off_mut(..(last.joints.end - first.joints.start) as usize)?,
            holders: self
                .holders
                .split_off_mut(..(last.holders.end - first.holders.start) as usize)?,
            lods: self.lods.split_off(..count)?,
        })
    }

    #[inline]
    pub fn next_member(&mut self) -> Option<(&'a Seat, Member<'a, 'w, H>)> {
        let Self { seats, bounds, joints, holders, lods } = self.split_off(1)?;
        let lod = lods[0].map(|(_, lod)| lod);
        Some((&seats[0], Member { bound: &mut bounds[0], joints, holders, lod }))
    }
}

/// What all jobs of a wave read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub terms: Terms<'a>,
    pub tree: &'a Hierarchy,
    pub places: &'a Places,
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    pub solver: Solver,
    /// World transforms on their way to entities, for each lane.
    pub matrices: Vec<Affine3>,
    pub timings: Timings,
}

impl Worker {
    pub fn run<H: Host>(&mut self, mut job: Job<H>, Shared { terms, tree, places }: Shared) {
        let mut laps = Laps::start(terms.switches.is_timed);
        let mut due = ArrayVec::<Member<H>, MOST_IN_A_JOB>::new();
        for bound in job.bounds.iter() {
            black_box(bound.holders.first().map(|holder| holder.animation));
            bound.character.prefetch();
        }
        for loan in job.holders.iter() {
            black_box(loan.player.as_ref().map(|player| player.time));
        }
        while let Some((seat, mut member)) = job.next_member() {
            if !seat.is_early {
                member.begin(terms, tree);
            }
            if member.bound.is_due {
                member.read_places(places);
                due.push(member);
            } else {
                member.skip(terms, places);
            }
        }
        let behind = |member: &Member<H>| member.bound.character.skipped_time().to_bits();
        due.sort_unstable_by_key(behind);
        let Some(joints) = due.first().map(|member| member.bound.joint_count()) else { return };

        let writes_outputs = terms.switches.writes_outputs;
        for alike in due.chunk_by_mut(|a, b| behind(a) == behind(b)) {
            for batch in alike.chunks_mut(Solver::BATCH) {
                batch.iter_mut().for_each(Member::read_pose);
                self.timings.gather += laps.lap();
                let scratch = self.matrices.chunks_mut(joints);
                let tasks = batch.iter_mut().zip(scratch).map(|(member, scratch)| {
                    if writes_outputs {
                        member.task(scratch)
                    } else {
                        (&mut member.bound.character).into()
                    }
                });
                match terms.switches {
                    Switches { is_enabled: false, .. } => self.solver.propagate(tasks),
                    Switches { runs_constraints: false, .. } => self.solver.animate(tasks),
                    _ => self.solver.solve(tasks, terms.ground, terms.dt),
                }
                laps.lap();
                for (member, scratch) in batch.iter_mut().zip(self.matrices.chunks(joints)) {
                    if writes_outputs {
                        member.write(scratch);
                    }
                    member.report_bad_input(tree);
                }
                self.timings.scatter += laps.lap();
            }
        }
    }
}
