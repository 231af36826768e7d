//! Writes a short, commented scene that shows off foot IK, reach and look-at on a model,
//! or has a many-legged one walk.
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
mod feet;
mod note;
mod scene;
mod set;
mod stance;
mod text;

use ik_core::Model;
pub use note::Note;

use crate::recognise::{Gap, Recognition, recognise};
use constraints::Rigging;
use feet::Feet;
use stance::Stance;

/// A first scene for a model, with the constraints that can work on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Starter {
    /// The scene, as RON.
    pub text: String,
    /// What it was made from.
    pub found: Recognition,
    /// The index of the clip that it plays.
    pub clip: Option<usize>,
    /// The metres a second at which it travels, if it does. With a clip, its feet then stay put.
    pub speed: Option<f32>,
    /// Whether a `Walker` moves its legs.
    pub has_walker: bool,
    /// What it leaves out or works around, and why. The scene repeats these in a comment.
    pub notes: Vec<Note>,
}

impl Starter {
    /// `path` is what the scene calls the model: relative to the scene's file, or a built-in name.
    pub fn new(model: &Model, path: &str) -> Self {
        let found = recognise(model);
        let mut notes: Vec<_> = found.gaps.iter().cloned().map(Note::Gap).collect();
        if found.scale != 1.0 {
            notes.push(Note::Rescaled { size: found.size, scale: found.scale });
        }
        let mut rigging = Rigging::new(model, &found, &mut notes);
        // A humanoid whose feet cannot follow the hills stands still.
        let may_walk = found.humanoid.is_none() || rigging.feet.is_some();
        let mut stance = Stance::new(model, &found, clip::choose(model, may_walk));
        // A four-legged beast looks best in a walk of its own.
        let has_own_walk = stance.speed.is_some() || clip::has_walk(model);
        if let Some(creature) = &found.many_legged {
            if creature.legs.len() <= 4 && has_own_walk {
                rigging.add_feet(Feet::of_beast(creature, &stance), &mut notes);
            } else if rigging.add_walker(creature, &mut notes) {
                stance = Stance::without_clip(model, &found, creature);
            }
            if rigging.finds_footing() {
                notes.retain(|note| !matches!(note, Note::Gap(Gap::NotHumanoid { .. })));
            }
        }
        let text = scene::write(path, &rigging, &stance, &notes);
        let (clip, speed, has_walker) = (stance.clip, stance.speed, rigging.walker.is_some());
        Self { text, found, clip, speed, has_walker, notes }
    }
}
