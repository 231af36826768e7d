//! The `ik` command: arguments and printing around `ik-scene`.

mod bench;
mod check;
mod failure;
mod flags;
mod inspect;
mod output;
mod run;
mod timing;
mod trace;

use std::process::ExitCode;

use clap::Parser;

use crate::failure::Failure;

/// Runs scenes of procedurally animated characters, with no window.
#[derive(Parser)]
#[command(name = "ik", version, after_help = "Start with: ik run scenes/first.ron")]
enum Command {
    /// Play a scene and print a summary
    Run(run::Run),
    /// List every problem in a scene
    Check(check::Check),
    /// Show a model's nodes and clips
    Inspect(inspect::Inspect),
    /// Time the runtime on a scene
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(run) => run.execute(),
        Command::Check(check) => check.execute(),
        Command::Inspect(inspect) => inspect.execute(),
        Command::Bench(bench) => bench.execute(),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
