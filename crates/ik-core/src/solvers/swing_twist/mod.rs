//! Swing-twist decomposition: splits a rotation into a twist about an axis and a swing of that
//! axis, and clamps each separately.

mod crossing;
mod plain;
mod range;

pub(crate) use crossing::TwistCrossing;
pub use plain::{SwingTwistLimit, clamp_swing_twist, split_swing_twist};
pub(crate) use range::{SwingTwistBounds, SwingTwistRange};
