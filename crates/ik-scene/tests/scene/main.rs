//! Scenes, as a user of the library meets them.

#[cfg(feature = "rapier")]
mod colliders;
mod crowds;
mod errors;
mod files;
#[cfg(feature = "rapier")]
mod ground;
mod models;
mod movement;
mod poses;
#[cfg(feature = "rapier")]
mod shipped;
mod support;
mod warnings;
