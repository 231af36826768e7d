//! The runtime: the one object that a game holds.

mod results;
mod snapshots;

use std::any::Any;
use std::fmt;

use hecs::{Entity, World};
use ik_core::integration::CharacterExt;
use ik_core::weapon::WeaponPose;
use ik_core::{Ground, Settings, Simd, WeaponRig};
pub use results::Stats;

use crate::bind::{Bindings, Rebound};
use crate::components::{DefaultHost, Host};
use crate::control::{Control, Holders};
use crate::diagnostics::{Diagnostic, Problem};
use crate::frame::{
    Frame, Laps, Lender, Passives, Plan, Switches, Terms, TimedGround, Timings, Workers,
};

/// Animates and solves the characters of one world.
///
/// There is nothing to register. Spawning, despawning, renaming, re-parenting and editing any
/// field take effect at the next [`update`](Self::update), and characters keep their running state
/// through all of them.
pub struct IkRuntime<H: Host = DefaultHost> {
    bindings: Bindings,
    holders: Holders,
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
            for (held, id) in bound.running().filter(|(held, _)| held.kind == WeaponRig::KIND) {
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
    fn catch_up(&mut self, world: &mut World) {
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

    /// Catches up with the world, and opens it to the calls of [`Controller`](crate::Controller).
    ///
    /// Catching up looks at every entity, as an update does. So call this once a frame, and make
    /// all of the frame's calls through what it returns.
    pub fn control<'a>(&'a mut self, world: &'a mut World) -> Control<'a> {
        self.catch_up(world);
        Control::new(world, &mut self.bindings, &mut self.holders)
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

    fn reset_characters(&mut self) {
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
}

impl<H: Host> fmt::Debug for IkRuntime<H> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("IkRuntime").field(&self.stats()).finish()
    }
}
