use std::any::Any;
use std::fmt;

use hecs::{Entity, World};
use ik_core::weapon::WeaponPose;
use ik_core::{ConstraintKind, DebugDraw, FootEvent, Ground, Reach, Simd};

use crate::bind::{Bindings, Bound};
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
            switches: Switches::ALL_ON,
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
                let pose = bound.lock().weapon_pose(id);
                if let Some(pose) = pose {
                    after(world, held.entity, &pose);
                }
            }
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
        self.bindings.slots.iter_mut().flatten().for_each(|bound| bound.character().reset());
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

    /// How close the `TwoBoneIk` or `ChainIk` on this entity came, or its `WeaponRig`'s farther
    /// hand, if it ran at the last update.
    pub fn reach(&self, entity: Entity) -> Option<Reach> {
        [ConstraintKind::ChainIk, ConstraintKind::TwoBoneIk, ConstraintKind::WeaponRig]
            .into_iter()
            .find_map(|kind| {
                let (bound, id) = self.bindings.running(entity, kind)?;
                bound.lock().reach(id)
            })
    }

    /// Hands `hear` each foot that met or left the ground at the last update, with the entity that
    /// holds its constraint.
    pub fn foot_events(&self, mut hear: impl FnMut(Entity, &FootEvent)) {
        for (_, bound) in self.bindings.characters() {
            for (held, id) in bound.running().filter(|(held, _)| held.kind.asks_ground()) {
                // The lock is let go for each call, so that `hear` may ask the runtime too.
                let event = |index: usize| bound.lock().foot_events(id).get(index).copied();
                (0..).map_while(event).for_each(|event: FootEvent| hear(held.entity, &event));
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
            bound.lock().debug_draw(ground, draw);
        }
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
