//! How a command can fail, and what the user is told.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use ik_scene::{LoadError, Problem, SaveError, printable};
use ik_tools::bake::BakeError;
use ik_tools::render::RenderError;
use ik_tools::retarget::RetargetError;

use crate::output;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Scene(#[from] LoadError),
    #[error(transparent)]
    Model(#[from] Problem),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Save(#[from] SaveError),
    /// Arguments that make no sense together.
    #[error("{0}")]
    Usage(String),
    /// A failure whose details are already printed, such as script errors or `check`'s warnings.
    #[error("the scene has problems")]
    AlreadyReported,
    #[error("{} has no character to time: nothing in it has a clip or a constraint", .0.display())]
    NoCharacters(PathBuf),
    #[error("a script failed, so nothing was written")]
    BakeScriptFailed,
    #[error(transparent)]
    Bake(#[from] BakeError),
    #[error(transparent)]
    Retarget(#[from] RetargetError),
    #[error("{} exists; give --force to replace it, or another name with -o", .0.display())]
    Exists(PathBuf),
    #[error("{} exists, and is not an earlier bake; give --force to replace it, or another name with -o", .0.display())]
    NotABake(PathBuf),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Failure {
    /// Whether an output pipe was closed by its reader, as `head` does once it has enough.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) | Self::Save(SaveError::File { error, .. })
            if error.kind() == ErrorKind::BrokenPipe)
    }

    /// A command's result once it has written its output. A failed scene is still a failure if the
    /// pipe was closed.
    pub fn outcome(passed: bool, write_result: Result<(), Self>) -> Result<(), Self> {
        if passed {
            return write_result;
        }
        Err(write_result
            .err()
            .filter(|failure| !failure.is_closed_pipe())
            .unwrap_or(Self::AlreadyReported))
    }

    /// Says what went wrong on standard error, and gives the exit code.
    pub fn report(self) -> ExitCode {
        match &self {
            _ if self.is_closed_pipe() => return ExitCode::SUCCESS,
            Self::Scene(error) => output::problems_with_totals(&Vec::from_iter(error.problems())),
            Self::Model(problem) | Self::Retarget(RetargetError::Load(problem)) => {
                output::problems([problem])
            }
            Self::Render(RenderError::UnknownEntity(problem)) => output::problems([&**problem]),
            Self::AlreadyReported => {}
            other => output::message(&format!("error: {}", printable(&other.to_string()))),
        }
        if let Self::Bake(BakeError::SeveralCharacters { .. }) = self {
            output::message("help: choose one with `--character NAME` or `--character '#0'`");
        }
        let is_usage = matches!(
            self,
            Self::Save(SaveError::OverInput(_))
                | Self::Usage(_)
                | Self::Render(RenderError::OutOfRange { .. } | RenderError::TooLarge { .. })
        );
        ExitCode::from(if is_usage { 2 } else { 1 })
    }
}
