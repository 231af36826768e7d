//! Imports nodes as a skeleton.

use ik_core::glam::{Affine3A, Mat4, Quat, Vec3};
use ik_core::{Node, Skeleton, Transform};

use super::decompose::{decompose, is_sheared};
use crate::document::Document;
use crate::error::{Result, Within};
use crate::limits::MAX_NODES;
use crate::{Cause, Loss, Warning, schema};

pub(crate) fn skeleton(document: &Document, warnings: &mut Vec<Warning>) -> Result<Skeleton> {
    if document.nodes.len() > MAX_NODES {
        return Err(Cause::TooLarge { limit: MAX_NODES, of: "nodes in a model" }.into());
    }
    let parents = parents(document)?;
    let nodes = document.nodes.read_all(|index, node| {
        let name = if node.name.is_empty() { &format!("node_{index}") } else { &node.name };
        let matrix = matrix(node);
        if matrix.as_ref().is_some_and(is_sheared) {
            let cause = Cause::Invalid("the matrix is more than a translation, rotation and scale");
            warnings.push(Loss::Shear.because(document.nodes.locate(index, cause)));
        }
        let rest = matrix.as_ref().map_or_else(|| trs_transform(node), decompose);
        Ok(Node::new(name.as_str(), parents[index], rest))
    })?;
    Skeleton::new(nodes).within("nodes")
}

/// For each node, whether the default scene shows it. A file with no scenes shows them all.
pub(super) fn shown(skeleton: &Skeleton, document: &Document) -> Result<Vec<bool>> {
    let mut is_shown = vec![document.scenes.len() == 0; skeleton.nodes().len()];
    if document.scenes.len() > 0 {
        document.scenes.read(document.default_scene.clone()?, |scene| {
            for &root in &scene.nodes {
                document.nodes.check(root)?;
                is_shown[root] = true;
            }
            Ok(())
        })?;
    }
    for &node in skeleton.parent_first() {
        is_shown[node] |= skeleton.nodes()[node].parent.is_some_and(|parent| is_shown[parent]);
    }
    Ok(is_shown)
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.len()];
    document.nodes.read_all(|parent, node| {
        for &child in &node.children {
            document.nodes.check(child).within("children")?;
            if parents[child].is_some_and(|other| other != parent) {
                return Err(Cause::TwoParents(child)).within("children");
            }
            parents[child] = Some(parent);
        }
        Ok(())
    })?;
    Ok(parents)
}

/// A node's matrix. The identity counts as absent: some exporters write it beside a translation,
/// rotation and scale.
fn matrix(node: &schema::Node) -> Option<Affine3A> {
    let matrix = Affine3A::from_mat4(Mat4::from_cols_array(&node.matrix?));
    (matrix != Affine3A::IDENTITY).then_some(matrix)
}

fn trs_transform(node: &schema::Node) -> Transform {
    Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}
