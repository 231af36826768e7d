//! Runs a rig's program on up to eight characters that share it.

use super::character::{Character, Status};
use super::output::Outputs;
use super::rig::{Op, Rig};
use super::state::Quad;
use super::step::Member;
use super::stopwatch::Stopwatch;
use super::{Pose, Step};
use crate::constraints::{Outset, Solve};
use crate::math::{Lane, Lanewise, MAX_LANES};
use crate::{Ground, Placement, Transform};

/// Memory that batches borrow in turn. Nothing in it outlives one.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// The sampled pose of each lane.
    sampled: [Vec<Transform>; MAX_LANES],
    /// For the clip that is fading in, and then for a step that views one character.
    spare: Vec<Transform>,
    lanes: Vec<f32>,
}

impl Scratch {
    pub fn reserve(&mut self, rig: &Rig) {
        let (joints, floats) = (rig.parents.len(), super::pose::scratch_len(rig));
        if self.spare.len() < 2 * joints {
            self.sampled.iter_mut().for_each(|pose| pose.resize(joints, Transform::IDENTITY));
            self.spare.resize(2 * joints, Transform::IDENTITY);
        }
        self.lanes.resize(floats.max(self.lanes.len()), 0.0);
    }
}

pub(crate) struct Batch<'a, 'c> {
    pub(super) rig: &'a Rig,
    /// At least one, and no more than there are lanes.
    pub(super) characters: &'a mut [&'c mut Character],
    pub(super) ground: &'a dyn Ground,
    pub(super) dt: f32,
    pub(super) depth: Depth,
}

/// How much of a frame is done.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Authored,
    Animated,
    Solved,
}

impl Batch<'_, '_> {
    /// Each part is a function of its own: fused, they gain nothing and overflow a debug stack.
    #[inline(always)]
    pub(super) fn pose<F: Lane>(
        &mut self,
        lanes: F,
        outputs: &mut [Outputs],
        scratch: &mut Scratch,
        watch: &mut Stopwatch,
    ) {
        watch.start();
        let (rig, is_solved) = (self.rig, self.depth == Depth::Solved);
        let mut pose = self.load(lanes, scratch);
        watch.lap(|times| &mut times.sampling);
        for op in rig.program.iter().filter(|_| is_solved) {
            self.execute(op, &mut pose);
            watch.lap(match op {
                Op::Propagate(_) => |times| &mut times.kinematics,
                Op::Solve { .. } => |times| &mut times.constraints,
            });
        }
        let has_sleeper = is_solved && self.has_sleeper();
        if has_sleeper {
            lanes.stage(
                #[inline(always)]
                || self.freeze(&mut pose),
            );
        }
        if has_sleeper || !is_solved {
            pose.propagate(&rig.every_joint);
        } else if self.wants_remainder(outputs) {
            pose.propagate(&rig.remainder);
        }
        watch.lap(|times| &mut times.kinematics);
        lanes.stage(
            #[inline(always)]
            || self.store(&pose, outputs),
        );
        watch.lap(|times| &mut times.output);
    }

    /// The pose before any constraint.
    #[inline(always)]
    pub(super) fn load<'s, F: Lane>(&mut self, lanes: F, scratch: &'s mut Scratch) -> Pose<'s, F> {
        let Scratch { sampled, spare, lanes: cells } = scratch;
        let (bases, locals) = self.sample(sampled, spare);
        lanes.stage(
            #[inline(always)]
            move || Pose::load(lanes, cells, spare, &bases, locals),
        )
    }

    #[inline(always)]
    pub(super) fn execute<F: Lane>(&mut self, op: &Op, pose: &mut Pose<F>) {
        match op {
            Op::Propagate(edges) => pose.propagate(edges),
            Op::Solve { slot, layout } => layout.solve(*slot, self, pose),
        }
    }

    /// Each lane's local pose before any constraint, and the space that its root joints are in.
    fn sample<'s>(
        &'s mut self,
        sampled: &'s mut [Vec<Transform>; MAX_LANES],
        fading: &mut [Transform],
    ) -> ([Placement; MAX_LANES], [&'s [Transform]; MAX_LANES]) {
        let joints = self.rig.parents.len();
        let mut bases = [Placement::default(); MAX_LANES];
        let mut locals: [&[Transform]; MAX_LANES] = Default::default();
        let count = self.characters.len();
        for (lane, (character, sampled)) in self.characters.iter_mut().zip(sampled).enumerate() {
            let Character { authored, animations, placement, kept, lod_state, .. } =
                &mut **character;
            let sampled = &mut sampled[..joints];
            authored.copy_to(sampled);
            if self.depth != Depth::Authored {
                for (animation, map) in animations.iter().zip(&self.rig.animated) {
                    animation.sample(
                        map,
                        authored,
                        lod_state.fingers(),
                        sampled,
                        &mut fading[..joints],
                    );
                }
            }
            locals[lane] = sampled;
            let root = self.rig.first_root.map(|root| locals[lane][root].translation);
            bases[lane] = placement.centred_on(root.unwrap_or_default());
            kept.origin = bases[lane].origin;
        }
        for spare in count..MAX_LANES {
            (bases[spare], locals[spare]) = (bases[count - 1], locals[count - 1]);
        }
        (bases, locals)
    }

    /// Gathers one constraint's settings and memory, solves it, and scatters how that went.
    #[inline(always)]
    pub fn run<F: Lane, C: Solve>(&mut self, slot: usize, layout: &C::Layout, pose: &mut Pose<F>)
    where
        C::Memory<F>: Lanewise<F>,
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let Some(weights) = self.prepare::<C>(slot, layout) else { return };
        let (lanes, members, carried) =
            (pose.lanes, self.members::<C>(slot), self.rig.carried[slot]);
        let weight = lanes.each(|lane| weights[lane]);
        let mut numbers: [&[Quad]; MAX_LANES] = Default::default();
        for (numbers, member) in numbers.iter_mut().zip(&members).take(F::WIDTH) {
            *numbers = &member.character.numbers[carried.quads()];
        }
        pose.load_carried(numbers);
        let mut memory = C::Memory::<F>::read(lanes, &pose.work[carried.memory()]);
        let (count, active) = (self.characters.len(), weight.over(0.0));
        let step = Step { lanes, members, count, active, weight, dt: self.dt, ground: self.ground };

        let applied = C::solve(layout, &step, &mut memory, pose);

        let sound = applied & memory.total().finite();
        memory.write(&mut pose.work[carried.memory()]);
        let mut kept: [&mut [Quad]; MAX_LANES] = Default::default();
        for (lane, character) in self.characters.iter_mut().enumerate().take(F::WIDTH) {
            let slot = &mut character.slots[slot];
            if F::holds(applied, lane) {
                slot.status = Status::Solved;
            }
            slot.resumes = F::holds(sound, lane);
            if slot.resumes {
                kept[lane] = &mut character.numbers[carried.quads()];
            }
        }
        pose.store_carried(kept, carried.quads().len());
    }

    /// Switches idle constraints off and starts those that have no memory. Returns each lane's
    /// weight, unless all are idle.
    fn prepare<C: Solve>(&mut self, slot: usize, layout: &C::Layout) -> Option<[f32; MAX_LANES]>
    where
        C::Memory<f32>: Lanewise<f32> + Default,
    {
        let (mut weights, carried) = ([0.0; MAX_LANES], self.rig.carried[slot]);
        for (character, weight) in self.characters.iter_mut().zip(&mut weights) {
            let Character { slots, numbers, settings, lod_state, authored, .. } = &mut **character;
            let slot = &mut slots[slot];
            if !slot.lacks_target {
                let own = slot.settings::<C>().weight().within(0.0, 1.0);
                *weight = own * C::share(settings) * lod_state.share_of(C::KIND);
            }
            if *weight == 0.0 {
                slot.stop(Status::Off);
                continue;
            }
            // Until the solver says otherwise.
            slot.status = Status::BadInput;
            if !slot.resumes {
                let numbers = numbers[carried.quads()].as_flattened_mut();
                numbers.fill(0.0);
                let outset = Outset { parents: &self.rig.parents, authored };
                C::start(layout, &outset).write(&mut numbers[carried.memory()]);
            }
        }
        let last = self.characters.len() - 1;
        let spare = weights[last];
        weights[last..].fill(spare);
        weights.iter().any(|&weight| weight != 0.0).then_some(weights)
    }

    #[inline]
    fn members<C: Solve>(&self, slot: usize) -> [Member<'_, C>; MAX_LANES] {
        std::array::from_fn(|lane| {
            let character = &*self.characters[lane.min(self.characters.len() - 1)];
            let slot = &character.slots[slot];
            Member { character, slot, settings: slot.settings() }
        })
    }
}
