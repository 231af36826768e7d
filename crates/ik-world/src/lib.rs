//! Procedural animation for a hecs world: put constraints on bones, and call one function a frame.
//!
//! [`IkRuntime::update`] notices what changed, solves the characters in SIMD lanes on rayon, and
//! writes each [`GlobalTransform`]. It reads [`Transform`] and never writes it. A game with its own
//! transform, parent and name components implements [`Host`] and keeps them.
//!
//! ```
//! use ik_world::glam::Vec3;
//! use ik_world::{GlobalTransform, IkRuntime, Name, NoPhysics, Parent, Transform, TwoBoneIk};
//!
//! let mut world = hecs::World::new();
//! let at = |x, y, z| Transform::at(Vec3::new(x, y, z));
//! world.spawn((Name::from("Handle"), at(0.2, 1.2, 0.3)));
//! let shoulder = world.spawn((at(0.0, 1.4, 0.0),));
//! let elbow = world.spawn((at(0.3, 0.0, -0.1), Parent(shoulder)));
//! let reach = TwoBoneIk::new().target("Handle");
//! let hand = world.spawn((at(0.3, 0.0, 0.1), Parent(elbow), GlobalTransform::default(), reach));
//!
//! let mut ik = IkRuntime::new();
//! ik.update(&mut world, &NoPhysics, 1.0 / 60.0);
//!
//! let solved = world.get::<&GlobalTransform>(hand)?.position();
//! assert!(solved.distance(Vec3::new(0.2, 1.2, 0.3)) < 1e-5);
//! # Ok::<(), hecs::ComponentError>(())
//! ```

mod bind;
mod components;
mod control;
mod diagnostic;
mod entity;
mod frame;
mod hierarchy;
mod host;
mod model;
mod runtime;
mod snapshot;
mod unmatched;

pub use components::{CharacterRoot, GlobalTransform, Parent, SkinMatrices, SolvedTransform};
pub use control::{Control, ControlError, Controller};
pub use diagnostic::{Diagnostic, Problem};
pub use entity::{EntityTarget, entity_of};
pub use hecs;
pub use host::{DefaultHost, Host};
pub use ik_core::{
    AnimationLayer, AnimationPlayer, BoneMask, CharacterSettings, ClipRef, ConstraintKind,
    CopyPosition, CopyRotation, CustomStep, Field, FlatGround, FootIk, Ground, Joint, LayerBlend,
    LookAt, Model, Name, NoPhysics, PhysicsHandles, PoseStep, PoseView, Reach, RootMotion,
    RotationLimit, Run, SetupError, Simd, Soft, SpringBones, SpringCollider, SpringJoint, Stage,
    Target, Transform, TwoBoneIk, euler_degrees, glam,
};
pub use ik_core::{FieldError, FieldProblem, Fields, Value};
pub use model::{ModelInstance, apply_root_motion, spawn_model};
pub use runtime::{IkRuntime, Stats};
pub use snapshot::CharacterState;
