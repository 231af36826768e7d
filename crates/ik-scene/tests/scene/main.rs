//! Scenes, as a user of the library meets them.

mod clips;
#[cfg(all(feature = "gltf", feature = "rapier"))]
mod colliders;
mod crowds;
mod errors;
mod files;
mod games;
#[cfg(feature = "rapier")]
mod ground;
#[cfg(feature = "gltf")]
mod models;
mod movement;
mod poses;
mod profiles;
mod saving;
#[cfg(feature = "rapier")]
mod shipped;
mod stories;
mod support;
mod warnings;
