//! Procedural animation on plain arrays.
#![allow(dead_code, unused_imports)]

mod animation;
mod constraints {
    pub mod link;
}
mod ground;
mod math;
mod model;
mod name;
mod pipeline {
    pub fn usable_dt(dt: f32) -> f32 {
        if dt.is_finite() { dt.max(0.0) } else { 0.0 }
    }
}
mod settings;
#[cfg(feature = "serde")]
mod text;
mod transform;

pub use animation::{AnimationPlayer, Clip, ClipRef, Interpolation, RootMotion, Track};
pub use constraints::link::{EntityId, Target};
pub use glam;
pub use ground::{
    BodyId, Cast, Caster, ColliderId, FlatGround, Ground, Hit, NoPhysics, PhysicsHandles,
};
pub use model::{Influence, Mesh, Model, ModelError, Node, Skeleton, Skin};
pub use name::{Name, NameMatch};
pub use transform::{Placement, Transform, euler_degrees};
