//! Removes a VRM's springs from the file, once their motion is baked into a clip.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Export;
use super::json::{integer, items, remove};

const SPRING_BONE: &str = "VRMC_springBone";

impl Export {
    /// Removes each VRM spring that rotates any of these nodes, so that a viewer does not simulate
    /// them again. Returns how many were removed.
    pub fn remove_springs(&mut self, swung: &BTreeSet<usize>) -> usize {
        let json = &mut self.glb.json;
        let mut removed = 0;
        let mut remove_from = |list: &mut Vec<Value>, is_swung: &dyn Fn(&Value) -> bool| {
            removed += list.extract_if(.., |entry| is_swung(entry)).count();
        };

        // In VRM 0.x, every descendant of a root is simulated.
        let mut at_or_above = BTreeSet::new();
        for &node in swung {
            let mut next = Some(node);
            while let Some(node) = next.filter(|node| !at_or_above.contains(node)) {
                at_or_above.insert(node);
                next = self.nodes.get(node).and_then(|node| node.parent);
            }
        }
        if let Some(groups) = list(json, "/extensions/VRM/secondaryAnimation/boneGroups") {
            groups.retain_mut(|group| {
                let Some(roots) = list(group, "/bones").filter(|roots| !roots.is_empty()) else {
                    return true;
                };
                remove_from(roots, &|root| {
                    integer(root).is_some_and(|node| at_or_above.contains(&node))
                });
                !roots.is_empty()
            });
        }

        let springs = list(json, "/extensions/VRMC_springBone/springs");
        if let Some(springs) = springs.filter(|springs| !springs.is_empty()) {
            remove_from(springs, &|spring| {
                // The last joint only marks the end, and may be the first of another spring.
                let rotated = items(&spring["joints"]).iter().rev().skip(1);
                rotated
                    .filter_map(|joint| integer(&joint["node"]))
                    .any(|node| swung.contains(&node))
            });
            if springs.is_empty() {
                remove_spring_extension(json);
            }
        }
        removed
    }
}

fn remove_spring_extension(json: &mut Value) {
    remove(&mut json["extensions"], SPRING_BONE);
    if json["extensions"].as_object().is_some_and(|others| others.is_empty()) {
        remove(json, "extensions");
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        let Some(names) = list(json, &format!("/{key}")) else { continue };
        // Also remove the extensions that build on it, such as `VRMC_springBone_extended_collider`.
        names.retain(|name| !name.as_str().is_some_and(|name| name.starts_with(SPRING_BONE)));
        if names.is_empty() {
            remove(json, key);
        }
    }
}

fn list<'a>(json: &'a mut Value, pointer: &str) -> Option<&'a mut Vec<Value>> {
    json.pointer_mut(pointer)?.as_array_mut()
}
