//! What the runtime asks of its host: names, entities, ground, and somewhere to draw.

mod debug_draw;
mod drawn_ground;
mod ground;
mod name;
mod target;

pub use debug_draw::{DebugDraw, Gizmo};
pub use drawn_ground::DrawnGround;
pub use ground::{
    BodyId, Cast, Caster, ColliderId, FlatGround, Ground, Hit, NoPhysics, PhysicsHandles,
};
pub use name::{Name, NameMatch};
pub use target::{EntityId, Target};
