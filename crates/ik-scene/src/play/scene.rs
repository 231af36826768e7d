//! A loaded scene, and the order of things in its frame.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hecs::{Entity, World};
use ik_world::{DebugDraw, Ground, IkRuntime, SolvedTransform};
use xxhash_rust::xxh3::Xxh3Default;

use super::document::Document;
use super::driving::Driving;
use super::physics::Physics;
use super::roster::Roster;
use super::scripting::Scripting;
use super::spawn::Spawner;
use super::tracks::Playing;
use super::warnings::Warnings;
use super::{ColliderMesh, SceneEntity, movement, timeline};
use crate::diagnostics::{Cause, LoadError, Place, Problem, Problems, SaveError};
use crate::format::{Limit, Origin, OutputFile, read_scene};
use crate::load::{Options, resolve_blueprints};

/// A running scene. Characters are solved in the caller's rayon pool.
pub struct Scene {
    world: World,
    runtime: IkRuntime,
    physics: Physics,
    driving: Driving,
    scripting: Scripting,
    tracks: Playing,
    roster: Roster,
    document: Document,
    /// The files that its text refers to.
    files: Vec<PathBuf>,
    warnings: Warnings,
    hash: Xxh3Default,
    options: Options,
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
        Self::from_origin(Origin::read(path.as_ref())?, options)
    }

    /// As [`load`](Self::load), for text that is in memory. `path` names it in messages, and the
    /// paths of its models are relative to that file's folder.
    pub fn from_text(
        text: &str,
        path: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Self, LoadError> {
        Self::from_origin(Origin::of_text(text, path.as_ref()), options)
    }

    /// The same text loaded again, at frame 0, to play with its clips and movement alone. Each
    /// entity has the same handle in both. Edits by [`world_mut`](Self::world_mut) are not in it.
    pub fn without_constraints(&self) -> Result<Self, LoadError> {
        let origin = Origin::in_memory(self.document.source().clone());
        Self::from_origin(origin, &self.options.clone().constraints(false))
    }

    fn from_origin(origin: Origin, options: &Options) -> Result<Self, LoadError> {
        if !(options.fps.is_normal() && options.fps > 0.0) {
            return Err(Problem::from(Cause::out_of_range("fps", "a number above 0")).into());
        }
        let (source, mut problems) = (origin.source.clone(), Problems::default());
        let written = read_scene(&source, &mut problems);
        let (blueprints, files) = resolve_blueprints(&written.trees, options, &mut problems);

        let mut scene = Self {
            world: World::new(),
            runtime: IkRuntime::new(),
            physics: Physics::default(),
            driving: Driving::default(),
            scripting: Scripting::default(),
            tracks: Playing::default(),
            roster: Roster::default(),
            document: Document::new(origin, written),
            files,
            warnings: Warnings::new(problems),
            hash: Xxh3Default::new(),
            options: options.clone(),
            frame: 0,
            update_time: Duration::ZERO,
        };
        scene.runtime.set_simd(options.simd);
        scene.runtime.set_constraints_enabled(options.constraints);
        let Self { world, physics, scripting, roster, warnings, .. } = &mut scene;
        let mut spawner = Spawner { world, physics, scripting, roster, warnings };
        let first_copies = blueprints.iter().map(|blueprint| spawner.spawn(blueprint)).collect();
        scene.document.watch(first_copies, &scene.world);

        // What is sound is bound even after an error, so that its problems are listed as well.
        scene.start(options);
        scene.warnings.sort(&source);
        if scene.warnings.problems.has_errors() {
            let mut problems = scene.warnings.problems.found;
            problems.extend(scene.scripting.into_errors());
            return Err(LoadError::new(problems));
        }
        Ok(scene)
    }

    fn start(&mut self, options: &Options) {
        if options.solved_transforms {
            for entity in Vec::from_iter(self.entities().map(|listed| listed.entity)) {
                _ = self.world.insert_one(entity, SolvedTransform::default());
            }
        }
        self.physics.start(&self.world);
        self.driving = Driving::new(&mut self.world, &self.physics, &mut self.warnings);
        self.tracks = Playing::start(&mut self.world, &mut self.warnings);
        self.steer(0.0);
        self.move_entities(0.0);
        if self.physics.has_colliders() {
            // Colliders on bones take the last solved pose, and there is none yet. A spare runtime
            // makes one, so that no state of the real one starts from the wrong ground.
            let mut spare = IkRuntime::new();
            spare.set_constraints_enabled(options.constraints);
            self.physics.with_ground(|ground| spare.update(&mut self.world, ground, 0.0));
            self.physics.note_solved_poses(&self.world);
            self.physics.follow(&mut self.world);
        }
        self.solve(0.0);
    }

    /// Solves the next frame: tracks, events and scripts, then movement, physics, clips and constraints.
    pub fn step(&mut self) {
        self.frame += 1;
        self.steer(self.options.fps.recip() as f32);
        self.move_entities(self.options.fps.recip());
        self.solve(self.options.fps.recip() as f32);
    }

    fn steer(&mut self, dt: f32) {
        let time = self.time();
        self.tracks.set_fields(&mut self.world, &mut self.runtime, time, &mut self.warnings);
        self.driving.send_events(&mut self.scripting);
        self.scripting.update(&mut self.world, &mut self.runtime, time, dt);
        timeline::play_due_clips(&mut self.world, time);
    }

    fn move_entities(&mut self, dt: f64) {
        let time = self.time();
        movement::advance(&mut self.world, time, dt);
        let Self { world, runtime, physics, driving, warnings, .. } = self;
        physics.follow(world);
        driving.advance(world, runtime, physics, warnings, dt as f32);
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
        self.frame as f64 / self.options.fps
    }

    /// Every entity, in the file's order: each is followed by its model's nodes and then by its
    /// children, and a crowd's copies follow one another.
    pub fn entities(&self) -> impl Iterator<Item = SceneEntity<'_>> {
        self.roster.iter(&self.world)
    }

    /// Whether any of its models is packed: see [`Options::packing`].
    pub fn has_packed_models(&self) -> bool {
        self.roster.has_packed()
    }

    /// Whether any entity has a script.
    pub fn has_scripts(&self) -> bool {
        !self.scripting.is_empty()
    }

    /// What it was loaded with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Its own file and those that it refers to, as sorted canonical paths: models, clips and mesh
    /// colliders with their buffers and images, profiles and scripts.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.files.iter().chain([&self.document.source().path]).map(PathBuf::as_path);
        let distinct = HashSet::<_>::from_iter(named.chain(self.scripting.files()));
        let found = distinct.into_iter().filter_map(|file| file.canonicalize().ok());
        BTreeSet::from_iter(found).into_iter().collect()
    }

    /// The scene's `limits`, each with where it is written. Playing does not check them:
    /// `ik_tools::report` does.
    pub fn limits(&self) -> impl Iterator<Item = (&Limit, &Place)> {
        self.document.written.limits.iter().map(|limit| (&limit.value, &limit.place))
    }

    /// The scene's `warm_up`: the seconds at its start that a quality report leaves out.
    pub fn warm_up(&self) -> f64 {
        self.document.written.warm_up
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

    /// Has the runtime [time](IkRuntime::timings) the stages of each update.
    pub fn set_timed(&mut self, is_timed: bool) {
        self.runtime.set_timed(is_timed);
    }

    /// Lends the scene's colliders as they were in the latest frame, to cast rays at. With none,
    /// the ground [is absent](Ground::is_absent).
    pub fn with_ground<T>(&self, ask: impl FnOnce(&dyn Ground) -> T) -> T {
        self.physics.with_ground(ask)
    }

    /// Builds the triangles of each collider, in the file's order. They never change: keep them.
    pub fn collider_meshes(&self) -> impl Iterator<Item = ColliderMesh> {
        self.physics.meshes(&self.world)
    }

    /// Shows what every constraint and mover did in the latest frame.
    pub fn debug_draw(&self, draw: &mut dyn DebugDraw) {
        self.with_ground(|ground| self.runtime.debug_draw(ground, draw));
        self.driving.debug_draw(&self.world, None, draw);
    }

    /// As [`debug_draw`](Self::debug_draw), for the character that `entity` is part of.
    pub fn debug_draw_character(&self, entity: Entity, draw: &mut dyn DebugDraw) {
        self.with_ground(|ground| self.runtime.debug_draw_character(entity, ground, draw));
        self.driving.debug_draw(&self.world, Some(entity), draw);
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

    /// The scene as it starts, written afresh: with defaults left out, and no comments.
    pub fn to_ron(&self) -> Result<String, SaveError> {
        self.document.to_ron()
    }

    /// Writes the scene as it starts, whole or not at all. That is its own text, with the comments
    /// and the layout, the [kept settings](Self::keep_settings), and paths that lead from the new file.
    ///
    /// It fails where `path` is a file that the scene refers to, or is the scene's own and has had
    /// its values edited since it was loaded or saved.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let (mut referred_to, own) =
            (self.files(), self.document.source().path.canonicalize().ok());
        referred_to.retain(|file| Some(file) != own.as_ref());
        self.document.check_needs(&self.options)?;
        self.document.save(OutputFile::open(path.as_ref(), &referred_to)?)
    }
}
