//! Poses: as authored, in SIMD lanes while a batch is solved, and as the solve leaves them.

mod authored;
mod kinematics;
mod lanes;
mod load;
mod solved;
mod transpose;

pub(crate) use authored::AuthoredPose;
pub(crate) use kinematics::{Edge, ancestors};
pub(crate) use lanes::{Pose, scratch_len};
pub(crate) use solved::SolvedPose;
pub(crate) use transpose::Quad;
