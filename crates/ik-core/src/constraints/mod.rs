//! The constraints. Each has a file or a folder with its settings, its state and its solver.

mod character_settings;
mod copy;
mod custom;
mod error;
mod foot_ik;
mod foot_probe;
mod kinds;
mod limb;
mod link;
mod look_at;
mod look_cone;
mod rotation_limit;
mod soft;
mod solve;
mod spring;
mod stage;
mod two_bone;

pub use character_settings::CharacterSettings;
pub use copy::{CopyPosition, CopyRotation};
pub(crate) use custom::Layout as ViewLayout;
pub use custom::{CustomStep, PoseStep};
pub use error::SetupError;
pub use foot_ik::FootIk;
pub use kinds::{Constraint, ConstraintKind, Settings};
pub(crate) use kinds::{Layout, Memory};
pub use link::{EntityId, Field, Link, Resolved, Target};
pub use look_at::LookAt;
pub use rotation_limit::RotationLimit;
pub use soft::Soft;
pub(crate) use solve::{Bind, Footprint, Outset, Remember, Site, Solve};
use solve::{SolveApart, Stateless};
pub use spring::{SpringBones, SpringCollider, SpringJoint};
pub(crate) use stage::Moment;
use stage::Side;
pub use stage::{Run, Stage};
pub use two_bone::{Reach, TwoBoneIk};
