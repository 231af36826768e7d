//! Uses the crates from outside, as a game does.

mod custom_files;
mod custom_runtime;
#[path = "../../src/bin/custom_constraint/gaze.rs"]
mod gaze;
mod layers;
mod manual;
mod output;
