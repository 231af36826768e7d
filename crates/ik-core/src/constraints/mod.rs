//! The built-in constraints. Each has a file or a folder with its settings, its state and its
//! solver, and a line in the list below.

mod chain_ik;
mod common;
mod copy;
mod copy_transform;
mod custom;
mod custom_step;
mod foot_ik;
mod full_body_ik;
pub(crate) mod locomotion;
mod look_at;
mod node_constraint;
pub(crate) mod ragdoll;
mod reverse_fk;
mod rotation_limit;
mod spline_ik;
mod springs;
mod twist_bones;
mod two_bone_ik;
mod walker;
pub mod weapon;

pub use chain_ik::ChainIk;
pub use copy::{CopyPosition, CopyRotation};
pub use copy_transform::{CopySource, CopyTransform};
pub use custom::{Custom, CustomKind};
pub use custom_step::{CustomStep, PoseStep};
pub use foot_ik::{FootIk, FootLeg, FootMode};
pub use full_body_ik::{Effector, FullBodyBone, FullBodyIk};
pub use locomotion::Locomotion;
pub use look_at::LookAt;
pub use node_constraint::{NodeConstraint, NodeMode};
pub use ragdoll::{Ragdoll, RagdollBone, RagdollMode, RagdollState, RagdollStatus};
pub use reverse_fk::ReverseFk;
pub use rotation_limit::{Hinge, RotationLimit};
pub use spline_ik::SplineIk;
pub use springs::{BoneCloth, SpringBones, SpringCollider, SpringJoint};
pub use twist_bones::TwistBones;
pub use two_bone_ik::TwoBoneIk;
pub use walker::{Walker, WalkerLeg};
pub use weapon::WeaponRig;

/// The one list of built-in constraints. It calls the macro `$callback` with a `Kind: solver` pair
/// for each, where `solver` is `lanes`, `scalar`, `data_only` for one that others read, or
/// `animation` for one that runs before the players' clips.
///
/// Append new kinds and rename none: this order breaks ties in the solve order, and snapshots
/// identify a kind by its name.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_constraints {
    ($callback:ident) => {
        $callback! {
            CopyRotation: lanes,
            CopyPosition: lanes,
            TwoBoneIk: lanes,
            LookAt: lanes,
            RotationLimit: lanes,
            SpringBones: lanes,
            FootIk: lanes,
            CopyTransform: scalar,
            ReverseFk: scalar,
            Walker: scalar,
            WeaponRig: scalar,
            ChainIk: scalar,
            SplineIk: scalar,
            TwistBones: scalar,
            SpringCollider: data_only,
            NodeConstraint: lanes,
            Locomotion: animation,
            BoneCloth: lanes,
            FullBodyIk: scalar,
            Ragdoll: scalar,
        }
    };
}
pub use __with_constraints as with_constraints;
