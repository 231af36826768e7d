//! Parts that several constraints share.

mod anchor;
mod any_limb;
mod multi_hinge_leg;

pub(super) use anchor::Anchor;
pub(super) use any_limb::{AnyLimb, LimbState, find_limb};
