//! A profile onto a character. All is checked before anything is changed.

use hecs::{Entity, World};
use ik_world::Host;

use super::carry::carry_over;
use super::skeleton::Skeleton;
use crate::format::{Component, Outfit};
use crate::models::check_clip;
use crate::place::Placed;
use crate::problem::Problems;
use crate::spot::Spot;
use crate::{Cause, LoadError, Noun, Problem};

/// What a character has from its profile, kept on the character for the next version to undo.
#[derive(Default)]
pub(super) struct Applied {
    given: Vec<Given>,
    /// The profile, for a capture to keep what only a scene can run.
    pub outfit: Outfit,
}

struct Given {
    on: Spot,
    written: Component,
    /// The game's own component of that kind, which comes back when the profile drops it.
    displaced: Option<Component>,
}

pub(super) fn apply<H: Host>(
    outfit: &Outfit,
    world: &mut World,
    character: Entity,
) -> Result<Vec<Problem>, LoadError> {
    let gone = Cause::Needs { what: "a profile", needs: "an entity that exists" };
    let skeleton = Skeleton::<H>::new(world, character).ok_or(Problem::from(gone))?;
    let (mut changes, mut warnings) = (Vec::new(), Vec::new());
    for (bone, Placed { value, place }) in checked(outfit, &skeleton)? {
        let on = bone.unwrap_or(character.into());
        match value.is_of_runtime() {
            true => changes.push((on, value, skeleton.rest_of(on))),
            false => warnings.push(Problem::at(&place, Cause::OnlyInScenes(value.name()))),
        }
    }

    let mut before = world.remove_one::<Applied>(character).unwrap_or_default().given;
    let mut given = Vec::new();
    for (on, written, rest) in changes {
        let is_its_kind = |other: &Component| other.name() == written.name();
        let live = on.components(world).into_iter().find(is_its_kind);
        let previous =
            before.extract_if(.., |old| old.on == on && is_its_kind(&old.written)).next();

        let mut new = written.clone();
        if let Some(live) = live.clone() {
            carry_over(&mut new, live, previous.as_ref().map(|previous| &previous.written));
        }
        new.fill_rest(rest);
        on.put(new, world);
        given.push(Given { on, written, displaced: previous.map_or(live, |old| old.displaced) });
    }
    before.into_iter().for_each(|dropped| dropped.undo(world));
    // The character was there a moment ago.
    _ = world.insert_one(character, Applied { given, outfit: outfit.clone() });
    Ok(warnings)
}

type OnBones = Vec<(Option<Spot>, Placed<Component>)>;

fn checked<H: Host>(outfit: &Outfit, skeleton: &Skeleton<H>) -> Result<OnBones, LoadError> {
    let mut problems = Problems::default();
    let components = outfit.on_bones(&mut problems, |name, problems| {
        let unknown = || {
            let known = skeleton.bones().iter().map(|(_, name)| name.as_str());
            Cause::unknown(Noun::Bone, &name.value, known.filter(|name| !name.is_empty()))
        };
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
    problems.refuse_any().map(|()| components)
}

impl Given {
    fn undo(self, world: &mut World) {
        let Some(mut own) = self.displaced else { return self.on.take(&self.written, world) };
        let mut live = self.on.components(world).into_iter();
        // If the game has taken the component off since, it stays off.
        if let Some(live) = live.find(|live| live.name() == own.name()) {
            carry_over(&mut own, live, Some(&self.written));
            self.on.put(own, world);
        }
    }
}
