//! Clips, and playing them.

mod clip;
mod clip_ref;
mod cursor;
mod layer;
mod library;
mod mask;
mod mix;
mod player;
mod resample;
mod root_motion;
mod single_clip;
mod timeline;
mod track;

pub use clip::Clip;
pub use clip_ref::ClipRef;
pub use layer::{AnimationLayer, LayerBlend};
pub(crate) use library::ClipLibrary;
pub use mask::BoneMask;
pub(crate) use mask::BoneNames;
pub(crate) use mix::Animation;
pub use player::AnimationPlayer;
pub(crate) use resample::MAX_CLIP_VALUES;
pub use root_motion::RootMotion;
pub(crate) use single_clip::SingleClip;
pub use track::{Interpolation, Track};
