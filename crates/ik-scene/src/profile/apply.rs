//! A profile onto a character. All is checked before anything is changed.

use std::sync::Arc;

use hecs::{Entity, World};
use ik_world::Host;

use super::Profile;
use super::carry::{displacing, edited};
use super::skeleton::Skeleton;
use crate::diagnostics::{Cause, LoadError, Noun, Placed, Problem, Problems};
use crate::format::{Component, Origin, Outfit, Written};
use crate::load::{Spot, ambiguity, check_clip};

/// What a character has from its profile, kept on the character for the next version to compare
/// with, and for a capture to start from.
pub(super) struct Applied {
    pub given: Vec<Given>,
    pub outfit: Outfit,
    /// Its own, so that what one character saves is not undone by the next.
    pub origin: Arc<Origin>,
}

pub(super) struct Given {
    pub on: Spot,
    pub written: Placed<Component>,
    /// The game's own component of that kind, which comes back when the profile drops it.
    displaced: Option<Component>,
}

pub(super) fn apply<H: Host>(
    profile: &Profile,
    world: &mut World,
    character: Entity,
) -> Result<Vec<Problem>, LoadError> {
    let gone = Cause::Needs { what: "a profile", needs: "an entity that exists" };
    let skeleton = Skeleton::<H>::new(world, character).ok_or(Problem::from(gone))?;
    let (components, mut warnings) = checked(&profile.outfit, &skeleton)?;
    let mut changes = Vec::new();
    for (bone, written) in components {
        let on = bone.unwrap_or(character.into());
        if written.value.is_of_runtime() {
            changes.push((on, written, skeleton.rest_of(on)));
        } else {
            warnings.push(Problem::at(&written.place, Cause::OnlyInScenes(written.value.name())));
        }
    }

    let saved = last_saved(world, character, profile, &skeleton);
    let mut before = world.remove_one::<Applied>(character).map_or(Vec::new(), |it| it.given);
    if let Some(saved) = saved {
        let given = saved.into_iter().map(|(on, written)| {
            let earlier = Given::take(&mut before, on, &written.value);
            Given { on, written, displaced: earlier.and_then(|earlier| earlier.displaced) }
        });
        before = given.collect();
    }
    let mut given = Vec::new();
    for (on, written, rest) in changes {
        let (new, live) = (&written.value, on.component(world, written.value.name()));
        let previous = Given::take(&mut before, on, new);
        let merged = match (live.clone(), previous.as_ref().map(|it| &it.written.value)) {
            (Some(live), Some(previous)) => Some(edited(live, previous, new)),
            (Some(live), None) => Some(displacing(live, new.clone())),
            // The game has taken it off, and the file says nothing new.
            (None, Some(previous)) if previous.has_settings_of(new) => None,
            (None, _) => Some(new.clone()),
        };
        if let Some(mut merged) = merged {
            merged.fill_rest(rest);
            on.put(merged, world);
        }
        given.push(Given { on, written, displaced: previous.map_or(live, |old| old.displaced) });
    }
    before.into_iter().for_each(|dropped| dropped.undo(world));
    let applied =
        Applied { given, outfit: profile.outfit.clone(), origin: profile.origin.fork().into() };
    // The character was there a moment ago.
    _ = world.insert_one(character, applied);
    Ok(warnings)
}

/// The runtime's components as this character last saved them to the profile's file. Edits of the
/// file start from those.
fn last_saved<H: Host>(
    world: &World,
    character: Entity,
    profile: &Profile,
    skeleton: &Skeleton<H>,
) -> Option<Vec<(Spot, Placed<Component>)>> {
    let saved =
        world.get::<&Applied>(character).ok()?.origin.saved_to(&profile.origin.source.path)?;
    let outfit = Outfit::parse(&saved).ok()?;
    let all = outfit.on_bones(&mut Problems::default(), |name, _| skeleton.find(&name.value));
    let of_runtime = all.into_iter().filter(|(_, written)| written.value.is_of_runtime());
    Some(of_runtime.map(|(bone, written)| (bone.unwrap_or(character.into()), written)).collect())
}

type OnBones = Vec<(Option<Spot>, Placed<Component>)>;

/// The components with their bones, and the warnings that do not keep them from being applied.
fn checked<H: Host>(
    outfit: &Outfit,
    skeleton: &Skeleton<H>,
) -> Result<(OnBones, Vec<Problem>), LoadError> {
    let (mut problems, mut warnings) = (Problems::default(), Vec::new());
    let components = outfit.on_bones(&mut problems, |name, problems| {
        let unknown = || {
            let known = skeleton.bones().iter().map(|(_, name)| name.as_str());
            Cause::unknown(Noun::Bone, &name.value, known.filter(|name| !name.is_empty()))
        };
        warnings.extend(skeleton.model().and_then(|model| ambiguity(model, name)));
        problems.or_add(&name.place, skeleton.find(&name.value).ok_or_else(unknown))
    });
    for (bone, Placed { value, place }) in &components {
        if bone.is_some_and(|bone| bone.node.is_some())
            && value.is_of_runtime()
            && value.constraint().is_none()
        {
            let what = "on a bone, all but a constraint";
            problems.add(place, Cause::Needs { what, needs: "a model that is not packed" });
        }
        if let (None, Component::AnimationPlayer(player), Some(model)) =
            (bone, value, skeleton.model())
        {
            check_clip(model, &player.clip, place, &mut problems);
            for (layer, place) in player.layers.iter().zip(place.field("layers").items()) {
                check_clip(model, &layer.clip, &place, &mut problems);
            }
        }
    }
    problems.refuse_any().map(|()| (components, warnings))
}

impl Given {
    /// Takes the one of that kind, on that spot, off the list.
    fn take(list: &mut Vec<Self>, on: Spot, kind: &Component) -> Option<Self> {
        list.extract_if(.., |it| it.on == on && it.written.value.name() == kind.name()).next()
    }

    fn undo(self, world: &mut World) {
        let written = &self.written.value;
        let Some(own) = self.displaced else { return self.on.take(written, world) };
        // If the game has taken the component off since, it stays off.
        if let Some(live) = self.on.component(world, own.name()) {
            self.on.put(edited(live, written, &own), world);
        }
    }
}
