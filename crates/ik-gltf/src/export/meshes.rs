//! Adds a model that has no source file: its nodes, skins, and meshes in plain colours.

use std::collections::{BTreeMap, BTreeSet};

use ik_core::glam::Mat4;
use ik_core::{Influence, Mesh, Model, ModelError, Node, Skeleton, Skin, Transform};
use serde_json::{Value, json};

use super::Export;
use super::glb::Usage;
use crate::{Cause, Error};

const VERTICES: Option<Usage> = Some(Usage::Vertices);

/// What a mesh is attached to. Meshes with the same binding become the primitives of one glTF mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Node(usize),
    Skin(usize),
}

impl Export {
    /// Adds a model without its clips, under `parent` or else to the default scene. Returns the
    /// index of its first node, which the others follow in their order. After them comes a node
    /// for the meshes of each skin. A skin's joints must share a root, so a model whose joints do
    /// not, and that has no `parent`, gets one more node above all the others.
    ///
    /// Fails, and adds nothing, if a position or an inverse bind matrix is not finite.
    pub fn add_model(&mut self, model: &Model, parent: Option<usize>) -> Result<usize, Error> {
        check_finite(model)?;
        let first = if parent.is_none() && has_scattered_joints(model) {
            self.add_skeleton(&under_one_root(model.skeleton())?, None)?
        } else {
            self.add_skeleton(model.skeleton(), parent)?
        };
        let mut meshes = BTreeMap::<_, Vec<_>>::new();
        for mesh in model.meshes().iter().filter(|mesh| !mesh.triangles.is_empty()) {
            let binding = mesh.skin.map_or(Binding::Node(first + mesh.node), Binding::Skin);
            meshes.entry(binding).or_default().push(self.primitive(mesh));
        }
        for (binding, primitives) in meshes {
            let node = match binding {
                Binding::Node(node) => node,
                Binding::Skin(skin) => {
                    let node = self.add_node(Node::new("Mesh", parent, Transform::IDENTITY))?;
                    let skin = self.add_skin(&model.skins()[skin], first);
                    self.glb.json["nodes"][node]["skin"] = skin.into();
                    node
                }
            };
            let mesh = self.glb.push("meshes", json!({ "primitives": primitives }));
            self.glb.json["nodes"][node]["mesh"] = mesh.into();
        }
        Ok(first)
    }

    fn add_skin(&mut self, skin: &Skin, first_node: usize) -> usize {
        let joints: Vec<_> = skin.joints().iter().map(|joint| first_node + joint).collect();
        let matrices = skin.inverse_binds().iter().map(|&bind| Mat4::from(bind).to_cols_array());
        let matrices = self.glb.accessor(&Vec::from_iter(matrices), None);
        self.glb.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
    }

    fn primitive(&mut self, mesh: &Mesh) -> Value {
        let glb = &mut self.glb;
        let positions: Vec<_> = mesh.positions.iter().map(|position| position.to_array()).collect();
        let mut attributes = json!({ "POSITION": glb.bounded_accessor(&positions, VERTICES) });
        // glTF forbids normals of zero length. Without normals, a viewer uses flat shading.
        let normals = mesh.normals.iter().map(|normal| Some(normal.try_normalize()?.to_array()));
        if let Some(normals) = normals.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
            attributes["NORMAL"] = glb.accessor(&normals, VERTICES).into();
        }
        if mesh.skin.is_some() {
            let (joints, weights): (Vec<_>, Vec<_>) =
                mesh.influences.iter().map(merge_repeated_joints).unzip();
            attributes["JOINTS_0"] = glb.accessor(&joints, VERTICES).into();
            attributes["WEIGHTS_0"] = glb.accessor(&weights, VERTICES).into();
        }
        let corners = mesh.triangles.as_flattened().as_chunks::<1>().0;
        let indices = glb.accessor(corners, Some(Usage::Indices));
        let material = glb.push("materials", matte(mesh.color));
        json!({ "attributes": attributes, "indices": indices, "material": material })
    }
}

fn check_finite(model: &Model) -> Result<(), Cause> {
    let mut positions = model.meshes().iter().flat_map(|mesh| &mesh.positions);
    let mut binds = model.skins().iter().flat_map(Skin::inverse_binds);
    if positions.all(|position| position.is_finite()) && binds.all(|bind| bind.is_finite()) {
        Ok(())
    } else {
        Err(Cause::Invalid("a vertex or a skin holds a number that is not finite"))
    }
}

fn has_scattered_joints(model: &Model) -> bool {
    let root = |&joint: &usize| model.skeleton().ancestors(joint).last().unwrap_or(joint);
    model.skins().iter().any(|skin| BTreeSet::from_iter(skin.joints().iter().map(root)).len() > 1)
}

/// Adds a common root. It comes last, so that the other nodes keep their indices.
fn under_one_root(skeleton: &Skeleton) -> Result<Skeleton, ModelError> {
    let mut nodes = skeleton.nodes().to_vec();
    let root = nodes.len();
    nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(root)));
    nodes.push(Node::new("Skeleton", None, Transform::IDENTITY));
    Skeleton::new(nodes)
}

/// Merges repeated joints. glTF lets a vertex name a joint only once, and wants joint 0 in unused
/// slots.
fn merge_repeated_joints(influence: &Influence) -> ([u16; 4], [f32; 4]) {
    let mut joints = [0; 4];
    let mut weights = [0.0; 4];
    let mut used = 0;
    for (joint, weight) in influence.joints.into_iter().zip(influence.weights) {
        if weight > 0.0 {
            let slot = joints[..used].iter().position(|&held| held == joint).unwrap_or(used);
            joints[slot] = joint;
            weights[slot] += weight;
            used = used.max(slot + 1);
        }
    }
    (joints, weights)
}

fn matte(color: [f32; 4]) -> Value {
    let color = color.map(|channel| if channel.is_nan() { 1.0 } else { channel.clamp(0.0, 1.0) });
    json!({
        "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.6 },
        "alphaMode": if color[3] < 1.0 { "BLEND" } else { "OPAQUE" },
    })
}
