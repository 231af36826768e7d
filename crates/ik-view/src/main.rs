//! `ik-view`: a window that plays a scene, edits it and saves it.
//!
//! [`session`] holds all of the logic and needs no window. [`gpu`] draws the runtime's output with
//! wgpu, and [`ui`] lays both out with egui.

mod gamepad;
mod gpu;
mod record;
mod session;
mod ui;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;

use clap::Parser;
use egui::ViewportBuilder;
use ik_scene::{Options, printable};

use crate::session::{FPS, Session};
use crate::ui::{App, Screenshot};

/// The latest moment that `--at` can name, in seconds.
const MAX_START: f64 = 3600.0;

/// Plays a scene in a window, edits it and saves it
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A RON scene, or a glTF, VRM, FBX or BVH model
    #[arg(default_value = "builtin:mannequin")]
    file: PathBuf,
    /// Draw one frame into this PNG file, and exit
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Start paused at this time
    #[arg(long, value_name = "S", value_parser = seconds)]
    at: Option<f64>,
    /// Start with this entity or bone selected
    #[arg(long, value_name = "NAME")]
    select: Option<String>,
    /// Let models take buffers and images from this folder too, not only from their own
    #[arg(long, value_name = "DIR")]
    allow_folder: Vec<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_START).contains(seconds));
    seconds.ok_or_else(|| format!("expected seconds from 0 to {MAX_START}"))
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(report) => {
            eprintln!("{report}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<(), String> {
    let error = |message: &str| format!("error: {}", printable(message));
    let options = arguments.allow_folder.iter().fold(Options::default(), Options::allow_folder);
    let colored = io::stderr().is_terminal();
    let mut session =
        Session::open(&arguments.file, options).map_err(|problem| problem.report(colored))?;
    // A window can wait for a broken scene to be mended, but these cannot.
    if (arguments.screenshot.is_some() || arguments.select.is_some())
        && session.errors().next().is_some()
    {
        return Err(Vec::from_iter(session.errors().map(|it| it.report(colored))).join("\n"));
    }
    if let Some(name) = &arguments.select {
        let missing = || error(&format!("the scene has no entity or bone `{name}`"));
        session.select(Some(session.find(name).ok_or_else(missing)?));
    }
    if let Some(seconds) = arguments.at {
        session.seek((seconds * FPS).round() as u64);
    }
    let (outcome, screenshot_outcome) = mpsc::channel();
    let screenshot = arguments.screenshot.map(|path| Screenshot::open(&path, &session, outcome));
    let screenshot = screenshot.transpose().map_err(|reason| error(&reason.to_string()))?;

    let viewport = ViewportBuilder::default().with_inner_size([1440.0, 860.0]);
    let viewport = viewport.with_min_inner_size([900.0, 540.0]).with_drag_and_drop(true);
    let shown = eframe::run_native(
        "ik-view",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(|context| Ok(Box::new(App::new(context, session, screenshot)?))),
    );
    shown.map_err(|reason| {
        let lack = match reason {
            eframe::Error::Wgpu(_) | eframe::Error::AppCreation(_) => "no graphics adapter can draw the window",
            _ => "there is no display to open a window on",
        };
        format!(
            "error: {lack}\n  cause: {}\n  help: `ik render` draws a scene with no display and no GPU",
            printable(&reason.to_string())
        )
    })?;
    screenshot_outcome.try_recv().unwrap_or(Ok(())).map_err(|reason| error(&reason))
}
