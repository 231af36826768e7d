//! A profile into a file, of which nothing is lost.

use std::path::Path;
use std::sync::Arc;

use ik_core::Name;

use super::Profile;
use crate::diagnostics::{LoadError, Placed, SaveError, Source};
use crate::format::{Component, Outfit, OutputFile, Written};

pub(super) fn save(Profile { outfit, origin }: &Profile, path: &Path) -> Result<(), SaveError> {
    let files = outfit.all().filter_map(|it| Some(it.place.resolve(it.value.path()?)));
    let output = OutputFile::open(path, &Vec::from_iter(files))?;
    let (layout, path) = match origin.own_file::<Outfit>(&output)? {
        Some(own) => (own.clone(), own.path.clone()),
        None if output.would_replace() => {
            (foreign_file(path, outfit, &origin.source)?, path.into())
        }
        None => (origin.source.clone(), path.into()),
    };
    let (arranged, _) = arranged_like(outfit.clone(), &Outfit::parse(&layout)?);
    origin.store(output, &arranged.laid_out_as(&layout, &path)?)
}

/// A file that the profile did not come from. It may lose only what `origin` had too, since the
/// game took that off on purpose.
fn foreign_file(
    path: &Path,
    outfit: &Outfit,
    origin: &Arc<Source>,
) -> Result<Arc<Source>, SaveError> {
    let unreadable = |error: LoadError| SaveError::OverUnreadable { path: path.into(), error };
    let file = Source::read(path).map_err(|problem| unreadable(problem.into()))?;
    let (_, dropped) = arranged_like(outfit.clone(), &Outfit::parse(&file).map_err(unreadable)?);
    let (_, lost) = arranged_like(Outfit::parse(origin)?, &dropped);
    let first = lost.all().next().cloned();
    first.map_or(Ok(file), |Placed { value, place }| {
        Err(SaveError::WouldDrop { place, component: value.name() })
    })
}

/// The components of `outfit` in the order of `template`, and under its names for their bones; and
/// those of `template` that `outfit` lacks.
fn arranged_like(mut outfit: Outfit, template: &Outfit) -> (Outfit, Outfit) {
    type List = Vec<Placed<Component>>;
    let take_kinds = |wanted: &List, from: &mut List| {
        let (mut taken, mut lacking) = (List::new(), List::new());
        for wanted in wanted {
            match from.extract_if(.., |it| it.value.name() == wanted.value.name()).next() {
                Some(own) => taken.push(own),
                None => lacking.push(wanted.clone()),
            }
        }
        (taken, lacking)
    };
    let (mut arranged, mut lacking) = (Outfit::default(), Outfit::default());
    (arranged.components, lacking.components) =
        take_kinds(&template.components, &mut outfit.components);
    arranged.components.append(&mut outfit.components);

    // Each list of `outfit` belongs to the first key of `template` that is the closest to its own.
    let home_of = |key: &str| {
        let matches = |(index, (other, _)): (usize, &(Placed<String>, _))| {
            Some((Name::from(other.value.as_str()).answers_to(key)?, index))
        };
        template.bones.iter().enumerate().filter_map(matches).min().map(|(_, index)| index)
    };
    let (mut by_bone, mut others) = (vec![List::new(); template.bones.len()], Vec::new());
    for (key, list) in outfit.bones {
        match home_of(&key.value) {
            Some(home) => by_bone[home].extend(list),
            None => others.push((key, list)),
        }
    }
    for (index, (key, wanted)) in template.bones.iter().enumerate() {
        let (taken, lacks) = take_kinds(wanted, &mut by_bone[home_of(&key.value).unwrap_or(index)]);
        arranged.bones.push((key.clone(), taken));
        lacking.bones.push((key.clone(), lacks));
    }
    for ((_, list), share) in arranged.bones.iter_mut().zip(by_bone) {
        list.extend(share);
    }
    arranged.bones.extend(others);
    (arranged, lacking)
}
