//! Spawns a scene's blueprints into a world, steps that frame by frame, and saves it.

mod collider_mesh;
mod document;
mod entity_list;
mod movement;
#[cfg_attr(not(feature = "rapier"), path = "movers/absent.rs")]
mod movers;
#[cfg_attr(not(feature = "rapier"), path = "physics/absent.rs")]
mod physics;
mod scene;
#[cfg_attr(not(feature = "lua"), path = "scripting/absent.rs")]
mod scripting;
mod spawn;
mod timeline;
mod tracks;
mod warnings;

pub use collider_mesh::ColliderMesh;
pub use entity_list::SceneEntity;
pub use scene::Scene;
