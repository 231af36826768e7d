//! A loaded scene, and the order of the steps in its frame.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hecs::{Entity, Or, World};
use ik_core::{Driver, MoveInput, Mover};
use ik_world::{
    Control, DebugDraw, Ground, IkRuntime, ModelInstance, PackedModel, SkinMatrices,
    SolvedTransform, set_lod_by_distance,
};
use xxhash_rust::xxh3::Xxh3Default;

use super::document::Document;
use super::entity_list::EntityList;
use super::movers::Movers;
use super::physics::Physics;
use super::scripting::Scripting;
use super::spawn::Spawner;
use super::tracks::TrackPlayer;
use super::warnings::Warnings;
use super::{ColliderMesh, SceneEntity, movement, timeline};
use crate::diagnostics::{Cause, LoadError, Location, Problem, Problems, SaveError};
use crate::format::{Limit, Origin, OutputFile, read_scene};
use crate::load::{Blueprint, Options, Profiles, resolve_blueprints};

/// A running scene. Characters are solved in the caller's rayon pool.
pub struct Scene {
    world: World,
    runtime: IkRuntime,
    physics: Physics,
    movers: Movers,
    scripting: Scripting,
    tracks: TrackPlayer,
    entity_list: EntityList,
    pub(crate) document: Document,
    /// The input that the next step gives to movers, whatever tracks and scripts say.
    driven: Vec<(Entity, MoveInput)>,
    /// The files that its text refers to.
    files: Vec<PathBuf>,
    warnings: Warnings,
    hash: Xxh3Default,
    options: Options,
    /// An estimate of its memory.
    bytes: u128,
    frame: u64,
    update_time: Duration,
}

impl Scene {
    /// Reads a scene file and its models, and solves frame 0: a step of no length, at time 0.
    ///
    /// The error lists every problem, not only the first. A name that matches nothing is only one
    /// of the [`warnings`](Self::warnings). A script that fails does not stop the scene either: see
    /// [`script_errors`](Self::script_errors).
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
        let mut options = self.options.clone().constraints(false);
        // A report's gauges take about a quarter as much as the scene that they measure.
        options.bytes_taken = self.bytes + self.bytes / 4;
        Self::from_origin(origin, &options)
    }

    pub(crate) fn from_origin(origin: Origin, options: &Options) -> Result<Self, LoadError> {
        if !(options.fps.is_normal() && options.fps > 0.0) {
            return Err(Problem::from(Cause::out_of_range("fps", "a number above 0")).into());
        }
        let source = origin.source.clone();
        let mut problems = Problems::default();
        let written = read_scene(&source, &mut problems);
        let (blueprints, files) =
            resolve_blueprints(&written.trees, options, &mut Profiles::new(), &mut problems);

        let mut scene = Self {
            world: World::new(),
            runtime: new_runtime(options),
            physics: Physics::default(),
            movers: Movers::default(),
            scripting: Scripting::default(),
            tracks: TrackPlayer::default(),
            entity_list: EntityList::default(),
            document: Document::new(origin, written),
            driven: Vec::new(),
            files,
            warnings: Warnings::new(problems),
            hash: Xxh3Default::new(),
            options: options.clone(),
            bytes: blueprints.iter().map(Blueprint::bytes).sum(),
            frame: 0,
            update_time: Duration::ZERO,
        };

        let Self { world, physics, scripting, entity_list, warnings, .. } = &mut scene;
        let mut spawner = Spawner { world, physics, scripting, entity_list, warnings };
        let first_copies = blueprints.iter().map(|blueprint| spawner.spawn(blueprint)).collect();
        scene.document.watch(first_copies, &scene.world);

        // The valid parts are bound even after an error, so that their problems are listed as well.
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
        if options.skin_matrices {
            let models =
                self.world.query_mut::<Entity>().with::<Or<&ModelInstance, &PackedModel>>();
            for entity in Vec::from_iter(models) {
                _ = self.world.insert_one(entity, SkinMatrices::default());
            }
        }
        self.physics.start(&mut self.world);
        self.movers = Movers::new(&mut self.world, &self.physics, &mut self.warnings);
        self.tracks = TrackPlayer::start(&mut self.world, &mut self.warnings);
        self.run_controllers(0.0);
        self.move_entities(0.0);
        if self.physics.has_colliders() {
            // Colliders on bones follow the last solved pose, and there is none yet. A temporary
            // runtime solves one, so that the real runtime's state does not start from the wrong
            // ground.
            let mut temporary_runtime = new_runtime(options);
            self.physics
                .with_ground(|ground| temporary_runtime.update(&mut self.world, ground, 0.0));
            self.physics.follow_solved_poses(&self.world);
            self.physics.update(&mut self.world);
        }
        self.solve(0.0);
    }

    /// Solves the next frame: tracks, events and scripts, then movement, ragdolls, clips and
    /// constraints.
    pub fn step(&mut self) {
        self.frame += 1;
        self.run_controllers(self.options.fps.recip() as f32);
        self.move_entities(self.options.fps.recip());
        self.physics.simulate(&mut self.world, &mut self.runtime, self.options.fps.recip());
        self.solve(self.options.fps.recip() as f32);
    }

    /// Gives an entity's [`Mover`] a player's input for the next step. It overrules tracks, scripts
    /// and a `NavAgent`.
    pub fn drive(&mut self, entity: Entity, input: MoveInput) {
        self.driven.push((entity, input));
    }

    /// The control API, as scripts have it, for use between frames.
    pub fn control(&mut self) -> Control<'_> {
        self.runtime.control(&mut self.world)
    }

    /// Solves frame 0 from scratch, to show an edit of the world. Scripts do not run again.
    pub(crate) fn solve_again(&mut self) {
        self.runtime = new_runtime(&self.options);
        self.move_entities(0.0);
        self.solve(0.0);
    }

    /// The scene, unless one of its scripts has failed.
    pub(crate) fn or_script_errors(self) -> Result<Self, LoadError> {
        if self.script_errors().is_empty() {
            Ok(self)
        } else {
            Err(LoadError::new(self.scripting.into_errors()))
        }
    }

    fn run_controllers(&mut self, dt: f32) {
        let time = self.time();
        self.tracks.set_fields(&mut self.world, &mut self.runtime, time, &mut self.warnings);
        self.movers.send_events(&mut self.scripting);
        self.scripting.update(&mut self.world, &mut self.runtime, time, dt);
        timeline::play_due_clips(&mut self.world, time);
        for (entity, input) in self.driven.drain(..) {
            if let Ok(mover) = self.world.query_one_mut::<&mut Mover>(entity) {
                (mover.driver, mover.input) = (Driver::Player, input);
            }
        }
    }

    fn move_entities(&mut self, dt: f64) {
        let time = self.time();
        movement::advance(&mut self.world, time, dt);
        let Self { world, runtime, physics, movers, warnings, .. } = self;
        physics.update(world);
        movers.advance(world, runtime, physics, warnings, dt as f32);
    }

    fn solve(&mut self, dt: f32) {
        set_lod_by_distance(&mut self.world);
        self.physics.with_ground(|ground| {
            let start = Instant::now();
            self.runtime.update(&mut self.world, ground, dt);
            self.update_time = start.elapsed();
        });
        self.physics.follow_solved_poses(&self.world);
        self.runtime.diagnostics().for_each(|diagnostic| self.warnings.record(diagnostic));
        self.entity_list.hash_into(&mut self.hash, &self.world);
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
        self.entity_list.iter(&self.world)
    }

    /// Whether any entity has a script.
    pub fn has_scripts(&self) -> bool {
        !self.scripting.is_empty()
    }

    /// The options that the scene was loaded with.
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
    pub fn limits(&self) -> impl Iterator<Item = (&Limit, &Location)> {
        self.document.written.limits.iter().map(|limit| (&limit.value, &limit.location))
    }

    /// The scene's `warm_up`: the seconds at its start that a quality report leaves out.
    pub fn warm_up(&self) -> f64 {
        self.document.written.warm_up
    }

    /// The warnings from every frame so far: frame 0's in the file's order, then the others as they
    /// arose. One mistake in a crowd is one warning, which counts its [`copies`](Problem::copies).
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings.problems.found
    }

    /// Why scripts have been stopped, in any frame so far. One mistake in a crowd is one error.
    pub fn script_errors(&self) -> &[Problem] {
        self.scripting.errors()
    }

    /// What scripts printed in the latest frame, unescaped: see [`printable`](crate::printable).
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

    /// Sets whether the runtime [times](IkRuntime::timings) the stages of each update.
    pub fn set_timed(&mut self, is_timed: bool) {
        self.runtime.set_timed(is_timed);
    }

    /// Calls `query` with the scene's colliders as of the latest frame, to cast rays at. With no
    /// colliders, the ground [is absent](Ground::is_absent).
    pub fn with_ground<T>(&self, query: impl FnOnce(&dyn Ground) -> T) -> T {
        self.physics.with_ground(query)
    }

    /// Builds the triangles of each collider, in the file's order. They never change, so cache
    /// them.
    pub fn collider_meshes(&self) -> impl Iterator<Item = ColliderMesh> {
        self.physics.meshes(&self.world)
    }

    /// Shows what every constraint and mover did in the latest frame.
    pub fn debug_draw(&self, draw: &mut dyn DebugDraw) {
        self.with_ground(|ground| self.runtime.debug_draw(ground, draw));
        self.movers.debug_draw(&self.world, None, draw);
    }

    /// As [`debug_draw`](Self::debug_draw), for the character that `entity` is part of.
    pub fn debug_draw_character(&self, entity: Entity, draw: &mut dyn DebugDraw) {
        self.with_ground(|ground| self.runtime.debug_draw_character(entity, ground, draw));
        self.movers.debug_draw(&self.world, Some(entity), draw);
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

    /// The scene's initial state, formatted from scratch: without defaults or comments.
    pub fn to_ron(&self) -> Result<String, SaveError> {
        self.document.to_ron()
    }

    /// Writes the scene's initial state atomically: its own text with comments and layout, plus the
    /// [kept settings](Self::keep_settings), with paths made relative to the new file.
    ///
    /// It fails if `path` is a file that the scene refers to, or is the scene's own file and has
    /// had its values edited since it was loaded or saved.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let mut referred_to = self.files();
        let scene_file = self.document.source().path.canonicalize().ok();
        referred_to.retain(|file| Some(file) != scene_file.as_ref());
        self.document.check_needs(&self.options)?;
        self.document.save(OutputFile::open(path.as_ref(), &referred_to)?)
    }
}

fn new_runtime(options: &Options) -> IkRuntime {
    let mut runtime = IkRuntime::new();
    runtime.set_simd(options.simd);
    runtime.set_constraints_enabled(options.constraints);
    runtime
}
