//! Spawns a scene's blueprints into a world, steps that frame by frame, and saves it.

mod collider_mesh;
mod document;
#[cfg_attr(not(feature = "rapier"), path = "driving/absent.rs")]
mod driving;
mod movement;
#[cfg_attr(not(feature = "rapier"), path = "physics/absent.rs")]
mod physics;
mod roster;
mod scene;
#[cfg_attr(not(feature = "lua"), path = "scripting/absent.rs")]
mod scripting;
mod spawn;
mod timeline;
mod tracks;
mod warnings;

pub use collider_mesh::ColliderMesh;
pub use roster::SceneEntity;
pub use scene::Scene;
