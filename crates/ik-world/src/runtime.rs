use std::any::Any;
use std::fmt;

use hecs::{Entity, World};
use ik_core::{ConstraintKind, Ground, Reach, Simd};

use crate::bind::Bindings;
use crate::control::Holders;
use crate::frame::{Frame, Lender, Passives, Plan, Switches, Workers};
use crate::{DefaultHost, Diagnostic, Host, Problem};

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
    frame_diagnostics: Vec<Diagnostic>,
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
        let (bindings, plan, passives, workers, frame_diagnostics, lender) = Default::default();
        Self {
            bindings,
            holders: Holders::default(),
            plan,
            passives,
            workers,
            frame_diagnostics,
            switches: Switches { is_enabled: true, was_enabled: true, propagates_scenery: true },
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

    fn run(&mut self, world: &mut World, ground: &dyn Ground, dt: f32) {
        self.catch_up(world);
        let diagnostics = &mut self.frame_diagnostics;
        diagnostics.clear();
        if !(dt.is_finite() && dt >= 0.0) {
            diagnostics.push(Diagnostic::of_frame(Problem::BadTimeStep(dt)));
        }
        let (bindings, passives, switches) =
            (&mut self.bindings, &mut self.passives, self.switches);
        let mut frame = Frame { bindings, passives, diagnostics, ground, dt, switches };
        frame.run(world, &self.plan, &mut self.workers, &mut self.lender);
        self.switches.was_enabled = self.switches.is_enabled;
    }

    /// Binds what changed in the world.
    pub(crate) fn catch_up(&mut self, world: &mut World) {
        crate::bind::capture_rests::<H>(world);
        let changes = self.bindings.hierarchy.changes::<H>(world);
        if self.bindings.refresh(world, changes) {
            self.plan = Plan::new(&mut self.bindings);
            self.lender.forget_seats();
        }
    }

    /// False switches clips and constraints off, for an editor: `update` then only propagates the
    /// authored pose, and players stand still. Once it is on again, every constraint starts afresh,
    /// and no cross-fade is left.
    pub fn set_enabled(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.switches.is_enabled, enabled) != enabled {
            self.switches.was_enabled = false;
            self.bindings.slots.iter_mut().flatten().for_each(|bound| bound.character().reset());
        }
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

    /// What was wrong at the last update. A problem is listed for as long as it lasts.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_characters = self.bindings.characters().flat_map(|(_, bound)| {
            let unmatched = bound.players.iter().filter_map(|player| player.unmatched.as_ref());
            bound.diagnostics.iter().chain(unmatched.flat_map(|names| &names.diagnostics))
        });
        self.bindings.hierarchy.faults().chain(of_characters).chain(&self.frame_diagnostics)
    }

    /// How close the `TwoBoneIk` on this entity came, if it ran at the last update.
    pub fn reach(&self, entity: Entity) -> Option<Reach> {
        let (bound, id) = self.bindings.running(entity, ConstraintKind::TwoBoneIk)?;
        bound.lock().reach(id)
    }

    /// The size of the work, as of the last update.
    pub fn stats(&self) -> Stats {
        Stats {
            characters: self.bindings.characters().count(),
            joints: self.bindings.characters().map(|(_, bound)| bound.joints.len()).sum(),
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
