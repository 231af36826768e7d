//! A character's settings in a file of their own, which scenes and the game share.

mod apply;
mod capture;
mod carry;
mod skeleton;

use std::path::Path;
use std::sync::Arc;

pub(crate) use capture::name_targets;
use hecs::{Entity, World};
use ik_world::{DefaultHost, Host};

use crate::format::{Outfit, Writer, read_profile};
use crate::problem::Problems;
use crate::source::Source;
use crate::{LoadError, Problem, SaveError, save};

/// The `components` and `bones` of a character, as in a file such as `hero.ik.ron`.
///
/// A scene includes it with `profile:`, and a game puts it on its own skeleton:
///
/// ```
/// use ik_scene::Profile;
/// use ik_scene::ik_world::{LookAt, Name, Parent, Transform, hecs::World};
///
/// let mut world = World::new();
/// let hero = world.spawn((Transform::IDENTITY,));
/// let head = world.spawn((Name::from("mixamorig:Head"), Transform::IDENTITY, Parent(hero)));
///
/// let text = r#"Profile(bones: {"Head": [LookAt(max_angle: 50)]})"#;
/// Profile::from_text(text, "hero.ik.ron")?.apply(&mut world, hero)?;
///
/// world.get::<&mut LookAt>(head)?.max_angle -= 5.0;
/// assert!(Profile::capture(&world, hero)?.to_ron()?.contains("LookAt(max_angle: 45)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    outfit: Outfit,
}

impl Profile {
    /// Reads a profile. The error lists everything that is wrong with it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::from_source(&Source::read(path.as_ref())?)
    }

    /// As [`load`](Self::load), for text that is in memory. `path` names it in messages.
    pub fn from_text(text: &str, path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::from_source(&Source::new(text, path.as_ref()))
    }

    fn from_source(source: &Arc<Source>) -> Result<Self, LoadError> {
        let mut problems = Problems::default();
        let outfit = read_profile(source, &mut problems);
        problems.refuse_any().map(|()| Self { outfit })
    }

    /// Puts the components on `character` and on the bones under it, in place of those of the
    /// profile that it had before.
    ///
    /// Running state is kept: a player plays on, and springs go on swinging. A bone or clip that
    /// the character lacks is an error, and then nothing is changed. Components that only a scene
    /// can run, such as `Motion`, are left out, and a warning is returned for each.
    pub fn apply(&self, world: &mut World, character: Entity) -> Result<Vec<Problem>, LoadError> {
        self.apply_with::<DefaultHost>(world, character)
    }

    /// As [`apply`](Self::apply), in a game with its own transform, parent and name components.
    pub fn apply_with<H: Host>(
        &self,
        world: &mut World,
        character: Entity,
    ) -> Result<Vec<Problem>, LoadError> {
        apply::apply::<H>(&self.outfit, world, character)
    }

    /// The settings that a character has now, without its running state.
    ///
    /// A target that was given as an entity is captured as that entity's name.
    pub fn capture(world: &World, character: Entity) -> Result<Self, SaveError> {
        Self::capture_with::<DefaultHost>(world, character)
    }

    /// As [`capture`](Self::capture), in a game with its own transform, parent and name components.
    pub fn capture_with<H: Host>(world: &World, character: Entity) -> Result<Self, SaveError> {
        let captured = Self { outfit: capture::capture::<H>(world, character)? };
        // By way of its text, so that it is checked, and has lines for messages to point at.
        Ok(Self::from_text(&captured.to_ron()?, "captured profile")?)
    }

    /// Its text, with defaults left out. Comments are not kept.
    pub fn to_ron(&self) -> Result<String, SaveError> {
        Writer { folder: None }.profile(&self.outfit)
    }

    /// Writes [its text](Self::to_ron) whole or not at all, with paths that lead from the new file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        save::save(path.as_ref(), |folder| Writer { folder: Some(folder) }.profile(&self.outfit))
    }
}
