//! Ragdolls in a host's own loop.

mod fall;
mod game;
mod getting_up;
mod hitboxes;
mod hosts;
mod limp;
mod powered;
mod settings;
