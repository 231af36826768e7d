//! Adds nodes: under a parent, to the scene, or above all the others.

use std::collections::BTreeMap;

use ik_core::{ModelError, Node, Skeleton, Transform};
use serde_json::{Value, json};

use super::Export;
use super::clips::normalized;
use super::json::{integer, items, items_mut, push, remove, set};
use crate::Error;

impl Export {
    /// Adds a node, and returns its index. With no parent, it joins the default scene.
    pub fn add_node(&mut self, node: Node) -> Result<usize, Error> {
        let parent = node.parent;
        self.add_skeleton(&Skeleton::new(vec![Node::new(node.name, None, node.rest)])?, parent)
    }

    /// Adds a new root above every node, so that moving it moves the whole model. Returns the new
    /// roots.
    ///
    /// A root must be in the same scenes as all of its children, so there are several roots if the
    /// source's scenes differ in their nodes.
    pub fn add_roots(&mut self, name: &str) -> Vec<usize> {
        let mut scenes_of = vec![Vec::new(); self.nodes.len()];
        for (index, scene) in items_mut(&mut self.glb.json, "scenes").iter_mut().enumerate() {
            for node in items(&remove(scene, "nodes")).iter().filter_map(integer) {
                if let Some(scenes) = scenes_of.get_mut(node) {
                    scenes.push(index);
                }
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (node, mut scenes) in scenes_of.into_iter().enumerate() {
            if self.nodes[node].parent.is_none() {
                scenes.dedup();
                groups.entry(scenes).or_default().push(node);
            }
        }
        let add_root = |(scenes, children): (Vec<usize>, Vec<usize>)| {
            let root = self.push_node(Node::new(name, None, Transform::IDENTITY));
            children.into_iter().for_each(|child| self.attach(child, root));
            for scene in scenes {
                push(&mut self.glb.json["scenes"][scene], "nodes", root);
            }
            root
        };
        groups.into_iter().map(add_root).collect()
    }

    /// Adds a skeleton's nodes in order, and returns the index of the first.
    pub(super) fn add_skeleton(
        &mut self,
        skeleton: &Skeleton,
        parent: Option<usize>,
    ) -> Result<usize, Error> {
        let first = self.nodes.len();
        if let Some(parent) = parent.filter(|&parent| parent >= first) {
            return Err(ModelError::NoSuchNode(parent).into());
        }
        let scene = self.default_scene();
        for node in skeleton.nodes() {
            self.push_node(node.clone());
        }
        for (index, node) in (first..).zip(skeleton.nodes()) {
            match node.parent.map(|in_skeleton| first + in_skeleton).or(parent) {
                Some(parent) => self.attach(index, parent),
                None => _ = push(&mut self.glb.json["scenes"][scene], "nodes", index),
            }
        }
        Ok(first)
    }

    /// Replaces a node's matrix with translation, rotation and scale, since glTF forbids animating
    /// a node that has a matrix.
    pub(super) fn make_animatable(&mut self, node: usize) {
        let entry = &mut self.glb.json["nodes"][node];
        if !remove(entry, "matrix").is_null() {
            write_transform(entry, &self.nodes[node].rest);
        }
    }

    fn push_node(&mut self, node: Node) -> usize {
        let mut entry = json!({});
        if !node.name.is_empty() {
            entry["name"] = node.name.as_str().into();
        }
        write_transform(&mut entry, &node.rest);
        self.nodes.push(node);
        self.glb.push("nodes", entry)
    }

    fn attach(&mut self, child: usize, parent: usize) {
        self.nodes[child].parent = Some(parent);
        push(&mut self.glb.json["nodes"][parent], "children", child);
    }

    /// The index of the default scene. A file with no scene gets one with all of its roots.
    fn default_scene(&mut self) -> usize {
        let count = items(&self.glb.json["scenes"]).len();
        if count == 0 {
            let mut scene = json!({});
            for (root, _) in self.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none())
            {
                push(&mut scene, "nodes", root);
            }
            self.glb.push("scenes", scene);
            set(&mut self.glb.json, "scene", 0);
        }
        integer(&self.glb.json["scene"]).filter(|&scene| scene < count).unwrap_or(0)
    }
}

/// Writes a node's translation, rotation and scale, leaving out glTF's defaults.
fn write_transform(entry: &mut Value, rest: &Transform) {
    let parts = |transform: &Transform| {
        [
            ("translation", json!(transform.translation.to_array())),
            ("rotation", json!(normalized(transform.rotation))),
            ("scale", json!(transform.scale.to_array())),
        ]
    };
    for ((key, value), (_, default)) in parts(rest).into_iter().zip(parts(&Transform::IDENTITY)) {
        remove(entry, key);
        if value != default {
            set(entry, key, value);
        }
    }
}
