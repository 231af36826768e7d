//! Turns a parsed scene into blueprints that are ready to spawn: loads its models, profiles and
//! scripts, looks up its names, and applies overrides.

mod blueprint;
#[cfg_attr(not(feature = "rapier"), path = "collider/absent.rs")]
mod collider;
mod keyframes;
mod models;
mod options;
mod overrides;
#[cfg_attr(not(feature = "lua"), path = "script/absent.rs")]
mod script;
mod spot;
mod world_pose;

pub(crate) use blueprint::{Blueprint, ComponentData, Member, Part, resolve_blueprints};
pub(crate) use collider::Solid;
pub(crate) use keyframes::KeyedPath;
pub use models::{BorrowedClips, LoadedModel, ModelFile, find_clip, load_model};
pub(crate) use models::{ambiguity, check_clip};
pub use options::Options;
pub use overrides::Override;
pub(crate) use script::Program;
pub(crate) use spot::Spot;
pub use world_pose::WorldPose;
