//! The joints that move each vertex, reduced to the four with the largest weights.

use ik_core::{Influence, ModelError};

use crate::data::Data;
use crate::error::{Result, Within};
use crate::schema::Primitive;

/// One influence for each vertex, or none if the primitive is not skinned.
pub(super) fn influences(
    primitive: &Primitive,
    vertices: usize,
    data: &Data,
) -> Result<Vec<Influence>> {
    let mut influences = Vec::new();
    for set in 0.. {
        let names @ [joints_name, weights_name] =
            &[format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
        let accessors = names.each_ref().map(|name| primitive.attributes.get(name));
        let [Some(&joints), Some(&weights)] = accessors else { break };
        let joints = data.integers::<4>(joints).within(joints_name)?;
        let weights = data.floats::<4>(weights).within(weights_name)?;
        if joints.len() != vertices || weights.len() != vertices {
            return Err(ModelError::UnevenAttributes.into());
        }
        influences.resize(vertices, Influence::default());
        for ((influence, joints), weights) in influences.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights) {
                insert_joint(influence, joint, weight)?;
            }
        }
    }
    influences.iter_mut().for_each(normalize);
    Ok(influences)
}

/// Inserts a joint if its weight is among the largest, keeping them sorted. A joint with no weight
/// is never inserted, so its index may be garbage, as some exporters leave it.
fn insert_joint(influence: &mut Influence, joint: u32, weight: f32) -> Result<(), ModelError> {
    if let Some(rank) = influence.weights.iter().position(|&held| weight > held) {
        influence.joints[rank..].rotate_right(1);
        influence.weights[rank..].rotate_right(1);
        influence.joints[rank] =
            joint.try_into().map_err(|_| ModelError::NoSuchSkinJoint(joint as usize))?;
        influence.weights[rank] = weight;
    }
    Ok(())
}

/// A vertex with no usable weights follows one joint.
fn normalize(influence: &mut Influence) {
    let sum: f32 = influence.weights.iter().sum();
    influence.weights = if sum.is_normal() {
        influence.weights.map(|weight| weight / sum)
    } else {
        [1.0, 0.0, 0.0, 0.0]
    };
}
