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
mod model_springs;
mod packed;
mod runtime;
mod snapshot;
mod timings;
mod unmatched;

pub use bind::{Activity, BoundCharacter, BoundConstraint};
pub use components::{CharacterRoot, GlobalTransform, Parent, SkinMatrices, SolvedTransform};
pub use control::{Control, ControlError, Controller};
pub use diagnostic::{Diagnostic, Problem};
pub use entity::{EntityTarget, entity_of};
pub use hecs;
pub use host::{DefaultHost, Host, WritableHost};
pub use ik_core::{
    AnimationLayer, AnimationPlayer, BodyId, BoneMap, BoneMask, ChainIk, ChainMethod,
    CharacterSettings, ClipRef, Constraint, ConstraintKind, CopyPosition, CopyRotation, CopySource,
    CopyTransform, CustomStep, DrawnGround, Field, FlatGround, FootEvent, FootEventKind, FootIk,
    FootLeg, Ground, Hinge, Joint, LayerBlend, Lod, LookAt, Model, Name, NoPhysics, PhysicsHandles,
    PoseStep, PoseView, Reach, ReverseFk, RootMotion, RotationLimit, Run, SetupError, Simd, Soft,
    SplineIk, SpringBones, SpringCollider, SpringJoint, Stage, Target, Transform, TwistBones,
    TwoBoneIk, Walker, WalkerLeg, WeaponRig, euler_degrees, glam, weapon,
};
pub use ik_core::{BadState, EntityId, Link, NameMatch, RangeError, Settings};
pub use ik_core::{Cast, Caster, ColliderId, Hit};
pub use ik_core::{
    Clip, ClipMismatch, HumanBone, Influence, Interpolation, Mesh, ModelChain, ModelCollider,
    ModelError, Node, Skeleton, Skin, Track,
};
pub use ik_core::{DebugDraw, FieldError, FieldProblem, Fields, Gizmo, Value};
pub use ik_core::{Driver, MoveInput, Mover, MoverStatus, NavAgent, NavState};
pub use model::{
    ModelInstance, apply_root_motion, apply_root_motion_with, despawn_model, spawn_bare_model,
    spawn_bare_model_with, spawn_model, spawn_model_with,
};
pub use model_springs::{
    ModelSprings, add_model_springs, add_model_springs_with, add_packed_springs,
    add_packed_springs_with,
};
pub use packed::{BoneMatrices, PackedModel, Socket, SolvedPose};
pub use runtime::{IkRuntime, Stats};
pub use snapshot::{Snapshot, SnapshotError};
pub use timings::Timings;
