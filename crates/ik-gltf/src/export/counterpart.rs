//! Matches a node, a material or a morph target of one file with its counterpart in another.

use std::collections::HashMap;

use ik_core::Name;
use serde_json::Value;

use super::json::items;
use super::properties::{mesh_of, morph_target_count};
use crate::Cause;
use crate::import::target::Target;

/// The target in `exported` that corresponds to a channel's `target` in `foreign`.
pub(super) fn of_target(
    target: &Target,
    foreign: &Value,
    exported: &Value,
) -> Result<Target, Cause> {
    match *target {
        Target::Pointer(ref pointer) => of_pointer(pointer, foreign, exported).map(Target::Pointer),
        Target::Weights(node) | Target::Transform(node, _) => {
            let morphed = || {
                (0..items(&exported["nodes"]).len())
                    .filter(|&index| morph_target_count(exported, index) > 0)
            };
            let node_name = name(&foreign["nodes"][node]);
            let mesh_name = name(mesh_of(foreign, node));
            let by_node = find_by_name(
                node_name,
                node,
                morphed().map(|index| (index, &exported["nodes"][index])),
            );
            let by_mesh = || {
                find_by_name(
                    mesh_name,
                    node,
                    morphed().map(|index| (index, mesh_of(exported, index))),
                )
            };
            let found = by_node.or_else(|| by_mesh().filter(|_| !mesh_name.is_empty()));
            let missing =
                || Cause::no_counterpart(format!("/nodes/{node}/weights {node_name}").trim_end());
            found.map(Target::Weights).ok_or_else(missing)
        }
    }
}

/// For each morph target of `foreign_node`, its index in `exported_node`, or its name if it has
/// no match. `None` unless both meshes name their targets.
pub(super) fn of_morphs<'a>(
    foreign: &'a Value,
    foreign_node: usize,
    exported: &Value,
    exported_node: usize,
) -> Option<Vec<Result<usize, &'a str>>> {
    fn names(json: &Value, node: usize) -> Option<Vec<&str>> {
        let names = items(&mesh_of(json, node)["extras"]["targetNames"]);
        let names = Vec::from_iter(names.iter().filter_map(Value::as_str));
        (!names.is_empty() && names.len() == morph_target_count(json, node)).then_some(names)
    }
    // Reversed, so that the first of two with one name is kept.
    let indices: HashMap<_, _> = names(exported, exported_node)?
        .into_iter()
        .enumerate()
        .map(|(at, name)| (name, at))
        .rev()
        .collect();
    let index_of = |name| indices.get(name).copied().ok_or(name);
    Some(names(foreign, foreign_node)?.into_iter().map(index_of).collect())
}

/// Remaps the first index in a pointer, which selects an entry of a list such as the materials.
fn of_pointer(pointer: &str, foreign: &Value, exported: &Value) -> Result<String, Cause> {
    let steps: Vec<_> = pointer.split('/').collect();
    let mut indices =
        steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.parse().ok()?)));
    let Some((at, index)) = indices.next() else { return Ok(pointer.into()) };
    let list = steps[..at].join("/");
    let rest = steps[at + 1..].join("/");
    let wanted = foreign.pointer(&list).map_or("", |list| name(&list[index]));
    let entries = exported.pointer(&list).map_or(&[][..], items);
    match find_by_name(wanted, index, entries.iter().enumerate()) {
        Some(found) => Ok(format!("{list}/{found}/{rest}")),
        None => Err(Cause::no_counterpart(format!("{list}/{index} {wanted}").trim_end())),
    }
}

/// The entry that best matches a name. A tie goes to the entry at `index`. An empty name matches
/// only an unnamed entry at `index`.
fn find_by_name<'a>(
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
