//! Arithmetic that gives the same bits for one character (`f32`) and for eight in a vector.
//!
//! Only exactly rounded operations appear here: no fused multiply-add, no approximate
//! reciprocal and no platform trigonometry. Lane code is `#[inline(always)]`, because a helper
//! that stays a function is compiled for the lowest CPU level and costs twenty times as much.

mod frame;
mod lane;
mod lanewise;
mod rigid;
mod rotation;
mod scalar;
mod series;
mod shuffle;
mod table;
mod vector;

pub(crate) use frame::{Axes, Frame, Local};
pub(crate) use lane::{Lane, MAX_LANES};
pub(crate) use lanewise::{Lanewise, lanewise, select, select_seldom};
pub(crate) use rigid::Rigid;
pub(crate) use rotation::Rot;
pub(crate) use scalar::{Point, Turn, smoothstep, unwrapped};
pub(crate) use series::{atan2, one_minus_exp, sin_cos};
pub(crate) use table::{Table, cells_of};
pub(crate) use vector::V3;

/// Radians in a degree.
pub(crate) const DEGREE: f32 = std::f32::consts::PI / 180.0;
