use std::any::Any;
use std::fmt;

use hecs::{Entity, World};
use ik_core::weapon::WeaponPose;
use ik_core::{ConstraintKind, DebugDraw, FootEvent, Ground, Reach, Simd};

use crate::bind::{Bindings, Bound, Rebound};
use crate::control::Holders;
use crate::frame::{Frame, Lender, Passives, Plan, Switches, Terms, Workers};
use crate::timings::{Laps, TimedGround};
use crate::{DefaultHost, Diagnostic, Host, Problem, Timings};

/// Animates and solves the characters of one world.
///
/// There is nothing to register. Spawning, despawning, renaming, re-parenting and editing any
/// field take effect at the next [`update`](Self::update), and characters keep their running state
/// through all of them.
pub struct IkRuntime<H: Host = DefaultHost> {
    pub(crate) bindings: Bindings,
    pub(crate) holders: Holders,
    plan: Plan,
    passives: Passives,
    workers: Workers,
    bad_time_step: Option<Diagnostic>,
    /// The number of the next update.
    frame: u64,
    timings: Timings,
    switches: Switches,
    lender: Lender<H>,
}

/// The size of the work, as of the last update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Those with a constraint or a player.
    pub characters: usize,
    /// In all their rigs: models' nodes, what constraints read or move, and their ancestors.
    pub joints: usize,
    /// Different shapes of character. Only characters of one shape share SIMD lanes.
    pub rigs: usize,
    /// Groups of characters that are solved one after another, because they need each other.
    pub waves: usize,
    /// How often a character has been bound, since the runtime was made.
    pub binds: u64,
}

impl IkRuntime {
    /// A runtime for our own components. For a [`Host`]'s, use `IkRuntime::<MyHost>::default()`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Not generic, so that it is compiled here, and not at the opt-level of a game's debug build.
    #[inline(never)]
    fn run_with_our_components(&mut self, world: &mut World, ground: &dyn Ground, dt: f32) {
        self.run(world, ground, dt);
    }
}

impl<H: Host> Default for IkRuntime<H> {
    fn default() -> Self {
        let (bindings, holders, plan, passives, workers, timings, switches, lender) =
            Default::default();
        Self {
            bindings,
            holders,
            plan,
            passives,
            workers,
            bad_time_step: None,
            frame: 0,
            timings,
            switches,
            lender,
        }
    }
}

impl<H: Host> IkRuntime<H> {
    /// Binds what changed, moves players and constraints on by `dt` seconds, and writes the results.
    ///
    /// Crowds are spread over the rayon pool that this is called in. Neither the number of threads
    /// nor the CPU changes a bit of the result. A frame in which nothing was spawned, despawned or
    /// linked anew allocates nothing. Bad data never panics: see [`diagnostics`](Self::diagnostics).
    pub fn update(&mut self, world: &mut World, ground: &dyn Ground, dt: f32) {
        match (self as &mut dyn Any).downcast_mut() {
            Some(ours) => IkRuntime::run_with_our_components(ours, world, ground, dt),
            None => self.run(world, ground, dt),
        }
    }

    /// As [`update`](Self::update), and then calls `after` for each `WeaponRig` that ran, with its
    /// entity. That is on this thread, once every stage is done and the results are written, so a
    /// camera that is placed there has no frame of lag.
    pub fn update_then(
        &mut self,
        world: &mut World,
        ground: &dyn Ground,
        dt: f32,
        mut after: impl FnMut(&mut World, Entity, &WeaponPose),
    ) {
        self.update(world, ground, dt);
        for (_, bound) in self.bindings.characters() {
            for (held, id) in
                bound.running().filter(|(held, _)| held.kind == ConstraintKind::WeaponRig)
            {
                if let Some(pose) = bound.character.weapon_pose(id) {
                    after(world, held.entity, &pose);
                }
            }
        }
    }

    fn run(&mut self, world: &mut World, ground: &dyn Ground, dt: f32) {
        let mut laps = Laps::start(self.switches.is_timed);
        self.catch_up(world);
        self.timings = Timings { bind: laps.lap(), ..Timings::default() };
        let is_sound = dt.is_finite() && dt >= 0.0;
        self.bad_time_step = (!is_sound).then(|| Diagnostic::of_frame(Problem::BadTimeStep(dt)));

        let (timed, switches) = (TimedGround::new(ground), self.switches);
        let ground = if switches.is_timed { &timed } else { ground };
        let Self { bindings, passives, timings, .. } = self;
        let terms = Terms { ground, dt, number: self.frame, switches };
        Frame { bindings, passives, timings, terms }.run(
            world,
            &self.plan,
            &mut self.workers,
            &mut self.lender,
        );
        self.timings.rays = timed.total();
        self.timings.solvers = self.timings.solvers.saturating_sub(self.timings.rays);
        self.switches.was_enabled = switches.is_enabled;
        self.frame = self.frame.wrapping_add(1);
    }

    /// Binds what changed in the world.
    pub(crate) fn catch_up(&mut self, world: &mut World) {
        crate::bind::capture_rests::<H>(world);
        let changes = self.bindings.hierarchy.changes::<H>(world);
        let rebound = self.bindings.refresh(world, changes);
        if rebound != Rebound::Nothing {
            let before = std::mem::replace(&mut self.plan, Plan::new(&mut self.bindings));
            if rebound == Rebound::Characters || !self.plan.seats_like(&before) {
                self.lender.forget_seats();
            }
        }
    }

    /// The number of the next update, which a [`Lod`](crate::Lod)'s `phase` goes by. It starts at 0.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Replaces that, so that peers agree on who is solved when, and after a rollback.
    pub fn set_frame(&mut self, frame: u64) {
        self.frame = frame;
    }

    /// Has each update time its stages, which costs a few percent. False by default.
    pub fn set_timed(&mut self, is_timed: bool) {
        self.switches.is_timed = is_timed;
    }

    /// Those of the last update; all zero unless it was [timed](Self::set_timed).
    pub fn timings(&self) -> Timings {
        self.timings
    }

    /// False switches clips and constraints off, for an editor: `update` then only propagates the
    /// authored pose, and players stand still. Once it is on again, every constraint starts afresh,
    /// and no cross-fade is left.
    pub fn set_enabled(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.switches.is_enabled, enabled) != enabled {
            self.switches.was_enabled = false;
            self.reset_characters();
        }
    }

    /// False plays the clips with no constraint, to compare the two. Once it is on again, every
    /// constraint starts afresh. True by default.
    pub fn set_constraints_enabled(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.switches.runs_constraints, enabled) != enabled {
            self.reset_characters();
        }
    }

    pub(crate) fn reset_characters(&mut self) {
        self.bindings.slots.iter_mut().flatten().for_each(|bound| bound.character.reset());
    }

    /// Whether clips and constraints run. True by default.
    pub fn is_enabled(&self) -> bool {
        self.switches.is_enabled
    }

    /// Chooses the instructions. It changes the speed, and never the result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.workers.simd = simd;
    }

    /// False leaves the world transforms of scenery to the host. Those of rigs, and of whatever
    /// hangs on a joint that moves, are still written. True by default.
    pub fn set_propagates_scenery(&mut self, propagates: bool) {
        self.switches.propagates_scenery = propagates;
    }

    /// False writes no world transform and no matrix, for the frames that a rollback plays again.
    /// All running state moves on as usual. True by default.
    pub fn set_writes_outputs(&mut self, writes: bool) {
        if !std::mem::replace(&mut self.switches.writes_outputs, writes) && writes {
            self.bindings.slots.iter_mut().flatten().for_each(|bound| bound.character.make_due());
        }
    }

    /// What was wrong at the last update. A problem is listed for as long as it lasts.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_characters = self.bindings.characters().flat_map(|(_, bound)| {
            let unmatched = bound.holders.iter().filter_map(|holder| holder.unmatched.as_ref());
            let lasting = bound.diagnostics.iter().chain(unmatched.flat_map(|it| &it.diagnostics));
            lasting.chain(&bound.mishaps)
        });
        self.bindings.hierarchy.faults().chain(&self.bad_time_step).chain(of_characters)
    }

    /// How close the `TwoBoneIk` or `ChainIk` on this entity came, or its `WeaponRig`'s farther
    /// hand, if it ran at the last update.
    pub fn reach(&self, entity: Entity) -> Option<Reach> {
        [ConstraintKind::ChainIk, ConstraintKind::TwoBoneIk, ConstraintKind::WeaponRig]
            .into_iter()
            .find_map(|kind| {
                let (slot, id) =
                    self.bindings.running(self.bindings.hierarchy.id_of(entity)?, kind)?;
                self.bindings.bound(slot).character.reach(id)
            })
    }

    /// Hands `hear` each foot that met or left the ground at the last update, with the entity that
    /// holds its constraint.
    pub fn foot_events(&self, mut hear: impl FnMut(Entity, &FootEvent)) {
        for (_, bound) in self.bindings.characters() {
            for (held, id) in bound.running().filter(|(held, _)| held.kind.asks_ground()) {
                bound.character.foot_events(id).iter().for_each(|event| hear(held.entity, event));
            }
        }
    }

    /// The entities that had a constraint or a player at the last update, once for each.
    pub fn actors(&self) -> impl Iterator<Item = Entity> {
        self.bindings.characters().flat_map(|(_, bound)| bound.actors())
    }

    /// Shows what every constraint did at the last update, given the same ground. It changes no
    /// state, and costs more than the update did: in a crowd, draw [one](Self::debug_draw_character).
    pub fn debug_draw(&self, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        self.bindings.characters().for_each(|(_, bound)| self.draw_bound(bound, ground, draw));
    }

    /// As [`debug_draw`](Self::debug_draw), for the character that `entity` is part of.
    pub fn debug_draw_character(
        &self,
        entity: Entity,
        ground: &dyn Ground,
        draw: &mut dyn DebugDraw,
    ) {
        if let Some(slot) = self.bindings.slot_of(entity) {
            self.draw_bound(self.bindings.bound(slot), ground, draw);
        }
    }

    fn draw_bound(&self, bound: &Bound, ground: &dyn Ground, draw: &mut dyn DebugDraw) {
        if self.switches.is_enabled && self.switches.runs_constraints {
            bound.character.debug_draw(ground, draw);
        }
    }

    /// The size of the work, as of the last update.
    pub fn stats(&self) -> Stats {
        Stats {
            characters: self.bindings.characters().count(),
            joints: self.bindings.characters().map(|(_, bound)| bound.joint_count()).sum(),
            rigs: self.bindings.rigs.count(),
            waves: self.plan.wave_count(),
            binds: self.bindings.binds,
        }
    }
}

impl<H: Host> fmt::Debug for IkRuntime<H> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("IkRuntime").field(&self.stats()).finish()
    }
}
