//! Parts that several constraints share.

mod anchor;
mod any_limb;
mod chain;
mod damped;
mod floor_rays;
pub(super) mod human;
mod root_tracker;
mod target;

pub(super) use anchor::{Anchor, place_of};
pub(super) use any_limb::{AnyLimb, LimbRequest, LimbState, find_limb};
pub(super) use chain::solve_chain_in;
pub(super) use damped::{Damped, DampedVec3, Damping};
pub(super) use floor_rays::{Column, FloorRays};
pub(super) use root_tracker::{RootTracker, is_teleport};
pub(super) use target::target_transform;

/// Planted feet would cross their legs in a turn of this many radians in one frame, so they go with it.
pub(super) const SNAP_TURN: f32 = 60.0 * crate::math::DEGREE;
/// The shortest time step that a speed is measured over, in seconds. It keeps rounding in a very
/// short frame from counting as speed.
pub(super) const MIN_DT: f32 = 1e-4;
