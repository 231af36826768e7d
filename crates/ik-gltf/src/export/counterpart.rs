//! What, in one file, stands for a node, a material or a morph target of another.

use std::collections::HashMap;

use ik_core::Name;
use serde_json::Value;

use super::json::items;
use super::properties::{mesh_of, morph_target_count};
use crate::Cause;
use crate::import::target::Target;

/// In `ours`, what a channel of `theirs` drives.
pub(super) fn of_target(target: &Target, theirs: &Value, ours: &Value) -> Result<Target, Cause> {
    match *target {
        Target::Pointer(ref pointer) => of_pointer(pointer, theirs, ours).map(Target::Pointer),
        Target::Weights(node) | Target::Transform(node, _) => {
            let morphed =
                || (0..items(&ours["nodes"]).len()).filter(|&it| morph_target_count(ours, it) > 0);
            let (own_name, mesh_name) = (name(&theirs["nodes"][node]), name(mesh_of(theirs, node)));
            let by_node = namesake(own_name, node, morphed().map(|it| (it, &ours["nodes"][it])));
            let by_mesh = || namesake(mesh_name, node, morphed().map(|it| (it, mesh_of(ours, it))));
            let found = by_node.or_else(|| by_mesh().filter(|_| !mesh_name.is_empty()));
            let missing =
                || Cause::no_counterpart(format!("/nodes/{node}/weights {own_name}").trim_end());
            found.map(Target::Weights).ok_or_else(missing)
        }
    }
}

/// For each morph target of their node, its index in ours, or else its name. `None` unless both
/// meshes name their targets.
pub(super) fn of_morphs<'a>(
    theirs: &'a Value,
    their_node: usize,
    ours: &Value,
    our_node: usize,
) -> Option<Vec<Result<usize, &'a str>>> {
    fn names(json: &Value, node: usize) -> Option<Vec<&str>> {
        let names = items(&mesh_of(json, node)["extras"]["targetNames"]);
        let names = Vec::from_iter(names.iter().filter_map(Value::as_str));
        (!names.is_empty() && names.len() == morph_target_count(json, node)).then_some(names)
    }
    // Reversed, so that the first of two with one name is kept.
    let places: HashMap<_, _> =
        names(ours, our_node)?.into_iter().enumerate().map(|(at, name)| (name, at)).rev().collect();
    let place = |name| places.get(name).copied().ok_or(name);
    Some(names(theirs, their_node)?.into_iter().map(place).collect())
}

/// The pointer's first index leads into a list, such as that of the materials, and is replaced.
fn of_pointer(pointer: &str, theirs: &Value, ours: &Value) -> Result<String, Cause> {
    let steps: Vec<_> = pointer.split('/').collect();
    let mut indices =
        steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.parse().ok()?)));
    let Some((at, index)) = indices.next() else { return Ok(pointer.into()) };
    let (list, rest) = (steps[..at].join("/"), steps[at + 1..].join("/"));
    let wanted = theirs.pointer(&list).map_or("", |list| name(&list[index]));
    let entries = ours.pointer(&list).map_or(&[][..], items);
    match namesake(wanted, index, entries.iter().enumerate()) {
        Some(ours) => Ok(format!("{list}/{ours}/{rest}")),
        None => Err(Cause::no_counterpart(format!("{list}/{index} {wanted}").trim_end())),
    }
}

/// The entry that answers best to a name, and of equals that of the same index. With no name, only
/// an entry of that index and no name will do.
fn namesake<'a>(
    wanted: &str,
    index: usize,
    mut entries: impl Iterator<Item = (usize, &'a Value)>,
) -> Option<usize> {
    if wanted.is_empty() {
        return entries.any(|(at, entry)| at == index && name(entry).is_empty()).then_some(index);
    }
    let rank = |(at, entry)| Some((Name::from(name(entry)).answers_to(wanted)?, at != index, at));
    entries.filter_map(rank).min().map(|(.., at)| at)
}

fn name(entry: &Value) -> &str {
    entry["name"].as_str().unwrap_or_default()
}
