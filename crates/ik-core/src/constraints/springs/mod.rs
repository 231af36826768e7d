//! Secondary motion: hair and tails, skirts and capes, and what they collide with.

mod bones;
mod cloth;
mod collider;
mod floors;
mod inputs;
mod layout;
mod settings;
mod solve;

pub use bones::SpringBones;
pub use cloth::BoneCloth;
pub use collider::SpringCollider;
pub use settings::SpringJoint;
