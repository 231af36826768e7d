//! The runtime, through its public API.

mod bad_input;
mod binding;
mod characters;
mod control;
mod crowd;
mod determinism;
mod ecs;
mod hierarchy;
mod hosts;
mod levels;
mod lod;
mod names;
mod outputs;
mod packed;
mod parts;
mod plain_crowds;
mod players;
mod random_edits;
mod rollback;
mod running_state;
mod saved;
mod secondary;
mod support;
mod targets;
mod waves;
mod wide_blends;
