//! Arithmetic that gives the same bits for one character (`f32`) and for eight in a vector.
//!
//! Only exactly rounded operations appear here: no fused multiply-add, no approximate reciprocal
//! and no platform trigonometry. Lane code is `#[inline(always)]`, because a helper that is not
//! inlined is compiled for the baseline instruction set and costs twenty times as much.
//!
//! `Vec3`, `Quat`, `Mat3` and `Affine` here are generic over the lane type, which is `f32` unless
//! it is given. glam's types appear only at the API's surface, written as `glam::Vec3` in a file
//! that has both.

mod affine;
mod bisection;
mod instructions;
mod lane;
mod lanewise;
mod mirror;
mod quat;
mod rigid;
mod scalar;
mod series;
mod shuffle;
mod table;
mod transform;
mod vec3;

pub(crate) use affine::{Affine, Local, Mat3};
pub(crate) use bisection::{bisect, bisect_with};
pub(crate) use instructions::{Instructions, with_lanes};
pub(crate) use lane::{Lane, MAX_LANES, ONE_LANE, Operand};
pub(crate) use lanewise::{
    Flag, Lanewise, each, lanewise, map_inlined, select, select_unlikely, zeroed,
};
pub(crate) use mirror::Mirror;
pub(crate) use quat::Quat;
pub(crate) use rigid::Rigid;
pub(crate) use scalar::{noise, unwrap_angle, usable_dt};
pub(crate) use series::{atan2, one_minus_exp, rough_atan2, sin_cos, smoothstep};
pub(crate) use table::{Table, cells_of};
pub(crate) use transform::to_euler_degrees;
pub use transform::{Placement, Transform, euler_degrees};
pub(crate) use vec3::Vec3;

/// Radians in a degree.
pub(crate) const DEGREE: f32 = std::f32::consts::PI / 180.0;
