//! The skeleton: every node of the file, each after its parent.

use ik_core::{ModelError, Node, Skeleton};
use ufbx::Scene;

use crate::convert::{node_index, transform};
use crate::{Cause, Error, bind_pose};

pub(crate) fn skeleton(scene: &Scene) -> Result<Skeleton, Error> {
    let in_file = &scene.nodes.as_ref()[1..];
    let nodes = in_file.iter().zip(bind_pose::local_transforms(scene)).enumerate();
    let nodes = nodes.map(|(index, (node, bind))| {
        let parent = node.parent.as_ref().and_then(|parent| node_index(parent.element.typed_id));
        Node::new(name(node, index), parent, bind.unwrap_or(transform(&node.local_transform)))
    });
    Skeleton::new(nodes.collect()).map_err(|error| match error {
        ModelError::RestNotFinite(node) => Cause::NotFinite.at("node", &in_file[node].element),
        error => Cause::from(error).into(),
    })
}

fn name(node: &ufbx::Node, index: usize) -> String {
    match &node.parent {
        // ufbx adds this to hold a scale that the bone's children do not inherit.
        Some(bone) if node.is_scale_helper => format!("{}_scale", bone.element.name),
        _ if node.element.name.is_empty() => format!("node_{index}"),
        _ => node.element.name.to_string(),
    }
}
