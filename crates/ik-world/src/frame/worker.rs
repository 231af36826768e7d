//! What one thread does with some characters that share a rig.

use arrayvec::ArrayVec;
use ik_core::glam::Affine3;
use ik_core::integration::{CharacterExt, SolverExt};
use ik_core::{Character, Solver};

use super::loan::{HolderLoan, Loan, LodLoan};
use super::member::{Member, Places};
use super::plan::Seat;
use super::{Laps, Switches, Terms, Timings};
use crate::bind::Bound;
use crate::components::Host;
use crate::hierarchy::Hierarchy;

/// The most characters in a job. Enough that those which are due fill their batches.
pub(super) const MOST_IN_A_JOB: usize = 16 * Solver::BATCH;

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

/// Each stage of a character's inputs is fetched this many characters ahead of the next.
const LEAD: usize = 3;

/// A member that is solved in this frame, with what it is sorted by: only those that are as far
/// behind can share a batch, and those that play one clip are sampled together.
struct Due<'a, 'w, H: Host> {
    skipped_time: u32,
    clip: usize,
    member: Member<'a, 'w, H>,
}

impl Worker {
    pub fn run<H: Host>(&mut self, mut job: Job<H>, shared: Shared) {
        let Shared { terms, tree, places } = shared;
        let mut laps = Laps::start(terms.switches.is_timed);
        let mut due = ArrayVec::<Due<H>, MOST_IN_A_JOB>::new();
        job.bounds.iter().take(3 * LEAD).for_each(|it| it.prefetch());
        job.bounds.iter().take(2 * LEAD).for_each(|it| it.prefetch_inputs());
        while let Some((seat, mut member)) = job.next_member() {
            let ahead = |stages: usize| job.bounds.get(stages * LEAD - 1).into_iter();
            ahead(3).for_each(|it| it.prefetch());
            ahead(2).for_each(|it| it.prefetch_inputs());
            ahead(1).for_each(|it| it.character.prefetch_fades());
            if !seat.is_early {
                member.begin(terms, tree);
            }
            if member.bound.is_due {
                member.read_places(places);
                let character = &member.bound.character;
                let (skipped_time, clip) =
                    (character.skipped_time().to_bits(), character.clip_key());
                due.push(Due { skipped_time, clip, member });
            } else {
                member.skip(terms, places);
            }
        }
        due.sort_unstable_by_key(|it| (it.skipped_time, it.clip));

        let (mut left, lookahead) = (&mut due[..], self.solver.lookahead());
        if left.len() > 1 {
            batch_of(left, 0).chain(batch_of(left, 1)).for_each(|it| lookahead.add_constraints(it));
            lookahead.flush();
            batch_of(left, 0).for_each(|it| lookahead.add_settings(it));
            lookahead.flush();
        }
        while let Some(first) = left.first() {
            let alike = left.iter().take_while(|it| it.skipped_time == first.skipped_time);
            let batch;
            (batch, left) = left.split_at_mut(alike.take(Solver::BATCH).count());
            let lookahead = self.solver.lookahead();
            batch_of(left, 1).for_each(|it| lookahead.add_constraints(it));
            batch_of(left, 0).for_each(|it| lookahead.add_settings(it));
            self.solve(batch, shared, &mut laps);
        }
        self.timings.gather += laps.lap();
    }

    fn solve<H: Host>(&mut self, batch: &mut [Due<H>], shared: Shared, laps: &mut Laps) {
        let (Shared { terms, tree, .. }, joints) = (shared, batch[0].member.bound.joint_count());
        let writes_outputs = terms.switches.writes_outputs;
        batch.iter_mut().for_each(|it| it.member.read_pose());
        self.timings.gather += laps.lap();
        let scratch = self.matrices.chunks_mut(joints);
        let tasks = batch.iter_mut().zip(scratch).map(|(Due { member, .. }, scratch)| {
            if writes_outputs { member.task(scratch) } else { (&mut member.bound.character).into() }
        });
        match terms.switches {
            Switches { is_enabled: false, .. } => self.solver.propagate(tasks),
            Switches { runs_constraints: false, .. } => self.solver.animate(tasks),
            _ => self.solver.solve(tasks, terms.ground, terms.dt),
        }
        laps.lap();
        for (Due { member, .. }, scratch) in batch.iter_mut().zip(self.matrices.chunks(joints)) {
            if writes_outputs {
                member.write(scratch);
            }
            member.report_bad_input(tree);
        }
        self.timings.scatter += laps.lap();
    }
}

/// The characters that many full batches from the start.
fn batch_of<'a, H: Host>(due: &'a [Due<H>], index: usize) -> impl Iterator<Item = &'a Character> {
    let batch = due.chunks(Solver::BATCH).nth(index).unwrap_or_default();
    batch.iter().map(|it| &it.member.bound.character)
}
