//! Poses: as authored, in SIMD lanes while a batch is solved, and as the solve leaves them.

mod authored;
mod blend_groups;
mod blend_history;
mod kinematics;
mod lane_blends;
mod lanes;
mod load;
mod lone;
mod solved;
mod transpose;

pub(crate) use authored::AuthoredPose;
pub(crate) use blend_history::BlendHistory;
pub(crate) use kinematics::{Edge, ancestors};
pub(crate) use lane_blends::LaneBlends;
pub(crate) use lanes::{Pose, scratch_len};
pub(crate) use solved::SolvedPose;
pub(crate) use transpose::Quad;
