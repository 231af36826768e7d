//! Characters and clips made in code, so that scenes and tests need no downloads.
//!
//! ```
//! let model = ik_samples::mannequin();
//! let skeleton = model.skeleton();
//! let walk = &model.clips()[model.find_clip(&"Walk".into()).unwrap()];
//!
//! let mut pose = skeleton.rest_pose();
//! walk.sample(0.25, &mut pose);
//! let head = skeleton.model_pose(&pose)[skeleton.find("Head").unwrap()];
//! assert!(head.translation.y > 1.5);
//! ```

mod curve;
mod mannequin;
mod trig;

use ik_core::Model;
pub use mannequin::{RUN_SPEED, WALK_SPEED, mannequin};

/// Every name that [`builtin`] knows.
pub const BUILTIN_NAMES: &[&str] = &["mannequin"];

/// Builds the model that a scene calls `builtin:<name>`, if there is one.
pub fn builtin(name: &str) -> Option<Model> {
    match name {
        "mannequin" => Some(mannequin()),
        _ => None,
    }
}
