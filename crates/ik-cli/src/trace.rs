//! `ik run --trace`: world transforms as JSON Lines.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use ik_scene::{Cause, Noun, OutputFile, Problem, SaveError, Scene, SceneEntity};
use serde::Serialize;

use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Trace")]
pub struct TraceFlags {
    /// Write each frame's world transforms to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only the entities of these exact names
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', requires = "trace")]
    watch: Vec<String>,
    /// Trace only every Nth frame
    #[arg(long, value_name = "N", default_value = "1", requires = "trace", value_parser = value_parser!(u64).range(1..))]
    every: u64,
}

impl TraceFlags {
    /// Creates the file, if one is asked for. Call it only once the scene has loaded.
    pub fn open(&self, scene: &Scene) -> Result<Option<Trace<'_>>, Failure> {
        let Some(path) = &self.trace else { return Ok(None) };
        let file = OutputFile::stream(path, &scene.files())?;
        let watched = self.watch.iter().map(String::as_str).collect();
        Ok(Some(Trace { path, file: BufWriter::new(file), watched, every: self.every }))
    }

    /// A warning for each watched name that no entity has.
    pub fn unknown_names(&self, scene: &Scene) -> Vec<Problem> {
        if self.watch.is_empty() {
            return Vec::new();
        }
        let names: BTreeSet<_> = scene.entities().map(|entity| entity.name).collect();
        let unknown = self.watch.iter().filter(|name| !names.contains(name.as_str()));
        unknown
            .map(|name| Cause::unknown(Noun::Entity, name, names.iter().copied()).into())
            .collect()
    }
}

pub struct Trace<'a> {
    path: &'a Path,
    file: BufWriter<Box<dyn Write + Send>>,
    /// The names to trace. If empty, every entity is traced.
    watched: HashSet<&'a str>,
    every: u64,
}

#[derive(Serialize)]
struct Line<'a> {
    frame: u64,
    time: f64,
    entities: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    root: &'a str,
    copy: usize,
    name: &'a str,
    position: [f32; 3],
    rotation: [f32; 4],
}

impl Trace<'_> {
    /// Writes the scene's latest frame, if it is one that was asked for.
    pub fn record(&mut self, scene: &Scene) -> Result<(), Failure> {
        if !scene.frame().is_multiple_of(self.every) {
            return Ok(());
        }
        let watched = scene
            .entities()
            .filter(|entity| self.watched.is_empty() || self.watched.contains(entity.name));
        let line = Line {
            frame: scene.frame(),
            time: scene.time(),
            entities: watched.map(Entry::from).collect(),
        };
        Ok(self.write(&line).map_err(|error| SaveError::File { path: self.path.into(), error })?)
    }

    /// Flushes each line, so that a reader can follow the run, and an interrupted run leaves whole
    /// lines.
    fn write(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.file, line)?;
        self.file.write_all(b"\n")?;
        self.file.flush()
    }
}

impl<'a> From<SceneEntity<'a>> for Entry<'a> {
    fn from(entity: SceneEntity<'a>) -> Self {
        let SceneEntity { root, copy, name, .. } = entity;
        let pose = entity.pose();
        Self { root, copy, name, position: pose.position.into(), rotation: pose.rotation.into() }
    }
}
