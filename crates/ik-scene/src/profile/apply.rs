//! Applies a profile to a character. Everything is checked before anything is changed.

use std::sync::Arc;

use hecs::{Entity, World};
use ik_world::Host;

use super::Profile;
use super::merge::{edited, replacement_for};
use super::skeleton::Skeleton;
use crate::diagnostics::{Cause, LoadError, Located, Noun, Problem, Problems};
use crate::format::{Component, ComponentSet, Origin, Written};
use crate::load::{Owner, ambiguity, check_clip};

/// The profile that a character was given. It is stored on the character, for the next version to
/// be compared with, and for a capture to start from.
pub(super) struct AppliedProfile {
    pub given: Vec<AppliedComponent>,
    pub component_set: ComponentSet,
    /// This character's own copy, so that another character's save cannot undo its save.
    pub origin: Arc<Origin>,
}

pub(super) struct AppliedComponent {
    pub on: Owner,
    pub written: Located<Component>,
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
    let (components, mut warnings) = checked(&profile.component_set, &skeleton)?;
    let mut changes = Vec::new();
    for (bone, written) in components {
        let on = bone.unwrap_or(character.into());
        if matches!(written.value, Component::CustomStep(_))
            && on.component(world, written.value.name()).is_none()
        {
            warnings.push(Problem::at(&written.location, Cause::NoCustomStep));
        } else if written.value.is_runtime_component() {
            changes.push((on, written, skeleton.rest_of(on)));
        } else {
            warnings
                .push(Problem::at(&written.location, Cause::OnlyInScenes(written.value.name())));
        }
    }

    let saved = last_saved(world, character, profile, &skeleton);
    let mut before =
        world.remove_one::<AppliedProfile>(character).map_or(Vec::new(), |applied| applied.given);
    if let Some(saved) = saved {
        let given = saved.into_iter().map(|(on, written)| {
            let earlier = AppliedComponent::take(&mut before, on, &written.value);
            AppliedComponent {
                on,
                written,
                displaced: earlier.and_then(|earlier| earlier.displaced),
            }
        });
        before = given.collect();
    }
    let mut given = Vec::new();
    for (on, written, rest) in changes {
        let new = &written.value;
        let live = on.component(world, written.value.name());
        let previous = AppliedComponent::take(&mut before, on, new);
        let merged = match (live.clone(), previous.as_ref().map(|given| &given.written.value)) {
            (Some(live), Some(previous)) => Some(edited(live, previous, new)),
            (Some(live), None) => Some(replacement_for(live, new.clone())),
            // The game has removed the component, and the file's settings have not changed.
            (None, Some(previous)) if previous.has_settings_of(new) => None,
            (None, _) => Some(new.clone()),
        };
        if let Some(mut merged) = merged {
            merged.fill_rest(rest);
            on.insert(merged, world);
        }
        given.push(AppliedComponent {
            on,
            written,
            displaced: previous.map_or(live, |old| old.displaced),
        });
    }
    before.into_iter().for_each(|dropped| dropped.undo(world));
    let applied = AppliedProfile {
        given,
        component_set: profile.component_set.clone(),
        origin: profile.origin.fork().into(),
    };
    // This cannot fail: the character was checked to exist.
    _ = world.insert_one(character, applied);
    Ok(warnings)
}

/// The runtime components as this character last saved them to the profile's file. They are the
/// baseline for later edits of that file.
fn last_saved<H: Host>(
    world: &World,
    character: Entity,
    profile: &Profile,
    skeleton: &Skeleton<H>,
) -> Option<Vec<(Owner, Located<Component>)>> {
    let saved = world
        .get::<&AppliedProfile>(character)
        .ok()?
        .origin
        .saved_to(&profile.origin.source.path)?;
    let component_set = ComponentSet::parse(&saved).ok()?;
    let all =
        component_set.on_bones(&mut Problems::default(), |name, _| skeleton.find(&name.value));
    let of_runtime = all.into_iter().filter(|(_, written)| written.value.is_runtime_component());
    Some(of_runtime.map(|(bone, written)| (bone.unwrap_or(character.into()), written)).collect())
}

type BoneComponents = Vec<(Option<Owner>, Located<Component>)>;

/// Looks up each component's bone and checks its clips. It also returns the non-fatal warnings.
fn checked<H: Host>(
    component_set: &ComponentSet,
    skeleton: &Skeleton<H>,
) -> Result<(BoneComponents, Vec<Problem>), LoadError> {
    let mut problems = Problems::default();
    let mut warnings = Vec::new();
    let components = component_set.on_bones(&mut problems, |name, problems| {
        let unknown = || {
            let known = skeleton.bones().iter().map(|(_, name)| name.as_str());
            Cause::unknown(Noun::Bone, &name.value, known.filter(|name| !name.is_empty()))
        };
        warnings.extend(skeleton.model().and_then(|model| ambiguity(model, name)));
        problems.or_add(&name.location, skeleton.find(&name.value).ok_or_else(unknown))
    });
    for (bone, Located { value, location }) in &components {
        if bone.is_some_and(|bone| bone.node.is_some())
            && value.is_runtime_component()
            && value.constraint().is_none()
            && !matches!(value, Component::CustomStep(_))
        {
            let what = "on a bone, all but a constraint";
            problems.add(location, Cause::Needs { what, needs: "a model that is not packed" });
        }
        if let (None, Component::AnimationPlayer(player), Some(model)) =
            (bone, value, skeleton.model())
        {
            check_clip(model, &player.clip, location, &mut problems);
            for (layer, location) in player.layers.iter().zip(location.field("layers").items()) {
                check_clip(model, &layer.clip, &location, &mut problems);
            }
        }
    }
    problems.fail_on_any().map(|()| (components, warnings))
}

impl AppliedComponent {
    /// Removes and returns the entry with this owner and kind.
    fn take(list: &mut Vec<Self>, on: Owner, kind: &Component) -> Option<Self> {
        list.extract_if(.., |given| given.on == on && given.written.value.name() == kind.name())
            .next()
    }

    fn undo(self, world: &mut World) {
        let written = &self.written.value;
        let Some(own) = self.displaced else { return self.on.remove(written, world) };
        // If the game has since removed the component, it stays removed.
        if let Some(live) = self.on.component(world, own.name()) {
            self.on.insert(edited(live, written, &own), world);
        }
    }
}
