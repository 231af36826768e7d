//! Applies a profile to a character. Everything is checked before anything is changed.

use std::sync::Arc;

use glam::Quat;
use hecs::{Entity, World};
use ik_world::Host;

use super::Profile;
use super::body::CorrectedModel;
use super::merge::{merge_edits, replacement_for};
use super::skeleton::Skeleton;
use crate::diagnostics::{Cause, LoadError, Located, Noun, Problem, Problems};
use crate::format::{Component, ComponentSet, Origin, Written};
use crate::load::{Owner, ambiguity, check_events, check_playable, check_spaces, with_whole_limbs};

/// The profile that was last applied to a character, stored on that character. The next `apply`
/// compares against it, and [`Profile::capture`] starts from it to keep the file's order.
pub(super) struct AppliedProfile {
    pub components: Vec<AppliedComponent>,
    pub component_set: ComponentSet,
    /// Per character, so that a save by another character counts as an outside edit.
    pub origin: Arc<Origin>,
    model: Option<CorrectedModel>,
}

/// One component that a profile has put on a character or on one of its bones.
pub(super) struct AppliedComponent {
    pub owner: Owner,
    pub from_file: Located<Component>,
    /// The component of this kind that the game had put there. It is restored when the profile
    /// no longer lists one.
    game_component: Option<Component>,
}

/// A component of the profile that is about to be applied.
struct PendingComponent {
    owner: Owner,
    from_file: Located<Component>,
    /// The owner's local rotation at rest.
    rest: Option<Quat>,
}

pub(super) fn apply<H: Host>(
    profile: &Profile,
    world: &mut World,
    character: Entity,
) -> Result<Vec<Problem>, LoadError> {
    let no_entity = Cause::Needs { what: "a profile", needs: "an entity that exists" };
    let mut skeleton = Skeleton::<H>::new(world, character).ok_or(Problem::from(no_entity))?;
    let last_model =
        world.get::<&AppliedProfile>(character).ok().and_then(|last| last.model.clone());
    let body = profile.component_set.body.as_ref();
    let model =
        profile.corrected_models.choose(body, last_model.as_ref(), skeleton.shared_model())?;
    model.iter().for_each(|corrected| skeleton.assume_model(corrected.model()));
    let (resolved, mut warnings) = resolve_and_validate(&profile.component_set, &skeleton)?;
    let pending = select_applicable(resolved, world, character, &skeleton, &mut warnings);
    let last_save = last_saved(world, character, profile, &skeleton);

    model.iter().for_each(|corrected| corrected.install(world, character));
    let mut baseline = take_baseline(world, character, last_save);
    let components =
        pending.into_iter().map(|component| component.apply(world, &mut baseline)).collect();
    // What remains of the baseline is no longer in the profile.
    baseline.into_iter().for_each(|dropped| dropped.undo(world));

    let applied = AppliedProfile {
        components,
        component_set: profile.component_set.clone(),
        origin: profile.origin.fork().into(),
        model,
    };
    // This cannot fail: the character was checked to exist.
    _ = world.insert_one(character, applied);
    Ok(warnings)
}

/// Keeps the components that can be put on a character in a game, and warns about each other one.
fn select_applicable<H: Host>(
    components: BoneComponents,
    world: &World,
    character: Entity,
    skeleton: &Skeleton<H>,
    warnings: &mut Vec<Problem>,
) -> Vec<PendingComponent> {
    let mut pending = Vec::new();
    for (bone, from_file) in components {
        let owner = bone.unwrap_or(character.into());
        let kind = from_file.value.name();
        if matches!(from_file.value, Component::CustomStep(_))
            && owner.component(world, kind).is_none()
        {
            warnings.push(Problem::at(&from_file.location, Cause::NoCustomStep));
        } else if from_file.value.is_runtime_component() {
            pending.push(PendingComponent { owner, from_file, rest: skeleton.rest_of(owner) });
        } else {
            warnings.push(Problem::at(&from_file.location, Cause::OnlyInScenes(kind)));
        }
    }
    pending
}

/// Removes the character's [`AppliedProfile`], and returns the baseline: the components that a
/// new version of the file is compared with to find its edits. They are those of `last_save`, if
/// there is one, and otherwise those that were last applied.
fn take_baseline(
    world: &mut World,
    character: Entity,
    last_save: Option<Vec<(Owner, Located<Component>)>>,
) -> Vec<AppliedComponent> {
    let mut applied = world
        .remove_one::<AppliedProfile>(character)
        .map_or(Vec::new(), |profile| profile.components);
    let Some(last_save) = last_save else { return applied };
    let baseline = last_save.into_iter().map(|(owner, from_file)| {
        let game_component = AppliedComponent::take(&mut applied, owner, &from_file.value)
            .and_then(|component| component.game_component);
        AppliedComponent { owner, from_file, game_component }
    });
    baseline.collect()
}

/// The runtime components as this character last saved them to the profile's file, if it has.
fn last_saved<H: Host>(
    world: &World,
    character: Entity,
    profile: &Profile,
    skeleton: &Skeleton<H>,
) -> Option<Vec<(Owner, Located<Component>)>> {
    let applied = world.get::<&AppliedProfile>(character).ok()?;
    let source = applied.origin.saved_to(&profile.origin.source.path)?;
    let components = with_whole_limbs(ComponentSet::parse(&source).ok()?, skeleton.model())
        .on_bones(&mut Problems::default(), |name, _| skeleton.find(&name.value))
        .into_iter()
        .filter(|(_, component)| component.value.is_runtime_component())
        .map(|(bone, component)| (bone.unwrap_or(character.into()), component));
    Some(components.collect())
}

/// Components, each with its bone, or `None` for the character itself.
type BoneComponents = Vec<(Option<Owner>, Located<Component>)>;

/// Looks up each component's bone and checks its clips. It also returns the non-fatal warnings.
fn resolve_and_validate<H: Host>(
    component_set: &ComponentSet,
    skeleton: &Skeleton<H>,
) -> Result<(BoneComponents, Vec<Problem>), LoadError> {
    let mut problems = Problems::default();
    let mut warnings = Vec::new();
    let component_set = with_whole_limbs(component_set.clone(), skeleton.model());
    let components = component_set.on_bones(&mut problems, |name, problems| {
        let unknown = || {
            let bone_names = skeleton.bones().iter().map(|(_, name)| name.as_str());
            Cause::unknown(Noun::Bone, &name.value, bone_names.filter(|name| !name.is_empty()))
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
            let what = "a component other than a constraint, on a bone,";
            problems.add(location, Cause::Needs { what, needs: "a model that is not packed" });
        }
        match (bone, value, skeleton.model()) {
            (None, Component::AnimationPlayer(player), Some(model)) => {
                check_spaces(model, &player.spaces, location, &mut problems);
                check_playable(model, &player.spaces, &player.clip, location, &mut problems);
                for (layer, location) in player.layers.iter().zip(location.field("layers").items())
                {
                    check_playable(model, &player.spaces, &layer.clip, &location, &mut problems);
                }
            }
            (None, Component::ClipEvents(events), Some(model)) => {
                check_events(model, events, location, &mut problems);
            }
            _ => {}
        }
    }
    problems.fail_on_any().map(|()| (components, warnings))
}

impl PendingComponent {
    /// Merges it into the owner's live component, and takes its entry out of `baseline`.
    fn apply(self, world: &mut World, baseline: &mut Vec<AppliedComponent>) -> AppliedComponent {
        let Self { owner, from_file, rest } = self;
        let new = &from_file.value;
        let live = owner.component(world, new.name());
        let baseline_entry = AppliedComponent::take(baseline, owner, new);
        let old = baseline_entry.as_ref().map(|entry| &entry.from_file.value);
        let merged = match (live.clone(), old) {
            (Some(live), Some(old)) => Some(merge_edits(live, old, new)),
            (Some(live), None) => Some(replacement_for(live, new.clone())),
            // The game has removed the component, and the file's settings have not changed.
            (None, Some(old)) if old.has_settings_of(new) => None,
            (None, _) => Some(new.clone()),
        };
        if let Some(mut merged) = merged {
            merged.fill_rest(rest);
            owner.insert(merged, world);
        }
        // With no entry in the baseline, no profile put the live component there: the game did.
        let game_component = baseline_entry.map_or(live, |entry| entry.game_component);
        AppliedComponent { owner, from_file, game_component }
    }
}

impl AppliedComponent {
    /// Whether it is the component with this name on this owner.
    pub fn is(&self, owner: Owner, kind: &str) -> bool {
        self.owner == owner && self.from_file.value.name() == kind
    }

    /// Removes and returns the entry that has this owner and is of `component`'s kind.
    fn take(list: &mut Vec<Self>, owner: Owner, component: &Component) -> Option<Self> {
        list.extract_if(.., |entry| entry.is(owner, component.name())).next()
    }

    /// Restores the game's component, or removes the profile's if the game had none.
    fn undo(self, world: &mut World) {
        let Self { owner, from_file, game_component } = self;
        let Some(game_component) = game_component else {
            return owner.remove(&from_file.value, world);
        };
        // If the game has since removed the component, it stays removed.
        if let Some(live) = owner.component(world, game_component.name()) {
            owner.insert(merge_edits(live, &from_file.value, &game_component), world);
        }
    }
}
