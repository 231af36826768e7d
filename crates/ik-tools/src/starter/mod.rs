//! Writes a short, commented scene that demonstrates foot IK, reach and look-at on a model, or
//! makes a many-legged model walk.
//!
//! ```
//! use ik_tools::starter::Starter;
//!
//! let starter = Starter::new(&ik_samples::mannequin(), "builtin:mannequin");
//! assert!(starter.text.contains("FootIk("));
//! assert!(starter.notes.is_empty());
//! ```

mod clip;
mod constraints;
mod environment;
mod feet;
mod note;
mod placement;
mod scene;
mod text;

use ik_core::Model;
pub use note::Note;

use crate::recognise::{Gap, Recognition};
use constraints::Rigging;
use feet::Feet;
use placement::Placement;

/// A first scene for a model, with the constraints that can work on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Starter {
    /// The scene, as RON.
    pub text: String,
    /// The recognised rig that the scene was made from.
    pub found: Recognition,
    /// The index of the clip that the scene plays.
    pub clip: Option<usize>,
    /// The character's speed in m/s, if it travels. With a clip, its feet do not slide at this
    /// speed.
    pub speed: Option<f32>,
    /// Whether a `Walker` moves the character's legs.
    pub has_walker: bool,
    /// What the scene leaves out or works around, and why. The scene repeats these in a comment.
    pub notes: Vec<Note>,
}

impl Starter {
    /// `path` is how the scene refers to the model: relative to the scene's file, or a built-in
    /// name.
    pub fn new(model: &Model, path: &str) -> Self {
        let found = model.body().clone();
        let mut notes: Vec<_> = found.gaps.iter().cloned().map(Note::Gap).collect();
        if found.scale != 1.0 {
            notes.push(Note::Rescaled { size: found.size, scale: found.scale });
        }
        let mut rigging = Rigging::new(model, &found, &mut notes);
        // A humanoid whose feet cannot follow the hills stands still.
        let may_walk = found.humanoid.is_none() || rigging.feet.is_some();
        let mut placement = Placement::new(model, &found, clip::choose(model, may_walk));
        // A quadruped looks best with its own walk clip.
        let has_own_walk = placement.speed.is_some() || clip::has_walk(model);
        if let Some(creature) = &found.many_legged {
            if creature.legs.len() <= 4 && has_own_walk {
                rigging.add_feet(Feet::of_quadruped(creature, &placement), &mut notes);
            } else if rigging.add_walker(creature, &mut notes) {
                placement = Placement::without_clip(model, &found, creature);
            }
            if rigging.follows_ground() {
                notes.retain(|note| !matches!(note, Note::Gap(Gap::NotHumanoid { .. })));
            }
        }
        let text = scene::write(path, &rigging, &placement, &notes);
        let Placement { clip, speed, .. } = placement;
        let has_walker = rigging.walker.is_some();
        Self { text, found, clip, speed, has_walker, notes }
    }
}
