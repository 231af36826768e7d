//! Loads RON scenes of procedurally animated characters, and runs them headlessly.
//!
//! A [`Scene`] is a hecs world, a runtime and, if it has colliders, a rapier world. Loading
//! solves frame 0, and each [`step`](Scene::step) solves the next one.
//!
//! ```
//! use ik_scene::{Options, Scene};
//!
//! let mut scene = Scene::load("../../scenes/first.ron", &Options::default())?;
//! while scene.time() < 1.0 {
//!     scene.step();
//! }
//! let head = scene.entities().find(|entity| entity.name == "Head").unwrap();
//! println!("the head is at {}", head.pose().position);
//! # assert!(head.pose().position.y > 1.0);
//! # Ok::<(), ik_scene::LoadError>(())
//! ```
//!
//! A [`Profile`] is one character's settings, which a scene includes and a game applies to its own
//! skeleton. A game that wants only that turns off the default features.
//!
//! `docs/scenes.md` and `docs/profiles.md` in the repository describe the formats.

mod blueprint;
mod collider_mesh;
mod document;
#[cfg_attr(not(feature = "rapier"), path = "driving/absent.rs")]
mod driving;
#[cfg_attr(not(feature = "rapier"), allow(unused, reason = "shapes are read but never built"))]
mod format;
mod models;
mod movement;
mod options;
mod origin;
mod output_file;
mod overrides;
#[cfg_attr(not(feature = "rapier"), path = "physics/absent.rs")]
mod physics;
mod place;
mod pose;
mod problem;
mod profile;
mod roster;
mod save;
mod scene;
#[cfg_attr(not(feature = "lua"), path = "scripting/absent.rs")]
mod scripting;
mod source;
mod spawn;
mod spot;
mod timeline;
mod tracks;
mod warnings;

pub use collider_mesh::ColliderMesh;
pub use format::{Limit, Measure, Unit};
/// The runtime and its components, for [`Options::simd`] and [`Scene::world_mut`].
pub use ik_world;
pub use models::{BorrowedClips, LoadedModel, ModelFile, find_clip, is_builtin, load_model};
pub use options::Options;
pub use output_file::{OutputFile, is_pipe_or_device, write_whole};
pub use overrides::Override;
pub use place::Place;
pub use pose::WorldPose;
pub use problem::{Cause, LoadError, Noun, Problem, printable};
pub use profile::Profile;
pub use roster::SceneEntity;
pub use save::{SaveError, path_from};
pub use scene::Scene;
