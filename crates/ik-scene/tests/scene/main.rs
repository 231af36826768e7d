//! Scenes, tested through the public API.

mod chains;
mod clips;
#[cfg(all(feature = "gltf", feature = "rapier"))]
mod colliders;
mod crowds;
mod editing;
#[cfg(all(feature = "rapier", feature = "lua"))]
mod editor;
mod errors;
mod feet;
mod files;
mod games;
#[cfg(feature = "rapier")]
mod ground;
#[cfg(feature = "gltf")]
mod limits;
mod models;
mod mount;
mod movement;
#[cfg(all(feature = "nav", feature = "lua"))]
mod movers;
mod overrides;
#[cfg(all(feature = "rapier", feature = "lua"))]
mod packed;
mod poses;
mod profiles;
#[cfg(feature = "rapier")]
mod ragdolls;
mod saving;
#[cfg(feature = "rapier")]
mod shipped;
mod stories;
mod support;
mod tracks;
#[cfg(feature = "gltf")]
mod vrm;
mod walkers;
mod warnings;
mod weapons;
