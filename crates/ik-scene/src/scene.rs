//! A loaded scene, and the order of things in its frame.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hecs::World;
use ik_world::IkRuntime;
use xxhash_rust::xxh3::Xxh3Default;

use crate::document::Document;
use crate::physics::Physics;
use crate::problem::Problems;
use crate::roster::Roster;
use crate::scripting::Scripting;
use crate::source::Source;
use crate::spawn::Spawner;
use crate::warnings::Warnings;
use crate::{
    Cause, LoadError, Options, Problem, SaveError, SceneEntity, blueprint, format, movement, save,
    timeline,
};

/// A running scene. Characters are solved in the caller's rayon pool.
pub struct Scene {
    world: World,
    runtime: IkRuntime,
    physics: Physics,
    scripting: Scripting,
    roster: Roster,
    document: Document,
    warnings: Warnings,
    hash: Xxh3Default,
    fps: f64,
    frame: u64,
    update_time: Duration,
}

impl Scene {
    /// Reads a scene file and its models, and solves frame 0: a step of no length, at time 0.
    ///
    /// The error lists everything that is wrong, not only the first thing. A name that matches
    /// nothing is no error: see [`warnings`](Self::warnings). Nor does a script that fails stop the
    /// scene: see [`script_errors`](Self::script_errors).
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self, LoadError> {
        Self::from_source(Source::read(path.as_ref())?, options)
    }

    /// As [`load`](Self::load), for text that is in memory. `path` names it in messages, and the
    /// paths of its models are relative to that file's folder.
    pub fn from_text(
        text: &str,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Self, LoadError> {
        Self::from_source(Source::new(text, path.as_ref()), options)
    }

    fn from_source(source: Arc<Source>, options: &Options) -> Result<Self, LoadError> {
        if !(options.fps.is_normal() && options.fps > 0.0) {
            return Err(Problem::from(Cause::out_of_range("fps", "a number above 0")).into());
        }
        let mut problems = Problems::default();
        let trees = format::read_scene(&source, &mut problems);
        let blueprints = blueprint::resolve(&trees, options.crowd_count, &mut problems);

        let mut scene = Self {
            world: World::new(),
            runtime: IkRuntime::new(),
            physics: Physics::default(),
            scripting: Scripting::default(),
            roster: Roster::default(),
            document: Document::new(&source, trees),
            warnings: Warnings::new(problems),
            hash: Xxh3Default::new(),
            fps: options.fps,
            frame: 0,
            update_time: Duration::ZERO,
        };
        scene.runtime.set_simd(options.simd);
        let Self { world, physics, scripting, roster, warnings, .. } = &mut scene;
        let mut spawner = Spawner { world, physics, scripting, roster, warnings };
        let first_copies = blueprints.iter().map(|blueprint| spawner.spawn(blueprint)).collect();
        scene.document.watch(first_copies, &scene.world);

        // What is sound is bound even after an error, so that its problems are listed as well.
        scene.start();
        scene.warnings.sort(&source);
        if scene.warnings.problems.has_errors() {
            let mut problems = scene.warnings.problems.found;
            problems.extend(scene.scripting.into_errors());
            return Err(LoadError::new(problems));
        }
        Ok(scene)
    }

    fn start(&mut self) {
        self.physics.start(&self.world);
        self.steer(0.0);
        self.move_entities(0.0);
        if self.physics.has_colliders() {
            // Colliders on bones take the last solved pose, and there is none yet. A spare runtime
            // makes one, so that no state of the real one starts from the wrong ground.
            self.physics
                .with_ground(|ground| IkRuntime::new().update(&mut self.world, ground, 0.0));
            self.physics.note_solved_poses(&self.world);
            self.physics.follow(&mut self.world);
        }
        self.solve(0.0);
    }

    /// Solves the next frame: events and scripts, then movement, physics, clips and constraints.
    pub fn step(&mut self) {
        self.frame += 1;
        self.steer(self.fps.recip() as f32);
        self.move_entities(self.fps.recip());
        self.solve(self.fps.recip() as f32);
    }

    fn steer(&mut self, dt: f32) {
        let time = self.time();
        self.scripting.update(&mut self.world, &mut self.runtime, time, dt);
        timeline::play_due_clips(&mut self.world, time);
    }

    fn move_entities(&mut self, dt: f64) {
        let time = self.time();
        movement::advance(&mut self.world, time, dt);
        self.physics.follow(&mut self.world);
    }

    fn solve(&mut self, dt: f32) {
        self.physics.with_ground(|ground| {
            let start = Instant::now();
            self.runtime.update(&mut self.world, ground, dt);
            self.update_time = start.elapsed();
        });
        self.physics.note_solved_poses(&self.world);
        self.runtime.diagnostics().for_each(|diagnostic| self.warnings.keep(diagnostic));
        self.roster.hash_into(&mut self.hash, &self.world);
    }

    /// The number of the latest frame: 0 after loading.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The time of the latest frame, in seconds.
    pub fn time(&self) -> f64 {
        self.frame as f64 / self.fps
    }

    /// Every entity, in the file's order: each is followed by its model's nodes and then by its
    /// children, and a crowd's copies follow one another.
    pub fn entities(&self) -> impl Iterator<Item = SceneEntity<'_>> {
        self.roster.iter(&self.world)
    }

    /// What has been wrong in any frame so far: frame 0's in the file's order, then the others as
    /// they arose. One mistake in a crowd is one warning, which counts its [`copies`](Problem::copies).
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings.problems.found
    }

    /// Why scripts have been stopped, in any frame so far. One mistake in a crowd is one error.
    pub fn script_errors(&self) -> &[Problem] {
        self.scripting.errors()
    }

    /// What scripts printed in the latest frame, as they wrote it: see [`printable`](crate::printable).
    pub fn printed(&self) -> &[String] {
        self.scripting.printed()
    }

    /// A hash of every world transform of every frame so far. Neither the number of threads nor
    /// the SIMD level changes it.
    pub fn hash(&self) -> u64 {
        self.hash.digest()
    }

    /// How long [`IkRuntime::update`] took in the latest frame, without the rest of the step.
    pub fn update_time(&self) -> Duration {
        self.update_time
    }

    /// The runtime, for its statistics and each limb's reach.
    pub fn runtime(&self) -> &IkRuntime {
        &self.runtime
    }

    /// The entities and their components.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For moving a target or editing a constraint between frames. Entities that are spawned here
    /// are solved too, but are not among [`entities`](Self::entities), nor in the hash.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Makes the present settings of the constraints and players part of what is
    /// [saved](Self::save), whether [`world_mut`](Self::world_mut) or a script has changed them.
    /// A crowd takes those of its first copy.
    pub fn keep_settings(&mut self) -> Result<(), SaveError> {
        self.document.keep_settings(&self.world)
    }

    /// The text of the scene as it starts, with defaults left out. Comments are not kept.
    pub fn to_ron(&self) -> Result<String, SaveError> {
        self.document.text(None)
    }

    /// Writes [its text](Self::to_ron) whole or not at all, with paths that lead from the new file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        save::save(path.as_ref(), |folder| self.document.text(Some(folder)))
    }
}
