//! Clips, and playing them.

mod clip;
mod mix;
mod player;
mod resample;
mod root_motion;
mod timeline;
mod track;

pub use clip::Clip;
pub(crate) use mix::{Animation, Layer};
pub use player::{AnimationPlayer, ClipRef};
pub use root_motion::RootMotion;
pub use track::{Interpolation, Track};
