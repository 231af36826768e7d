//! A mesh's skin, and the four heaviest joints of each of its vertices.

use std::collections::HashMap;

use ik_core::{Influence, Skin};
use ufbx::{Node, SkinDeformer};

use crate::convert::{affine, node_index};
use crate::{Cause, limits};

/// The skin of the mesh on `node`, and an influence for each of its `vertices`.
pub(crate) fn read(
    deformer: &SkinDeformer,
    node: &Node,
    vertices: usize,
) -> Result<(Skin, Vec<Influence>), Cause> {
    limits::check(deformer.clusters.len(), u16::MAX.into(), "bones in a skin")?;
    let mut joints = Vec::new();
    let mut slots = HashMap::new();
    // Several clusters may name one bone, which a skin lists once.
    let mut slot_of = |bone: &Node, inverse_bind: &ufbx::Matrix| {
        let bone = node_index(bone.element.typed_id)?;
        Some(*slots.entry(bone).or_insert_with(|| {
            joints.push((bone, affine(inverse_bind).as_affine3a()));
            (joints.len() - 1) as u16
        }))
    };
    let clusters = deformer.clusters.iter();
    let cluster_slots = Vec::from_iter(
        clusters.map(|cluster| slot_of(cluster.bone_node.as_ref()?, &cluster.geometry_to_bone)),
    );

    let mut influences = vec![Influence::default(); vertices];
    for (vertex, influence) in influences.iter_mut().enumerate() {
        // ufbx sorts a vertex's weights, the heaviest first.
        let weights = deformer.vertices.get(vertex).map_or(&[][..], |vertex| {
            &deformer.weights.as_ref()[vertex.weight_begin as usize..]
                [..vertex.num_weights as usize]
        });
        let weights = weights.iter().filter_map(|weight| {
            Some((cluster_slots[weight.cluster_index as usize]?, weight.weight as f32))
        });
        for (rank, weight) in weights.take(4).enumerate() {
            (influence.joints[rank], influence.weights[rank]) = weight;
        }
        let sum: f32 = influence.weights.iter().sum();
        if sum.is_normal() {
            influence.weights = influence.weights.map(|weight| weight / sum);
        } else {
            // A vertex that no bone holds stays with its mesh's node.
            let joint = slot_of(node, &node.geometry_to_node).unwrap_or_default();
            *influence = Influence { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        }
    }
    if !joints.iter().all(|(_, inverse_bind)| inverse_bind.is_finite()) {
        return Err(Cause::NotFinite);
    }
    Ok((Skin::new(joints), influences))
}
