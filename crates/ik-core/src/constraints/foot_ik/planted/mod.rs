//! Planted feet, after Unreal's Foot Placement and Holden's contact locking.
//!
//! A foot is the animated foot plus offsets: a shift that holds it while it is locked, and a height
//! and a tilt that put it on its floor. Each offset is bounded, and decays once its cause has gone.
//! The hips have a bounded offset too, and a leg that cannot reach gives up its foot.
//!
//! Each frame watches the `root`, reads each `foot_pose` and detects its `contact`, moves each `foot` by
//! its `lock` or in a `swing` toward a `foothold`, lowers the `hips`, and bends each `leg`. All but the
//! `rays` is in lanes. The solver's own lengths are in leg lengths, so that size does not matter.

mod clearance;
mod contact;
mod context;
mod foot;
mod foot_pose;
mod foothold;
mod hips;
mod leg;
mod lock;
mod migration;
mod plane;
mod rays;
mod reach;
mod root;
mod sole;
mod solve;
mod state;
mod survey;
mod swing;

pub(super) use self::migration::migrate;
pub(super) use self::sole::{Sole, SoleBits};
pub(super) use self::solve::{solve, work_len};
pub(super) use self::state::{add_events, buffer_len, draw, reset};
