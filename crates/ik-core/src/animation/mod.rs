//! Clips, and playing them.

mod clip;
mod cursor;
mod layer;
mod mask;
mod mix;
mod player;
mod resample;
mod root_motion;
mod solo;
mod timeline;
mod track;

pub use clip::Clip;
pub use layer::{AnimationLayer, LayerBlend};
pub use mask::BoneMask;
pub(crate) use mix::Animation;
pub use player::{AnimationPlayer, ClipRef};
pub use root_motion::RootMotion;
pub(crate) use solo::Solo;
pub use track::{Interpolation, Track};
