//! Procedural animation on plain arrays: clips, limb IK, look-at, foot placement, limits and springs.
//!
//! Build a [`Character`] from a [`Skeleton`] and some constraints, clone it into a crowd, and hand
//! the crowd to a [`Solver`] once a frame. Characters that share a rig are solved eight at a time,
//! one in each SIMD lane, with the same bits as one at a time. There is no ECS, file or thread in
//! here: `ik-world` adds hecs and rayon.
//!
//! Space is right-handed, with +Y up and +Z forward. Lengths are world metres, times are seconds,
//! and angles in settings are degrees.
//!
//! ```
//! use ik_core::glam::Vec3;
//! use ik_core::{Character, NoPhysics, Node, Skeleton, Solver, Transform, TwoBoneIk};
//!
//! let arm = Skeleton::new(vec![
//!     Node::new("Shoulder", None, Transform::at(Vec3::new(0.0, 1.4, 0.0))),
//!     Node::new("Elbow", Some(0), Transform::at(Vec3::new(0.3, 0.0, -0.1))),
//!     Node::new("Hand", Some(1), Transform::at(Vec3::new(0.3, 0.0, 0.1))),
//! ])?;
//! let handle = Vec3::new(0.2, 1.2, 0.3);
//! let mut builder = Character::builder(&arm);
//! builder.add("Hand", TwoBoneIk::new().target_position(handle))?;
//! let mut hero = builder.build();
//!
//! Solver::new().solve([&mut hero], &NoPhysics, 1.0 / 60.0);
//! assert!(Vec3::from(hero.world(2).translation).distance(handle) < 1e-5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animation;
mod constraints;
mod debug_draw;
mod drawn_ground;
mod fields;
mod ground;
mod math;
mod model;
mod mover;
mod name;
mod pipeline;
mod record;
mod settings;
#[cfg(feature = "serde")]
mod text;
mod transform;

pub use animation::{
    AnimationLayer, AnimationPlayer, BoneMask, Clip, ClipRef, Interpolation, LayerBlend,
    RootMotion, Track,
};
pub use constraints::{
    BoneMap, ChainIk, ChainMethod, CharacterSettings, Constraint, ConstraintKind, CopyPosition,
    CopyRotation, CopySource, CopyTransform, CustomStep, EntityId, Field, FootEvent, FootEventKind,
    FootIk, FootLeg, Hinge, Link, LookAt, PoseStep, Reach, Resolved, ReverseFk, RotationLimit, Run,
    Settings, SetupError, Soft, SplineIk, SpringBones, SpringCollider, SpringJoint, Stage, Target,
    TwistBones, TwoBoneIk, Walker, WalkerLeg, WeaponRig, weapon,
};
pub use debug_draw::{DebugDraw, Gizmo};
pub use drawn_ground::DrawnGround;
pub use fields::{FieldError, FieldProblem, Fields, Value};
pub use glam;
pub use ground::{
    BodyId, Cast, Caster, ColliderId, FlatGround, Ground, Hit, NoPhysics, PhysicsHandles,
};
pub use model::{
    ClipMismatch, HumanBone, Influence, Mesh, Model, ModelChain, ModelCollider, ModelError, Node,
    Skeleton, Skin,
};
pub use mover::{Driver, MoveInput, Mover, MoverStatus, NavAgent, NavState, RangeError};
pub use name::{Name, NameMatch};
pub use pipeline::{
    AnimationId, Character, CharacterBuilder, ConstraintId, Joint, Lod, PoseView, RigCache, Simd,
    Solver, SolverTimes, Status, Task,
};
// For ik-world, and no part of the API.
#[doc(hidden)]
pub use pipeline::{Lookahead, prefetch};
pub use record::BadState;
pub use transform::{Placement, Transform, euler_degrees};
