//! How a command can fail, and what the user is told.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use ik_scene::{LoadError, Problem, printable};

use crate::output;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Scene(#[from] LoadError),
    #[error(transparent)]
    Model(#[from] Problem),
    /// Failed scripts, or the warnings that fail `check`, have been shown already.
    #[error("the scene has problems")]
    Shown,
    #[error("{} has no character to time: nothing in it has a clip or a constraint", .0.display())]
    NoCharacters(PathBuf),
    #[error("the trace would overwrite the scene {}", .0.display())]
    TraceOverScene(PathBuf),
    #[error("cannot write {}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Failure {
    /// Says what went wrong on standard error, and gives the exit code.
    pub fn report(self) -> ExitCode {
        match &self {
            Self::Output(error) | Self::File { error, .. }
                if error.kind() == ErrorKind::BrokenPipe =>
            {
                return ExitCode::SUCCESS;
            }
            Self::Scene(error) => output::problems_with_tally(&Vec::from_iter(error.problems())),
            Self::Model(problem) => output::problems([problem]),
            Self::Shown => {}
            other => output::message(&format!("error: {}", printable(&other.to_string()))),
        }
        ExitCode::from(if matches!(self, Self::TraceOverScene(_)) { 2 } else { 1 })
    }
}
