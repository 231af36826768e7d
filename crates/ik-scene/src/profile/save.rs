//! Saves a profile to a file without losing anything that the file holds.

use std::path::Path;
use std::sync::Arc;

use ik_core::Name;

use super::Profile;
use crate::diagnostics::{LoadError, Located, SaveError, Source};
use crate::format::{Component, ComponentSet, OutputFile, Written};

pub(super) fn save(
    Profile { component_set: components, origin, .. }: &Profile,
    path: &Path,
) -> Result<(), SaveError> {
    let files = components
        .all()
        .filter_map(|component| Some(component.location.resolve(component.value.path()?)));
    let output = OutputFile::open(path, &Vec::from_iter(files))?;
    let (layout, path) = match origin.tracked_file::<ComponentSet>(&output)? {
        Some(file) => (file.clone(), file.path.clone()),
        None if output.would_replace() => {
            (foreign_file(path, components, &origin.source)?, path.into())
        }
        None => (origin.source.clone(), path.into()),
    };
    let (arranged, _) = arranged_like(components.clone(), &ComponentSet::parse(&layout)?);
    origin.store(output, &arranged.laid_out_as(&layout, &path)?)
}

/// Reads a file that the profile did not come from. Fails if saving would drop a component from it,
/// unless `origin` had that component too, in which case the game removed it on purpose.
fn foreign_file(
    path: &Path,
    components: &ComponentSet,
    origin: &Arc<Source>,
) -> Result<Arc<Source>, SaveError> {
    let unreadable = |error: LoadError| SaveError::OverUnreadable { path: path.into(), error };
    let file = Source::read(path).map_err(|problem| unreadable(problem.into()))?;
    let (_, dropped) =
        arranged_like(components.clone(), &ComponentSet::parse(&file).map_err(unreadable)?);
    let (_, never_loaded) = arranged_like(ComponentSet::parse(origin)?, &dropped);
    let body = never_loaded.body.iter().map(|body| (&body.location, "body"));
    let components = never_loaded.all().map(|each| (&each.location, each.value.name()));
    body.chain(components).next().map_or(Ok(file), |(location, component)| {
        Err(SaveError::WouldDrop { location: location.clone(), component })
    })
}

/// Returns `components` in the order of `template` and under its bone names, and the components of
/// `template` that `components` lacks.
fn arranged_like(
    mut components: ComponentSet,
    template: &ComponentSet,
) -> (ComponentSet, ComponentSet) {
    type List = Vec<Located<Component>>;
    let take_kinds = |wanted: &List, from: &mut List| {
        let mut taken = List::new();
        let mut lacking = List::new();
        for slot in wanted {
            match from
                .extract_if(.., |component| component.value.name() == slot.value.name())
                .next()
            {
                Some(component) => taken.push(component),
                None => lacking.push(slot.clone()),
            }
        }
        (taken, lacking)
    };
    let mut arranged = ComponentSet { body: components.body, ..ComponentSet::default() };
    let body = template.body.clone().filter(|_| arranged.body.is_none());
    let mut lacking = ComponentSet { body, ..ComponentSet::default() };
    (arranged.components, lacking.components) =
        take_kinds(&template.components, &mut components.components);
    arranged.components.append(&mut components.components);

    // Each bone's list goes under the key of `template` that best matches its name; ties go to the
    // first.
    let best_key = |key: &str| {
        let matches = |(index, (other, _)): (usize, &(Located<String>, _))| {
            Some((Name::from(other.value.as_str()).answers_to(key)?, index))
        };
        template.bones.iter().enumerate().filter_map(matches).min().map(|(_, index)| index)
    };
    let mut by_bone = vec![List::new(); template.bones.len()];
    let mut others = Vec::new();
    for (key, list) in components.bones {
        match best_key(&key.value) {
            Some(key_index) => by_bone[key_index].extend(list),
            None => others.push((key, list)),
        }
    }
    for (index, (key, wanted)) in template.bones.iter().enumerate() {
        let (taken, lacks) =
            take_kinds(wanted, &mut by_bone[best_key(&key.value).unwrap_or(index)]);
        arranged.bones.push((key.clone(), taken));
        lacking.bones.push((key.clone(), lacks));
    }
    for ((_, list), remaining) in arranged.bones.iter_mut().zip(by_bone) {
        list.extend(remaining);
    }
    arranged.bones.extend(others);
    (arranged, lacking)
}
