//! The components that the runtime reads and writes besides constraints, and ways to spawn them.

mod ancestry;
mod entity;
mod host;
mod lod;
mod model;
mod model_instance;
mod model_springs;
mod outputs;
mod packed;
mod ragdoll_roots;

pub use ancestry::{ancestry, parent_to_world};
pub(crate) use entity::id_of;
pub use entity::{EntityTarget, entity_of};
pub use host::{DefaultHost, Host, WritableHost};
pub use lod::{set_lod_by_distance, set_lod_by_distance_with};
pub use model::{
    apply_root_motion, apply_root_motion_with, despawn_model, spawn_bare_model,
    spawn_bare_model_with, spawn_model, spawn_model_with,
};
pub use model_instance::ModelInstance;
pub use model_springs::{
    ModelSprings, add_model_springs, add_model_springs_with, add_packed_springs,
    add_packed_springs_with,
};
pub use outputs::{CharacterRoot, GlobalTransform, Parent, SkinMatrices, SolvedTransform};
pub use packed::{BoneMatrices, BoneRef, PackedModel, Socket, SolvedPose};
pub use ragdoll_roots::{apply_ragdoll_roots, apply_ragdoll_roots_with, ragdoll_root};
