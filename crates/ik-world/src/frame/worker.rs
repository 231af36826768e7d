//! Runs one job on one thread: solves some characters that share a rig, in batches.

use arrayvec::ArrayVec;
use ik_core::glam::Affine3;
use ik_core::integration::{CharacterExt, SolverExt};
use ik_core::{Character, Solver};

use super::component_refs::{ComponentRefs, LodRef, ModelRefs};
use super::member::{BatchMember, ExternalPlacements};
use super::plan::ScheduleEntry;
use super::{FrameParams, Stopwatch, Switches, Timings};
use crate::bind::CharacterBinding;
use crate::components::Host;
use crate::hierarchy::Hierarchy;

/// The maximum number of characters in a job: enough that those which are due fill their batches.
pub(super) const MAX_JOB_SIZE: usize = 16 * Solver::BATCH;

/// Consecutive characters of the plan, and their component references.
pub(super) struct Job<'a, 'w, H: Host> {
    pub entries: &'a [ScheduleEntry],
    pub characters: &'a mut [Box<CharacterBinding>],
    pub joints: &'a mut [ComponentRefs<'w, H>],
    pub models: &'a mut [ModelRefs<'w>],
    pub lods: &'a [Option<LodRef<'w>>],
}

impl<'a, 'w, H: Host> Job<'a, 'w, H> {
    /// Splits off the first `count` characters.
    pub fn split_off(&mut self, count: usize) -> Option<Self> {
        let entries = self.entries.split_off(..count)?;
        let (first, last) = (entries.first()?, entries.last()?);
        Some(Self {
            entries,
            characters: self.characters.split_off_mut(..count)?,
            joints: self.joints.split_off_mut(..(last.joints.end - first.joints.start) as usize)?,
            models: self.models.split_off_mut(..(last.models.end - first.models.start) as usize)?,
            lods: self.lods.split_off(..count)?,
        })
    }

    #[inline]
    pub fn next_member(&mut self) -> Option<(&'a ScheduleEntry, BatchMember<'a, 'w, H>)> {
        let Self { entries, characters, joints, models, lods } = self.split_off(1)?;
        let lod = lods[0].map(|lod_ref| lod_ref.lod);
        Some((&entries[0], BatchMember { bound: &mut characters[0], joints, models, lod }))
    }
}

/// What all jobs of a wave read.
#[derive(Clone, Copy)]
pub(super) struct JobContext<'a> {
    pub params: FrameParams<'a>,
    pub tree: &'a Hierarchy,
    pub placements: &'a ExternalPlacements,
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    pub solver: Solver,
    /// Scratch for each lane's world transforms, before they are written to entities.
    pub matrices: Vec<Affine3>,
    pub timings: Timings,
}

/// The prefetch distance in characters, for each level of pointers into their inputs.
const PREFETCH_DISTANCE: usize = 3;

/// A character that is posed in this frame, with its sort key. Only characters that have skipped
/// the same time can share a batch, and those that play the same clip are sampled together.
struct Due<'a, 'w, H: Host> {
    skipped_time: u32,
    clip: usize,
    member: BatchMember<'a, 'w, H>,
}

impl Worker {
    pub fn run<H: Host>(&mut self, mut job: Job<H>, context: JobContext) {
        let JobContext { params, tree, placements } = context;
        let mut stopwatch = Stopwatch::start(params.switches.is_timed);
        let mut due = ArrayVec::<Due<H>, MAX_JOB_SIZE>::new();
        let mut skipping = ArrayVec::<Due<H>, MAX_JOB_SIZE>::new();
        job.characters.iter().take(3 * PREFETCH_DISTANCE).for_each(|bound| bound.prefetch());
        job.characters.iter().take(2 * PREFETCH_DISTANCE).for_each(|bound| bound.prefetch_inputs());
        while let Some((entry, mut member)) = job.next_member() {
            let ahead =
                |levels: usize| job.characters.get(levels * PREFETCH_DISTANCE - 1).into_iter();
            // Each prefetch follows pointers that the one above it fetched a few characters ago.
            ahead(3).for_each(|bound| bound.prefetch());
            ahead(2).for_each(|bound| bound.prefetch_inputs());
            ahead(1).for_each(|bound| bound.character.prefetch_fades());
            if !entry.is_early {
                member.begin(params, tree);
            }
            if member.bound.is_due {
                member.read_placements(placements);
                let character = &member.bound.character;
                let skipped_time = character.skipped_time().to_bits();
                let clip = character.clip_key();
                due.push(Due { skipped_time, clip, member });
            } else if entry.is_early || member.has_pose_to_show(params, placements) {
                member.read_placements(placements);
                skipping.push(Due { skipped_time: 0, clip: 0, member });
            }
        }
        let mut remaining = &mut skipping[..];
        while let Some(batch) = remaining.split_off_mut(..remaining.len().clamp(1, Solver::BATCH)) {
            let lookahead = self.solver.lookahead();
            batch_of(remaining, 0).for_each(|character| lookahead.add_keys(character));
            self.solve(batch, context, &mut stopwatch);
        }

        due.sort_unstable_by_key(|due| (due.skipped_time, due.clip));

        let mut remaining = &mut due[..];
        let lookahead = self.solver.lookahead();
        if remaining.len() > 1 {
            batch_of(remaining, 0)
                .chain(batch_of(remaining, 1))
                .for_each(|character| lookahead.add_constraints(character));
            lookahead.flush();
            batch_of(remaining, 0).for_each(|character| lookahead.add_settings(character));
            lookahead.flush();
        }
        while let Some(first) = remaining.first() {
            let same_skip =
                remaining.iter().take_while(|due| due.skipped_time == first.skipped_time);
            let batch;
            (batch, remaining) = remaining.split_at_mut(same_skip.take(Solver::BATCH).count());
            let lookahead = self.solver.lookahead();
            batch_of(remaining, 1).for_each(|character| lookahead.add_constraints(character));
            batch_of(remaining, 0).for_each(|character| lookahead.add_settings(character));
            self.solve(batch, context, &mut stopwatch);
        }
        self.timings.gather += stopwatch.lap();
    }

    fn solve<H: Host>(
        &mut self,
        batch: &mut [Due<H>],
        context: JobContext,
        stopwatch: &mut Stopwatch,
    ) {
        let JobContext { params, tree, .. } = context;
        let (joint_count, is_due) =
            (batch[0].member.bound.joint_count(), batch[0].member.bound.is_due);
        let writes_outputs = params.switches.writes_outputs;
        batch.iter_mut().for_each(|due| due.member.read_pose());
        self.timings.gather += stopwatch.lap();
        let scratch = self.matrices.chunks_mut(joint_count);
        let tasks = batch.iter_mut().zip(scratch).map(|(Due { member, .. }, scratch)| {
            if writes_outputs { member.task(scratch) } else { (&mut member.bound.character).into() }
        });
        match params.switches {
            Switches { is_enabled: false, .. } => self.solver.propagate(tasks),
            Switches { runs_constraints: false, .. } => {
                self.solver.animate_over(tasks, params.ground, params.dt)
            }
            _ if !is_due => self.solver.show_skipping(tasks),
            _ => self.solver.solve(tasks, params.ground, params.dt),
        }
        // This lap is dropped, since the solver times itself.
        stopwatch.lap();
        for (Due { member, .. }, scratch) in batch.iter_mut().zip(self.matrices.chunks(joint_count))
        {
            if writes_outputs {
                member.write(scratch);
            }
            if is_due {
                member.report_bad_input(tree);
            }
        }
        self.timings.scatter += stopwatch.lap();
    }
}

/// The characters of the batch at `index`, assuming that the batches before it are full.
fn batch_of<'a, H: Host>(due: &'a [Due<H>], index: usize) -> impl Iterator<Item = &'a Character> {
    let batch = due.chunks(Solver::BATCH).nth(index).unwrap_or_default();
    batch.iter().map(|due| &due.member.bound.character)
}
